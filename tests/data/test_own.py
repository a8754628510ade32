import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from playground import InputError
from playground.data.builtin import editable
from playground.data.matrices import read_matrix, write_matrix

PLACE = st.floats(-6, 6)
MATRIX = np.array([[1.5, -2, 0.25], [3e-5, 4, 5]], np.float32)


@given(st.lists(st.tuples(PLACE, PLACE, st.integers(0, 3)), max_size=20))
def test_drawn_points_read_back_where_they_were_put(points):
    text = ""
    for point in points:
        text = editable.with_point(text, *point)
    np.testing.assert_allclose(editable.read_points(text), np.reshape(points, (-1, 3)), atol=0.0251)


def test_the_eraser_takes_only_what_is_near_and_a_full_drawing_says_so():
    text = editable.with_point(editable.with_point("", 1, 1, 0), 3, 1, 2)
    assert editable.read_points(editable.with_point(text, 1.3, 1, None)).tolist() == [[3, 1, 2]]
    with pytest.raises(InputError, match="at most 600 points"):
        editable.with_point(text * 300, 0, 0, 0)


def test_a_table_is_edited_and_reshaped_without_losing_its_targets():
    assert editable.with_target("00,01", 1, 0) == "00,11"
    assert editable.with_target("00,01", 1, None) == "00,??"
    assert editable.with_shape("0,1,1,?", 3, 2) == "00,00,10,10,10,10,??,??"
    assert editable.with_shape("00,00,10,10,10,10,??,??", 2, 1) == "0,1,1,?"


@pytest.mark.parametrize(
    "text", ["", "0,1,1", "0,2", "0,11", "0?,11", "0000000,1111111", "0," * 127 + "0"]
)
def test_a_bad_table_says_what_is_allowed(text):
    with pytest.raises(InputError, match="2, 4, 8, 16, 32 or 64 rows"):
        editable.read_table(text)


@given(
    arrays(
        np.float32,
        st.tuples(st.integers(1, 4), st.integers(1, 4)),
        elements=st.floats(-(2.0**90), 2.0**90, width=32),
    )
)
def test_a_matrix_reads_back_exactly(matrix):
    np.testing.assert_array_equal(
        read_matrix("weights", write_matrix(matrix), matrix.shape), matrix
    )


@pytest.mark.parametrize(
    "text",
    [
        str(MATRIX),
        repr(MATRIX),
        np.array2string(MATRIX, max_line_width=20),
        str(MATRIX.tolist()),
        "Parameter containing:\ntensor([[1.5, -2., 0.25],\n [3e-5, 4., 5.]], requires_grad=True)",
        "1.5\t-2\t0.25\r\n3E-05\t4\t5\r\n\r\n",
        "\ufeff1,5;\N{MINUS SIGN}2;0,25\n0,00003;4;5",
        "1.5,-2,0.25,\n0.00003,4,5,",
    ],
)
def test_a_matrix_is_read_as_programs_and_spreadsheets_write_it(text):
    np.testing.assert_allclose(read_matrix("weights", text, (2, 3)), MATRIX)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (str(MATRIX.T), r"shape \(3, 2\), but this layer needs \(2, 3\). They look transposed"),
        ("1 2 3\n4 5", "not all of one length"),
        ("1 2 3\n4 5 nan", "cannot be 'nan'"),
        ("[[1, ..., 3], [4, ..., 6]]", r"cannot be '\.\.\.'"),
        ("", "The weights are missing"),
    ],
)
def test_a_bad_matrix_says_what_is_wrong(text, words):
    with pytest.raises(InputError, match=words):
        read_matrix("weights", text, (2, 3))
