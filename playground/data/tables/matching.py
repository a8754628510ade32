"""Finding a network's columns in another table: by their names or, without those, their places."""

from collections.abc import Sequence

from playground.data.encoding import Encoding
from playground.errors import InputError, either

_MOST_LISTED = 12


def _layout(encoding: Encoding, names: Sequence[str], *, has_header: bool) -> list[str]:
    """What the network calls each of the table's columns, in lower case."""
    inputs = [column.name.lower() for column in encoding.inputs]
    given = [name.lower() for name in names]
    is_nameless = not encoding.origin or inputs[0].startswith("column ")
    if has_header and (not is_nameless or set(inputs) <= set(given)):
        return given
    target = encoding.targets[0].name.lower()
    whole = [name.lower() for name in encoding.origin.columns] if encoding.origin else inputs
    for layout in inputs, whole, [name for name in whole if name != target], [*inputs, target]:
        if len(layout) == len(given):
            return layout
    listed = ", ".join(column.name for column in encoding.inputs[:_MOST_LISTED])
    more = ", …" if len(inputs) > _MOST_LISTED else ""
    raise InputError(
        f"The rows have {len(given)} values, but the network needs {len(inputs)}: {listed}{more}."
    )


def places_of(
    encoding: Encoding, names: Sequence[str], *, has_header: bool, with_target: bool = False
) -> list[int]:
    """The inputs' places, and then perhaps the target's."""
    places = {name: at for at, name in enumerate(_layout(encoding, names, has_header=has_header))}
    wanted = [each.name for each in encoding.inputs + (encoding.targets if with_target else ())]
    if missing := [repr(name) for name in wanted if name.lower() not in places]:
        listed = either(*missing[:_MOST_LISTED])
        raise InputError(f"The table has no column {listed}, which the network needs.")
    return [places[name.lower()] for name in wanted]
