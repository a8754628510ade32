"""After any commands, every kind of copy of a run is the same run, and Undo retraces every step."""

import copy
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from playground import Network
from playground.data.builtin.catalogue import DATASETS
from playground.data.tables.choices import Choices
from playground.data.tables.prepare import prepare
from playground.experiment.presets import table_settings
from playground.experiment.run import Run
from playground.formats.snapshot import restore, snapshot
from playground.formats.source import ExportSource
from playground.live.host import Site
from playground.server.hosting import Hosting
from playground.server.services import ServerHost, Services
from tests.support.host import Page, as_base64
from tests.support.tables import as_csv, fruit, read

FOLDER = Path(tempfile.mkdtemp())
SERVICES = Services(Hosting(environment={"DATABASE_URL": f"sqlite:///{FOLDER}/links"}))
KEY = "a" * 32
TABLE = snapshot(
    Run.start(
        table_settings({}, {"hidden": (3,)}), prepare(read(as_csv(fruit())), Choices()).dataset
    ),
    with_rows=True,
)
VALUES = {
    "learning_rate": [0.03, 0.2, 1000, -1],
    "activation": ["relu", "linear", "cubic", "sine,elu"],
    "batch_size": [1, 3, "full"],
    "optimizer": ["adam", "sgd", "momentum", "rmsprop"],
    "loss": ["squared", "cross-entropy"],
    "stop": [3, "right", "never", "best"],
    "data": [
        name
        for name in DATASETS
        if "hidden" not in DATASETS[name].preset
        or max(DATASETS[name].preset["hidden"], default=0) < 32
    ],
    "output": ["tanh", "softmax", "auto"],
    "features": ["x,xy", "x,y,xx"],
    "biases": [False, True],
    "dropout": [0.5],
    "l1": [0.01],
    "balance": [1],
    "split": [100, 10],
    "points": [""],
    "init": ["zeros"],
    "hidden": ["3,3"],
}
SMALL = st.integers(0, 2)


def command(type_, **fields):
    return st.tuples(st.just(type_), st.fixed_dictionaries(fields))


CHANGES = st.one_of(
    st.sampled_from([("set", {"values": {name: it}}) for name in VALUES for it in VALUES[name]]),
    st.sampled_from([(name, {}) for name in ("reset", "reseed", "resample")]),
    command("resize", layer=SMALL, size=st.integers(0, 6)),
    command("insert", layer=SMALL, size=st.integers(1, 4)) | command("remove", layer=SMALL),
    command("switch", layer=st.just(0), unit=SMALL, on=st.booleans()),
    command("write", layer=st.just(0), unit=SMALL, value=st.sampled_from(["2", "-1", "1e29"])),
    command("draw", x=st.just(1.0), y=st.just(2.0), label=st.none() | st.just(3)),
)


def comparable(value):
    if isinstance(value, np.ndarray):
        return value.tobytes()
    return tuple(map(comparable, value)) if isinstance(value, tuple) else value


def exactly(run):
    """Its state as plain values. A stored curve keeps three digits, so only its length counts."""
    state = run.state
    data = state.own_data and state.own_data.fingerprint
    counts = {name: it.count for name, it in state._asdict().items() if name.endswith("curve")}
    plain = state._replace(own_data=data, status=state.status.paused(), last_metrics=(), **counts)
    return comparable(plain)


def future(run):
    """What it answers, what it learns next, and what it makes of two more changes."""
    run, found = Run(run.state), []
    for values in {}, {"biases": True}, {"optimizer": "momentum"}:
        run.configure(values)
        found += [run.score().outputs, run.train(2) if run.dataset.has_rows else None]
    return comparable((*found, run.model.memory.parameters))


