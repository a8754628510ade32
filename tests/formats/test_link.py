import base64
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground import InputError
from playground.experiment.playback import Playback
from playground.formats.link import Caption, read_inline, read_link, write_inline
from playground.formats.snapshot import restore
from tests.support.examples import parameters, play, run_at

VERSION_1 = (Path(__file__).parents[1] / "fixtures" / "link-1.txt").read_text().strip()
ROOM = 1950


def test_version_1_opens():
    link = read_inline(VERSION_1)
    run = restore(link.snapshot)
    assert (link.caption, link.playback.speed) == (Caption(title="Ünï", note="Why?"), "max")
    assert (run.model.sizes, run.epoch, run.score().right) == ((2, 3, 1), 1000, 4)


@pytest.mark.parametrize(
    ("address", "epochs"),
    [
        ("", 999),
        ("stop=never", 10**6),
        ("data=xor-cloud", 250),
        ("data=xor-cloud&layers=8,8", 4000),
    ],
)
def test_a_small_run_fits_with_exact_weights_and_its_curve(address, epochs):
    run = play(run_at(address), epochs)
    text = write_inline(run, Caption(title="Homework 3"), Playback(), ROOM)
    copy = restore(read_inline(text).snapshot)
    assert len(text) <= ROOM
    np.testing.assert_array_equal(parameters(copy.model), parameters(run.model))
    np.testing.assert_allclose(
        copy.curves()[0].spans(64)[1:], run.curves()[0].spans(64)[1:], rtol=1e-3
    )


def test_a_larger_run_does_not_fit():
    assert write_inline(play(run_at("layers=32,32"), 1), Caption(), Playback(), ROOM) is None


@given(st.text(max_size=100), st.text(max_size=200))
def test_any_caption_comes_back_as_it_was(title, note):
    caption = Caption(title=title, note=note)
    assert read_inline(write_inline(run_at(), caption, Playback(), 10**4)).caption == caption


@given(st.integers(0, len(VERSION_1) - 2))
def test_a_link_cut_or_altered_anywhere_is_refused_or_still_the_same(at):
    with pytest.raises(InputError, match="cut short or has been altered"):
        read_inline(VERSION_1[:at])
    other = "A" if VERSION_1[at] != "A" else "B"
    try:
        opened = read_inline(VERSION_1[:at] + other + VERSION_1[at + 1 :])
    except InputError:
        return
    assert opened == read_inline(VERSION_1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A" * 65_000, "has 65,000 characters"),
        ("é", "cut short"),
        (base64.urlsafe_b64encode(zlib.compress(b"NNPL\2\0\0\0")).decode(), "newer release"),
        (base64.urlsafe_b64encode(zlib.compress(b"NNPL\1\0\0\0junk")).decode(), "altered"),
    ],
    ids=lambda value: value[:14],
)
def test_a_bad_link_says_what_is_wrong(text, words):
    with pytest.raises(InputError, match=words):
        read_inline(text)


def test_a_link_that_unpacks_to_too_much_is_refused_in_bounded_memory():
    bomb = zlib.compress(bytes(100_000_000), 1)
    tracemalloc.start()
    with pytest.raises(InputError, match="more than the largest run"):
        read_link(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000_000


def test_no_link_ends_in_what_markdown_would_cut_off():
    run, playback = run_at(), Playback()
    texts = [write_inline(run, Caption(title=f"{n}"), playback, 1900) for n in range(1000)]
    assert all(text[-1].isalnum() for text in texts)
    assert [read_inline(text).caption.title for text in texts] == [f"{n}" for n in range(1000)]
