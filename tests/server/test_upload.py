"""One's own table over a real socket: its way in, and who gets to see its rows."""

import base64
import gzip
import re

import numpy as np
import pytest

from playground import Network
from playground.formats.snapshot import restore
from tests.support.client import address_of
from tests.support.tables import as_csv, as_workbook, fruit, write

ROWS = fruit()
TABLE = as_csv(ROWS)


def train(client, data=TABLE, **choices):
    client.command("open", address="speed=max")
    assert "problem" not in client.upload(data, choices=choices)
    assert client.command("adopt") == []
    client.wait_for("progress", epoch=length_of(client), playing=False)
    return client


def length_of(client):
    """The number of epochs that was chosen for its table."""
    return int(client.parts["setup"]["values"]["stop"])


def rows_in(client):
    return len(restore(client.parts["snapshot"]["bytes"].tobytes()).dataset.train.inputs)


def test_the_page_trains_just_as_python_does_and_each_opens_the_others_file(client, tmp_path):
    (tmp_path / "page.nnp").write_bytes(train(client).export("nnp"))
    net = Network.from_table(write(tmp_path, ROWS))
    net.train()
    np.testing.assert_array_equal(Network.load(tmp_path / "page.nnp").weights[0], net.weights[0])

    net.train(epochs=3)
    net.save(tmp_path / "python.nnp")
    assert client.upload((tmp_path / "python.nnp").read_bytes())["state"] == "used"
    assert (client.progress["epoch"], client.parts["data"]["table"]["hasRows"]) == (
        net.epoch,
        False,
    )
    resaved = as_csv(ROWS, delimiter="\t")
    assert client.upload(resaved)["suitsNetwork"]
    assert client.command("attach") == []
    client.pull_until(lambda progress: progress["epoch"] > net.epoch)


def test_a_preview_follows_each_choice_and_a_refusal_leaves_the_run_alone(client):
    client.command("open", address="seed=4")
    preview = client.upload(as_workbook(notes=[["a", "b"], *[[1, 1]] * 12], fruit=ROWS))
    assert (preview["sheets"], "outline" in preview) == (["notes", "fruit"], False)
    assert client.command("adopt") == ["There is no table that is ready to train on."]
    client.command(
        "choose", choices={"sheet": "fruit", "target": "weight", "roles": {"skin": "ignored"}}
    )
    preview = client.read_upload()
    assert [each["role"] for each in preview["columns"]] == [
        "numbers",
        "target",
        "ignored",
        "categories",
    ]
    assert preview["task"] == "regression"
    assert "not a table" in client.upload(b"%PDF-1.7\n")["problem"]
    client.command("upload", name="huge.csv", size=200_000_001)
    assert "the limit is 200 MB" in client.parts["upload"]["problem"]
    assert client.parts["setup"]["address"] == "seed=4"


def test_a_new_connection_goes_on_once_the_file_is_sent_again(server, connect):
    first, second = train(connect(server.url), target="weight"), connect(server.url)
    second.command("open", snapshot=first.snapshot, settings=first.parts["setup"]["address"])
    assert not second.parts["data"]["table"]["hasRows"]
    assert second.upload(TABLE)["state"] == "used"
    for client in first, second:
        client.command("step")
        client.wait_for("progress", epoch=length_of(client) + 1)
    assert first.export("py") == second.export("py")


@pytest.mark.parametrize("with_rows", [False, True])
def test_rows_reach_a_link_only_if_ticked_and_it_predicts_either_way(server, connect, with_rows):
    owner, guest = train(connect(server.url)), connect(server.url)
    guest.command("open", address=address_of(owner.share(with_rows=with_rows)["url"]))
    assert (rows_in(owner), rows_in(guest)) == (0, 60 * with_rows)
    assert guest.parts["answers"]["scores"][:2] == owner.parts["answers"]["scores"][:2]
    assert guest.command("ask", cells=["10,1", "", "ROUGH"]) == []
    assert guest.parts["network"]["answer"].startswith("fruit = plum (")
    assert guest.command("ask", cells=["long", "", ""]) == ["In 'length', 'long' is no number."]
    assert "answer" not in guest.parts["network"]
    guest.upload(as_csv([row[:3] for row in ROWS[:3]]), "new.csv", purpose="predict")
    assert guest.parts["download"]["name"] == "new-predictions.csv"
    assert b",pear," in guest.parts["download"]["bytes"].tobytes()


