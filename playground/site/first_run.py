"""What a site's visitors see first, as `--open` gives it."""

import json
import os
from time import perf_counter
from typing import NamedTuple

from playground.errors import InputError
from playground.experiment.playback import Playback
from playground.formats import tensorflow
from playground.formats.files import read_file
from playground.formats.link import Caption, write_link
from playground.formats.snapshot import check_rows_fit, is_snapshot, restore
from playground.live.session import Session
from playground.page.markup import Preview
from playground.site.worker import STORED, SiteHost
from playground.views.view import check_drawable


class FirstRun(NamedTuple):
    address: str = ""
    preview: Preview = Preview()
    stored: bytes = b""
    """A link that the site has to hold, if the address names one."""


def _from_file(path: str) -> FirstRun:
    if not is_snapshot(data := read_file(path)):
        raise InputError(
            f"{path!r} is not a saved network. To show a table, train on it first: "
            "playground train TABLE --out net.nnp"
        )
    run = restore(data, check_drawable)
    run.set_status(run.status.paused())
    if with_rows := bool(run.own_data and run.dataset.has_rows):
        check_rows_fit(run)
    link = write_link(run, Caption(), Playback(), with_rows=with_rows)
    return FirstRun(f"stored={STORED.name}", stored=link)


def _from_address(address: str) -> FirstRun:
    session = Session(SiteHost(perf_counter))
    session.receive(json.dumps({"type": "open", "address": address}))
    if session.outbox.problems:
        raise InputError(" ".join(session.outbox.problems))
    title, note = session.tab.caption.title, session.tab.caption.note[:300]
    preview = Preview(title or Preview().title, note or Preview().description)
    # The page's own spelling, which a browser does not escape any further.
    is_link = address.startswith(("link=", "lesson="))
    return FirstRun(address if is_link else session.tab.active_player.address, preview)


def first_run(given: str | None) -> FirstRun:
    """From a saved network's path, a link, or the part of a link after its `#`."""
    if not given:
        return FirstRun()
    if os.path.isfile(given) or not ({"#", "="} & set(given) or "://" in given):  # noqa: PTH113 (A long link is no error here.)
        return _from_file(given)
    if tensorflow.HOST in given:
        return _from_address(given)
    if "://" in given and "#" not in given:
        raise InputError(
            "That link holds no run, though its server may. Open it, export a saved network, "
            "and give that file to --open."
        )
    return _from_address(given.rpartition("#")[2].strip())
