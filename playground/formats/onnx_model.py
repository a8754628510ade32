"""A network as ONNX, with its table's scaling, gaps and categories built in.

It uses only the format's messages, since the rest of the `onnx` package cannot run in a browser.
"""

import json
import re
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import AttributeProto, ModelProto, TensorProto

from playground.data.encoding import CYCLE_DAYS, Categories, Encoding, Numbers, Origin
from playground.data.features import FEATURES
from playground.data.scaling import PLAIN
from playground.data.tables.choices import Choices
from playground.data.tasks import BINARY, REGRESSION
from playground.formats.source import ExportSource, has_lookalikes
from playground.nn.activations import ACTIVATIONS

ENCODING_KEY = "playground"
"""Under this name the file describes its columns, so that it can be opened here again."""

_OPSET, _IR_VERSION = 20, 9  # The first to have RegexFullMatch.
_FLOAT, _DOUBLE, _STRING = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.STRING
_KINDS = {"float32": _FLOAT, "float64": _DOUBLE, "int64": TensorProto.INT64}
_SPACE = r"[\s\pZ]"
_FORM = (
    "numbers: give each without its unit, a date as days since 1970-01-01, a time of day as a "
    "fraction of a day, and NaN for a gap. categories: letter case, spacing, composed or "
    "decomposed accents, a last full stop and zeros after a decimal point do not matter; normalise "
    "anything else, such as full-width letters, to Unicode NFKC. Other text counts as a gap."
)


def _describe(value: Any, kind: int, *width: int) -> None:
    tensor = value.type.tensor_type
    tensor.elem_type = kind
    tensor.shape.dim.add(dim_param="rows")
    for size in width:
        tensor.shape.dim.add(dim_value=size)


class _Graph:
    def __init__(self) -> None:
        self.model = ModelProto(ir_version=_IR_VERSION, producer_name="nn-playground")
        self.model.opset_import.add(domain="", version=_OPSET)
        self._graph = self.model.graph
        self._graph.name = "network"

    def constant(self, values: ArrayLike, kind: type = np.float64, name: str = "") -> str:
        array: NDArray[Any] = np.array(values, kind)
        constants = self._graph.initializer
        tensor = constants.add(name=name or f"constant_{len(constants)}", dims=array.shape)
        if kind is object:
            tensor.data_type = _STRING
            tensor.string_data.extend(text.encode() for text in array)
        else:
            tensor.data_type, tensor.raw_data = _KINDS[array.dtype.name], array.tobytes()
        return str(tensor.name)

    def add(self, operator: str, *inputs: str, **attributes: int | str) -> str:
        name = f"{operator.lower()}_{len(self._graph.node)}"
        node = self._graph.node.add(op_type=operator, input=inputs, output=[name], name=name)
        for key, value in sorted(attributes.items()):
            if isinstance(value, str):
                node.attribute.add(name=key, type=AttributeProto.STRING, s=value.encode())
            else:
                node.attribute.add(name=key, type=AttributeProto.INT, i=value)
        return name

    def take(self, name: str, kind: int, width: int) -> str:
        _describe(self._graph.input.add(name=name), kind, width)
        return name

    def give(self, name: str, value: str, kind: int, *width: int) -> None:
        self._graph.node.add(op_type="Identity", input=[value], output=[name], name=name)
        _describe(self._graph.output.add(name=name), kind, *width)

    def columns(self, table: str, places: ArrayLike) -> str:
        return self.add("Gather", table, self.constant(places, np.int64), axis=1)


def _literal(text: str) -> str:
    words = (
        "".join(each if each.isalnum() else f"\\x{{{ord(each):x}}}" for each in word)
        for word in text.split()
    )
    return f"{_SPACE}+".join(words)


def _pattern(label: str, *, is_exact: bool) -> str:
    """The spellings that the table reader takes for this label, as far as `_FORM` lists them."""
    if is_exact:
        return f"(?i){_SPACE}*{_literal(label)}{_SPACE}*"
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        zeros = "0*" if "." in label else r"(\.0*)?"
        return f"{_SPACE}*{_literal(label)}{zeros}{_SPACE}*"
    bare = re.sub(r"(?<=[^\W\d_])[.,;]$", "", label)
    forms = dict.fromkeys(normalize(form, bare) for form in ("NFC", "NFD", "NFKC", "NFKD"))
    stop = "[.,;]?" if bare[-1:].isalpha() else ""
    return f"(?i){_SPACE}*({'|'.join(map(_literal, forms))}){stop}{_SPACE}*"


def _is_text(column: Numbers | Categories) -> bool:
    return isinstance(column, Categories) and not column.are_numbers


def _is_gap(graph: _Graph, raw: str, columns: list[Numbers]) -> str:
    is_gap = graph.add("Not", graph.add("Less", graph.add("Abs", raw), graph.constant(1e30)))
    for marker in sorted({marker for column in columns for marker in column.markers}):
        wanted = graph.constant([marker if marker in each.markers else np.nan for each in columns])
        is_gap = graph.add("Or", is_gap, graph.add("Equal", raw, wanted))
    return is_gap


def _scaled(graph: _Graph, raw: str, columns: list[Numbers]) -> str:
    centred = graph.add("Sub", raw, graph.constant([each.centre for each in columns]))
    scaled = graph.add("Div", centred, graph.constant([each.scale for each in columns]))
    return graph.add("Where", _is_gap(graph, raw, columns), graph.constant(0), scaled)


