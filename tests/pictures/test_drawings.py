"""Drawings as text, and as the pictures that a network gets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits

from playground.data.pictures.drawings import (
    MAX_DRAWINGS,
    Drawn,
    drawing_of,
    read_classes,
    tidy_doodles,
    write_classes,
)
from playground.data.pictures.format import PenStyle, PictureFormat
from playground.data.pictures.pen import picture_of, style_of
from playground.errors import InputError
from playground.formats.address import parse_address
from tests.support.examples import builtin, play, run_at
from tests.support.pictures import PLACINGS, STROKES, placed

POINT = st.tuples(*[st.integers(0, 1000)] * 2)
DRAWING = st.lists(st.lists(POINT, min_size=1, max_size=40), min_size=1, max_size=60)
NAMES = st.lists(
    st.text(min_size=1, max_size=24).map(lambda it: " ".join(it.split())).filter(bool),
    min_size=2,
    max_size=10,
    unique_by=str.casefold,
)


def text_of(strokes):
    return drawing_of([np.array(each, float) for each in strokes])


@given(NAMES, DRAWING)
def test_any_names_and_any_drawing_come_back_from_an_address(names, strokes):
    classes = [Drawn(names[0], (text_of(strokes),)), *map(Drawn, names[1:])]
    text = write_classes(classes)
    address, problems = parse_address(f"data=doodles&doodles={text}")
    assert (problems, read_classes(address.settings.doodles)) == ([], classes)
    assert parse_address(str(address))[0].settings == address.settings
    assert text.isascii()
    assert not set(text) & set('%&#+ "<>`')  # A browser, or the parser, would change these.


@given(st.text("ab9:;,.!_", max_size=30))
def test_any_text_is_tidied_for_good_or_refused(text):
    try:
        tidy = tidy_doodles(text)
    except InputError:
        return
    assert tidy_doodles(tidy) == tidy
    assert np.isfinite(builtin("doodles", doodles=tidy).train.inputs).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("one", "from 2 to 10 classes"),
        ("Sun;sun", "Two classes are called"),
        ("a;", "needs a name"),
        ("a:abc;b", "cut short"),
        (f"a:{','.join(['ab'] * (MAX_DRAWINGS + 1))};b", "room for 200 drawings"),
    ],
)
def test_bad_doodles_are_refused_with_their_cause(text, cause):
    assert cause in parse_address(f"data=doodles&doodles={text}")[1][0]


@given(DRAWING, st.sampled_from(["handwriting", "doodles"]))
def test_any_drawing_leaves_ink_and_neither_its_place_nor_its_size_matters(strokes, name):
    format_ = builtin(name).format
    picture = picture_of(text_of(strokes), format_)
    assert 0 <= picture.min() < picture.max() <= 1
    assert text_of([4 * np.array(each) + [64, -128] for each in strokes]) == text_of(strokes)


def test_a_drawing_is_inked_where_pillow_inks_it():
    style = PenStyle(width=0.8, height=0.8, thickness=0.1)
    corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
    sides = [corners[at : at + 2] for at in range(4)]
    ours = picture_of(text_of(sides), PictureFormat(side=20, pen=style, black=-1))
    image = Image.new("L", (200, 200))
    ImageDraw.Draw(image).rectangle([21, 21, 178, 178], outline=255, width=18)
    theirs = np.asarray(image.resize((20, 20), Image.Resampling.BOX)).ravel() / 255
    assert np.abs(-ours - theirs).mean() < 0.03  # On white paper, ink is negative.


def test_a_style_is_measured_from_pictures():
    style = style_of(load_digits().data / 16, 8, 1)
    assert (style.is_upright, style.height > 0.9, style.width < 0.75) == (True, True, True)
    bars = np.zeros((5, 20, 20))
    bars[:, 5:15, 9:11] = 1
    style = style_of(bars.reshape(5, -1), 20, 1)
    assert (style.width, style.height) == (0.1, 0.5)
    assert style.thickness == pytest.approx(0.1, abs=0.03)


def test_the_handwriting_is_all_of_scikit_learns_and_no_digit_is_on_both_sides():
    dataset, theirs = builtin("handwriting"), load_digits()
    train, test = (
        {(*(16 * x), y.argmax()) for x, y in zip(*rows, strict=True)}
        for rows in (dataset.train, dataset.test)
    )
    assert train | test == {(*x, y) for x, y in zip(theirs.data, theirs.target, strict=True)}
    assert (len(test), train & test) == (450, set())


def test_the_usual_network_reads_its_test_digits_and_drawn_ones():
    run = play(run_at("data=handwriting"))
    assert run.dataset.task.score(run.metrics()[1]) >= 0.97
    for placing in PLACINGS:
        pairs = [(int(name), it) for name, own in STROKES["digits"].items() for it in own]
        inputs = [picture_of(text_of(placed(it, placing)), run.dataset.format) for _, it in pairs]
        answers = run.model.predict(np.array(inputs)).argmax(axis=1)
        assert np.mean(answers == [label for label, _ in pairs]) >= 0.9, placing
