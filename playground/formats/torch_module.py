"""A network as a PyTorch module that takes raw values."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from playground.data.encoding import CYCLE_DAYS, Categories, Encoding
from playground.data.features import FEATURES
from playground.data.scaling import UNCHANGED, Affine
from playground.formats.source import ExportSource
from playground.nn.activations import ACTIVATIONS


def _tensor(values: Any) -> Tensor:
    return torch.tensor(np.array(values, np.float32))


class Scaling(nn.Module):
    """(values - centre) / scale. Values in double precision keep all their digits until then."""

    centre: Tensor
    scale: Tensor

    def __init__(self, affine: Affine, *, fills_gaps: bool = False) -> None:
        """With `fills_gaps`, NaN counts as the centre, as a gap in a table does."""
        super().__init__()
        self.fills_gaps = fills_gaps
        # Some devices have no float64, so the centre is kept as the sum of two float32 numbers.
        rounded = affine.centre.astype(np.float32)
        self.register_buffer("centre", _tensor([rounded, affine.centre - rounded]))
        self.register_buffer("scale", _tensor(affine.scale))

    def forward(self, values: Tensor) -> Tensor:
        scaled = ((values - self.centre[0] - self.centre[1]) / self.scale).to(self.scale.dtype)
        return scaled.masked_fill(scaled.isnan(), 0) if self.fills_gaps else scaled


class Columns(nn.Module):
    """A table's columns as input units. NaN is a gap, and a date is in days since 1970.

    A category is given as its number if it is one, and otherwise as its place in `categories`.
    """

    def __init__(self, encoding: Encoding) -> None:
        super().__init__()
        self.columns, self.scaling = encoding.inputs, Scaling(encoding.scaling.inputs)
        self.names = [each.name for each in self.columns]
        self.categories = {it.name: it.values for it in self.columns if isinstance(it, Categories)}

    def forward(self, values: Tensor) -> Tensor:
        places = [at for at, name in enumerate(self.names) if name not in self.categories]
        scaled = iter(self.scaling(values[:, places]).T if places else ())
        units: list[Tensor] = []
        for column, raw in zip(self.columns, values.T, strict=True):
            if isinstance(column, Categories):
                codes = map(
                    float, column.values if column.are_numbers else range(len(column.units))
                )
                units += [raw == code for code in codes]
                continue
            is_gap = raw.isnan() | torch.isin(raw, raw.new_tensor(column.markers))
            angles = [2 * np.pi * raw / CYCLE_DAYS[cycle] for cycle in column.cycles]
            waves = [wave(angle) for angle in angles for wave in (torch.sin, torch.cos)]
            units += [each.masked_fill(is_gap, 0) for each in (next(scaled), *waves)]
        return torch.stack([each.to(self.scaling.scale.dtype) for each in units], dim=1)


class Features(nn.Module):
    """Input features such as x² and sin y, from x and y."""

    def __init__(self, names: tuple[str, ...]) -> None:
        super().__init__()
        self.features = [FEATURES[name] for name in names]

    def forward(self, points: Tensor) -> Tensor:
        products = ((points[:, it.factors].prod(dim=1), it.is_sine) for it in self.features)
        return torch.stack([each.sin() if is_sine else each for each, is_sine in products], dim=1)


class Sine(nn.Module):
    def forward(self, sums: Tensor) -> Tensor:
        return sums.sin()


class Step(nn.Module):
    def forward(self, sums: Tensor) -> Tensor:
        return (sums > 0).to(sums.dtype)


def module_for(activation: str) -> type[nn.Module]:
    own = {"sine": Sine, "step": Step, "softmax": nn.Softmax}
    return own.get(activation) or getattr(nn, ACTIVATIONS[activation].torch)


def _modules(source: ExportSource) -> Iterator[nn.Module]:
    dataset, model = source.run.dataset, source.run.model
    encoding = dataset.encoding
    inputs, targets = encoding.scaling
    are_plain_numbers = not any(
        isinstance(each, Categories) or each.cycles or each.markers for each in encoding.inputs
    )
    if not are_plain_numbers:
        yield Columns(encoding)
    else:  # Even with nothing to scale, this gives the values the layers' own type.
        yield Scaling(UNCHANGED if inputs.is_plain else inputs, fills_gaps=bool(encoding.origin))
    if dataset.features:
        yield Features(dataset.features)
    for (weights, biases), name in zip(source.layers, model.activations, strict=True):
        # `skip_init` leaves PyTorch's random numbers as they were.
        layer: Any = torch.nn.utils.skip_init(nn.Linear, *weights.shape, bias=model.has_biases)  # type: ignore[no-untyped-call]
        layer.weight.data = _tensor(weights.T).contiguous()
        if model.has_biases:
            layer.bias.data = _tensor(biases)
        yield layer
        if name != "linear":
            yield nn.Softmax(dim=-1) if name == "softmax" else module_for(name)()
    if not (targets.is_plain or dataset.task.has_classes):
        yield Scaling(targets.inverse())


def to_torch(source: ExportSource) -> nn.Sequential:
    return nn.Sequential(*_modules(source))
