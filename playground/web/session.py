"""One tab's conversation: messages in, frames out. It knows nothing of sockets."""

from math import inf
from time import monotonic

from playground.data.matrices import write_matrix
from playground.errors import InputError, either, refusal
from playground.formats.exports import EXPORTS
from playground.frames.framer import packet
from playground.run.commands import Act
from playground.run.edits import check_index
from playground.web import messages
from playground.web.errand import Errand
from playground.web.messages import (
    Announce,
    Ask,
    Choose,
    Load,
    Look,
    Matrices,
    Open,
    Present,
    Pull,
    Request,
    Rewind,
    Share,
    StudyAct,
    TabAct,
    Take,
    TryStarts,
    Unshare,
    UploadAct,
)
from playground.web.outbox import Outbox
from playground.web.seats import FullError, Seat
from playground.web.services import Services
from playground.web.sharing import Site
from playground.web.tab import Tab
from playground.web.upload import Upload


class Session:
    def __init__(self, services: Services, seat: Seat, site: Site) -> None:
        self._sharing, self._seat, self._site = services.sharing, seat, site
        self.tab, self.outbox = Tab(services, seat, site), Outbox()
        self.upload = Upload(services, seat, self.tab, self.outbox)
        self._processor, self._active_at = services.processor, monotonic()
        self._export: Errand[tuple[str, bytes]] | None = None

    @property
    def idle_seconds(self) -> float:
        attendance = self.tab.attendance
        if attendance.is_in_class:
            self._active_at = monotonic()
        # A room may be opened well before its class.
        return (monotonic() - self._active_at) / (
            4 if attendance.viewer or attendance.presenter else 1
        )

    def receive(self, text: str | bytes) -> None:
        """A bad message changes nothing; the reply says what was wrong with it."""
        outbox = self.outbox
        try:
            if not isinstance(text, str) and self.upload.is_arriving:
                outbox.reply_due = True
                self.upload.receive(text)
                return
            fields = messages.decode(text)
            number = fields.pop("id", outbox.applied)
            if type(number) is not int or not 0 <= number < 2**53:
                raise refusal("A command's id", number, "a whole number from 0")
            outbox.applied = number
            message = messages.parse(fields)
            if isinstance(message, Pull):
                outbox.pulled(message.frames)
                return
            self._carry_out(message)
        except InputError as error:
            outbox.problems.append(str(error))
        except FullError as error:
            if not (self.tab.driver or self.tab.attendance.viewer):
                raise  # The page keeps its run, and comes back when there is room for it.
            outbox.problems.append(str(error))
        outbox.reply_due, self._active_at = True, monotonic()

    def work(self, share: float) -> float:
        """Train a little, with this share of a core. Returns the seconds until more is due."""
        if self._export and self._export.is_done:
            export, self._export, self.outbox.reply_due = self._export, None, True
            try:
                self.outbox.add_download(*export.result())
            except InputError as error:
                self.outbox.problems.append(str(error))
        return min(self.upload.tend(), self.tab.driver.work(share) if self.tab.driver else inf)

    def close(self) -> None:
        self.upload.discard()
        self.tab.attendance.leave()
        if self._export:
            self._export.cancel()

    def next_messages(self) -> list[bytes]:
        """What is new, if the page has room for it. A command is always answered."""
        if not self.outbox.has_room or (self.tab.driver and self.tab.driver.is_behind):
            return []
        if self.tab.attendance.viewer:
            self.tab.attendance.viewer.wait_for_news()
        return self.outbox.take(self.tab.packets() | {"upload": self.upload.packet})

    def _take(self, message: Take) -> None:
        if message.format not in EXPORTS:
            raise refusal("An export's format", message.format, either(*EXPORTS))
        if self._export:
            raise InputError("Another export is still being made. Try again in a moment.")
        subject, write = (
            self.tab.subject(message),
            EXPORTS[message.format].write,
        )
        name = f"{subject.name}{'-loss' * (message.format == 'csv')}.{message.format}"
        self._export = Errand(lambda _: (name, write(subject)), self._processor, self._seat.wake)

    def _carry_out(self, message: Request) -> None:
        tab = self.tab
        match message:
            case Open():
                self.outbox.problems += tab.open(message)
            case Look():
                tab.own_driver.look(message.changes())
            case StudyAct() | Rewind() | TryStarts() | Load():
                tab.study(message)
            case Matrices():
                model = tab.own_driver.run.model
                check_index("The layer", message.layer, len(model.layers))
                weights, biases = map(write_matrix, model.layers[message.layer])
                self.outbox.add_to_reply(packet("matrices", {"weights": weights, "biases": biases}))
            case Share():
                driver = tab.own_driver
                if (
                    driver.run.is_training
                ):  # So that the screen goes on showing what the link holds.
                    tab.apply(Act(type="pause"))
                fields = self._sharing.share(
                    message, driver.run, driver.playback, self._site, self._seat.address
                )
                self.outbox.add_to_reply(packet("share", fields))
            case Unshare():
                self._sharing.unshare(message.key, self._seat.address)
                self.outbox.add_to_reply(packet("unshared", {"key": message.key}))
            case Present():
                tab.present(message.key, with_rows=message.with_rows)
                self.outbox.add_to_reply(packet("invitation", tab.invitation()))
            case Announce():
                self.upload.begin(message)
            case Choose():
                self.upload.choose(message.choices)
            case UploadAct(type="discard"):
                self.upload.discard()
            case UploadAct():
                self.upload.adopt(keep_network=message.type == "attach")
            case Ask():
                tab.own_driver.ask(message.cells)
            case Take():
                self._take(message)
            case TabAct(type="fork"):
                tab.fork()
            case TabAct():
                tab.dismiss_caption()
            case _:
                tab.apply(message)
