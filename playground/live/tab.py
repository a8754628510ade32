"""What one tab has open: a run from an address, a link, a lesson, a file or a fork; or a room."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

from playground import frames
from playground.data.own import OwnData
from playground.errors import InputError
from playground.experiment.commands import NEW_DATA, Play
from playground.experiment.history import History
from playground.experiment.playback import Playback
from playground.experiment.presets import kept_for_next_table, suggested_for, table_settings
from playground.experiment.run import Run
from playground.experiment.state import RunState
from playground.formats.address import Address, parse_address
from playground.formats.archive import read_archive
from playground.formats.importers import read_model_file
from playground.formats.link import MAX_LONG_URL_LENGTH, Caption, read_inline, read_link
from playground.formats.snapshot import check_rows_fit, restore
from playground.formats.source import ExportSource
from playground.frames import Invitation, Packets, TabContext, TabState, packet
from playground.lessons import catalogue
from playground.lessons.setups import Setup
from playground.live.guide import NO_LESSON, Guide
from playground.live.host import Host
from playground.live.membership import Membership
from playground.live.player import Player
from playground.live.protocol import Context, Export, Open, Place
from playground.live.sharing import qr_code
from playground.packing import unpack

_LINK_KINDS = ("link", "stored")
_NO_CAPTION = Caption()
_NO_SETUP = Setup("play=0", "")
_NOT_FOR_VIEWERS = "snapshot", "guide"
"""A room has these only for those who fork it."""


def _data_name(run: Run) -> str:
    return (run.own_data.digest or "arrays") if run.own_data else ""


class Tab:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.player: Player | None = None
        self.membership = Membership(host)
        self._context = Context()
        self._link: str | None = None
        """The link that was opened. It stays in the address bar until the run is touched."""
        self._guide: Guide | None = None
        self._row_bytes = 0
        self._captioned: tuple[Caption, bytes] | None = None
        self._described: object = None
        self._description: Packets = {}

    @property
    def active_player(self) -> Player:
        if self.membership.viewer:
            raise InputError(
                "Only the presenter steers a room. Fork the run to try things yourself."
            )
        if not self.player:
            raise InputError('There is no run yet. Send {"type": "open"} first.')
        self.player.challenge = self.guide.step.challenge if self.guide else None
        return self.player

    @property
    def guide(self) -> Guide | None:
        """A lesson does not go with a table of one's own. It is back if Undo takes that away."""
        return self._guide if self.player and not self.player.run.own_data else None

    @property
    def active_guide(self) -> Guide:
        if not self.guide:
            raise InputError("No lesson is open.")
        return self.guide

    def player_to_change(self) -> Player:
        """Once the run is changed, the address bar can no longer show the link that opened it."""
        player, self._link = self.active_player, None
        return player

    @property
    def caption(self) -> Caption:
        """A link's words do not go with other data of one's own."""
        is_for_this = self.player and _data_name(self.player.run) == self._context.caption_for
        return self._context.caption if is_for_this else _NO_CAPTION

    def dismiss(self) -> None:
        """Close the lesson, or else hide the caption."""
        if self.guide:
            self._guide = None
        else:
            self._dismiss_caption()

    def _dismiss_caption(self) -> None:
        self._context = self._context.model_copy(update={"caption": _NO_CAPTION})

    # Opening.

    def open(self, message: Open) -> list[str]:
        """Returns what was wrong. A mistake never costs the run in hand."""
        has_something = bool(self.player or self.membership.viewer)
        kind, _, rest = message.address.removeprefix("#").partition("=")
        try:
            if message.snapshot is not None:
                return self._resume(message, message.snapshot)
            if kind == "room":
                self._watch(rest)
            elif kind in _LINK_KINDS:
                self._open_link(kind, rest)
            elif kind in catalogue.ADDRESS_KEYS:
                self._open_lesson(f"{kind}={rest}")
            else:
                address, problems = parse_address(message.address)
                if self.player and not problems and self._changes_only_speed(address):
                    self.player_to_change().set({"speed": address.playback.speed})
                elif not (problems and has_something):
                    self._use_player(self._start(address))
                return problems
        except InputError as error:
            if not has_something:
                self._use_player(self._start(parse_address("play=0")[0]))
            return [str(error)]
        return []

    def open_state(self, state: RunState) -> None:
        self._use_player(self._player_of(Run(state, self._host.admit), Playback(play=False)))

    def fork(self) -> None:
        if not self.membership.viewer:
            raise InputError("Only someone who is watching a room can fork it.")
        room = self.membership.viewer.room
        if "snapshot" not in room.packets:
            raise InputError("There is nothing to fork until the presenter arrives.")
        names = "snapshot", "setup", "progress", "guide"
        shown = {name: unpack(room.packets[name])[0] for name in names}
        playback = parse_address(shown["setup"]["address"])[0].playback
        player = self._player_of(self._restore(shown["snapshot"]["bytes"].tobytes()), playback)
        player.catch_up(shown["progress"]["epoch"], comparison_plays=shown["progress"]["playing"])
        guide = self._guide_at(shown["guide"]["address"], Place(step=shown["guide"]["step"]))
        self._use_player(player, Context(forked_from=room.id), guide=guide)

    def open_saved(self, data: bytes) -> list[str]:
        """Returns what the person should know of it."""
        run, problems = self._restore(data), []
        if challenge := self.active_player.challenge:
            with suppress(InputError):  # It may have nothing to do with the challenge.
                run = Run(challenge.entered(run).state, self._host.admit)
        try:
            check_rows_fit(run)
        except InputError:
            run.use_rows(replace(cast(OwnData, run.own_data), is_embedded=False))
            problems.append("Its rows are too many for this tab to keep through a reload.")
        run.set_status(run.status.paused())
        self.player_to_change().show_run(run, "the opening of the file")
        self._dismiss_caption()
        return problems

    def open_model(self, data: bytes, name: str) -> list[str]:
        """Another library's network. Returns what the person should know of it."""
        stack = self._host.offload(partial(read_model_file, data, name))
        run = Run(stack.state(), self._host.admit)
        self.player_to_change().show_run(run, "the opening of the file")
        self._dismiss_caption()
        return stack.notes

    def open_lesson_file(self, data: bytes) -> None:
        guide, player = Guide(catalogue.open_file(data), self._host), self.player_to_change()
        if guide.lesson.setup_step(0) is None and player.run.own_data:
            player.set_up(*_NO_SETUP.start(self._host.admit))
        guide.set_up(player)
        self._guide = guide
        self._dismiss_caption()

    def kept_for_next_table(self) -> dict[str, Any]:
        run = self.active_player.run
        return kept_for_next_table(run.settings, run.chosen, run.dataset)

    def use_table(self, dataset: OwnData, *, keep_network: bool, plays: bool) -> None:
        player = self.active_player
        self._reserve_rows(dataset.row_bytes)
        if keep_network:
            if not (player.run.own_data and player.run.own_data.encoding.fits(dataset.encoding)):
                raise InputError(
                    "The network on screen has changed, and no longer suits this table."
                )
            player.attach(dataset)
        else:
            if self.guide or self.caption != _NO_CAPTION:  # They were chosen for other data.
                player.forget_playback_choices()
            kept = self.kept_for_next_table()
            state = RunState(table_settings(suggested_for(dataset), kept), dataset, frozenset(kept))
            player.replace_run(Run(state, self._host.admit), NEW_DATA)
        if plays:
            self.player_to_change().apply(Play())

    def export_source(self, request: Export) -> ExportSource:
        player, caption = self.active_player, self.caption
        if request.title or request.note:
            caption = Caption.written(request)
        more = {"with_rows": request.with_rows, "playback": player.playback, "caption": caption}
        return ExportSource.of(player.run, player.history.log, **more)

    # Rooms.

    def present(self, key: str | None, *, with_rows: bool = False) -> Invitation:
        """Open the room that this key owns; with None, end it."""
        run = self.active_player.run if key else None
        if run and with_rows:
            check_rows_fit(run)
        self.membership.present(key, self._room_packets)
        self.membership.rows_of = run.dataset.fingerprint if run and with_rows else None
        presenter = self.membership.presenter
        url = f"{self._host.site.url}#room={presenter.room.id}" if presenter else ""
        return {"url": url, "qr": qr_code(url) if url else ""}

    def update_room(self, *, may_build: bool) -> float:
        """Keep this tab's room up to date, and return the seconds until it next needs to."""
        return self.membership.update(self._room_packets if may_build else None)

    def packets(self) -> Packets:
        membership, reach = self.membership, self._host.site.reach
        if membership.viewer:
            room = membership.viewer.room
            shown = {
                name: data for name, data in room.packets.items() if name not in _NOT_FOR_VIEWERS
            }
            watching: Any = room.presence if shown else "empty"
            state = TabState(address=f"room={room.id}", reach=reach, watching=watching)
            return shown | {"tab": packet("tab", state)}
        if not (player := self.player):
            return {}
        return player.packets() | self._words(player) | self._describe(player)

    def _words(self, player: Player) -> Packets:
        """The lesson and the caption."""
        caption, guide = self.caption, self.guide
        if not (self._captioned and self._captioned[0] is caption):
            fields = frames.Caption(title=caption.title, note=caption.note, prose=caption.prose)
            self._captioned = caption, packet("caption", fields)
        return {"caption": self._captioned[1], **(guide.packets(player) if guide else NO_LESSON)}

    def _describe(self, player: Player) -> Packets:
        membership, guide = self.membership, self.guide
        address = guide.address if guide else self._link or player.address
        state = TabState(address=address, reach=self._host.site.reach)
        if membership.presenter:
            state |= {"audience": membership.audience, "showsRows": membership.shows_rows(player)}
        if membership.forker:
            state["canRejoin"] = membership.forker.room.presence != "ended"
        if delivery := membership.delivery:
            state["delivery"] = delivery
        changing = {
            "presents": membership.key,
            "presents_rows_of": membership.rows_of,
            "place": guide.place if guide else None,
            "comparison_plays": bool(player.comparison and player.comparison.playing),
        }
        key = state, self._context, changing
        if key != self._described:
            self._described = key
            context = cast(TabContext, self._context.model_dump() | changing)
            self._description = {"tab": packet("tab", {**state, "context": context})}
        return self._description

    def _room_packets(self) -> Packets:
        player, guide = self.active_player, self.guide
        if self.membership.holds_back(player):
            return {}
        place = {
            "address": guide.address if guide else "",
            "step": guide.place["step"] if guide else 0,
        }
        return (
            self.membership.frame_of(player)
            | self._words(player)
            | {"guide": packet("guide", place)}
        )

    def _guide_at(self, address: str, place: Place | None) -> Guide | None:
        if address.partition("=")[0] not in catalogue.ADDRESS_KEYS:
            return None
        return Guide(
            self._host.offload(partial(catalogue.open_address, address)), self._host, place
        )

    def _start(self, address: Address) -> Player:
        return Player.start(address, self._host, self.player.run.own_data if self.player else None)

    def _restore(self, snapshot: bytes) -> Run:
        run = restore(snapshot, self._host.admit)
        self._reserve_rows(run.dataset.row_bytes)
        return run

    def _player_of(self, run: Run, playback: Playback) -> Player:
        return Player(History(run, self._host.budget), playback, self._host)

    def _reserve_rows(self, size: int) -> None:
        """Twice over, since Undo may keep the table before it."""
        size = max(2 * size, self._row_bytes // 2)
        self._host.reserve("rows", size)
        self._row_bytes = size

    def _changes_only_speed(self, address: Address) -> bool:
        player = self.active_player
        same_but_for_speed = player.playback.changed({"speed": address.playback.speed})
        return address.playback != player.playback and (
            address == Address(player.run.settings, same_but_for_speed)
        )

    def _use_player(
        self,
        player: Player,
        context: Context | None = None,
        link: str | None = None,
        guide: Guide | None = None,
    ) -> None:
        context = context or Context()
        self.membership.stop_watching(context.forked_from)
        self.player, self._link, self._context, self._guide = player, link, context, guide

    def _resume(self, message: Open, snapshot: bytes) -> list[str]:
        run, problems, budget = self._restore(snapshot), [], self._host.budget
        history = None
        if message.history:
            try:
                history = self._host.offload(partial(read_archive, message.history, run, budget))
            except InputError:
                problems.append(
                    "The run is back, but its undo steps and its past could not be read."
                )
        playback = parse_address(message.settings)[0].playback
        player = Player(history or History(run, budget), playback, self._host)
        player.names_tab = "tab=" in message.address
        player.catch_up(message.epoch, comparison_plays=message.context.comparison_plays)
        if message.rewound_to is not None:
            player.show_after(partial(player.history.rewind, message.rewound_to))
        is_link = message.address.partition("=")[0] in _LINK_KINDS
        link = message.address[:MAX_LONG_URL_LENGTH] if is_link else None
        guide = None
        try:
            guide = self._guide_at(message.address, message.context.place)
        except InputError:
            problems.append("The run is back, but its lesson is no longer here.")
        self._use_player(player, message.context, link, guide)
        self.membership.present(message.context.presents, self._room_packets)
        self.membership.rows_of = message.context.presents_rows_of
        return problems

    def _open_link(self, kind: str, text: str) -> None:
        link = read_inline(text) if kind == "link" else read_link(self._host.links.get(text))
        caption, playback = link.caption, link.playback.changed({"play": False})
        player = self._player_of(self._restore(link.snapshot), playback)
        player.catch_up(link.compared_to)
        context = Context(caption=caption, caption_for=_data_name(player.run))
        self._use_player(player, context, f"{kind}={text}")

    def _open_lesson(self, address: str) -> None:
        guide = cast(Guide, self._guide_at(address, None))
        run, playback = (guide.lesson.steps[0].setup or _NO_SETUP).start(self._host.admit)
        self._use_player(self._player_of(run, playback), guide=guide)

    def _watch(self, id_: str) -> None:
        self.membership.watch(id_)
        self.player, self._guide, self._row_bytes = None, None, 0
        for purpose in "run", "rows", "jobs", "history", "comparison", "examples":
            self._host.reserve(purpose, 0)
