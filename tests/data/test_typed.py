"""Numbers as people type them, and rows that are made of them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.data.builtin.typed import read_rows, tidy_rows
from playground.data.matrices import read_matrix, read_numbers
from playground.errors import InputError
from playground.experiment.commands import Write
from playground.experiment.edits import TypeRows
from playground.formats.address import Address, parse_address
from tests.support.examples import run_at


@pytest.mark.parametrize(
    ("text", "expected", "numbers"),
    [
        ("0,5", 1, [0.5]),
        ("0,5", 2, [0, 5]),
        ("(0, 1)", 2, [0, 1]),
        ("[0, 1]", 2, [0, 1]),
        ("0,5; \N{MINUS SIGN}1,5", 2, [0.5, -1.5]),
        ("0,5 1", None, [0.5, 1]),
        ("0,5, 0,2", None, [0.5, 0.2]),
        ("0,05", None, [0.05]),
        ("1, 0,1", None, [1, 0, 1]),
        ("0,1,1", None, [0, 1, 1]),
        ("1,0.5", None, [1, 0.5]),
        ("1e-3, .5", None, [0.001, 0.5]),
        (" ", 2, []),
    ],
)
def test_typed_numbers_are_read(text, expected, numbers):
    assert read_numbers(text, expected) == numbers


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "There are 0 rows"),
        ("1 2", "Row 1 cannot be read. It needs one colon"),
        ("1 : 1\n2 :", "Row 2 cannot be read. It has 0 targets"),
        ("1 : 1\n2 3 : 1", "row 1 has 1 and row 2 has 2"),
        ("1 : yes", "'yes'"),
        ("1 : nan", "'nan'"),
        ("1,000 : 1", "Write 1,000 with no comma"),
        ("0,5 : 0,2", "0,5 could be one number or two"),
        ("1:1;" * 33, "There are 33 rows"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(text, words):
    run = run_at("data=rows")
    before = run.settings
    with pytest.raises(InputError, match=words):
        TypeRows(text=text).apply(run)
    assert run.settings == before


NUMBERS = st.floats(-(2.0**80), 2.0**80, width=32)


@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1, max_size=5))
def test_rows_reach_the_network_unchanged_through_an_address(rows):
    run = run_at("data=rows&output=tanh")
    TypeRows(text="\r\n".join(f"{a!r}, {b!r} -> {c!r}" for a, b, c in rows)).apply(run)
    again = run_at(str(Address(run.settings, parse_address("")[0].playback)))
    np.testing.assert_array_equal(np.hstack(again.dataset.train), np.array(rows, np.float32))


@given(st.text("0123456789,.:;-e \n[]>", max_size=30))
def test_any_text_is_read_the_same_again_or_refused(text):
    try:
        tidy = tidy_rows(text)
    except InputError:
        return
    np.testing.assert_array_equal(np.hstack(read_rows(tidy)), np.hstack(read_rows(text)))


@pytest.mark.parametrize(
    ("rows", "task"),
    [
        ("1:0;2:1", "binary"),
        ("1:0.01,0.99", "binary"),
        ("1:0,1;2:1,0", "multiclass"),
        ("1:0.5", "regression"),
        ("0:0.02;1:0.05;2:0.08", "regression"),
        ("1:-1;2:1", "regression"),
        ("1:-1;2:1&output=tanh", "binary"),
    ],
)
def test_the_targets_decide_the_task(rows, task):
    assert run_at(f"data=rows&rows={rows}").dataset.task.name == task


@pytest.mark.parametrize(
    "text", ["0,5;0,2:1", "0,5 0,2 : 1", "0.5,0.2:1", "\ufeff0.5\t0.2 = 1\r\n\r\n"]
)
def test_a_row_is_the_same_however_it_is_typed(text):
    run = run_at("data=rows")
    TypeRows(text=text).apply(run)
    assert run.settings.rows == "0.5,0.2:1"


def test_an_empty_weight_or_layer_is_asked_for_in_plain_words():
    with pytest.raises(InputError, match="A weight is one number"):
        Write(layer=0, unit=0, source=0, value=" ").apply(run_at())
    with pytest.raises(InputError, match="The weights are missing: type or paste 8"):
        read_matrix("weights", "", (2, 4))
    assert read_matrix("biases", "0,5", (1,)).tolist() == [0.5]


@pytest.mark.parametrize("text", ["[[1,2],[3,4]]", "1,2\n3,4"])
def test_a_pasted_matrix_of_the_wrong_shape_is_not_taken_for_decimals(text):
    with pytest.raises(InputError, match=r"shape \(2, 2\)"):
        read_matrix("weights", text, (2, 1))
