"""What one tab has open: a run from an address, a link, a file or a fork; or a room."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

from playground.data.own import OwnData
from playground.errors import InputError, either, refusal
from playground.experiment.commands import NEW_DATA, Play
from playground.experiment.history import History
from playground.experiment.playback import Playback
from playground.experiment.presets import kept_for_next_table, suggested_for, table_settings
from playground.experiment.run import Run
from playground.experiment.state import RunState
from playground.formats.address import Address, parse_address
from playground.formats.archive import read_archive
from playground.formats.link import MAX_LONG_URL_LENGTH, Caption, read_inline, read_link
from playground.formats.snapshot import check_rows_fit, restore
from playground.formats.source import ExportSource
from playground.frames import Invitation, Packets, TabContext, TabState, packet
from playground.live.host import Host
from playground.live.lessons import LESSONS
from playground.live.membership import Membership
from playground.live.player import Player
from playground.live.protocol import Context, Export, Open
from playground.live.sharing import qr_code
from playground.packing import unpack

_LINK_KINDS = ("link", "stored", "lesson")
_NO_CAPTION = Caption()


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
        self._row_bytes = 0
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
        return self.player

    def player_to_change(self) -> Player:
        """Once the run is changed, the address bar can no longer show the link that opened it."""
        player, self._link = self.active_player, None
        return player

    @property
    def caption(self) -> Caption:
        """A lesson's or a link's words do not go with other data of one's own."""
        is_for_this = self.player and _data_name(self.player.run) == self._context.caption_for
        return self._context.caption if is_for_this else _NO_CAPTION

    def dismiss_caption(self) -> None:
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

    def fork(self) -> None:
        if not self.membership.viewer:
            raise InputError("Only someone who is watching a room can fork it.")
        room = self.membership.viewer.room
        if "snapshot" not in room.packets:
            raise InputError("There is nothing to fork until the presenter arrives.")
        shown = {name: unpack(room.packets[name])[0] for name in ("snapshot", "setup", "progress")}
        playback = parse_address(shown["setup"]["address"])[0].playback
        player = self._player_of(self._restore(shown["snapshot"]["bytes"].tobytes()), playback)
        player.pacer.catch_up(shown["progress"]["epoch"])
        self._use_player(player, Context(forked_from=room.id))

    def open_saved(self, data: bytes) -> list[str]:
        """Returns what the person should know of it."""
        run, problems = self._restore(data), []
        try:
            check_rows_fit(run)
        except InputError:
            run.use_rows(replace(cast(OwnData, run.own_data), is_embedded=False))
            problems.append("Its rows are too many for this tab to keep through a reload.")
        run.set_status(run.status.paused())
        self.player_to_change().replace_run(run, "the opening of the file")
        self.dismiss_caption()
        return problems

    def kept_for_next_table(self) -> dict[str, Any]:
        """What was chosen for the table on screen, if there is one."""
        run = self.active_player.run
        has_table = run.own_data and run.dataset.has_rows
        return kept_for_next_table(run.settings, run.chosen, run.dataset) if has_table else {}

    def use_table(self, dataset: OwnData, *, keep_network: bool, plays: bool) -> None:
        player = self.active_player
        self._reserve_rows(dataset.row_bytes)
        if keep_network:
            old, new = player.run.dataset.encoding, dataset.encoding
            if not player.run.own_data or (old.inputs, old.targets) != (new.inputs, new.targets):
                raise InputError(
                    "The network on screen has changed, and no longer suits this table."
                )
            player.attach(dataset)
        else:
            if self.caption != _NO_CAPTION:  # A lesson or a link chose them, for other data.
                player.forget_playback_choices()
            kept = self.kept_for_next_table()
            state = RunState(table_settings(suggested_for(dataset), kept), dataset, frozenset(kept))
            player.replace_run(Run(state, self._host.admit), NEW_DATA)
        if plays:
            self.player_to_change().apply(Play())

    def export_source(self, request: Export) -> ExportSource:
        player, caption = self.active_player, self.caption
        if request.title or request.note:
            caption = Caption(title=request.title, note=request.note)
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
            shown = {name: data for name, data in room.packets.items() if name != "snapshot"}
            watching: Any = room.presence if shown else "empty"
            state = TabState(address=f"room={room.id}", reach=reach, watching=watching)
            return shown | {"tab": packet("tab", state)}
        return self.player.packets() | self._describe(self.player) if self.player else {}

    def _describe(self, player: Player) -> Packets:
        membership, caption = self.membership, self.caption
        state = TabState(address=self._link or player.address, reach=self._host.site.reach)
        if membership.presenter:
            state |= {"audience": membership.audience, "showsRows": membership.shows_rows(player)}
        if membership.forker:
            state["canRejoin"] = membership.forker.room.presence != "ended"
        key = state, self._context, caption, membership.key, membership.rows_of
        if key != self._described:
            self._described = key
            room = {"presents": membership.key, "presents_rows_of": membership.rows_of}
            context = cast(TabContext, self._context.model_dump() | room)
            self._description = {
                "tab": packet("tab", {**state, "context": context}),
                "caption": packet("caption", dict(caption)),
            }
        return self._description

    def _room_packets(self) -> Packets:
        player = self.active_player
        return self.membership.frame_of(player) | {"caption": self._describe(player)["caption"]}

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
        self, player: Player, context: Context | None = None, link: str | None = None
    ) -> None:
        context = context or Context()
        self.membership.stop_watching(context.forked_from)
        self.player, self._link, self._context = player, link, context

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
        player.pacer.catch_up(message.epoch)
        if message.rewound_to is not None:
            player.show_after(partial(player.history.rewind, message.rewound_to))
        is_link = message.address.partition("=")[0] in _LINK_KINDS
        link = message.address[:MAX_LONG_URL_LENGTH] if is_link else None
        self._use_player(player, message.context, link)
        self.membership.present(message.context.presents, self._room_packets)
        self.membership.rows_of = message.context.presents_rows_of
        return problems

    def _open_link(self, kind: str, text: str) -> None:
        if kind == "lesson":
            if text not in LESSONS:
                raise refusal("lesson", text, either(*LESSONS))
            title, address, words, task = LESSONS[text]
            caption = Caption(title=title, note=f"{words}\nTry: {task}")
            player = self._start(parse_address(address)[0])
        else:
            link = read_inline(text) if kind == "link" else read_link(self._host.links.get(text))
            caption, playback = link.caption, link.playback.changed({"play": False})
            player = self._player_of(self._restore(link.snapshot), playback)
        context = Context(caption=caption, caption_for=_data_name(player.run))
        self._use_player(player, context, f"{kind}={text}")

    def _watch(self, id_: str) -> None:
        self.membership.watch(id_)
        self.player, self._row_bytes = None, 0
        for purpose in "run", "rows", "jobs", "history":
            self._host.reserve(purpose, 0)
