"""What a session needs from the program that carries it.

The defaults do everything at once and on one thread, which is all that a test needs. A server
adds threads, limits, stored links and rooms.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from playground.data.tables.choices import TableLimits
from playground.errors import InputError
from playground.experiment.history import Budget
from playground.experiment.run import Run
from playground.experiment.state import RunState
from playground.frames import Packets
from playground.reach import Reach
from playground.views.view import check_drawable

Wait = Callable[[], Any]
Presence = Literal["live", "away", "ended"]
Delivery = Literal["sending", "received"]

USUAL_HISTORY_BYTES = 400_000
"""A session may keep this much undo history without asking for it."""

_SMALL_MODEL = 3000

NO_TABLES = "Tables and images of your own need the playground installed on a computer."
NO_ROOMS = "Rooms need the playground installed on a computer or a server."


class FullError(Exception):
    """There is no room now, though there may be later."""


class Site(NamedTuple):
    """The address that others should be given, ending in a slash, and who can open it."""

    url: str = "http://localhost/"
    reach: Reach = "computer"


class Links(Protocol):
    @property
    def promise(self) -> str:
        """A sentence on how long a stored link lasts."""

    def put(self, key: str, body: bytes, title: str, description: str) -> tuple[str, str]:
        """Returns the link's id and its key, which is a new one if `key` owns another link."""

    def get(self, id_: str) -> bytes: ...

    def delete(self, key: str) -> None: ...


class Room(Protocol):
    id: str
    packets: Packets
    members: int
    """Its presenter, viewers and forks that this process serves."""

    @property
    def audience(self) -> int: ...

    @property
    def presence(self) -> Presence: ...


class Member(Protocol):
    @property
    def room(self) -> Room: ...

    def leave(self) -> None: ...


class Presenter(Member, Protocol):
    @property
    def is_replaced(self) -> bool: ...

    def publish(self, packets: Callable[[], Packets] | None) -> float: ...

    def end(self, packets: Packets) -> None: ...

    @property
    def inbox(self) -> dict[str, tuple[str, bytes]]:
        """The hand-ins that are not yet confirmed, by id: each one's lesson, and its file."""

    def confirm(self, ids: Sequence[str]) -> None: ...


class Viewer(Member, Protocol):
    def count(self) -> None: ...

    def wait_for_news(self) -> None: ...

    def hand_in(self, lesson: str, file: bytes) -> None: ...

    def deliver(self) -> None: ...

    @property
    def delivery(self) -> Delivery | None: ...


class Rooms(Protocol):
    def present(self, key: str) -> Presenter: ...

    def watch(self, id_: str, wake: Callable[[], None], *, is_counted: bool = True) -> Viewer: ...


class SharedRun(Protocol):
    """A Python program's network, for the pages that watch it."""

    wakers: set[Callable[[], None]]
    problems: list[RunState]
    """One for each kind of data, or scaling, that the program has had. Undo may go back to any."""

    @property
    def latest(self) -> tuple[int, RunState]:
        """A version that rises with every change, and the state."""

    def put_from_page(self, state: RunState, after: int | None) -> int | None:
        """Returns its version; or None, if it was to come `after` one that is now out of date."""


@dataclass(frozen=True)
class Host:
    now: Callable[[], float]
    """The time in seconds, from any starting point."""
    site: Site = field(default_factory=Site)
    budget: Budget = field(default_factory=Budget)
    table_limits: TableLimits = field(default_factory=TableLimits)
    reads_tables: bool = True
    stores_links: bool = True
    """If not, a run that is too large for a short link gets a long one."""
    shared: SharedRun | None = None

    def reserve(self, purpose: str, size: int) -> None:
        """Claim memory for a purpose, in place of its earlier claim, or raise a FullError."""

    def check_size(self, sizes: Sequence[int]) -> None:
        """Refuse a network with these layer sizes, if it is larger than any run may be."""
        check_drawable(sizes)

    def admit(self, sizes: Sequence[int]) -> None:
        """Make room for the page's run, with these layer sizes, or refuse it."""
        self.check_size(sizes)

    def wake(self) -> None:
        """Ask for the session's `work` to be called soon."""

    def offload[Result](self, work: Callable[[], Result]) -> Result:
        """Do a long calculation and return its result, without holding up other pages."""
        return work()

    def score[Result](self, run: Run, work: Callable[[], Result]) -> Result:
        """For work that puts thousands of rows through a run. It is offloaded only if that pays.

        On a crowded server, going to another thread takes far longer than a small network does.
        """
        return self.offload(work) if run.model.work_per_row > _SMALL_MODEL else work()

    def submit(self, work: Callable[[], Any]) -> Wait:
        """Begin a very long one, which its own page need not wait for. Returns a way to wait."""
        work()
        return lambda: None

    @property
    def links(self) -> Links:
        raise InputError("Only a playground that runs on a server can store a link.")

    @property
    def rooms(self) -> Rooms:
        raise InputError(NO_ROOMS)
