"""Step by step's lines, each worked out again as a calculator would."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.experiment.commands import Paste, Switch, Update
from playground.nn.activations import HIDDEN_ACTIVATIONS
from playground.nn.optimizers import OPTIMIZERS
from playground.views import studies
from playground.views.view import View
from tests.support.examples import play, run_at

KEYS = {
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
    "÷": "/",
    "^": "**",
    "²": "**2",
    "½": "0.5",
    "√": "sqrt",
    "π": "pi",
    " radians": "",
}
FUNCTIONS = {name: getattr(math, name) for name in ("e", "tanh", "sin", "cos", "sqrt", "erf", "pi")}
NUMBER = r"\d+\.?\d*(?:e-?\d+)?"


def typed(text):
    for sign, key in KEYS.items():
        text = text.replace(sign, key)
    return text


def calculate(text):
    return eval(text, {**FUNCTIONS, "ln": math.log})


def check(line):
    """The value must lie within what rounding each number to six figures allows."""
    numbers, value = typed(line["numbers"]), float(typed(line["value"]))
    worked, slack = calculate(numbers), 0
    for found in re.finditer(NUMBER, numbers):
        nudged = (
            f"{numbers[: found.start()]}{float(found[0]) * (1 - 6e-6)!r}{numbers[found.end() :]}"
        )
        slack += abs(calculate(nudged) - worked)
    assert abs(worked - value) <= slack + 1e-5 * abs(value) + 1e-9, line


def stage(run, at, **view):
    return studies.study(run, View(tab="steps", stage=at, **view))


def all_lines(run, **view):
    count = len(stage(run, 0).get("stages", []))
    return [line for at in range(count) for line in stage(run, at, **view)["working"]]


ENDS = [
    "data=xor",
    "data=adder&loss=squared",
    "data=and&output=step",
    "data=circle&output=tanh&balance=1&samples=60",
    "data=blobs&samples=90",
    "data=blobs&samples=90&loss=squared&balance=1",
    "data=plane&samples=50",
    "data=rows&rows=2,-3:0,1,0;0.5,1:1,0,0&loss=cross-entropy",
]


@settings(max_examples=150)
@given(
    end=st.sampled_from(ENDS),
    values=st.fixed_dictionaries(
        {
            "layers": st.sampled_from(["3", "3,2", "40"]),
            "activation": st.sampled_from(list(HIDDEN_ACTIVATIONS)),
            "optimizer": st.sampled_from(list(OPTIMIZERS)),
            "rate": st.sampled_from([0.01, 0.3]),
            "batch": st.sampled_from([1, 3, "full"]),
            "gradients": st.sampled_from(["mean", "sum"]),
            "biases": st.sampled_from([1, 0, "fixed"]),
            "l1": st.sampled_from([0, 0.03]),
            "l2": st.sampled_from([0, 0.1]),
            "dropout": st.sampled_from([0, 0.3]),
        }
    ),
    epochs=st.sampled_from([0, 3, 40]),
    target=st.sampled_from([(0, 1), (0, 2, 1), (1, 0), (1, 0, 2)]),
    is_off=st.booleans(),
)
def test_every_line_checks_on_a_calculator(end, values, epochs, target, is_off):
    run = run_at("&".join([end, *(f"{key}={value}" for key, value in values.items())]))
    play(run, epochs)
    Switch(layer=0, unit=2, on=not is_off).apply(run)
    lines = all_lines(run, target=target)
    assert lines or "too large" in stage(run, 0)["summary"]
    for line in lines:
        if line["numbers"]:
            check(line)


def test_the_calculator_can_fail():
    with pytest.raises(AssertionError):
        check({"numbers": "0.3775 \N{MULTIPLICATION SIGN} 2", "value": "0.7551"})


def test_the_textbook_example_comes_out():
    run = run_at("data=rows&rows=0.05,0.10:0.01,0.99&biases=fixed")
    hidden = {"layer": 0, "weights": "0.15 0.25\n0.20 0.30", "biases": "0.35 0.35"}
    Paste(layer=1, weights="0.40 0.50\n0.45 0.55", biases="0.6 0.6", others=[hidden]).apply(run)
    values = [[line["value"] for line in stage(run, at)["working"]] for at in range(7)]
    assert values[1] == ["0.3775", "0.59327"]
    assert values[3] == ["0.274811", "0.02356", "0.298371"]
    assert values[6] == ["0.082167", "0.358916"]
    assert "from 0.298371 to 0.291028" in stage(run, 6)["summary"]
    Update().apply(run)
    assert run.score().loss == pytest.approx(0.291028, abs=5e-7)
    assert [each.tolist() for each in run.model.biases] == [
        pytest.approx([0.35, 0.35]),
        pytest.approx([0.6, 0.6]),
    ]


def test_a_stage_shows_only_its_own_working_and_names_its_place():
    run = run_at("layers=3")
    stages = [stage(run, at, target=(0, 2, 1)) for at in range(7)]
    assert [[line["name"] for line in each["working"]][-1] for each in stages] == [
        *("target", "output", "output", "loss", "delta", "delta", "new weight")
    ]
    assert [each["place"] for each in stages] == [
        *(None, (0, 2, None), (1, 0, None), None, (1, 0, None), (0, 2, None), (0, 2, 1))
    ]
    assert stages[0]["rows"][stages[0]["row"]] == "4: 1, 1"


def test_a_unit_that_is_off_and_a_run_that_has_diverged_say_so():
    run = run_at("layers=3")
    Switch(layer=0, unit=0, on=False).apply(run)
    assert "switched off" in stage(run, 1)["working"][-1]["rule"]
    diverged = stage(play(run_at("activation=linear&rate=10"), 500), 1)
    assert "working" not in diverged
    assert "too large" in diverged["summary"]
