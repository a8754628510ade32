"""Any messages in any order leave a session that still draws and can be resumed."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data.builtin.catalogue import DATASETS
from playground.data.tables.choices import Choices
from playground.data.tables.prepare import prepare
from playground.experiment.commands import Step
from playground.experiment.presets import table_settings
from playground.experiment.run import Run
from playground.formats.snapshot import snapshot
from tests.support.host import Page, as_base64
from tests.support.tables import as_csv, fruit, read


def table_run(choices, with_rows):
    dataset = prepare(read(as_csv(fruit())), Choices(**choices)).dataset
    run = Run.start(table_settings({}, {"hidden": (3,)}), dataset)
    Step().apply(run)
    run.advance()
    return snapshot(run, with_rows=with_rows)


TABLE_RUNS = [table_run({}, True), table_run({"target": 2}, True), table_run({}, False)]
SMALL = st.integers(0, 3)
PLAIN = "play", "play", "pause", "step", "reset", "release", "undo", "redo", "remedy", "cancel"
VALUES = {
    "data": [name for name in DATASETS if name not in ("cones", "checkerboard")],
    "activation": ["linear", "relu"],
    "learning_rate": [1000, 0.1],
    "optimizer": ["adam"],
    "biases": [False, True],
    "points": [""],
    "table": ["?,?", "01,10"],
    "features": ["xy", "x,y,xx"],
    "split": [100],
    "gradient": [True, False],
    "dropout": [0.5],
    "stop": ["best", "never"],
    "compare": ["", "layers:1,2-2", "output:softmax,linear", "noise:0,50"],
}


def message(type_, **fields):
    return st.fixed_dictionaries({"type": st.just(type_), **fields})


MESSAGES = st.one_of(
    st.sampled_from([{"type": name} for name in PLAIN]),
    st.sampled_from(
        [{"type": "set", "values": {name: each}} for name in VALUES for each in VALUES[name]]
    ),
    message(
        "look",
        tab=st.sampled_from(["loss", "steps", "space", "landscape"]),
        stage=st.integers(0, 9),
    ),
    message(
        "look",
        target=st.lists(SMALL, min_size=2, max_size=3),
        space=st.lists(SMALL, max_size=3),
        row=SMALL,
    ),
    message("ask", cells=st.just(["5", "", "rough"])),
    message("carry-on", contender=SMALL),
    message("rewind", epoch=st.integers(-1, 12)),
    message("resize", layer=SMALL, size=st.integers(1, 5), drag=st.booleans()),
    message("insert", layer=SMALL, size=st.just(2)) | message("remove", layer=st.just(0)),
    message("switch", layer=st.just(0), unit=SMALL, on=st.just(False)),
    message("starts", count=st.just(2), epochs=st.just(3), grid=st.booleans())
    | message("load", result=SMALL),
)


@settings(max_examples=50)
@given(st.lists(MESSAGES, min_size=15, max_size=30), st.sampled_from([None, *TABLE_RUNS]))
@pytest.mark.slow
def test_disorder(messages, saved):
    page = Page("speed=max&play=1", **({"snapshot": as_base64(saved)} if saved else {}))
    parts = page.parts
    for each in messages:
        page.session.receive(json.dumps(each))
        for _ in range(4):
            page.session.work(1)
        page.hear()
        assert parts["layout"]["sizes"] == parts["network"]["sizes"]
        assert parts["network"]["sizes"] == parts["maps"]["sizes"]
        assert "nan" not in parts["progress"]["loss"]
        arrays = (value for part in parts.values() for value in part.values())
        assert all(np.isfinite(array).all() for array in arrays if isinstance(array, np.ndarray))
    page.send("pause")
    again = page.reloaded()
    assert (again.problems, again.timeline["undoes"]) == ([], page.timeline["undoes"])
