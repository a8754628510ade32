"""What a site holds besides the playground: what `--open` shows first, and each `--lesson`."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple
from unicodedata import normalize

from playground.errors import InputError
from playground.experiment.playback import Playback
from playground.formats import tensorflow
from playground.formats.files import read_file
from playground.formats.link import Caption, write_link
from playground.formats.snapshot import check_rows_fit, is_snapshot, restore
from playground.lessons.catalogue import CHALLENGES, COURSE, LESSON_SUFFIXES, lesson_in_file, slug
from playground.lessons.lesson import Lesson
from playground.live.session import Session
from playground.page.markup import Preview
from playground.prose import words_of
from playground.site.worker import STORED, SiteHost
from playground.views.view import check_drawable


class FirstRun(NamedTuple):
    address: str = ""
    preview: Preview = Preview()
    stored: bytes = b""
    """A link that the site has to hold, if the address names one."""


def _from_file(path: str) -> FirstRun:
    if path.lower().endswith(LESSON_SUFFIXES):
        return _from_address(lesson_in_file(path).address)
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
    caption, guide = session.tab.caption, session.tab.guide
    title = guide.lesson.title if guide else caption.title
    note = words_of(guide.step.text if guide else caption.prose)[:300]
    preview = Preview(title or Preview().title, note or Preview().description)
    # The page's own spelling, which a browser does not escape any further.
    is_link = guide or address.startswith("link=")
    return FirstRun(address if is_link else session.tab.active_player.address, preview)


def added_lessons(paths: Sequence[str]) -> dict[str, Lesson]:
    """By the names that open them, which come from the files' names."""
    lessons: dict[str, Lesson] = {}
    for path in paths:
        name = slug(normalize("NFKD", Path(path).stem).encode("ascii", "ignore").decode())
        if not name or name in (*COURSE, *CHALLENGES, *lessons):
            cause = (
                f"there is a lesson called {name} already" if name else "it has no Latin letters"
            )
            raise InputError(
                f"Rename {path!r}. A file's name goes in its lesson's address, and {cause}."
            )
        lessons[name] = lesson_in_file(path).lesson
    return lessons


def first_run(given: str | None, added: Mapping[str, Lesson] = {}) -> FirstRun:
    """From the path of a saved network or a lesson, a link, or the part of a link after its `#`."""
    if given and (lesson := added.get(given.rpartition("lesson=")[2])) and "lesson=" in given:
        address = f"lesson={given.rpartition('lesson=')[2]}"
        return FirstRun(address, Preview(lesson.title, words_of(lesson.steps[0].text)[:300]))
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
