"""One page's conversation: messages in, frames out.

Whatever carries it calls `receive` with each message. It then calls `work` and `next_messages`,
again and again, waiting between calls for no longer than `work` says.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from math import inf
from typing import cast

from playground import frames
from playground.analysis.sweeps import Sweep
from playground.data.matrices import write_matrix
from playground.errors import InputError, check_index, either, refusal
from playground.experiment.commands import Command, Set, Step, Update
from playground.formats.exports import EXPORTS
from playground.frames import packet
from playground.live import protocol
from playground.live.background import BackgroundTask
from playground.live.host import FullError, Host
from playground.live.mirror import Mirror
from playground.live.outbox import Outbox
from playground.live.sharing import share
from playground.live.tab import Tab
from playground.live.teaching import Teaching
from playground.live.upload import Upload
from playground.nn.compiled.memory import bytes_needed
from playground.packing import unpack
from playground.views.geometry import layout

_EXPORT_BYTES, _EXPORT_COPIES_OF_A_MODEL = 12_000_000, 16
_AS_IT_IS = nullcontext()


class Session:
    def __init__(self, host: Host) -> None:
        self._host, self._active_at = host, host.now()
        self.tab, self.outbox = Tab(host), Outbox()
        self.upload = Upload(host, self.tab, self.outbox)
        self._teaching = Teaching(host, self.tab, self.outbox)
        self._mirror = Mirror(host.shared, host, self.tab, self.outbox) if host.shared else None
        self._export: BackgroundTask[tuple[str, bytes]] | None = None
        self._area = 640, 400
        self._laid_out_for: object = None
        self._layout = b""

    @property
    def idle_seconds(self) -> float:
        membership = self.tab.membership
        if membership.is_in_class:
            self._active_at = self._host.now()
        # A room may be opened well before its class, so its time counts for less.
        patience = 4 if membership.viewer or membership.presenter else 1
        return (self._host.now() - self._active_at) / patience

    def receive(self, text: str | bytes) -> None:
        """A bad message changes nothing; the reply says what was wrong with it."""
        outbox = self.outbox
        try:
            if not isinstance(text, str) and self.upload.is_arriving:
                outbox.reply_due = True
                self.upload.receive(text)
                return
            fields = protocol.decode(text)
            number = fields.pop("id", outbox.applied)
            if type(number) is not int or not 0 <= number < 2**53:
                raise refusal("A command's id", number, "a whole number from 0")
            outbox.applied = number
            message = protocol.parse(fields)
            if isinstance(message, protocol.Pull):
                outbox.pulled(message.frames)
                return
            with self._mirroring(is_command=True):
                self._dispatch(message)
        except InputError as error:
            outbox.problems.append(str(error))
        except FullError as error:
            if not (self.tab.player or self.tab.membership.viewer):
                raise  # The page keeps its run, and comes back when there is room for it.
            outbox.problems.append(str(error))
        outbox.reply_due, self._active_at = True, self._host.now()

    def work(self, cpu_share: float = 1) -> float:
        """Train a little, with this share of a core. Returns the seconds until more is due."""
        if news := self.tab.membership.news:
            self.tab.membership.news, self.outbox.reply_due = "", True
            self.outbox.problems.append(news)
        if self._export and self._export.is_done:
            export, self._export, self.outbox.reply_due = self._export, None, True
            try:
                self.outbox.add_download(*export.result())
            except (InputError, FullError) as error:
                self.outbox.problems.append(str(error))
        if not (self._export or self.outbox.has_reply_waiting):  # The last download has been sent.
            self._host.reserve("export", 0)
        with self._mirroring(is_command=False):
            training = self.tab.player.work(cpu_share) if self.tab.player else inf
            return min(self.upload.update(), training, self._teaching.work(cpu_share))

    def next_messages(self) -> list[bytes]:
        """What is new, if the page has room for it. A command is always answered."""
        player, viewer = self.tab.player, self.tab.membership.viewer
        if not self.outbox.has_capacity or (player and player.pacer.is_behind(player.run)):
            return []
        if viewer:
            viewer.wait_for_news()
        packets = self.tab.packets() | self._teaching.packets() | {"upload": self.upload.packet}
        if shape := packets.pop("shape", None):
            packets["layout"] = self._layout_of(shape)
        is_saved = not (player and player.run.drag)
        return self.outbox.take(packets, player.archive if player else None, is_saved=is_saved)

    def close(self) -> None:
        self.upload.discard()
        self.tab.membership.leave()
        if self._export:
            self._export.cancel()

    def _mirroring(self, *, is_command: bool) -> AbstractContextManager[None]:
        return self._mirror.around(is_command=is_command) if self._mirror else _AS_IT_IS

    def _layout_of(self, shape: bytes) -> bytes:
        """Each page has a layout for its own size, even one that is watching a room."""
        if (shape, self._area) != self._laid_out_for:
            self._laid_out_for = shape, self._area
            fields = cast(frames.Shape, unpack(shape)[0])
            self._layout = packet("layout", layout(fields, *self._area))
        return self._layout

    def _dispatch(self, message: protocol.Request) -> None:
        tab, reply = self.tab, self.outbox.add_to_reply
        match message:
            case Set():
                tab.player_to_change().set(message.values)
            case Step() if tab.active_player.view.tab == "steps":
                tab.player_to_change().apply(Update())
            case Command():
                tab.player_to_change().apply(message)
            case protocol.Open() if self._mirror and not tab.player:
                self.outbox.problems += self._mirror.open(message)
            case protocol.Open():
                self.outbox.problems += tab.open(message)
            case protocol.Measure():
                self._area = message.width, message.height
            case protocol.Look():
                tab.active_player.look(message.changes())
            case protocol.Sketch():
                tab.active_player.sketch(message.drawing)
            case protocol.Ask():
                tab.active_player.ask(message.cells)
            case protocol.Rewind():
                player = tab.player_to_change()
                player.show_after(partial(player.history.rewind, message.epoch))
            case protocol.BeginSweep():
                player = tab.player_to_change()
                player.begin(Sweep(player.run, message.count, message.epochs, grid=message.grid))
            case protocol.Load():
                tab.player_to_change().load_start(message.result)
            case protocol.Matrices():
                layers = tab.active_player.run.model.layers
                check_index("The layer", message.layer, len(layers))
                weights, biases = map(write_matrix, layers[message.layer])
                fields = frames.Matrices(layer=message.layer, weights=weights, biases=biases)
                reply(packet("matrices", fields))
            case protocol.Share():
                player = tab.active_player
                if player.is_training:  # So that the screen shows what the link holds.
                    tab.player_to_change().pause()
                reply(packet("share", share(message, player, self._host)))
            case protocol.Compare():
                tab.player_to_change().compare(message.text)
            case protocol.CarryOn():
                tab.player_to_change().carry_on(message.contender)
            case protocol.Unshare():
                self._host.links.delete(message.key)
                reply(packet("unshared", frames.Unshared(key=message.key)))
            case protocol.Present():
                reply(packet("invitation", tab.present(message.key, with_rows=message.with_rows)))
            case protocol.Announce():
                self.upload.begin(message)
            case protocol.Choose():
                self.upload.choose(message.choices)
            case protocol.Export():
                self._begin_export(message)
            case protocol.Action(type="undo" | "redo"):
                player = tab.player_to_change()
                player.show_after(
                    player.history.undo if message.type == "undo" else player.history.redo
                )
            case protocol.Action(type="remedy"):
                tab.player_to_change().take_remedy()
            case protocol.Action(type="cancel"):
                tab.active_player.jobs.cancel()
            case protocol.Action(type="fork"):
                tab.fork()
            case protocol.Action(type="dismiss"):
                tab.dismiss()
            case protocol.Action(type="discard"):
                self.upload.discard()
            case protocol.Action(type="adopt" | "attach"):
                self.upload.adopt(keep_network=message.type == "attach")
            case _:
                self._teaching.dispatch(message)

    def _begin_export(self, message: protocol.Export) -> None:
        if message.format not in EXPORTS:
            raise refusal("An export's format", message.format, either(*EXPORTS))
        if self._export:
            raise InputError("Another export is still being made. Try again in a moment.")
        source, write = self.tab.export_source(message), EXPORTS[message.format].write
        name = f"{source.name}{'-loss' if message.format == 'csv' else ''}.{message.format}"
        reserve, model = partial(self._host.reserve, "export"), bytes_needed(source.run.model.sizes)

        def make(_: object) -> tuple[str, bytes]:
            reserve(_EXPORT_BYTES + _EXPORT_COPIES_OF_A_MODEL * model)
            data = write(source)
            reserve(3 * len(data))
            return name, data

        reserve(2 * model)  # For the copy of the run, while it waits for its turn.
        self._export = BackgroundTask(make, self._host)
