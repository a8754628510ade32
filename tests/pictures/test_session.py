"""Pictures in a page's session: what the frames hold, and what the commands do."""

import base64
import gzip
import re
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.formats.exports import EXPORTS
from playground.formats.snapshot import restore
from playground.live.host import FullError, Host
from tests.support.client import address_of
from tests.support.examples import parameters
from tests.support.host import Clock, Page
from tests.support.pictures import STROKES, digit, placed, shape_files, zipped

OWN = zipped(shape_files())
CARET = [[[0, 10], [5, 0], [10, 10]]]


def own_page(data=OWN):
    page = Page()
    page.send("upload", name="shapes.zip", size=len(data))
    page.session.receive(data)
    page.session.work()
    assert page.send("adopt") == []
    page.send("pause")
    return page


def forward(run, inputs):
    """Each layer's sums, for ReLU, in plain NumPy."""
    sums = []
    for weights, biases in run.model.layers:
        sums.append(inputs @ weights.astype(float) + biases)
        inputs = np.maximum(0, sums[-1])
    return sums


@pytest.fixture(scope="module")
def trained():
    return Page("data=handwriting&layers=24,12").train(40)


def test_tiles_show_the_first_weights_and_what_excites_the_later_units_most(trained):
    tiles, run = trained.parts["tiles"], trained.run
    for shades, weights in zip(
        tiles["weights"].reshape(24, 64), run.model.weights[0].T, strict=True
    ):
        assert np.corrcoef(shades, weights)[0, 1] > 0.97
    inputs = run.dataset.train.inputs[:1000]
    sums = forward(run, inputs)[1]
    shown = tiles["pictures"].reshape(-1, 64)[tiles["chosen"][:12]]
    wanted = 255 * inputs[sums.argmax(axis=0)] * (sums.max(axis=0) > 0)[:, None]
    assert np.abs(shown - wanted).max() <= 0.5


def test_the_evidence_is_what_rubbing_out_each_pixel_does(trained):
    assert trained.send("look", picked=5) == []
    pad, picture = trained.parts["pad"], trained.run.dataset.test.inputs[5]
    chances = np.exp(forward(trained.run, np.vstack([picture, picture * (1 - np.eye(64))]))[-1])
    own = chances[:, pad["answer"]]
    odds = np.log(own / (chances.sum(axis=1) - own))
    assert pad["answer"] == chances[0].argmax()
    assert np.abs(np.array(pad["bars"])[:, 1] - chances[0] / chances[0].sum()).max() < 1e-3
    assert (
        np.corrcoef(pad["evidence"] * np.abs(pad["evidence"] / 127), odds[0] - odds[1:])[0, 1]
        > 0.999
    )


def test_the_gallery_holds_the_pictures_that_the_confusion_matrix_counts(trained):
    counts, (inputs, targets) = (
        np.array(trained.parts["answers"]["confusion"]),
        trained.run.dataset.test,
    )
    wrong = counts - np.diag(counts.diagonal())
    assert f"gets {wrong.sum()} test pictures wrong" in trained.parts["gallery"]["caption"]
    truth, answer = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
    trained.send("look", cell=[truth, answer])
    rows = trained.parts["gallery"]["rows"]
    assert len(rows) == counts[truth, answer] > 0
    assert (targets[rows].argmax(axis=1) == truth).all()
    assert (forward(trained.run, inputs[rows])[-1].argmax(axis=1) == answer).all()
    assert np.abs(trained.parts["gallery"]["pictures"] - 255 * inputs[rows].ravel()).max() <= 0.5


def test_a_wrong_answer_is_put_right_and_that_survives_a_reload_and_an_undo():
    page = Page("data=handwriting&stop=60").train(60)
    page.send("sketch", strokes=CARET)
    before, test = page.parts["pad"]["answer"], page.run.dataset.test
    wanted = (before + 3) % 10
    assert page.send("add-example", label=wanted, strokes=CARET) == []
    page.settle()
    assert (page.parts["pad"]["answer"], page.run.epoch, page.run.dataset.test) == (
        wanted,
        120,
        test,
    )

    again = page.reloaded()
    assert again.parts["pictures"]["drawings"] == page.parts["pictures"]["drawings"] != []
    again.send("undo")
    again.send("sketch", strokes=CARET)
    assert (again.parts["pad"]["answer"], again.parts["pictures"]["drawings"]) == (before, [])


