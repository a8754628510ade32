"""A session's messages about lessons: following one, writing one, handing in and marking."""

from functools import partial
from math import inf

from playground import frames
from playground.errors import InputError
from playground.formats.link import MAX_LONG_URL_LENGTH, MAX_URL_LENGTH
from playground.frames import Packets, packet
from playground.lessons.catalogue import address_of, slug, text_of_file
from playground.lessons.challenge import Challenge
from playground.lessons.hand_ins import hand_in_address, hand_in_file, tidy_name
from playground.lessons.parsing import read_draft
from playground.lessons.setups import setup_text
from playground.live import protocol
from playground.live.gradebook import Gradebook
from playground.live.host import Host
from playground.live.outbox import Outbox
from playground.live.player import Player
from playground.live.tab import Tab


def _promise(url: str, what: str) -> str:
    if len(url) <= MAX_URL_LENGTH:
        return f"The whole {what} is inside this link, so it needs no storage."
    return (
        f"The whole {what} is inside this link, which is so long that a chat app may cut it. "
        "Put it in a form or a document, or send the file."
    )


class Teaching:
    def __init__(self, host: Host, tab: Tab, outbox: Outbox) -> None:
        self._host, self._tab, self._outbox = host, tab, outbox
        self._gradebook: Gradebook | None = None

    def packets(self) -> Packets:
        """These are for this page alone, and never for its room."""
        packets = self._gradebook.packets if self._gradebook else {}
        return packets | self._tab.membership.arrivals()

    def work(self, cpu_share: float) -> float:
        return self._gradebook.work(cpu_share) if self._gradebook else inf

    def dispatch(self, message: protocol.Teaching | protocol.Action) -> None:
        tab, reply = self._tab, self._outbox.add_to_reply
        match message:
            case protocol.GoTo():
                tab.active_guide.go_to(message, tab.active_player)
            case protocol.Answer():
                tab.active_guide.answer(message.step, message.choice)
            case protocol.Action(type="set-up"):
                tab.active_guide.set_up(tab.active_player)
            case protocol.CheckDraft():
                reply(packet("draft", self._host.offload(partial(self._draft, message.text))))
            case protocol.TakeSetup():
                player = tab.active_player
                text = setup_text(player.run, player.playback, with_weights=message.with_weights)
                reply(packet("excerpt", frames.Excerpt(text=f"@setup {text}", isWhole=False)))
            case protocol.Action(type="copy-lesson"):
                source = tab.active_guide.lesson.source
                reply(packet("excerpt", frames.Excerpt(text=source, isWhole=True)))
            case protocol.ReadLesson():
                text = self._host.offload(partial(text_of_file, message.data))
                reply(packet("excerpt", frames.Excerpt(text=text, isWhole=True)))
            case protocol.HandIn():
                self._hand_in(message)
            case protocol.Received():
                tab.membership.confirm(message.ids)
            case protocol.MarkFiles():
                if message.start == 0:
                    guide = tab.active_guide
                    self._gradebook = Gradebook(
                        guide.id, guide.lesson.challenge_to_mark(), self._host
                    )
                self._marks().add(message)
            case protocol.Show():
                tab.player_to_change().show_run(self._marks().network(message.row), "the hand-in")
            case protocol.Action():
                name = f"{slug(tab.active_guide.lesson.title)}-marks.csv".lstrip("-")
                self._outbox.add_download(name, self._marks().as_csv())

    def _marks(self) -> Gradebook:
        if not (self._gradebook and self._gradebook.lesson == self._tab.active_guide.id):
            raise InputError("Nothing has been marked for this lesson yet.")
        return self._gradebook

    def _draft(self, text: str) -> frames.Draft:
        lesson, mistakes = read_draft(text)
        url = "" if mistakes else f"{self._host.site.url}#{address_of(lesson.source)}"
        return {
            "title": lesson.title,
            "steps": [step.fields() for step in lesson.steps],
            "mistakes": mistakes,
            "url": url,
            "promise": url and _promise(url, "lesson"),
            "fileName": f"{slug(lesson.title) or 'lesson'}.md",
        }

    def _hand_in(self, request: protocol.HandIn) -> None:
        guide, player, name = (
            self._tab.active_guide,
            self._tab.active_player,
            tidy_name(request.name),
        )
        challenge = guide.lesson.challenge_to_mark()
        if player.comparison:
            raise InputError(
                "Several networks are being compared. Pick one to carry on with first."
            )
        if request.to != "link" and not name:
            raise InputError("Type your name first.")
        if request.to == "room":
            self._tab.membership.hand_in(guide.id, hand_in_file(player.run, name))
        elif request.to == "file":
            stem = slug(f"{name} {guide.lesson.title}") or "hand-in"
            self._outbox.add_download(f"{stem}.nnp", hand_in_file(player.run, name))
        else:
            player.pause()  # So that the screen shows what is handed in.
            self._outbox.add_to_reply(packet("handIn", self._link(player, challenge, name)))

    def _link(self, player: Player, challenge: Challenge, name: str) -> frames.HandIn:
        address = hand_in_address(hand_in_file(player.run, name), name)
        url = f"{self._host.site.url}#{address}"
        promise = _promise(url, "network")
        if len(url) > MAX_LONG_URL_LENGTH:
            url, promise = "", "This network is too large for a link, so hand in the file."
        count, score, reason, remark = player.judge(challenge)
        words = f"It does not pass yet. {reason}"
        if score is not None and not reason:
            words = f"It passes, with {challenge.score_text(score)} from {count:,} parameters."
        return frames.HandIn(
            url=url if name else "",
            promise=promise if name else "",
            verdict=f"{words} {remark}".strip(),
            passed=not reason,
        )