def _waves(graph: _Graph, days: str, column: Numbers) -> str:
    """A cosine is a sine a quarter turn on; some runtimes have no float64 Cos."""
    speeds = np.repeat([2 * np.pi / CYCLE_DAYS[cycle] for cycle in column.cycles], 2)
    shifts = graph.constant([0, np.pi / 2] * len(column.cycles))
    angles = graph.add("Add", graph.add("Mul", days, graph.constant(speeds)), shifts)
    is_gap = _is_gap(graph, days, [column])
    return graph.add("Where", is_gap, graph.constant(0), graph.add("Sin", angles))


def _table_inputs(graph: _Graph, encoding: Encoding) -> str:
    """The units are made group by group, and then put in the network's order."""
    texts = [each for each in encoding.inputs if _is_text(each)]
    numbers = [each for each in encoding.inputs if not _is_text(each)]
    for name, kind, own in ("numbers", _DOUBLE, numbers), ("categories", _STRING, texts):
        if own:
            graph.take(name, kind, len(own))
    scaled = {at: each for at, each in enumerate(numbers) if isinstance(each, Numbers)}
    spans = dict(zip(encoding.inputs, encoding.spans, strict=True))
    parts, places = [], [spans[each].start for each in scaled.values()]
    if scaled:
        parts.append(_scaled(graph, graph.columns("numbers", list(scaled)), list(scaled.values())))
    for at, each in scaled.items():
        if each.cycles:
            parts.append(_waves(graph, graph.columns("numbers", [at]), each))
            places += range(spans[each].start + 1, spans[each].stop)
    for name, own in ("numbers", numbers), ("categories", texts):
        for at, column in enumerate(own):
            if isinstance(column, Categories):
                raw, is_exact = graph.columns(name, [at]), has_lookalikes(column)
                places += range(spans[column].start, spans[column].stop)
                if column.are_numbers:
                    parts.append(graph.add("Equal", raw, graph.constant(column.values)))
                for label in () if column.are_numbers else column.values:
                    pattern = _pattern(label, is_exact=is_exact)
                    parts.append(graph.add("RegexFullMatch", raw, pattern=pattern))
    units = graph.add("Concat", *(graph.add("Cast", each, to=_FLOAT) for each in parts), axis=1)
    return graph.columns(units, np.argsort(places))


def _features(graph: _Graph, raw: str, names: tuple[str, ...]) -> str:
    parts = []
    for _, factors, is_sine in map(FEATURES.__getitem__, names):
        product = graph.add(
            "ReduceProd", graph.columns(raw, factors), graph.constant([1], np.int64)
        )
        parts.append(graph.add("Sin", product) if is_sine else product)
    return graph.add("Concat", *parts, axis=1) if parts else raw


def _give_answers(graph: _Graph, outputs: str, encoding: Encoding) -> None:
    width = len(encoding.output_names)
    if encoding.origin and encoding.task is REGRESSION:
        centre, scale = map(graph.constant, encoding.scaling.targets)
        spread = graph.add("Mul", graph.add("Cast", outputs, to=_DOUBLE), scale)
        graph.give("output", graph.add("Add", spread, centre), _DOUBLE, width)
        return
    graph.give("output", outputs, _FLOAT, width)
    if encoding.origin and encoding.classes:
        if encoding.task is BINARY:
            first = graph.add("Sub", graph.constant(1, np.float32), outputs)
            outputs = graph.add("Concat", first, outputs, axis=1)
        winners = graph.add("ArgMax", outputs, axis=1, keepdims=0)
        labels = graph.add("Gather", graph.constant(encoding.classes, object), winners)
        graph.give("label", labels, _STRING)


def _described(encoding: Encoding, features: tuple[str, ...]) -> dict[str, Any]:
    """It says no more of a table than the graph does, apart from the number of rows."""
    if origin := encoding.origin:
        columns = tuple(each.name for each in encoding.inputs + encoding.targets)
        bare = Origin(
            name="",
            digest="",
            choices=Choices(),
            decimal=origin.decimal,
            columns=columns,
            rows=origin.rows,
            ignored={},
        )
        encoding = encoding.changed(origin=bare)
    elif encoding.is_of_arrays:
        encoding = encoding.with_scaling(PLAIN)  # That is folded into the layers.
    return {
        "encoding": encoding.model_dump(exclude_defaults=True, exclude={"is_imported"}),
        "features": features,
    }


def write(source: ExportSource) -> bytes:
    graph, encoding, run = _Graph(), source.encoding, source.run
    layers = source.layers
    if encoding.origin:
        signal = _table_inputs(graph, encoding)
    else:
        raw = graph.take("input", _FLOAT, len(encoding.inputs))
        signal = _features(graph, raw, run.dataset.features)
        layers = run.dataset.scaling.fold(layers)
    for at, (layer, name) in enumerate(zip(layers, run.model.activations, strict=True)):
        weights = graph.constant(layer[0], np.float32, f"weights_{at}")
        biases = graph.constant(layer[1], np.float32, f"biases_{at}")
        signal = sums = graph.add("Gemm", signal, weights, biases)
        for operator in ("Softmax",) if name == "softmax" else ACTIVATIONS[name].onnx:
            operands = (signal, sums) if operator == "Mul" else (signal,)
            signal = graph.add(operator, *operands)
    _give_answers(graph, signal, encoding)

    model = graph.model
    about: dict[str, object] = {
        each.name: [
            it.name for it in encoding.inputs if _is_text(it) == (each.name == "categories")
        ]
        for each in model.graph.input
    }
    about |= {"targets": [each.name for each in encoding.targets], "classes": [*encoding.classes]}
    if not run.settings.redraw:
        about[ENCODING_KEY] = _described(run.dataset.encoding, run.dataset.features)
    model.doc_string = _FORM if encoding.origin else ""
    for key, names in about.items():
        model.metadata_props.add(key=key, value=json.dumps(names))
    return bytes(model.SerializeToString())
