import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from playground import InputError
from playground.data.tables.choices import Choices
from playground.data.tables.plan import plan_for
from playground.data.tables.prepare import prepare
from playground.data.tables.split import split
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION
from tests.support.tables import as_csv, fruit, read

COUNT = 60
RANDOM = np.random.RandomState(0)
AMOUNTS = RANDOM.uniform(1, 50, COUNT).round(2).tolist()


def table_of(**columns):
    return read(as_csv([list(columns), *zip(*columns.values(), strict=True)]))


def test_rows_are_encoded_as_scikit_learn_does_from_the_training_rows_alone():
    header, *body = fruit()
    body[3][0], body[7][1], body[9][2] = "NA", "?", ""
    table = read(as_csv([header, *body]))
    train, test = split(np.arange(80.0) % 3, 75, 0, by_class=True)
    dataset = prepare(table, Choices()).dataset

    frame = pd.DataFrame(body, columns=header).replace(["NA", "?", ""], np.nan)
    numbers = make_pipeline(StandardScaler(), SimpleImputer())
    labels = OneHotEncoder(categories=[["crêpe", "rough", "smooth"]], handle_unknown="ignore")
    oracle = make_column_transformer((numbers, header[:2]), (labels, ["skin"])).fit(
        frame.iloc[train]
    )
    assert (len(train), len(test)) == (60, 20)
    for rows, order in (dataset.train, train), (dataset.test, test):
        np.testing.assert_allclose(rows.inputs, oracle.transform(frame.iloc[order]), atol=1e-6)
        np.testing.assert_array_equal(rows.targets, pd.get_dummies(frame["fruit"]).iloc[order])


@given(st.lists(st.integers(1, 40), min_size=2, max_size=6), st.integers(0, 99))
@pytest.mark.slow
def test_each_class_is_split_in_proportion_and_none_is_only_tested(sizes, seed):
    labels = [f"k{kind}" for kind, size in enumerate([20, *sizes]) for _ in range(size)]
    table = table_of(x=np.sin(range(len(labels))), label=labels)
    dataset = prepare(table, Choices(split_seed=seed)).dataset
    trained, tested = (rows.targets.sum(axis=0) for rows in dataset.scored)
    assert (trained + tested).tolist() == [20, *sizes]
    assert trained.min() >= 1
    assert np.abs(tested - (trained + tested) / 4).max() <= 1


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("n", range(COUNT), "an identifier"),
        ("CustomerId", RANDOM.permutation(9999)[:COUNT], "an identifier"),
        ("remark", [f"word {each}x" for each in range(COUNT)], "free text"),
        ("day", [f"2027-01-{each % 9 + 1:02}" for each in range(COUNT)], None),
        ("one", [7] * COUNT, "constant"),
        ("none", [""] * COUNT, "empty"),
        (
            "ticket",
            [f"{'A' * (each % 3 == 0)}{each}7" for each in range(COUNT)],
            "a mix of numbers and text",
        ),
        ("y2", AMOUNTS[::-1], "another target"),
        ("humid", RANDOM.permutation(9999)[:COUNT], None),
        ("year", range(1950, 2010), None),
        ("ratio", [*AMOUNTS[:40], *["#DIV/0!"] * 20], None),
        ("children", ["1", "2", "3+"] * 20, None),
    ],
)
def test_columns_that_cannot_help_are_left_out_with_the_reason(name, values, why):
    table = table_of(**{name: values}, x=np.sin(range(COUNT)), y1=AMOUNTS)
    assert plan_for(table, Choices()).ignored == ({name: why} if why else {})


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([0, 1] * 30, BINARY),
        (["no", "Yes", "yes "] * 20, BINARY),
        (["1.0", 2, "3e0", 1] * 15, MULTICLASS),
        ([3, 4, 5, 6, 7, 8] * 10, REGRESSION),
        (AMOUNTS, REGRESSION),
    ],
)
def test_the_task_follows_the_target(values, task):
    assert prepare(table_of(x=np.sin(range(COUNT)), t=values), Choices()).dataset.task == task


def test_the_target_is_found_by_its_name_or_its_place():
    def target(table, **choices):
        return plan_for(table, Choices(**choices)).targets[0].name

    table = table_of(Label=[0, 1] * 30, a=AMOUNTS, b=AMOUNTS)
    assert [target(table), target(table, target="A"), target(table, target=3)] == [
        "Label",
        "a",
        "b",
    ]
    assert target(table_of(x=AMOUNTS, y=AMOUNTS, z=AMOUNTS)) == "z"
    assert target(read(as_csv(zip([0, 1, 2] * 20, AMOUNTS, AMOUNTS, strict=True)))) == "column 1"
    with pytest.raises(InputError, match=r"'lable'.*such as 'Label'"):
        target(table, target="lable")


def test_a_marker_in_one_column_does_not_take_real_values_from_another():
    table = table_of(x=[-100, -100, *AMOUNTS[2:]], profit=[-100, -80, -60, 40, 250, 7] * 10)
    dataset = prepare(table, Choices(split=100)).dataset
    assert len(dataset.train.inputs) == COUNT
    assert dataset.encoding.inputs[0].centre == pytest.approx(np.mean(AMOUNTS[2:]))


def test_a_category_is_never_only_in_the_test_rows():
    table = table_of(x=AMOUNTS, note=["odd", "odd", *[""] * (COUNT - 2)], t=AMOUNTS)
    datasets = [prepare(table, Choices(split=50, split_seed=seed)).dataset for seed in range(20)]
    assert {each.train.inputs[:, 1].sum() for each in datasets} == {1, 2}


def test_everything_that_is_assumed_is_said():
    marked = [-200, -200, *AMOUNTS[2:]]
    table = table_of(x=["12 kg", *AMOUNTS[1:]], kind=["c", *"ab" * 29, "A"], t=marked)
    dataset, notes = prepare(table, Choices())
    assert notes == [
        "The target is 't', because it comes last.",
        "-200 is taken to mark a gap, in 2 cells.",
        "In 'x', '12 kg' (line 2) is no number, and counts as a gap.",
        "In 'kind', 'a' and 'A' count as the same.",
        "In 'kind', 'c' comes only once. Is it a slip?",
        "2 rows have no 't' to learn from (a blank, NA or the like), and cannot be used.",
    ]
    assert dataset.encoding.targets[0].centre > 20
    assert prepare(table, Choices(missing=(), split=100)).dataset.encoding.targets[0].centre == (
        pytest.approx(np.mean(marked))
    )
