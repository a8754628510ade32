"""What all the pages of one process have in common, and how each page's session reaches it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from time import perf_counter
from typing import Any, Self

from playground.data.tables.choices import TableLimits
from playground.errors import InputError
from playground.experiment.history import Budget
from playground.live.host import Host, SharedRun, Site, Wait
from playground.server.hosting import Hosting
from playground.server.limits.admission import Admission, Connection
from playground.server.limits.fairness import Processor
from playground.server.limits.process import configure_allocators
from playground.server.limits.ticker import Ticker
from playground.server.links.service import LinkService, VisitorLinks
from playground.server.rooms.registry import Rooms

PUBLIC_BUDGET = Budget(checkpoints=600_000, steps=1_400_000, saved=1_000_000)
_USUAL_SITE = Site("http://localhost:8000/")


class Services:
    def __init__(
        self, hosting: Hosting, network_url: str | None = None, shared: SharedRun | None = None
    ) -> None:
        """`network_url` is this server's address on the local network, if it serves that.

        With `shared`, it serves just that one network, for a Python program.
        """
        self.hosting, self.network_url, self.shared = hosting, network_url, shared
        if hosting.is_public:
            configure_allocators()
        self.admission = Admission(hosting.limits)
        self.processor = Processor(hosting.limits.cpu, self.admission, is_shared=hosting.is_public)
        self.links = LinkService(hosting)
        self.rooms, self.ticker = Rooms(), Ticker()
        self.files: dict[str, tuple[str, bytes]] = {}
        """The name and bytes of the file that the command was given, under a secret."""
        if hosting.redis_url:
            if not find_spec("redis"):
                raise InputError('REDIS_URL needs the cluster extra: pip install ".[cluster]"')
            from playground.server.rooms import relay

            relay.connect(self.rooms, hosting.redis_url)


@dataclass(frozen=True, kw_only=True)
class ServerHost(Host):
    services: Services
    connection: Connection

    @classmethod
    def of(cls, services: Services, connection: Connection, site: Site) -> Self:
        budget = PUBLIC_BUDGET if services.hosting.is_public else Budget()
        limits = TableLimits(services.hosting.limits.table_mb)
        if shared := services.shared:
            site = _USUAL_SITE  # This server's own address is a secret, which no link may hold.
        return cls(
            perf_counter,
            site,
            budget,
            limits,
            stores_links=not shared,
            shared=shared,
            services=services,
            connection=connection,
        )

    def reserve(self, purpose: str, size: int) -> None:
        self.connection.hold(purpose, size)

    def check_size(self, sizes: Sequence[int]) -> None:
        super().check_size(sizes)
        self.connection.check_size(sizes)

    def admit(self, sizes: Sequence[int]) -> None:
        super().admit(sizes)
        self.connection.admit(sizes)

    def wake(self) -> None:
        self.connection.wake()

    def offload[Result](self, work: Callable[[], Result]) -> Result:
        return self.services.processor.offload(work)

    def submit(self, work: Callable[[], Any]) -> Wait:
        future = self.services.processor.submit(work)
        future.add_done_callback(lambda _: self.wake())
        return future.result

    @property
    def links(self) -> VisitorLinks:
        if self.shared:
            raise InputError("This page cannot store a link. Use Export to send the network.")
        return VisitorLinks(self.services.links, self.connection.address)

    @property
    def rooms(self) -> Rooms:
        if self.shared:
            raise InputError(
                "This page is private. To present, save the network and open it in the usual page."
            )
        return self.services.rooms