class Copies(RuleBasedStateMachine):
    @initialize(address=st.sampled_from(["", "optimizer=adam", "data=draw", "data=moons", None]))
    def open(self, address):
        self.connection = SERVICES.admission.take("", lambda: None)
        self.host = ServerHost.of(SERVICES, self.connection, Site())
        opening = {"snapshot": as_base64(TABLE)} if address is None else {}
        self.page = Page(f"{address}&play=0" if address else "play=0", self.host, **opening)
        self.undone, self.redone = [], []

    def teardown(self):
        if hasattr(self, "page"):
            for expected in reversed(self.undone):
                assert (self.page.send("undo"), exactly(self.page.run)) == ([], expected)
            assert self.page.send("undo") == ["There is nothing to undo."]
            SERVICES.admission.leave(self.connection)

    def act(self, action):
        """Whatever changes a run's work must leave a step that holds what it replaced."""
        history = self.page.history
        before, shown, steps = exactly(history.latest), exactly(history.run), history.undo_steps[:]
        problems = action()
        if len(history.undo_steps) > len(steps):
            self.undone, self.redone = [*self.undone, before], []
        if problems:
            assert exactly(history.run) == shown
        return before, steps

    @rule(change=CHANGES)
    def change(self, change):
        shown = self.page.run.state
        _, steps = self.act(lambda: self.page.send(change[0], **change[1]))
        now = self.page.run.state
        if (now.settings, comparable(now.trainer), now.off) != (
            shown.settings,
            comparable(shown.trainer),
            shown.off,
        ):
            assert len(self.page.history.undo_steps) > len(steps) or steps[-1].label == "the reset"

    @rule(sizes=st.lists(st.integers(1, 6), min_size=1, max_size=3))
    def drag(self, sizes):
        def action():
            for size in sizes:
                self.page.send("resize", layer=0, size=size, drag=True)
            self.page.send("release")

        self.act(action)

    @rule(epochs=st.sampled_from([1, 4, 300]))
    def train(self, epochs):
        self.act(lambda: self.page.train(epochs) and None)

    @rule()
    def update(self):
        self.act(lambda: self.page.send("update"))

    @rule(epoch=st.sampled_from([0, 2, 150, 10**6]))
    def rewind(self, epoch):
        self.page.send("rewind", epoch=epoch)

    @precondition(lambda self: self.undone)
    @rule()
    def undo(self):
        self.redone.append(exactly(self.page.history.latest))
        assert (self.page.send("undo"), exactly(self.page.run)) == ([], self.undone.pop())

    @precondition(lambda self: self.redone)
    @rule()
    def redo(self):
        self.undone.append(exactly(self.page.history.latest))
        assert (self.page.send("redo"), exactly(self.page.run)) == ([], self.redone.pop())

    @rule()
    def reload(self):
        self.page.send("pause")
        old, self.page = self.page, self.page.reloaded()
        assert (self.page.problems, self.page.timeline) == ([], old.timeline)
        assert exactly(self.page.run) == exactly(old.run)

    @rule()
    def copy_in_every_way(self):
        page = self.page
        page.send("pause")
        run = page.run
        copies = {"export": ExportSource.of(run, page.history.log).run}
        copies["saved"] = restore(saved := snapshot(run, with_rows=True))

        assert page.send("share", key=KEY, with_rows=True) == []
        url = page.parts["share"]["url"]
        address = url.partition("#")[2] or f"stored={url.rpartition('/')[2]}"
        copies["link"] = Page(address, self.host).run

        page.send("present", key=KEY, with_rows=True)
        viewer = Page(page.parts["invitation"]["url"].partition("#")[2], self.host)
        page.session.tab.update_room(may_build=True)
        assert viewer.send("fork") == []
        copies["fork"] = viewer.run
        page.send("present")
        viewer.session.close()

        (FOLDER / "net.nnp").write_bytes(saved)
        net = Network.load(FOLDER / "net.nnp")
        copies["pickle"], copies["deepcopy"] = (
            pickle.loads(pickle.dumps(net))._run,
            copy.copy(net)._run,
        )

        for name, other in copies.items():
            assert (name, exactly(other), future(other)) == (name, exactly(run), future(run))

    @invariant()
    def the_frame_is_whole(self):
        parts = self.page.parts
        assert list(parts["network"]["sizes"][1:-1]) == list(self.page.run.settings.hidden)
        arrays = (value for part in parts.values() for value in part.values())
        assert all(np.isfinite(array).all() for array in arrays if isinstance(array, np.ndarray))


TestCopies = pytest.mark.long(Copies.TestCase)
TestCopies.settings = settings(max_examples=35, stateful_step_count=30)


@pytest.mark.parametrize("values", [{"noise": 5}, {"features": "x,xy"}])
def test_a_run_that_new_rows_send_back_to_its_start_is_copied_exactly(values):
    page = Page("data=circle")
    page.send("update")
    page.set(**values)
    assert page.run.position == (0, 0)
    assert exactly(restore(snapshot(page.run))) == exactly(page.run)


def test_adams_squares_that_have_overflowed_are_copied_exactly():
    page = Page("optimizer=adam&activation=relu")
    page.send("write", layer=0, unit=0, value="1e29")
    run = page.train(1).run
    assert np.isinf(run.state.trainer.moments).any()
    assert exactly(restore(snapshot(run))) == exactly(run)
