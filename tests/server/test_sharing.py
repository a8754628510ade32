import re
import secrets
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from playground.nn.compiled.compiler import CACHE_FOLDER
from tests.support.client import address_of

LARGE = "data=xor-cloud&layers=32,32&optimizer=adam"


def trained(client, address):
    client.command("open", address=f"{address}&speed=max&stop=30&play=1")
    client.wait_for("progress", epoch=30)
    client.command("set", values={"stop": "never"})
    return client


@pytest.mark.parametrize(
    ("address", "form"), [("seed=2", "#link=.{99,1950}"), (LARGE, "s/[a-z2-7]{16}")]
)
def test_a_link_opens_the_same_run_ready_to_go_on(server, connect, address, form):
    sharer, receiver = trained(connect(server.url), address), connect(server.url)
    link = sharer.share(title="Mine", note="Why so slow?")["url"]
    assert re.fullmatch(re.escape(server.url) + form, link)
    assert receiver.command("open", address=address_of(link)) == []
    assert [receiver.parts["caption"][key] for key in ("title", "note")] == ["Mine", "Why so slow?"]
    assert receiver.parts["setup"]["values"]["speed"] == "max"
    assert receiver.snapshot == sharer.snapshot
    for each in sharer, receiver:
        each.command("step")
        each.wait_for("progress", epoch=31)
    assert receiver.progress == sharer.progress


def test_sharing_pauses_so_that_the_link_holds_what_is_on_screen(server, client, connect):
    client.command("open", address="speed=max&stop=never&play=1")
    link, receiver = client.share()["url"], connect(server.url)
    receiver.command("open", address=address_of(link))
    assert receiver.progress == client.progress
    assert client.progress["state"] == "paused"


def test_a_link_from_the_start_is_small_and_plays(server, client, connect):
    link, receiver = trained(client, LARGE).share(from_start=True)["url"], connect(server.url)
    assert "#link=" in link
    receiver.command("open", address=address_of(link))
    assert receiver.progress["state"] == "training"
    assert receiver.parts["network"]["sizes"] == [2, 32, 32, 1]


def test_only_the_sharers_key_deletes_a_stored_link(client):
    shared = trained(client, "seed=1").share(short=True, title='"><b>Hi', note="<script>1</script>")
    page = urlopen(shared["url"]).read().decode()
    assert '<meta property="og:title" content="&#34;&gt;&lt;b&gt;Hi">' in page
    assert "<script>1" not in page
    assert 'title="&quot;&gt;&lt;b&gt;Hi"' in shared["embed"]

    client.command("unshare", key=secrets.token_hex(16))
    assert urlopen(shared["url"]).status == 200
    client.command("unshare", key=shared["key"])
    with pytest.raises(HTTPError, match="404"):
        urlopen(shared["url"])
    assert "has been deleted" in client.command("open", address=address_of(shared["url"]))[0]
    assert client.progress["epoch"] == 30


def test_links_outlive_kill_9_and_an_inline_one_opens_anywhere(server, launch, connect):
    first = launch("--production")
    sharer = trained(connect(first.url), "seed=1")
    inline, stored = (address_of(sharer.share(short=short)["url"]) for short in (False, True))
    first.kill()
    first.restart()
    assert connect(first.url).command("open", address=stored) == []
    assert connect(server.url).command("open", address=inline) == []
    assert "not made on this server" in connect(server.url).command("open", address=stored)[0]


def test_share_promises_no_more_than_the_store_can_keep(client, launch, connect, tmp_path):
    assert "until you delete it" in trained(client, LARGE).share()["promise"]
    wiped = launch(
        "--production",
        DATABASE_URL="",
        XDG_DATA_HOME=str(tmp_path),
        HOME=str(tmp_path),
        NUMBA_CACHE_DIR=str(CACHE_FOLDER.parent),
    )
    assert "may wipe" in trained(connect(wiped.url), LARGE).share()["promise"]


def test_one_address_cannot_fill_the_store(launch, connect):
    server = launch("--trusted-proxies", "1", PLAYGROUND_STORED_MB_PER_ADDRESS_HOUR="0.02")
    first, second = (
        trained(connect(server.url, header=[f"X-Forwarded-For: 192.0.2.{n}"]), LARGE)
        for n in (1, 2)
    )
    first.command("unshare", key=first.share()["key"])
    first.share(title="A deleted draft is paid back")
    assert "for this hour" in first.command("share", key=secrets.token_hex(16))[0]
    second.share()


def test_a_key_that_owns_a_link_never_changes_it(client):
    first = trained(client, LARGE).share(title="Alpha one")
    second = client.share(key=first["key"], title="Beta two")
    assert client.share(key=first["key"], title="Alpha one") == first
    assert client.share(key=first["key"], title="Beta two") == second
    assert [b"Alpha one" in urlopen(each["url"]).read() for each in (first, second)] == [
        True,
        False,
    ]
    client.command("unshare", key=second["key"])
    assert urlopen(first["url"]).status == 200
    with pytest.raises(HTTPError, match="404"):
        urlopen(second["url"])
