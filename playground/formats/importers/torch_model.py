"""A PyTorch `Sequential` of dense layers."""

from typing import Any

from torch import nn

from playground.errors import InputError
from playground.formats import torch_module
from playground.formats.importers.stack import Stack, unsupported
from playground.nn.activations import ACTIVATIONS

_ACTIVATIONS: dict[type, str] = {
    **{torch_module.module_for(name): name for name in (*ACTIVATIONS, "softmax")},
    nn.LogSoftmax: "log-softmax",
}
_USUAL: dict[str, tuple[object, ...]] = {
    "negative_slope": (0.01,),
    "alpha": (1,),
    "beta": (1,),
    "threshold": (20,),
    "approximate": ("none",),
    "dim": (1, -1, None),
    "start_dim": (1,),
    "end_dim": (-1,),
}
"""The only values of a module's options that mean the same as our own activations."""
_IDLE = nn.Dropout, nn.AlphaDropout, nn.Flatten
"""These change no value once training is over."""


def _numbers(tensor: Any, absent: float = 0) -> Any:
    return absent if tensor is None else tensor.detach().cpu().double().numpy()


def _add(stack: Stack, module: Any) -> None:
    kind = type(module)  # A subclass could compute anything, so only the very class counts.
    if kind.forward is nn.Sequential.forward:
        for each in module:
            _add(stack, each)
    elif kind is nn.Linear:
        stack.dense(_numbers(module.weight).T, _numbers(module.bias))
    elif kind is nn.BatchNorm1d and module.running_mean is not None:
        mean, variance = _numbers(module.running_mean), _numbers(module.running_var) + module.eps
        stack.normalise(mean, variance, _numbers(module.weight, 1), _numbers(module.bias))
    elif kind is torch_module.Scaling:
        stack.scale(_numbers(module.centre).sum(axis=0), _numbers(module.scale))
    elif kind in (*_ACTIVATIONS, *_IDLE):
        for option, values in _USUAL.items():
            if (value := getattr(module, option, values[0])) not in values:
                raise unsupported(f"{kind.__name__} with {option}={value!r}")
        stack.activate(_ACTIVATIONS.get(kind, "linear"))
    elif not kind.__module__.startswith(("torch.", "playground.")):
        raise InputError(
            f"{kind.__name__} has a forward method of its own, which cannot be followed. Put its "
            "layers in a Sequential, or export it with torch.onnx.export and open that file."
        )
    else:
        raise unsupported(kind.__name__)


def read_torch(module: Any) -> Stack:
    _add(stack := Stack(), module)
    return stack
