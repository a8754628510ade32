"""Storing links for the server's visitors, with a limit for each network address."""

from dataclasses import dataclass
from functools import partial
from math import isinf

from playground.errors import InputError
from playground.page.markup import Preview
from playground.server.hosting import Hosting
from playground.server.keys import is_id, next_key, public_id
from playground.server.limits.token_bucket import TokenBucket
from playground.server.links.store import LinkStore

GONE = "This link has been deleted, or was not made on this server."


class LinkService:
    def __init__(self, hosting: Hosting) -> None:
        self.store = LinkStore(hosting.database_url, hosting.limits.stored_mb * 1e6)
        self._bytes_per_hour = hosting.limits.stored_mb_per_address_hour * 1e6
        self._buckets: dict[str, TokenBucket] = {}
        if hosting.database_url:
            self.promise = "Stored in this server's database until you delete it."
        elif hosting.production:
            self.promise = (
                "Stored on this server's own disk, which its host may wipe at any restart. "
                "Do not count on it to last."
            )
        else:
            self.promise = "Stored on the playground's computer, so it opens only while that runs."

    def charge(self, address: str, size: int) -> None:
        """No one address may fill the store for everybody."""
        most = self._bytes_per_hour
        if isinf(most):
            return
        spent = {each: it for each, it in list(self._buckets.items()) if it.left < most}
        bucket = spent.setdefault(address, TokenBucket(most / 3600, most))
        self._buckets = spent
        if bucket.left < size:
            raise InputError(
                f"Your network has stored its {most / 1e6:g} MB of links for this hour. Try again "
                "later, or share a link that plays from the start."
            )
        bucket.spend(size)

    def refund(self, address: str, size: int) -> None:
        if bucket := self._buckets.get(address):
            bucket.spend(-size)


@dataclass(frozen=True)
class VisitorLinks:
    """The store as one visitor uses it."""

    service: LinkService
    address: str

    @property
    def promise(self) -> str:
        return self.service.promise

    def put(self, key: str, body: bytes, title: str, description: str) -> tuple[str, str]:
        charge = partial(self.service.charge, self.address)
        while not self.service.store.put(public_id(key), body, Preview(title, description), charge):
            key = next_key(key, body)
        return public_id(key), key

    def get(self, id_: str) -> bytes:
        body = self.service.store.get(id_) if is_id(id_) else None
        if body is None:
            raise InputError(GONE)
        return body

    def delete(self, key: str) -> None:
        """Editing a title stores one draft after another, so a deleted link is paid back."""
        self.service.refund(self.address, self.service.store.delete(public_id(key)))
