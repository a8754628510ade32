"""An ONNX graph of dense layers, read by following its one input from node to node.

It uses only the format's messages, since the rest of the `onnx` package cannot run in a browser.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from onnx import AttributeProto, ModelProto, TensorProto

from playground.data.encoding import Encoding
from playground.data.features import FEATURES
from playground.errors import InputError
from playground.formats.importers.stack import Stack, unsupported
from playground.formats.onnx_model import ENCODING_KEY
from playground.nn.activations import ACTIVATIONS
from playground.nn.model import Model

type Node = Any

_DAMAGED = "This is not an ONNX file, or it is cut short."
_TYPES = {
    TensorProto.FLOAT: ("<f4", "float_data"),
    TensorProto.DOUBLE: ("<f8", "double_data"),
    TensorProto.INT32: ("<i4", "int32_data"),
    TensorProto.INT64: ("<i8", "int64_data"),
}
_ACTIVATIONS = {each.onnx[0]: name for name, each in ACTIVATIONS.items() if len(each.onnx) == 1}
_ACTIVATIONS |= {"Softmax": "softmax", "LogSoftmax": "log-softmax", "Swish": "swish"}
_USUAL: dict[str, dict[str, tuple[object, ...]]] = {
    "LeakyRelu": {"alpha": (float(np.float32(0.01)),)},
    "Elu": {"alpha": (1,)},
    "Swish": {"alpha": (1,)},
    "Gelu": {"approximate": ("none",)},
    "Softmax": {"axis": (1, -1)},
    "LogSoftmax": {"axis": (1, -1)},
    "Gemm": {"transA": (0,)},
    "Cast": {"to": (TensorProto.FLOAT, TensorProto.DOUBLE)},
    "BatchNormalization": {"training_mode": (0,)},
}
"""The only values of an operator's attributes that mean the same as our own layers."""
_IDLE = "Cast", "CastLike", "Dropout", "Flatten", "Reshape", "Squeeze"
_BESIDE = "ArgMax", "Shape", "ZipMap"
"""These branch off to give labels or sizes, and are no part of the chain."""
_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Div": np.divide,
    "Erf": np.vectorize(math.erf),
    "Greater": np.greater,
    "Mul": np.multiply,
    "Sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2,
    "Softplus": lambda z: np.logaddexp(0, z),
    "Where": np.where,
}
"""Exporters spell some activations out in these."""
_PROBE = np.array([[-30, -6, -2.7, -1, -0.3, 0, 0.4, 1, 2.7, 6, 12, 30]], np.float32).T


def parse(data: bytes) -> Any:
    try:
        return ModelProto.FromString(data)
    except DecodeError:
        raise InputError(_DAMAGED) from None


def _array(tensor: Any) -> Any:
    if tensor.data_location == TensorProto.EXTERNAL:
        raise InputError(
            "This model's weights are in a second file. Export it as one file, which in PyTorch "
            "takes torch.onnx.export(..., external_data=False)."
        )
    if tensor.data_type == TensorProto.STRING:
        return np.array([each.decode() for each in tensor.string_data], object)
    if tensor.data_type not in _TYPES:
        raise unsupported(f"A tensor of type {TensorProto.DataType.Name(tensor.data_type)}")
    kind, field = _TYPES[tensor.data_type]
    raw = tensor.raw_data
    values = np.frombuffer(raw, kind) if raw else np.array(getattr(tensor, field), kind)
    return values.reshape(tuple(tensor.dims))


def _attributes(node: Node) -> dict[str, Any]:
    readers: dict[int, Callable[[Any], Any]] = {
        AttributeProto.FLOAT: lambda it: it.f,
        AttributeProto.INT: lambda it: it.i,
        AttributeProto.STRING: lambda it: it.s.decode(),
        AttributeProto.FLOATS: lambda it: np.array(it.floats),
        AttributeProto.INTS: lambda it: np.array(it.ints),
        AttributeProto.TENSOR: lambda it: _array(it.t),
    }
    return {it.name: readers[it.type](it) for it in node.attribute if it.type in readers}


