"""Guiding one learner through a lesson: which step is open, and whether the run has done it."""

from contextlib import suppress

from playground import frames
from playground.errors import InputError, check_index
from playground.experiment.run import Run
from playground.formats.snapshot import restore
from playground.frames import Packets, packet
from playground.lessons.catalogue import Opened, following
from playground.lessons.challenge import Challenge, Verdict
from playground.lessons.lesson import Step
from playground.live.framer import CROWDED_VIEW_SHARE
from playground.live.host import Host
from playground.live.player import Player
from playground.live.protocol import GoTo, Place

NO_LESSON: Packets = {name: packet(name, {}) for name in ("lesson", "standing")}

_LEAST_LAG, _LONGEST_LAG, _CPU_FRACTION = 0.3, 20, 0.05
"""While a challenge trains, these limit how often it is scored on fresh points."""
_BUSY, _CROWDED_LAG = "The server is busy, so it is scored only when you pause.", 5


class Guide:
    def __init__(self, opened: Opened, host: Host, place: Place | None = None) -> None:
        self.lesson, self.address, self.id = opened
        self._host, self._is_fresh = host, place is None
        self._at = 0
        self._done: set[int] = set()
        self._answers: dict[int, int] = {}
        self._take(place or Place())
        self._packets = dict(NO_LESSON)
        self._shown: object = None
        self._judged_for: object = None
        self._judged_model: object = None
        self._verdict, self._due = Verdict(), 0.0

    @property
    def step(self) -> Step:
        return self.lesson.steps[self._at]

    @property
    def place(self) -> frames.LessonPlace:
        answers = sorted(self._answers.items())
        return {"step": self._at, "done": sorted(self._done), "answers": answers}

    def set_up(self, player: Player, step: int | None = None, kept: bytes | None = None) -> None:
        """Put on screen the run that this step, or by default the open one, starts from."""
        at = self.lesson.setup_step(self._at if step is None else step)
        if at is None or not (setup := self.lesson.steps[at].setup):
            return
        run, playback = setup.start(self._host.admit)
        if kept and (challenge := self.lesson.steps[at].challenge):
            with suppress(InputError):  # The lesson may have changed since.
                state = challenge.entered(restore(kept, self._host.check_size)).state
                run = Run(state.paused(), self._host.admit)
                playback = playback.changed({"compare": ""})
        player.set_up(run, playback)

    def go_to(self, request: GoTo, player: Player) -> None:
        """The learner's run stays, unless that step starts from another set-up than this one."""
        step, steps = request.step, self.lesson.steps
        if request.progress:  # The lesson may have lost steps since.
            step = min(step, len(steps) - 1)
        check_index("The step", step, len(steps))
        is_back = self._is_fresh and request.snapshot and steps[step].challenge
        if is_back or self.lesson.setup_step(step) != self.lesson.setup_step(self._at):
            self.set_up(player, step, request.snapshot)
        if request.progress:
            self._take(request.progress)
        self._at, self._is_fresh = step, False

    def answer(self, step: int, choice: int) -> None:
        check_index("The step", step, len(self.lesson.steps))
        check_index("The choice", choice, len(self.lesson.steps[step].choices))
        if step in self._done:
            raise InputError("This question has been answered already.")
        self._answers[step], self._is_fresh = choice, False

    def packets(self, player: Player) -> Packets:
        """It also notices whether the step is done, since a frame is what the learner sees."""
        step, met = self.step, [True] * len(self.step.checks)
        if step.challenge:
            self._judge(step.challenge, player)
        if self._at not in self._done:
            met = [check.is_met(player.scene) for check in step.checks]
            is_answered = self._at in self._answers or not step.choices
            has_passed = not (step.challenge and (self._verdict.reason or self._verdict.remark))
            if all(met) and is_answered and has_passed:
                self._done.add(self._at)
        if (shown := (self.place, met, self._is_fresh)) != self._shown:
            self._shown = shown
            self._packets["lesson"] = packet("lesson", self._fields(met))
        return (
            self._packets if step.challenge else self._packets | {"standing": NO_LESSON["standing"]}
        )

    def _take(self, place: Place) -> None:
        steps = self.lesson.steps
        self._at = min(place.step, len(steps) - 1)
        self._done = {at for at in place.done if at < len(steps)}
        self._answers = {
            at: choice
            for at, choice in place.answers
            if at < len(steps) and choice < len(steps[at].choices)
        }

    def _fields(self, met: list[bool]) -> frames.Lesson:
        return {
            "id": self.id,
            "title": self.lesson.title,
            "count": len(self.lesson.steps),
            "step": self.step.fields(),
            "place": self.place,
            "met": met,
            "isFresh": self._is_fresh,
            "hasSetup": self.lesson.setup_step(self._at) is not None,
            "hasChallenge": self.lesson.challenge is not None,
            "locked": self.step.challenge.locked if self.step.challenge else [],
            "next": following(self.id),
        }

    def _judge(self, challenge: Challenge, player: Player) -> None:
        run, start = player.run, self._host.now()
        if (run, run.revision) == self._judged_for:
            return
        if run.is_training and run.model is self._judged_model and start < self._due:
            return
        self._judged_for, self._judged_model = (run, run.revision), run.model
        if run.is_training and player.cpu_share < CROWDED_VIEW_SHARE:
            verdict, self._due = Verdict(reason=_BUSY), start + _CROWDED_LAG
        else:
            verdict = player.judge(challenge)
            affordable = (self._host.now() - start) / (_CPU_FRACTION * player.cpu_share)
            self._due = start + min(max(_LEAST_LAG, affordable), _LONGEST_LAG)
        self._verdict = verdict
        count, most = run.parameter_count, challenge.most_parameters
        fields: frames.Standing = {
            "parameters": count,
            "isOverLimit": bool(most and count > most),
            "score": "" if verdict.score is None else challenge.score_text(verdict.score),
            "passed": not verdict.reason,
            "reason": verdict.reason,
            "remark": verdict.remark,
        }
        self._packets["standing"] = packet("standing", fields)
