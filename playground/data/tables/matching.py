"""Finding a network's columns in another table: by their names or, without those, their places."""

import re
from collections.abc import Sequence

from playground.data.encoding import Categories, Encoding
from playground.errors import InputError, either

MADE_UP_NAME = r"column \d+"

_MOST_LISTED = 12


def made_up_name(at: int) -> str:
    """For a column that has none, from its place. Saved networks hold these names."""
    return f"column {at + 1}"


def is_nameless(encoding: Encoding) -> bool:
    """Whether its inputs have only the names that were made up for them."""
    if encoding.is_of_arrays and not encoding.is_named:
        return True
    return all(re.fullmatch(MADE_UP_NAME, each.name) for each in encoding.inputs)


def target_columns(encoding: Encoding) -> list[str]:
    """Their names in the table, where a one-hot target has several."""
    return [
        name
        for each in encoding.targets
        for name in (isinstance(each, Categories) and each.one_hot) or [each.name]
    ]


def layout_by_place(encoding: Encoding, width: int) -> list[str] | None:
    """What the network calls the columns of a table with this many, in lower case."""
    inputs = [column.name.lower() for column in encoding.inputs]
    targets = [name.lower() for name in target_columns(encoding)]
    whole = [name.lower() for name in encoding.origin.columns] if encoding.origin else inputs
    layouts = inputs, whole, [name for name in whole if name not in targets], inputs + targets
    return next((each for each in layouts if len(each) == width and {*inputs} <= {*each}), None)


def _layout(encoding: Encoding, names: Sequence[str], *, has_header: bool) -> list[str]:
    inputs = [column.name for column in encoding.inputs]
    given = [name.lower() for name in names]
    if has_header and (not is_nameless(encoding) or set(map(str.lower, inputs)) <= set(given)):
        return given
    if layout := layout_by_place(encoding, len(given)):
        return layout
    listed = ", ".join(inputs[:_MOST_LISTED]) + (", …" if len(inputs) > _MOST_LISTED else "")
    raise InputError(
        f"The rows have {len(given)} values, but the network needs {len(inputs)}: {listed}."
    )


def places_of(
    encoding: Encoding, names: Sequence[str], *, has_header: bool, with_targets: bool = False
) -> list[int]:
    """The inputs' places, and then perhaps those of the targets' columns."""
    layout = _layout(encoding, names, has_header=has_header)
    places = {name: at for at, name in enumerate(layout)}
    wanted = [each.name for each in encoding.inputs]
    targets = target_columns(encoding) if with_targets else []
    if encoding.is_of_arrays and len(layout) == len(wanted) + len(targets):
        # Arrays' targets have no names, so they are the columns that are left.
        left = [name for name in layout if name not in set(map(str.lower, wanted))]
        targets = left if len(left) == len(targets) else targets
    if missing := [repr(name) for name in wanted + targets if name.lower() not in places]:
        listed = either(*missing[:_MOST_LISTED])
        raise InputError(f"No column named {listed} is in the table, and the network needs it.")
    return [places[name.lower()] for name in wanted + targets]
