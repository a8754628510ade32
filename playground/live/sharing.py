"""What the Share dialog shows: a link to a run, and how long it lasts."""

from html import escape
from typing import Any

from playground.errors import InputError
from playground.experiment.commands import Play
from playground.experiment.run import Run
from playground.formats.link import (
    MAX_LONG_URL_LENGTH,
    MAX_URL_LENGTH,
    Caption,
    write_inline,
    write_link,
)
from playground.formats.snapshot import check_private, check_rows_fit
from playground.frames import SharedLink
from playground.live.host import Host
from playground.live.player import Player
from playground.live.protocol import Share
from playground.prose import words_of
from playground.views.verdict import summary

_INSIDE = "The whole run is inside this link, so it needs no storage."
_LONG = (
    "The whole run is inside this link, which is so long that a chat app may cut it. "
    "Put it in a document, or send the run as a file."
)
_EMBED = (
    '<iframe src="{}" title="{}" '
    'width="1100" height="720" style="border: 0; max-width: 100%"></iframe>'
)


def qr_code(url: str) -> str:
    import segno  # A static site makes no QR codes, and starts sooner without it.

    return str(segno.make(url, micro=False).svg_data_uri(border=3, light="#fff", omitsize=True))


def share(request: Share, player: Player, host: Host) -> SharedLink:
    run, playback = player.run, player.playback
    compared_to = player.comparison.epoch if player.comparison and not request.from_start else 0
    with_rows = request.with_rows and run.dataset.row_bytes > 0
    check_private(run, with_rows=with_rows)
    if request.from_start and run.own_data and not request.with_rows:
        raise InputError("To play from the start, the link needs your rows or pictures.")
    if request.from_start:
        run = Run(run.state)
        run.restart(run.settings, run.chosen, playing=False, typed=True)
        Play().apply(run)
    if with_rows:
        check_rows_fit(run)
    if request.hide:
        playback = playback.changed({"hide": (*playback.hide, *request.hide.split(","))})
    caption = Caption.written(request)
    title, start = caption.title or "Neural Playground", f"{host.site.url}#link="

    def shared(url: str, promise: str) -> SharedLink:
        embed, name = _EMBED.format(escape(url), escape(title)), caption.title or summary(run)
        return {"url": url, "title": name, "embed": embed, "promise": promise, "hasRows": with_rows}

    more: dict[str, Any] = {"with_rows": with_rows, "compared_to": compared_to}
    lengths = {} if request.short else {MAX_URL_LENGTH: _INSIDE}
    if not host.stores_links:
        lengths = {MAX_URL_LENGTH: _INSIDE, MAX_LONG_URL_LENGTH: _LONG}
    for length, promise in lengths.items():
        if text := write_inline(run, caption, playback, length - len(start), **more):
            return shared(start + text, promise)
    body = write_link(run, caption, playback, **more)
    id_, key = host.links.put(
        request.key, body, title, words_of(caption.prose)[:300] or summary(run)
    )
    url = f"{host.site.url}s/{id_}"
    return {**shared(url, host.links.promise), "key": key, "qr": qr_code(url)}