@pytest.mark.parametrize("choices", [{"target": "weight"}, {"roles": {"skin": "ignored"}}])
def test_rows_reach_a_room_its_forks_and_a_recording_only_if_ticked(server, connect, choices):
    def shows_rows(parts):
        return bool(len(parts["data"]["raw"]) or "actual" in parts["answers"])

    owner, viewer = train(connect(server.url), **choices), connect(server.url)
    owner.command("look", tab="steps")
    room = owner.present("a" * 32)
    viewer.command("open", address=room)
    viewer.wait_for("progress", epoch=length_of(owner))
    assert shows_rows(owner.parts)
    assert not shows_rows(viewer.parts)
    assert viewer.parts["study"]["tab"] == "loss"
    assert "values" not in viewer.parts["network"]
    viewer.command("fork")
    assert rows_in(viewer) == 0

    owner.command("present", key="a" * 32, with_rows=True)
    viewer.command("open", address=room)
    viewer.wait_for("study", tab="steps")
    assert shows_rows(viewer.parts)
    viewer.command("fork")
    assert rows_in(viewer) in (60, 61)

    secret = owner.parts["data"]["raw"] if "roles" in choices else owner.parts["answers"]["actual"]
    for with_rows in False, True:
        page = owner.export("html", with_rows=with_rows).decode()
        frames = gzip.decompress(base64.b64decode(re.search('id="frames">([^<]*)', page)[1]))
        assert (secret[:4].tobytes() in frames) == with_rows

    viewer.command("open", address=room)
    owner.upload(TABLE, choices=choices | {"split": 50})  # The tick was for other rows.
    owner.command("adopt")
    viewer.wait_for("study", tab="loss")
    assert not shows_rows(viewer.parts)


def test_a_room_keeps_nothing_of_a_table_once_it_has_ended_or_moved_on(server, connect):
    owner, viewer = train(connect(server.url), target="weight"), connect(server.url)
    owner.command("present", key="c" * 32, with_rows=True)
    viewer.command("open", address=owner.parts["invitation"]["url"].split("#")[1])
    viewer.wait_for("progress", epoch=length_of(owner))
    assert "actual" in viewer.parts["answers"]
    while "fractions" not in owner.parts["importance"]:
        owner.pull()
    owner.command("present")
    viewer.wait_for("tab", watching="ended")
    assert "actual" not in viewer.parts["answers"]
    viewer.command("fork")
    assert rows_in(viewer) == 0
    owner.command("set", values={"data": "xor"})
    assert "fractions" not in owner.parts["importance"]


def test_a_public_server_reads_off_its_loop_within_lower_limits(launch, connect):
    client = train(connect(launch("--production").url))
    assert client.export("svg").startswith(b"<?xml")
    client.command("upload", name="large.csv", size=10_000_001)
    assert "the limit is 10 MB" in client.parts["upload"]["problem"]


def test_a_large_table_is_scored_on_a_sample_and_is_too_large_for_a_link(client):
    numbers = np.random.default_rng(0).integers(0, 99, (30_000, 20))
    client.command("open", address="speed=max")
    client.upload(as_csv(numbers.tolist()))
    client.command("adopt")
    client.pull_until(lambda progress: progress["epoch"] > 1)
    assert client.parts["answers"]["scoredOn"] == "5,000 of the 7,500 test rows"
    assert "The rows take 2.4 MB" in client.command("share", key="b" * 32, with_rows=True)[0]


def test_many_starts_on_a_table_race_to_the_loss_on_screen(client):
    train(client, target="weight").command("starts", count=3, epochs=6000)
    client.wait_for("starts", isRunning=False)
    assert "3 of 3 reached a loss of" in client.parts["starts"]["summary"]


def test_an_address_can_change_the_settings_of_a_table_but_cannot_bring_one(server, connect):
    owner, stranger = train(connect(server.url)), connect(server.url)
    assert owner.command("open", address="data=file&layers=3") == []
    assert owner.parts["network"]["sizes"] == [5, 3, 3]
    assert "holds no rows" in stranger.command("open", address="data=file")[0]
