"""A lesson: a series of steps, of which the last may be a challenge."""

from dataclasses import dataclass, field

from playground import frames
from playground.errors import InputError
from playground.frames import Prose
from playground.lessons.challenge import Challenge
from playground.lessons.checks import Check
from playground.lessons.setups import Setup


@dataclass
class Step:
    title: str
    text: Prose = field(default_factory=list)
    setup: Setup | None = None
    points_at: list[str] = field(default_factory=list)
    choices: list[Prose] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    """The places of the right choices."""
    checks: list[Check] = field(default_factory=list)
    hint: Prose = field(default_factory=list)
    then: Prose = field(default_factory=list)
    challenge: Challenge | None = None

    def fields(self) -> frames.LessonStep:
        return {
            "title": self.title,
            "text": self.text,
            "choices": self.choices,
            "right": self.right,
            "hint": self.hint,
            "waitsFor": [check.sentence for check in self.checks],
            "then": self.then,
            "pointsAt": self.points_at,
            "setup": self.setup.words if self.setup else "",
            "rules": self.challenge.rules if self.challenge else [],
        }


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: list[Step]
    source: str
    """Its Markdown."""

    @property
    def challenge(self) -> Challenge | None:
        return self.steps[-1].challenge

    def challenge_to_mark(self) -> Challenge:
        if not self.challenge:
            raise InputError(
                f"The lesson “{self.title}” ends in no @goal, so there is nothing to mark."
            )
        return self.challenge

    def setup_step(self, step: int) -> int | None:
        """The latest step up to this one that sets up a run."""
        return next((at for at in range(step, -1, -1) if self.steps[at].setup), None)
