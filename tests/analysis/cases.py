"""Runs whose trouble is known by construction, healthy runs, and a player to watch them with."""

from playground.data.builtin import editable
from playground.data.dataset import TruthTable
from playground.experiment.commands import Play, Set
from playground.packing import unpack
from tests.support.examples import go_on
from tests.support.host import player_at

_CLASH = ""
for _point in (-3, 0, 0), (3, 0, 1), (0, 3, 2), (0, 3, 1), (0, -3, 0):
    _CLASH = editable.with_point(_CLASH, *_point)

TROUBLED = {
    "line": [
        "layers=",
        "activation=linear",
        "data=circle&layers=",
        "data=xor-cloud&activation=linear",
    ],
    "few-units": ["layers=1", "data=circle&layers=1", "data=xor-cloud&layers=1"],
    "minimum": ["layers=2&seed=1"],
    "dead": ["activation=relu&bias=-3", "data=xor-cloud&activation=relu&bias=-20"],
    "vanishing": ["data=circle&activation=sigmoid&layers=4,4,4", "bias=20"],
    "symmetry": ["init=zeros", "data=circle&init=zeros"],
    "rate-high": ["rate=10", "data=circle&rate=10"],
    "rate-low": ["rate=0.0005", "data=circle&rate=0.00003"],
    "penalty": ["l2=0.3", "data=circle&l1=0.3"],
    "dropout": ["data=circle&dropout=0.5"],
    "inputs": ["data=circle&features=x"],
    "overfitting": ["data=circle&noise=40&samples=100&layers=24,24&activation=relu&optimizer=adam"],
    "contradiction": [
        f"data=draw&points={_CLASH}&stop=learned",
        "data=rows&rows=1,1:0;0,1:0;1,1:1",
    ],
}
HEALTHY = [
    "layers=8",
    "data=and",
    "data=adder",
    "data=digits",
    "data=circle",
    "data=xor-cloud",
    "data=moons",
    "data=plane&noise=30",
    "data=gauss&noise=50",
    "data=circle&noise=30",
    "layers=4&activation=sigmoid",
    "layers=3&activation=sigmoid&fuzzy=1&init=0..1&bias=random&loss=squared&gradients=sum",
]


def playing(address):
    return player_at(f"{address}&speed=max&play=1")


def progress(player):
    return unpack(player.packets()["progress"])[0]


def watch(player, epochs=1700, *, until_hint=True):
    """Until there is a hint, the run stops, or it has had this many more epochs and a last look."""
    end, jobs = player.run.epoch + epochs, player.jobs
    while player.run.is_training and player.run.epoch < end and not (until_hint and jobs.diagnosis):
        player.history.advance(min(50, end - player.run.epoch), 10**9)
        while (
            jobs.seconds_until_due(player.history, "loss", hints=player.playback.hints == "on") == 0
        ):
            jobs.work()
    player._refresh()
    return progress(player).get("hint")


def remedy_works(player, cause):
    """It then learns; or, for overfitting, its test loss falls by a quarter."""
    before = player.run.dataset.test and player.run.score(player.run.dataset.test).loss
    player.take_remedy()
    run = player.run
    if cause == "overfitting":
        return go_on(run, 1000).score(run.dataset.test).loss < 0.75 * before
    Set(values={"stop": "learned"}).apply(run)
    Play().apply(run)
    return go_on(run, 20_000 if isinstance(run.dataset, TruthTable) else 3000).status.halt == "goal"
