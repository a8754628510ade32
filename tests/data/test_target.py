"""Which column is learned, and which columns must not become inputs."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from playground import InputError
from playground.data.tasks import BINARY, REGRESSION
from tests.support.tables import as_csv, columns_csv, prepared

COUNT = 90
RANDOM = np.random.RandomState(1)
DATA_CHOICES = RANDOM.permutation(COUNT) % 3
WORDS = np.array(["ash", "elm", "oak"])[DATA_CHOICES]
A, B, C = RANDOM.normal(size=(3, COUNT)).round(3)
SHADES = (
    RANDOM.randint(0, 60, (5, COUNT)) + 90 * np.eye(3, dtype=int)[DATA_CHOICES].T[[0, 1, 2, 0, 1]]
).T
FLAGS = {f"tree_{name}": (name == WORDS).astype(int) for name in ("oak", "ash", "elm")}


def encoding_of(header=True, choices=None, **columns):
    return prepared(columns_csv(header, **columns), **choices or {}).encoding


def inputs_of(encoding):
    return [each.name for each in encoding.inputs]


@pytest.mark.parametrize("labels", [DATA_CHOICES, WORDS, DATA_CHOICES % 2])
@pytest.mark.parametrize("corners", [0, 3])
def test_a_label_in_front_of_pixels_is_the_target(labels, corners):
    rows = [[label, *row, *[0] * corners] for label, row in zip(labels, SHADES, strict=True)]
    encoding = prepared(as_csv(rows)).encoding
    assert (encoding.target_name, len(encoding.classes)) == ("column 1", len(set(labels)))


@pytest.mark.parametrize("is_first", [True, False])
def test_the_label_of_real_digits_is_found_at_either_end(is_first):
    pixels, labels = load_digits(return_X_y=True)
    table = np.column_stack([labels, pixels] if is_first else [pixels, labels]).astype(int)
    assert prepared(as_csv(table)).encoding.target_name == f"column {1 if is_first else 65}"


def test_a_header_can_show_that_the_label_is_in_front():
    words = {name: RANDOM.choice(["p", "q", "r"], COUNT) for name in ("cap", "stem", "smell")}
    assert encoding_of(type=WORDS, **words).target_name == "type"
    assert encoding_of(shape=DATA_CHOICES, p1=A, p2=B, p3=C).target_name == "shape"


def test_a_category_in_front_does_not_take_the_place_of_a_last_number():
    assert (
        encoding_of(False, a=WORDS, b=A, c=B, d=(40 + 9 * A).astype(int)).target_name == "column 4"
    )
    assert encoding_of(town=WORDS, area=A, rent=A + B).target_name == "rent"


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ({"price": A, "size": B, "sold": DATA_CHOICES % 2}, "'price' or 'sold'"),
        ({"survived": DATA_CHOICES % 2, "class": DATA_CHOICES, "age": A}, "'class' or 'survived'"),
        (
            {"tree": WORDS, "girth": DATA_CHOICES + A / 9, "height": DATA_CHOICES + B / 9},
            "'tree' or 'height'",
        ),
        ({"line": WORDS, "class": DATA_CHOICES % 2, "hours": A, "fare": B}, "'class' or 'fare'"),
        ({"a": A, "b": B, "remarks": np.where(A > 0.5, WORDS, "")}, "'b' or 'remarks'"),
        ({"area": A, "rent": 2 * A + B / 9, **FLAGS}, "'tree_elm' or 'rent'"),
        ({"age": A, "bought": C > 0, **FLAGS}, "'tree_oak' to 'tree_elm' or 'bought'"),
    ],
)
def test_two_plausible_targets_are_a_question(columns, candidates):
    with pytest.raises(InputError, match=f"{candidates}. Name it with --target"):
        encoding_of(**columns)
    assert encoding_of(choices={"target": 1}, **columns).target_name == next(iter(columns))


@pytest.mark.parametrize(
    ("values", "count"), [([1, 2, 3, 5, 6, 7], 6), ([0, 1, 2, 3, 4, 9], 0), ([3, 4, 5, 6, 7, 8], 0)]
)
def test_numbered_classes_may_have_a_gap(values, count):
    assert len(encoding_of(False, a=A, b=B, c=values * 15).classes) == count


def test_a_one_hot_group_is_one_target_wherever_it_stands():
    as_booleans = {name: each > 0 for name, each in FLAGS.items()}
    for columns in {"a": A, "b": B, **FLAGS}, {"a": A, "b": B, **as_booleans}:
        dataset = prepared(columns_csv(**columns), split=100)
        encoding = dataset.encoding
        assert (encoding.target_name, encoding.classes) == ("tree", ("ash", "elm", "oak"))
        assert inputs_of(encoding) == ["a", "b"]
        order = np.argsort(dataset.train.inputs[:, 0], kind="stable")
        assert (
            dataset.train.targets.argmax(axis=1)[order][:9].tolist()
            == DATA_CHOICES[A.argsort()][:9].tolist()
        )
    assert inputs_of(encoding_of(False, **FLAGS, a=A, b=B, c=C)) == [
        f"column {n}" for n in (4, 5, 6)
    ]
    assert inputs_of(encoding_of(a=A, label=C, **FLAGS)) == ["a", *FLAGS]


def test_what_would_give_the_target_away_is_left_out():
    def left_out(target, /, **columns):
        return encoding_of(choices={"target": target}, a=A, **columns).origin.ignored

    assert list(left_out("tree_oak", **FLAGS)) == ["tree_ash", "tree_elm"]
    assert left_out("tree", tree_id=DATA_CHOICES, tree=WORDS) == {"tree_id": "a copy of the target"}
    assert list(left_out("target", species=WORDS, target=DATA_CHOICES)) == ["species"]
    assert list(left_out("cost_eur", cost_usd=2 * B, cost_eur=B)) == ["cost_usd"]
    assert list(left_out("tree", tree=WORDS, **FLAGS)) == list(FLAGS)
    assert list(left_out("tree", tree=WORDS, is_oak=WORDS == "oak")) == ["is_oak"]
    assert list(left_out("cost", log_cost=B, cost=np.exp(B))) == ["log_cost"]
    assert list(left_out("left", left=B > 0, left_for=np.where(B > 0, WORDS, ""))) == ["left_for"]
    assert list(left_out("tree_oak", tree_ash=DATA_CHOICES == 0, tree_oak=DATA_CHOICES == 2)) == [
        "tree_ash"
    ]
    assert left_out("high_pay", pay=B, high_pay=B > 0) == {}
    assert left_out("tree_type", bark_type=DATA_CHOICES, tree_type=WORDS) == {}
    assert left_out("tree", bark=DATA_CHOICES, tree=WORDS) == {}


def test_there_can_be_several_targets():
    columns = {"a": A, "b": B, "sum": A + B, "gap": A - B, "up": A > 0, "on": B > 0, "tree": WORDS}
    for targets, task in (("sum", "gap"), REGRESSION), (("up", "on"), BINARY):
        encoding = encoding_of(choices={"target": targets}, **columns)
        assert (encoding.task, [each.name for each in encoding.targets]) == (task, [*targets])
        assert not set(targets) & set(inputs_of(encoding))
    with pytest.raises(InputError, match="'tree' does not fit with the others"):
        encoding_of(choices={"target": ("sum", "tree")}, **columns)


def test_a_count_is_an_input_unless_it_only_tells_how_the_file_is_sorted():
    counts = np.arange(1, COUNT + 1)
    for target in counts**2, 3 * counts + 9 * A, np.sin(counts / 9):
        assert inputs_of(encoding_of(n=counts, b=B, t=target)) == ["n", "b"]
    for target in np.sort(A), np.sort(WORDS), A:
        assert inputs_of(encoding_of(n=counts, b=B, t=target)) == ["b"]
    assert inputs_of(encoding_of(id=counts, b=B, t=counts**2)) == ["b"]
    order = RANDOM.permutation(COUNT)
    assert inputs_of(encoding_of(pos=counts[order], b=B, t=np.sort(WORDS)[order])) == ["b"]


@pytest.mark.parametrize(
    ("name", "pattern", "people"),
    [
        ("patient", "Patient {:02}", 30),
        ("who", "p{}@example.org", 4),
        ("Kunde", "K-{}", 15),
        ("column", "+44 20 7946 0{:03}", 6),
        ("CustomerID", "{}00", 18),
        ("phone", "555{:04}", 15),
        ("first_name", "A{}x", 5),
    ],
)
def test_people_are_no_inputs_even_if_each_has_many_rows(name, pattern, people):
    values = [pattern.format(at % people) for at in range(COUNT)]
    assert encoding_of(**{name: values}, a=A, label=WORDS).origin.ignored == {name: "an identifier"}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("student", ["yes", "no"]),
        ("phone", ["yes", "no"]),
        ("customer", ["new", "old", "lapsed"]),
        ("city", ["New York", "San Juan", "Cape Town"]),
        ("glycemic index", list(range(20, 200, 2))),
    ],
)
def test_columns_that_only_sound_personal_are_inputs(name, values):
    assert name in inputs_of(encoding_of(**{name: np.resize(values, COUNT)}, a=A, label=WORDS))


def test_full_names_are_known_by_their_look_under_any_header():
    names = [f"{letter}a Zed" for letter in "ABCDEF"] * 15
    assert encoding_of(Teilnehmer=names, a=A, label=WORDS).origin.ignored
    assert not encoding_of(job_title=names, a=A, label=WORDS).origin.ignored


def test_identifiers_with_no_header_are_left_out():
    measures = {f"m{at}": RANDOM.normal(DATA_CHOICES) for at in range(5)}
    encoding = encoding_of(False, id=RANDOM.permutation(COUNT) * 977 + 800_000, t=WORDS, **measures)
    assert (encoding.target_name, list(encoding.origin.ignored)) == ("column 2", ["column 1"])
    rising = 100 + RANDOM.randint(1, 4, COUNT).cumsum()
    assert inputs_of(encoding_of(False, id=rising, a=A, t=np.sort(WORDS))) == ["column 2"]


def test_a_repeated_code_is_a_category():
    assert encoding_of(store_id=DATA_CHOICES + 1, sales=A).input_names[0] == "store_id: 1"