def test_copies_of_an_added_example_are_never_validation_pictures():
    page = Page("data=handwriting&stop=best").train(3)
    validation = page.run.dataset.validation
    page.send("add-example", label=1, strokes=CARET)
    assert (page.run.dataset.validation, page.run.epoch) == (validation, 3)


def test_an_example_that_the_server_has_no_room_for_changes_nothing():
    @dataclass(frozen=True)
    class Tight(Host):
        def reserve(self, purpose, size):
            if purpose == "examples" and size:
                raise FullError("Full.")

    page = Page("data=handwriting", Tight(Clock())).train(2)
    assert page.send("add-example", label=1, strokes=CARET) == ["Full."]
    assert (page.run.settings.examples, page.run.epoch, page.timeline["redoes"]) == ("", 2, None)


def test_doodles_are_learned_travel_in_a_link_and_outlast_other_data():
    page, names = Page("data=doodles", Host(Clock(), stores_links=False)), ["tree", "star", "heart"]
    assert "nothing to learn" in page.parts["progress"]["message"]
    for label, name in enumerate(names):
        page.send("name-class", label=label, name=name)
        for drawing in STROKES["doodles"][name][:5]:
            assert page.send("add-example", label=label, strokes=placed(drawing)) == []
    assert page.run.is_training
    page.train(500).send("share", key="0" * 32)
    friend, right = Page(address_of(page.parts["share"]["url"])), []
    for name in names:
        for drawing in STROKES["doodles"][name][5:]:
            friend.send("sketch", strokes=placed(drawing, "small"))
            right.append(friend.parts["pictures"]["classes"][friend.parts["pad"]["answer"]] == name)
    assert np.mean(right) >= 0.9

    page.set(data="xor")
    page.set(data="doodles")
    label, drawing = page.parts["pictures"]["drawings"][0]
    for _ in range(2):
        page.send("remove-example", label=label, drawing=drawing)
    assert len(page.parts["pictures"]["drawings"]) == 14
    assert "Two classes" in page.send("name-class", label=0, name="STAR")[0]
    page.send("name-class", label=1)
    assert (page.run.dataset.classes, page.run.dataset.widths) == (("tree", "heart"), (256, 2))
    assert "from 2 to 10" in page.send("name-class", label=0)[0]


def test_a_narrower_layer_blurs_the_redrawings_and_a_wider_one_sharpens_them():
    page = Page("data=handwriting&stop=never")
    page.set(redraw=True)

    def error():
        gallery = page.parts["gallery"]
        return np.square(gallery["pictures"].astype(float) - gallery["redrawn"]).mean()

    page.train(60)
    usual = error()
    page.send("resize", layer=1, size=2, drag=True)
    assert error() > 1.5 * usual

    layers, plane = page.run.model.layers, page.parts["plane"]
    page.send("look", place=plane["points"][:2].tolist(), drag=True)
    redrawn = page.run.model.predict(page.run.dataset.train.inputs[:1]).clip(0, 1)
    assert (len(layers), np.abs(page.parts["plane"]["decoded"] - 255 * redrawn).max() < 1) == (
        4,
        True,
    )
    page.send("resize", layer=1, size=24)
    page.train(60)
    assert (error() < 0.7 * usual, page.parts["plane"].keys() - {"part"}) == (True, set())
    page.set(redraw=False)
    assert page.run.settings == Page("data=handwriting&stop=never").run.settings


def test_own_pictures_that_are_redrawn_come_back_after_a_reload():
    page = own_page()
    usual = page.run.settings
    page.send("add-example", label=0, strokes=CARET)
    page.set(redraw=True)
    again = page.train(3).reloaded()
    assert not again.run.dataset.has_rows
    again.send("upload", name="shapes.zip", size=len(OWN))
    again.session.receive(OWN)
    again.session.work()
    assert again.timeline["undoes"] == page.timeline["undoes"]
    assert np.array_equal(parameters(again.train(1).run.model), parameters(page.train(1).run.model))
    page.set(redraw=False)
    assert page.run.settings.differences(usual) == ["examples"]


