"""The settings that suit the others, where nobody has chosen their own."""

from collections.abc import Container, Mapping
from functools import cache
from typing import Any, TypeVar, cast

from playground.data.catalogue import FILE, KINDS
from playground.data.dataset import Dataset
from playground.data.encoding import Task
from playground.engine.optimizers import OPTIMIZERS
from playground.run.declaration import Declared
from playground.run.settings import Settings

Group = TypeVar("Group", bound=Declared)


def usual(group: type[Group], given: Mapping[str, Any]) -> Group:
    """What goes with the data and the optimiser in `given`, or with their defaults."""
    return cast(Group, _usual(group, given.get("data", "xor"), given.get("optimizer")))


@cache
def _usual(group: type[Declared], data: str | None, optimizer: str | None) -> Declared:
    values = dict(KINDS[data].preset if data else {})
    optimizer = optimizer or values.get("optimizer", "sgd")
    rate = values.get(f"{optimizer}_rate") or OPTIMIZERS[optimizer].usual_rate
    if rate:
        values["learning_rate"] = rate
    return group.checked({name: values[name] for name in values if name in group.declared()})


def suggested_for(dataset: Dataset) -> dict[str, Any]:
    """The settings that were chosen from a table's rows, on top of those usual for any table."""
    origin, rows = dataset.origin, len(dataset.train.inputs)
    if origin and origin.suggested:
        return origin.suggested
    # A network of format 1 had only its length of training fitted to its table.
    return {"stop": min(200, max(10, 10**7 // max(1, rows)))}


def table_settings(suggested: Mapping[str, Any], chosen: Mapping[str, Any]) -> Settings:
    """What someone has chosen wins over what is suggested."""
    Settings.checked(chosen)
    given = {**suggested, **chosen, "data": FILE}
    return usual(Settings, given).changed(given)


def usual_rate(settings: Settings, task: Task) -> float:
    if settings.data is None and task == "values" and settings.optimizer == "sgd":
        return 0.03  # Nothing bounds a linear output's error, so it needs smaller steps.
    return usual(Settings, vars(settings)).learning_rate


def departures(current: Declared, settings: Declared) -> dict[str, Any]:
    """Those of the current settings that are not the usual ones."""
    unsaid = vars(usual(type(current), vars(settings)))
    return {name: value for name, value in vars(current).items() if value != unsaid[name]}


def with_usual(current: Group, chosen: Container[str], data: str | None) -> Group:
    """Keep what someone has chosen, and let the rest suit this data."""
    kept = {
        name: value for name, value in vars(current).items() if name in chosen or name == "data"
    }
    return usual(type(current), kept | {"data": data}).changed(kept)


def kept_for_next_table(settings: Settings, chosen: set[str], dataset: Dataset) -> dict[str, Any]:
    """What someone chose for this table. An output suits only its own answers."""
    unsaid = vars(table_settings(suggested_for(dataset), {}))
    names = chosen - {"data", "output", "loss"}
    return {name: it for name, it in vars(settings).items() if name in names and it != unsaid[name]}
