"""The settings that suit the others, where nobody has chosen their own."""

from collections.abc import Container, Mapping
from functools import cache
from typing import Any, cast

from playground.data.builtin.catalogue import DATA_CHOICES, FILE
from playground.data.builtin.pictures import FOR_REDRAWING
from playground.data.dataset import Dataset
from playground.data.own import OwnData
from playground.experiment.data_settings import DataSettings
from playground.experiment.declaration import Declared
from playground.experiment.settings import Settings
from playground.nn.optimizers import OPTIMIZERS

TRIAL_RATE = 0.005
"""The rate at which Adam tries out a table's settings, and then trains on it."""

_KEPT_FOR_NEW_DATA = {*DataSettings.declared(), "seed", "stop"} - {"data", "features"}
"""Other data brings its own way to learn it, but these describe the data or the experiment."""

_MADE_BY_HAND = frozenset({"table", "points", "rows", "doodles"})


def usual[Group: Declared](group: type[Group], given: Mapping[str, Any]) -> Group:
    """What goes with the data, the task and the optimiser in `given`, or with their defaults."""
    data, redraws = given.get("data", "xor"), bool(given.get("redraw"))
    return cast(Group, _usual(group, data, redraws, given.get("optimizer")))


@cache
def _usual(group: type[Declared], data: str, redraws: bool, optimizer: str | None) -> Declared:
    values = {**DATA_CHOICES[data].preset, **(FOR_REDRAWING if redraws else {})}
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


def usual_rate(settings: Settings, dataset: Dataset) -> float:
    """The learning rate that suits this data and the optimiser in `settings`."""
    origin = dataset.origin
    if isinstance(dataset, OwnData) and (not origin or dataset.encoding.is_of_arrays):
        # Nothing bounds the error of a linear output, so it needs smaller steps.
        for_sgd = 0.5 if dataset.task.has_classes else 0.03
        return OPTIMIZERS[settings.optimizer].usual_rate or for_sgd
    if origin and origin.suggested and settings.optimizer == "adam":
        return float(origin.suggested.get("learning_rate", TRIAL_RATE))  # type: ignore[arg-type]
    return usual(Settings, vars(settings)).learning_rate


def with_values(
    old: Settings,
    values: Mapping[str, Any],
    chosen: frozenset[str],
    dataset: Dataset,
    *,
    by_key: bool = False,
) -> tuple[Settings, frozenset[str]]:
    """The settings with these values and others to suit them, and the names that are now chosen."""
    new = old.changed(values, by_key=by_key)
    if new.data != old.data:
        chosen = (chosen & _KEPT_FOR_NEW_DATA) | set(values)
        return with_usual(new, chosen, new.data), chosen
    if new.redraw != old.redraw:  # The same pictures, but a task that needs another network.
        chosen = (chosen & {*_KEPT_FOR_NEW_DATA, "examples"}) | set(values)
        suggested = suggested_for(dataset) if dataset.origin else {}
        names = suggested.keys() & {"stop"} if new.redraw else suggested.keys()
        free = {name: suggested[name] for name in names - chosen}
        return with_usual(new, chosen, new.data).changed(free), chosen
    chosen |= set(values)
    if new.optimizer != old.optimizer and "learning_rate" not in chosen:
        new = new.changed({"learning_rate": usual_rate(new, dataset)})
    return new, chosen


def non_defaults(current: Declared, settings: Declared) -> dict[str, Any]:
    """Those of the current settings that are not the usual ones."""
    defaults = vars(usual(type(current), vars(settings)))
    return {name: value for name, value in vars(current).items() if value != defaults[name]}


def with_usual[Group: Declared](current: Group, chosen: Container[str], data: str) -> Group:
    """Keep what someone has chosen, and let the rest suit this data."""
    kept = {
        name: value for name, value in vars(current).items() if name in chosen or name == "data"
    }
    return usual(type(current), kept | {"data": data}).changed(kept)


def kept_for_next_table(
    settings: Settings, chosen: frozenset[str], dataset: Dataset
) -> dict[str, Any]:
    """The data that someone has drawn or typed, and what they chose for the table on screen.

    An output and a loss suit only that table's targets.
    """
    defaults, names = vars(table_settings(suggested_for(dataset), {})), _MADE_BY_HAND
    if isinstance(dataset, OwnData) and dataset.has_rows and not settings.redraw:
        names |= chosen - {"data", "output", "loss", "examples", "redraw"}
    return {
        name: it for name, it in vars(settings).items() if name in names and it != defaults[name]
    }
