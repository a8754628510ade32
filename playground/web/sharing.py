"""What the Share dialog shows: a link to a run, and who can open it for how long."""

from dataclasses import dataclass
from functools import partial
from math import isinf
from typing import Any, Literal

import segno
from markupsafe import Markup

from playground.errors import InputError
from playground.formats.link import (
    MAX_URL_LENGTH,
    Caption,
    Link,
    read_link,
    write_inline,
    write_link,
)
from playground.frames.verdict import summary
from playground.run.commands import Act
from playground.run.playback import Playback
from playground.run.run import Run
from playground.run.snapshot import check_rows_fit
from playground.web.allowance import Allowance
from playground.web.hosting import Hosting
from playground.web.keys import is_id, next_key, public_id
from playground.web.link_store import LinkStore, Preview
from playground.web.messages import Share

GONE = "This link has been deleted, or was not made on this server."
_EMBED = Markup(
    '<iframe src="{}" title="{}" '
    'width="1100" height="720" style="border: 0; max-width: 100%"></iframe>'
)


@dataclass(frozen=True)
class Site:
    """The address that others should be given, ending in a slash, and who can open it."""

    url: str
    reach: Literal["computer", "network", "anyone"]


def qr_code(url: str) -> str:
    return str(segno.make(url, micro=False).svg_data_uri(border=3, light="#fff", omitsize=True))


class Sharing:
    def __init__(self, hosting: Hosting) -> None:
        self.store = LinkStore(hosting.database_url, hosting.limits.stored_mb * 1e6)
        self._bytes_per_hour = hosting.limits.stored_mb_per_address_hour * 1e6
        self._allowances: dict[str, Allowance] = {}
        if hosting.database_url:
            self._promise = "Stored in this server's database until you delete it."
        elif hosting.production:
            self._promise = (
                "Stored on this server's own disk, which its host may wipe at any restart. "
                "Do not count on it to last."
            )
        else:
            self._promise = "Stored on the playground's computer, so it opens only while that runs."

    def share(
        self, request: Share, run: Run, playback: Playback, site: Site, address: str
    ) -> dict[str, Any]:
        if request.from_start and run.dataset.encoding and not request.with_rows:
            raise InputError("To play from the start, the link needs the table's rows.")
        if request.from_start:
            run = Run(run.settings, run.dataset)
            run.apply(Act(type="play"))
        if with_rows := request.with_rows:
            check_rows_fit(run)
        if request.hide:
            playback = playback.changed({"hide": (*playback.hide, *request.hide.split(","))})
        caption = Caption(title=request.title.strip(), note=request.note.strip())
        title = caption.title or "Neural Playground"
        start = f"{site.url}#link="
        room = MAX_URL_LENGTH - len(start)
        inline = (
            None
            if request.short
            else write_inline(run, caption, playback, room, with_rows=with_rows)
        )
        if inline:
            url = start + inline
            details = {"promise": "The whole run is inside this link, so it needs no storage."}
        else:
            body, key = write_link(run, caption, playback, with_rows=with_rows), request.key
            preview = Preview(title, caption.note[:300] or summary(run))
            while not self.store.put(public_id(key), body, preview, partial(self._charge, address)):
                key = next_key(key, body)
            url = f"{site.url}s/{public_id(key)}"
            details = {"promise": self._promise, "key": key, "qr": qr_code(url)}
        embed = _EMBED.format(url, title)
        return {"url": url, "title": caption.title or summary(run), "embed": str(embed), **details}

    def unshare(self, key: str, address: str) -> None:
        """Editing a title stores one draft after another, so a deleted link is paid back."""
        freed = self.store.delete(public_id(key))
        if allowance := self._allowances.get(address):
            allowance.spend(-freed)

    def fetch(self, id_: str) -> Link:
        body = self.store.get(id_) if is_id(id_) else None
        if body is None:
            raise InputError(GONE)
        return read_link(body)

    def _charge(self, address: str, size: int) -> None:
        """No one address may fill the store for everybody."""
        most = self._bytes_per_hour
        if isinf(most):
            return
        spent = {each: it for each, it in list(self._allowances.items()) if it.left < most}
        allowance = spent.setdefault(address, Allowance(most / 3600, most))
        self._allowances = spent
        if allowance.left < size:
            raise InputError(
                f"Your network has stored its {most / 1e6:g} MB of links for this hour. Try again "
                "later, or share a link that plays from the start."
            )
        allowance.spend(size)
