"""What one tab has open: a run from an address, a link, a file or a fork; or a room."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from playground.data.dataset import Dataset
from playground.errors import InputError, either, refusal
from playground.formats.address import Address, parse_address
from playground.formats.link import Caption, read_inline
from playground.formats.subject import Subject
from playground.frames.framer import packet
from playground.insight.lessons import LESSONS
from playground.packing import unpack
from playground.run.commands import Act, Command, Set
from playground.run.playback import Playback
from playground.run.snapshot import check_rows_fit, restore
from playground.web.attendance import Attendance
from playground.web.driver import Driver, start
from playground.web.messages import Context, Open, Study, Take
from playground.web.seats import Seat
from playground.web.services import Services
from playground.web.sharing import Site, qr_code

_LINK_KINDS = ("link", "stored", "lesson")


@lru_cache(maxsize=256)
def _caption_packet(title: str, note: str) -> bytes:
    return packet("caption", {"title": title, "note": note})


class Tab:
    def __init__(self, services: Services, seat: Seat, site: Site) -> None:
        self._services, self._seat, self._site = services, seat, site
        self.driver: Driver | None = None
        self.attendance = Attendance(services.rooms, seat.wake)
        self._context = Context()
        self._link: str | None = None
        """The link that was opened. It stays in the address bar until the run is touched."""
        self._described: dict[str, Any] = {}
        self._packet = b""

    @property
    def own_driver(self) -> Driver:
        if self.attendance.viewer:
            raise InputError(
                "Only the presenter steers a room. Fork the run to try things yourself."
            )
        if not self.driver:
            raise InputError('There is no run yet. Send {"type": "open"} first.')
        return self.driver

    def open(self, message: Open) -> list[str]:
        """Returns what was wrong. A mistake never costs the run in hand."""
        has_something = bool(self.driver or self.attendance.viewer)
        try:
            if message.snapshot is not None:
                self._resume(message, message.snapshot)
                return []
            kind, _, rest = message.address.removeprefix("#").partition("=")
            if kind == "room":
                self._watch(rest)
                return []
            if kind in _LINK_KINDS:
                self._open_link(kind, rest)
                return []
            address, problems = parse_address(message.address)
            if self.driver and not problems and self._changes_only_speed(address):
                self.apply(Set(values={"speed": address.playback.speed}))
            elif not (problems and has_something):
                self._own(self._start(address))
            return problems
        except InputError as error:
            if not has_something:
                self._own(self._start(parse_address("play=0")[0]))
            return [str(error)]

    def apply(self, command: Command) -> None:
        self.own_driver.apply(command)
        self._link = None

    def study(self, message: Study) -> None:
        self.own_driver.study(message)
        self._link = None

    def use_table(self, dataset: Dataset, *, keep_network: bool, plays: bool) -> None:
        self._hold_rows(dataset)
        if not keep_network:
            self.own_driver.use_table(dataset)
        elif self.own_driver.run.dataset.is_like(dataset):
            self.own_driver.attach(dataset)
        else:
            raise InputError("The network on screen has changed, and no longer suits this table.")
        if plays:
            self.apply(Act(type="play"))

    def open_saved(self, data: bytes) -> list[str]:
        """Returns what the person should know of it."""
        run, problems = restore(data, self._seat.admit), []
        self._hold_rows(run.dataset)
        try:
            check_rows_fit(run)
        except InputError:
            run.dataset = replace(run.dataset, travels=False)
            problems.append("Its rows are too many for this tab to keep through a reload.")
        run.apply(Act(type="pause"))
        self.own_driver.replace_run(run, "the opening")
        self._link = None
        return problems

    def subject(self, request: Take) -> Subject:
        driver, caption = self.own_driver, self._context.caption
        if request.title or request.note:
            caption = Caption(title=request.title, note=request.note)
        more = {"with_rows": request.with_rows, "playback": driver.playback, "caption": caption}
        return Subject.of(driver.run, driver.past(), **more)

    def present(self, key: str | None, *, with_rows: bool = False) -> None:
        """Open the room that this key owns; with None, end it."""
        driver = self.own_driver if key else None
        if driver and with_rows:
            check_rows_fit(driver.run)
        self.attendance.present(key, self._room_packets)
        self.attendance.rows_of = driver.run.dataset.fingerprint if driver and with_rows else None

    def _hold_rows(self, dataset: Dataset) -> None:
        """Twice over, since undo may keep the table before it."""
        self._seat.hold("rows", max(2 * dataset.row_bytes, self._seat.held["rows"] // 2))

    def fork(self) -> None:
        if not self.attendance.viewer:
            raise InputError("Only someone who is watching a room can fork it.")
        room = self.attendance.viewer.room
        if "snapshot" not in room.packets:
            raise InputError("There is nothing to fork until the presenter arrives.")
        shown = {name: unpack(room.packets[name])[0] for name in ("snapshot", "setup", "progress")}
        playback = parse_address(shown["setup"]["address"])[0].playback
        driver = self._restore(shown["snapshot"]["bytes"].tobytes(), playback)
        driver.catch_up(shown["progress"]["epoch"])
        self._own(driver, Context(forked_from=room.id))

    def dismiss_caption(self) -> None:
        self._context = self._context.model_copy(update={"caption": Caption()})

    def tend_room(self, *, may_build: bool) -> float:
        """Keep this tab's room up to date, and return the seconds until it next needs to."""
        return self.attendance.tend(self._room_packets if may_build else None)

    def packets(self) -> dict[str, bytes]:
        state: dict[str, Any] = {"reach": self._site.reach}
        if self.attendance.viewer:
            room = self.attendance.viewer.room
            shown = {name: data for name, data in room.packets.items() if name != "snapshot"}
            state |= {"address": f"room={room.id}", "watching": room.presence if shown else "empty"}
        elif self.driver:
            shown = self.driver.packets() | self._caption()
            attendance, context = self.attendance, self._context
            if (context.presents, context.presents_rows_of) != (attendance.key, attendance.rows_of):
                changes = {"presents": attendance.key, "presents_rows_of": attendance.rows_of}
                self._context = context.model_copy(update=changes)
            state |= {"address": self._link or self.driver.address, "context": self._context}
            if attendance.presenter:
                state |= {
                    "audience": attendance.audience,
                    "showsRows": attendance.shows_rows(self.driver),
                }
        else:
            return {}
        if state != self._described:
            self._described = state
            self._packet = packet("tab", state)
        return shown | {"tab": self._packet}

    def invitation(self) -> dict[str, str]:
        presenter = self.attendance.presenter
        url = f"{self._site.url}#room={presenter.room.id}" if presenter else ""
        return {"url": url, "qr": qr_code(url) if url else ""}

    def _caption(self) -> dict[str, bytes]:
        caption = self._context.caption
        return {"caption": _caption_packet(caption.title, caption.note)}

    def _room_packets(self) -> dict[str, bytes]:
        driver = self.own_driver
        return self.attendance.frame_of(driver) | self._caption()

    def _start(self, address: Address) -> Driver:
        table = self.driver.run.dataset if self.driver else None
        return start(address, self._services.processor, self._seat.admit, table)

    def _restore(self, snapshot: bytes, playback: Playback) -> Driver:
        run = restore(snapshot, self._seat.admit)
        self._hold_rows(run.dataset)
        return Driver(run, playback, self._services.processor)

    def _changes_only_speed(self, address: Address) -> bool:
        driver = self.own_driver
        same_but_for_speed = driver.playback.changed({"speed": address.playback.speed})
        return address.playback != driver.playback and (
            address == Address(driver.run.settings, same_but_for_speed)
        )

    def _own(self, driver: Driver, context: Context | None = None, link: str | None = None) -> None:
        self.attendance.stop_watching()
        self.driver, self._link, self._context = driver, link, context or Context()

    def _resume(self, message: Open, snapshot: bytes) -> None:
        playback = parse_address(message.settings)[0].playback
        driver = self._restore(snapshot, playback)
        driver.catch_up(message.epoch)
        is_link = message.address.partition("=")[0] in _LINK_KINDS
        self._own(driver, message.context, message.address[:2000] if is_link else None)
        self.attendance.present(message.context.presents, self._room_packets)
        self.attendance.rows_of = message.context.presents_rows_of

    def _open_link(self, kind: str, text: str) -> None:
        if kind == "lesson":
            if text not in LESSONS:
                raise refusal("lesson", text, either(*LESSONS))
            title, address, words, task = LESSONS[text]
            context = Context(caption=Caption(title=title, note=f"{words}\nTry: {task}"))
            self._own(self._start(parse_address(address)[0]), context, f"lesson={text}")
            return
        link = read_inline(text) if kind == "link" else self._services.sharing.fetch(text)
        playback = link.playback.changed({"play": False})
        driver = self._restore(link.snapshot, playback)
        self._own(driver, Context(caption=link.caption), f"{kind}={text}")

    def _watch(self, id_: str) -> None:
        self.attendance.watch(id_)
        self.driver = None
        for claim in "run", "rows":
            self._seat.hold(claim, 0)
