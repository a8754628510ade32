"""What all the pages of one process share."""

from importlib.util import find_spec

from playground.errors import InputError
from playground.web.beat import Beat
from playground.web.fairness import Processor
from playground.web.hosting import Hosting
from playground.web.rooms import Rooms
from playground.web.seats import Seats
from playground.web.sharing import Sharing


class Services:
    def __init__(self, hosting: Hosting, network_url: str | None = None) -> None:
        """`network_url` is this server's address on the local network, if it serves that."""
        self.hosting, self.network_url = hosting, network_url
        self.seats = Seats(hosting.limits)
        self.processor = Processor(hosting.limits.cpu, self.seats, is_shared=hosting.is_public)
        self.sharing = Sharing(hosting)
        self.rooms, self.beat = Rooms(), Beat()
        self.files: dict[str, tuple[str, bytes]] = {}
        """The name and bytes of the file that the command was given, under a secret."""
        if hosting.redis_url:
            if not find_spec("redis"):
                raise InputError('REDIS_URL needs the cluster extra: pip install ".[cluster]"')
            from playground.web import relay

            relay.connect(self.rooms, hosting.redis_url)