def exported(page, suffix, **options):
    assert page.send("export", format=suffix, **options) == []
    page.session.work()
    page.hear()
    assert page.parts["reply"]["problems"] == []
    return page.parts["download"]["bytes"].tobytes()


def holds_a_picture(page, data):
    dataset = page.run.dataset
    rows = np.vstack([dataset.train.inputs, dataset.test.inputs])
    return any(each.tobytes() in data for row in rows for each in (row, dataset.format.greys(row)))


@pytest.mark.parametrize("with_rows", [False, True])
def test_own_pictures_are_in_an_export_only_if_asked_for(with_rows):
    page = own_page().train(3)
    [frames] = re.findall(rb'id="frames">(.*?)<', exported(page, "html", with_rows=with_rows))
    assert holds_a_picture(page, gzip.decompress(base64.b64decode(frames))) == with_rows
    assert holds_a_picture(page, exported(page, "nnp", with_rows=with_rows)) == with_rows
    images = re.findall(rb'base64,(.*?)"', exported(page, "svg", with_rows=with_rows))
    greys = [each for each in map(base64.b64decode, images) if each[25] == 0]
    assert (len(greys) > 1) == with_rows  # The input is a blank page.


def test_a_room_sees_no_own_picture_unless_the_presenter_says_so(client, server, connect):
    client.command("open", address="play=0")
    client.upload(OWN, "shapes.zip")
    client.command("adopt")
    for type_, fields in ("pause", {}), ("look", {"picked": 0, "tab": "space", "unit": [2, 0]}):
        assert client.command(type_, **fields) == []
    viewer, page = connect(server.url), own_page()
    viewer.command("open", address=client.present("a" * 32))
    viewer.wait_for("pictures", side=32)

    def seen():
        fields = (each for part in viewer.parts.values() for each in part.values())
        return b"".join(each.tobytes() for each in fields if isinstance(each, np.ndarray))

    assert not holds_a_picture(page, seen())
    client.command("present", key="a" * 32, with_rows=True)
    viewer.pull_until(lambda _: len(viewer.parts["pictures"]["first"]))
    assert holds_a_picture(page, seen())
    assert viewer.command("fork") == viewer.command("sketch", strokes=digit(1)) == []


def test_a_network_that_redraws_own_pictures_goes_nowhere_without_leave(client, server, connect):
    page = own_page()
    page.set(redraw=True)
    assert "turn Redraw off" in page.train(2).send("share", key="a" * 32)[0]
    for suffix in EXPORTS.keys() - {"csv"}:
        page.send("export", format=suffix)
        page.settle()
        assert "turn Redraw off" in page.parts["reply"]["problems"][0]
        assert "download" not in page.parts
    assert exported(page, "csv").startswith(b"epoch")
    assert exported(page, "nnp", with_rows=True).startswith(b"NNPG")

    client.command("open", address="play=0")
    client.upload(OWN, "shapes.zip")
    client.command("adopt")
    viewer = connect(server.url)
    viewer.command("open", address=client.present("b" * 32))
    viewer.wait_for("pictures", side=32)
    client.command("set", values={"redraw": True})
    client.pull_until(lambda _: "cannot see" in str(client.parts["reply"]["problems"]))
    assert viewer.command("fork") == []
    assert not viewer.parts["pictures"]["isRedrawing"]
    viewer.command("open", address=client.present("b" * 32))
    client.command("present", key="b" * 32, with_rows=True)
    viewer.wait_for("pictures", isRedrawing=True)


