"""scikit-learn's multilayer perceptrons, alone or in a pipeline with scalers."""

from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from playground.errors import InputError, either
from playground.formats.importers.stack import Stack

_ACTIVATIONS = {"identity": "linear", "logistic": "sigmoid"}
_SCALERS = StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler


def _refusal(what: str) -> InputError:
    return InputError(
        f"{what} is not supported. The playground opens an MLPClassifier or an MLPRegressor, alone "
        f"or in a pipeline after a {either(*(each.__name__ for each in _SCALERS))}."
    )


def _fitted(model: Any, name: str) -> Any:
    if not hasattr(model, name):
        raise InputError(f"The {type(model).__name__} has not been fitted yet. Call its fit first.")
    return getattr(model, name)


def _centre_and_scale(scaler: Any) -> tuple[Any, Any]:
    kind = type(scaler)
    if kind not in _SCALERS:
        raise _refusal(kind.__name__)
    if getattr(scaler, "clip", False):
        raise _refusal(f"{kind.__name__} with clip=True")
    scale = _fitted(scaler, "scale_")
    scale = 1.0 if scale is None else np.asarray(scale, float)
    if kind is MinMaxScaler:
        return -scaler.min_ / scale, 1 / scale
    if kind is StandardScaler and scaler.with_mean:
        return scaler.mean_, scale
    return scaler.center_ if getattr(scaler, "with_centering", False) else 0, scale


def _add_perceptron(stack: Stack, model: Any) -> None:
    layers = list(zip(_fitted(model, "coefs_"), model.intercepts_, strict=True))
    if model.out_activation_ == "exp":
        raise _refusal("An MLPRegressor with loss='poisson'")
    names = [model.activation] * (len(layers) - 1) + [model.out_activation_]
    for layer, name in zip(layers, names, strict=True):
        stack.dense(*layer)
        stack.activate(_ACTIVATIONS.get(name, name))
    stack.classes = np.asarray(getattr(model, "classes_", ())).tolist()


def _add(stack: Stack, model: Any) -> None:
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            if step not in (None, "passthrough"):
                _add(stack, step)
    elif hasattr(model, "refit"):  # A search, such as GridSearchCV.
        _add(stack, _fitted(model, "best_estimator_"))
    elif isinstance(model, TransformedTargetRegressor):
        _add(stack, _fitted(model, "regressor_"))
        centre, scale = _centre_and_scale(model.transformer_)
        stack.multiply(scale)
        stack.add(centre)
    elif isinstance(model, MLPClassifier | MLPRegressor):
        _add_perceptron(stack, model)
    else:
        stack.scale(*_centre_and_scale(model))


def read_sklearn(model: Any) -> Stack:
    _add(stack := Stack(), model)
    stack.input_names = list(getattr(model, "feature_names_in_", ()))
    return stack