class _Reader:
    def __init__(self, graph: Any) -> None:
        self.stack, self._outputs = Stack(), {each.name for each in graph.output}
        self._tensors = {each.name: each for each in graph.initializer}
        self._makers = {name: node for node in graph.node for name in node.output}
        self._nodes: dict[str, list[Node]] = defaultdict(list)
        """The nodes that take each value."""
        for node in graph.node:
            for name in dict.fromkeys(node.input):
                self._nodes[name].append(node)
        self.inputs = [each.name for each in graph.input if each.name not in self._tensors]

    def follow(self, signal: str, most_steps: int) -> None:
        for _ in range(most_steps + 1):
            users = [each for each in self._nodes[signal] if not self._is_beside(each)]
            if not users or self._are_both_chances(users):
                if not (signal in self._outputs or self._nodes[signal]):
                    raise InputError("The model's input does not lead to its output.")
                return
            if len(users) > 1:
                signal = self._spelled_out(signal, users)
            elif (after := self._after_step(users[0])) is not None:
                self.stack.activate("step")
                signal = after
            else:
                self._step(users[0], signal)
                signal = users[0].output[0]
        raise InputError(_DAMAGED)  # It goes round in a circle.

    def classes(self) -> list[Any]:
        """scikit-learn's exporter looks the winner up in a list of labels."""
        lookups = (it for it in self._makers.values() if it.op_type == "ArrayFeatureExtractor")
        return next((self._constant(each, 0).tolist() for each in lookups), [])

    def _is_beside(self, node: Node) -> bool:
        is_last = node.op_type == "Identity" and not self._nodes[node.output[0]]
        return is_last or node.op_type in _BESIDE

    def _are_both_chances(self, users: list[Node]) -> bool:
        """An output p is often given as two columns, 1 - p and p."""
        is_pair = sorted(each.op_type for each in users) == ["Concat", "Sub"]
        return is_pair and self.stack.activations[-1:] == ["sigmoid"]

    def _after_step(self, node: Node) -> str | None:
        """If a step function begins at this node, the value that it gives."""
        following = self._nodes[node.output[0]]
        is_step = (node.op_type, *(it.op_type for it in following)) == ACTIVATIONS["step"].onnx
        return following[0].output[0] if is_step else None

    def _constant(self, node: Node, at: int, depth: int = 4) -> Any:
        name = node.input[at]
        if name in self._tensors:
            return _array(self._tensors[name])
        maker = self._makers.get(name)
        if maker and maker.op_type == "Constant":
            return np.asarray(next(iter(_attributes(maker).values())))
        if maker and depth and maker.op_type in ("Identity", "CastLike", "Transpose"):
            value = self._constant(maker, 0, depth - 1)
            is_turned = maker.op_type == "Transpose"
            return value.transpose(_attributes(maker).get("perm")) if is_turned else value
        raise unsupported(f"{node.op_type} of two computed values")

    def _step(self, node: Node, signal: str) -> None:
        kind, options, stack = node.op_type, _attributes(node), self.stack
        if node.domain not in ("", "ai.onnx", "ai.onnx.ml"):
            raise unsupported(f"The operator {node.domain}.{kind}")
        for name, values in _USUAL.get(kind, {}).items():
            if (value := options.get(name, values[0])) not in values:
                raise unsupported(f"{kind} with {name}={value!r}")
        is_first = node.input[0] == signal
        if kind in ("Add", "Sub", "Mul") or (kind == "Div" and is_first):
            self._arithmetic(kind, self._constant(node, int(is_first)), is_first)
        elif not is_first:
            raise unsupported(f"{kind}, with the signal as a later operand,")
        elif kind in ("Gemm", "MatMul"):
            weights = self._constant(node, 1) * float(options.get("alpha", 1))
            biases = self._constant(node, 2) * options.get("beta", 1) if any(node.input[2:]) else 0
            stack.dense(weights.T if options.get("transB") else weights, biases)
        elif kind == "BatchNormalization":
            gain, shift, mean, variance = (self._constant(node, at) for at in range(1, 5))
            stack.normalise(mean, variance + options.get("epsilon", 1e-5), gain, shift)
        elif kind == "Scaler":
            stack.scale(options.get("offset", 0))
            stack.multiply(options.get("scale", 1))
        elif kind in _ACTIVATIONS:
            stack.activate(_ACTIVATIONS[kind])
        elif kind not in _IDLE:
            raise unsupported(f"The operator {kind}")

    def _arithmetic(self, kind: str, constant: Any, is_first: bool) -> None:
        if self.stack.layers and constant.size not in (1, *constant.shape[-1:]):
            raise unsupported(f"{kind} of a constant with shape {constant.shape}")
        if kind == "Sub" and not is_first:
            self.stack.multiply(-1)
        if kind == "Mul":
            self.stack.multiply(constant)
        elif kind == "Div":
            self.stack.scale(scale=constant)
        else:
            self.stack.add(-constant if kind == "Sub" and is_first else constant)

    def _spelled_out(self, signal: str, users: list[Node]) -> str:
        """Where the signal forks, work the branches out for some sums, and see what they make."""
        values, waiting, names = {signal: _PROBE.astype(float)}, list(users), []
        while waiting:
            node = next((each for each in waiting if self._can_compute(each, values)), waiting[0])
            names.append(node.op_type)
            if not self._can_compute(node, values):
                break
            operands = [
                values[name] if name in values else self._constant(node, at).item()
                for at, name in enumerate(node.input)
            ]
            with np.errstate(all="ignore"):
                values[signal := node.output[0]] = _ELEMENTWISE[node.op_type](*operands)
            waiting = [each for each in waiting if each is not node]
            if not waiting and self._activate_as(values[signal]):
                return str(signal)
            known = set(map(id, waiting))
            waiting += [each for each in self._nodes[signal] if id(each) not in known]
            if len(names) > len(_ELEMENTWISE):
                break
        kinds = dict.fromkeys([*names, *(each.op_type for each in waiting)])
        raise unsupported(f"A branch in the graph, through {', '.join(kinds)},")

    def _can_compute(self, node: Node, values: dict[str, Any]) -> bool:
        try:
            others = (at for at, name in enumerate(node.input) if name not in values)
            are_numbers = all(self._constant(node, at).size == 1 for at in others)
        except InputError:
            return False
        return are_numbers and node.op_type in _ELEMENTWISE

    def _activate_as(self, outputs: Any) -> bool:
        """These three all end as the straight line z, which shows any factor that is left over."""
        factor = outputs[-1] / _PROBE[-1]
        for name in "swish", "gelu", "softplus":
            ours = Model.of([(np.eye(1), np.zeros(1))], [name]).predict(_PROBE)
            if np.allclose(outputs, factor * ours, rtol=1e-6, atol=2e-6):
                self.stack.activate(name)
                self.stack.multiply(factor)
                return True
        return False


def _read(model: Any) -> Stack:
    reader, nodes = _Reader(model.graph), model.graph.node
    if not nodes:
        raise InputError(_DAMAGED)
    if own := {each.key: each.value for each in model.metadata_props}.get(ENCODING_KEY):
        # Our own export. Its encoding says more than the nodes that prepare the inputs do.
        fields = json.loads(own)
        features = tuple(name for name in FEATURES if name in fields["features"])
        reader.stack.known = Encoding.model_validate(fields["encoding"]), features
        reader.inputs = [each.input[0] for each in nodes if each.op_type == "Gemm"][:1]
    if len(reader.inputs) != 1:
        raise unsupported(f"A model with {len(reader.inputs)} separate inputs")
    reader.follow(reader.inputs[0], len(nodes))
    reader.stack.classes = reader.classes()
    return reader.stack


def read_onnx(model: Any) -> Stack:
    try:
        return _read(model)
    except InputError:
        raise
    except ValueError, TypeError, LookupError, StopIteration:
        raise InputError("The ONNX file is damaged: its parts do not fit together.") from None