def test_doodles_outlast_a_visit_to_own_data():
    page = Page("data=doodles")
    page.send("add-example", label=0, strokes=CARET)
    drawn = page.run.settings.doodles
    page.send("upload", name="shapes.zip", size=len(OWN))
    page.session.receive(OWN)
    page.session.work()
    assert page.send("adopt") == []
    page.set(data="doodles")
    assert page.run.settings.doodles == drawn


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("", None),
        ("&redraw=1&layers=64,2,64", None),
        ("&layers=1", "few-units"),
        ("&rate=30", "rate-high"),
        ("&l2=1", "penalty"),
        ("&variation=3", "variation"),
    ],
)
def test_a_failing_run_is_told_its_cause(address, cause):
    page = Page(f"data=handwriting&stop=50&speed=max&play=1{address}").settle()
    assert page.parts["progress"].get("hint", {}).get("cause") == cause


def test_rewinding_and_comparing_give_the_runs_that_training_does():
    address = "data=handwriting&layers=8"
    page, short = Page(address).train(30), Page(address).train(11)
    page.send("rewind", epoch=11)
    assert np.array_equal(page.parts["tiles"]["weights"], short.parts["tiles"]["weights"])
    page = Page(f"{address}&stop=11&speed=max&compare=variation:0,1&play=1").settle()
    page.send("carry-on", contender=1)
    assert np.array_equal(parameters(page.run.model), parameters(short.run.model))


def test_only_pictures_take_what_is_meant_for_pictures():
    page = Page()
    assert "Only pictures can be redrawn" in page.send("set", values={"redraw": True})[0]
    for type_, fields in ("sketch", {}), ("add-example", {"label": 0}):
        assert "needs pictures" in page.send(type_, strokes=CARET, **fields)[0]
    assert "draw it on the pad" in Page("data=doodles").send("look", probe=[0, 0])[0]


def message(type_, **fields):
    return st.tuples(st.just(type_), st.fixed_dictionaries(fields))


SMALL, DRAWN = st.integers(0, 2), st.sampled_from([[], CARET, [[[1, 1]]], digit(8)])
VALUES = {
    "data": ["handwriting", "doodles", "xor"],
    "redraw": [True, True, False],
    "hidden": ["", "2", "3,2,3"],
    "stop": ["best"],
    "learning_rate": [1000],
    "output": ["sigmoid", "tanh"],
    "gradient": [True],
    "numbers": [True],
    "compare": ["", "variation:0,2"],
}
MESSAGES = st.one_of(
    *(message(name) for name in ("step", "update", "reset", "undo", "redo", "name-class")),
    st.sampled_from([("set", {"values": {name: it}}) for name in VALUES for it in VALUES[name]]),
    st.sampled_from([("set", {"values": {name: it}}) for name in VALUES for it in VALUES[name]]),
    message("sketch", strokes=DRAWN),
    message("add-example", strokes=DRAWN, label=SMALL),
    message("name-class", label=SMALL),
    message("resize", layer=SMALL, size=st.integers(1, 3)),
    message("insert", layer=SMALL, size=st.just(2)),
    message("remove", layer=SMALL),
    message("switch", layer=SMALL, unit=SMALL, on=st.just(False)),
    message("look", tab=st.sampled_from(["steps", "space"])),
    message("look", unit=st.tuples(SMALL, SMALL), cell=st.tuples(SMALL, SMALL)),
    message("look", picked=SMALL),
    message("rewind", epoch=SMALL),
    message("export", format=st.sampled_from(["svg", "onnx"])),
)


@pytest.mark.parametrize("start", ["data=handwriting&layers=3", "data=doodles&layers=3", "own"])
@settings(max_examples=25)
@given(messages=st.lists(MESSAGES, min_size=6, max_size=14))
def test_any_messages_leave_a_session_that_draws_and_resumes(start, messages):
    page = own_page() if start == "own" else Page(start)
    if start == "own":
        page.set(hidden="3")
    for type_, fields in messages:
        page.send(type_, **fields)
        page.session.work()
        page.send("pull")
        assert "That failed" not in str(page.parts["reply"]["problems"])
    page.send("pause")
    assert list(page.run.model.sizes) == page.parts["tiles"].get(
        "sizes", list(page.run.model.sizes)
    )
    saved = restore(page.parts["snapshot"]["bytes"].tobytes())
    assert np.array_equal(parameters(saved.model), parameters(page.history.latest.model))
