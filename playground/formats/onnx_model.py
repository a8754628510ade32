"""A network as ONNX, with its table's scaling, gaps and categories built in."""

import json
import re
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from playground.data.encoding import CYCLE_DAYS, Categories, Encoding, Numbers
from playground.data.features import FEATURES
from playground.data.tables.encoder import has_lookalikes
from playground.data.tasks import BINARY, REGRESSION
from playground.formats.source import ExportSource
from playground.nn.activations import ACTIVATIONS

_OPSET, _IR_VERSION = 20, 9  # The first to have RegexFullMatch.
_FLOAT, _DOUBLE, _STRING = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.STRING
_SPACE = r"[\s\pZ]"
_FORM = (
    "numbers: give each without its unit, a date as days since 1970-01-01, a time of day as a "
    "fraction of a day, and NaN for a gap. categories: letter case, spacing, composed or "
    "decomposed accents, a last full stop and zeros after a decimal point do not matter; normalise "
    "anything else, such as full-width letters, to Unicode NFKC. Other text counts as a gap."
)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.inputs: list[Any] = []
        self.outputs: list[Any] = []

    def constant(self, values: ArrayLike, kind: type = np.float64, name: str = "") -> str:
        name = name or f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(values, kind), name))
        return name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def take(self, name: str, kind: int, width: int) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, ["rows", width]))
        return name

    def give(self, name: str, value: str, kind: int, *width: int) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name], name))
        self.outputs.append(helper.make_tensor_value_info(name, kind, ["rows", *width]))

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

    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", graph.inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="nn-playground",
    )
    about = {
        each.name: [
            it.name for it in encoding.inputs if _is_text(it) == (each.name == "categories")
        ]
        for each in graph.inputs
    }
    about |= {"targets": [each.name for each in encoding.targets], "classes": [*encoding.classes]}
    model.doc_string = _FORM if encoding.origin else ""
    helper.set_model_props(model, {key: json.dumps(names) for key, names in about.items()})
    return bytes(model.SerializeToString())
