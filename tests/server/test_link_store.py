import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest
import sqlalchemy

from playground import InputError
from playground.formats.link import read_link
from playground.page.markup import Preview
from playground.server.links.store import LinkStore

PREVIEW = Preview("'); DROP TABLE playground_links; --", "naïve 🙂")


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/links.sqlite"
    if not (address := os.environ.get("TEST_DATABASE_URL")):
        pytest.skip("needs PostgreSQL; see .ci/services")
    with sqlalchemy.create_engine(address.replace(":", "+psycopg:", 1)).begin() as database:
        database.exec_driver_sql("DROP TABLE IF EXISTS playground_links, playground_store")
    return address


def test_a_link_is_kept_unchanged_until_it_is_deleted(url):
    LinkStore(url, 10**6).put("a", b"\0first", PREVIEW)
    store = LinkStore(url, 10**6)
    assert (store.get("a"), store.preview("a"), store.get("b")) == (b"\0first", PREVIEW, None)
    assert [store.put("a", each, PREVIEW) for each in (b"second", b"\0first")] == [False, True]
    assert store.get("a") == b"\0first"
    store.put("b", b"second", Preview("nul\0", ""))
    assert store.preview("b").title == "nul"
    store.delete("a")
    assert store.get("a") is store.preview("a") is None


def test_a_full_store_refuses_and_evicts_nothing(url):
    store = LinkStore(url, 25_000)
    for id_ in "ab":
        store.put(id_, bytes(10_000), PREVIEW)
    with pytest.raises(InputError, match="link store is full"):
        store.put("c", bytes(15_000), PREVIEW)
    assert store.get("a") == store.get("b") == bytes(10_000)
    store.delete("b")
    store.put("c", bytes(12_000), PREVIEW)


def test_servers_that_start_and_write_together_keep_the_limit(url):
    def stores(id_):
        try:
            LinkStore(url, 35_000).put(id_, bytes(10_000), PREVIEW)
        except InputError as error:
            return str(error)[:34]
        return "stored"

    with ThreadPoolExecutor(8) as threads:
        results = sorted(threads.map(stores, "abcdefgh"))
    assert results == ["This server's link store is full, "] * 5 + ["stored"] * 3


def test_version_1_opens_and_a_newer_store_is_refused(tmp_path):
    path = tmp_path / "old.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.executescript((Path(__file__).parents[1] / "fixtures" / "store-1.sql").read_text())
        body = LinkStore(f"sqlite:///{path}", 10**6).get("aaaaaaaaaaaaaaaa")
        assert read_link(body).caption.note == "Why?"
        database.executescript("UPDATE playground_store SET version = 2")
    with pytest.raises(InputError, match="newer release"):
        LinkStore(f"sqlite:///{path}", 10**6)


@pytest.mark.parametrize("bad", ["nonsense", "mysql://user:secret@host/db", "sqlite://"])
def test_an_unusable_url_is_refused_without_repeating_it(bad):
    with pytest.raises(
        InputError, match=r"^DATABASE_URL must be postgresql://… or sqlite:///PATH.$"
    ):
        LinkStore(bad, 1)


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_a_database_that_hangs_is_given_up_on(url, monkeypatch):
    store, is_back = LinkStore(url, 10**6), Event()
    store.put("a", b"first", PREVIEW)
    monkeypatch.setattr("playground.server.links.store._SECONDS_TO_ANSWER", 0.2)
    sqlalchemy.event.listen(store._engine, "before_execute", lambda *_: is_back.wait())
    try:
        with pytest.raises(InputError, match="not answering"):
            store.get("a")
    finally:
        is_back.set()
    monkeypatch.undo()
    assert store.get("a") == b"first"
