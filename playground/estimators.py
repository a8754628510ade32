"""The playground's network as scikit-learn estimators, for pipelines and searches."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from playground.data.builtin.catalogue import FILE
from playground.data.encoding import Categories, Encoding, tidy_name
from playground.data.own import own_dataset
from playground.data.scaling import UNCHANGED, Scaling, centre_and_scale
from playground.data.tasks import BINARY, MULTICLASS, REGRESSION, Task
from playground.errors import InputError, LearningWarning
from playground.experiment.data_settings import MAX_SEED
from playground.experiment.run import Run
from playground.experiment.settings import Settings
from playground.experiment.state import RunState
from playground.network import MAX_EPOCHS_PER_CALL, Network
from playground.nn.compiled.kernels import Rows
from playground.python.validation import whole

_UPDATES, _FEWEST_EPOCHS, _MOST_EPOCHS = 2000, 20, 300
_STRETCHES = 4
_PENALTY_FOR_CLASSES, _PENALTY_FOR_NOISE = 1.5, 40


def _suited_penalty(run: Run) -> float:
    """Fewer rows need a stronger penalty, and so do quantities that have proved to be noisy."""
    strength = _PENALTY_FOR_CLASSES
    if run.dataset.task is REGRESSION and run.epoch:
        unexplained = 1 - np.nan_to_num(REGRESSION.score(run.metrics()[0]), nan=1)
        strength = _PENALTY_FOR_NOISE * min(1, unexplained)
    return float(min(0.1, strength / max(100, len(run.dataset.train.inputs))))


class _NetworkEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        hidden: int | Sequence[int] = (100,),
        *,
        activation: str | Sequence[str] = "relu",
        epochs: int | None = None,
        learning_rate: float | None = None,
        batch_size: int | str | None = None,
        optimizer: str = "adam",
        l1: float = 0.0,
        l2: float | None = None,
        dropout: float = 0.0,
        seed: int | None = 0,
    ) -> None:
        self.hidden, self.activation, self.epochs = hidden, activation, epochs
        self.learning_rate, self.batch_size, self.optimizer = learning_rate, batch_size, optimizer
        self.l1, self.l2, self.dropout, self.seed = l1, l2, dropout, seed

    def _settings(self, rows: int) -> Settings:
        given = self.get_params()
        values = {name: it for name, it in given.items() if name != "epochs" and it is not None}
        values["hidden"] = np.atleast_1d(values.get("hidden", ())).tolist()
        values.setdefault("seed", int(check_random_state(None).randint(MAX_SEED)))
        values.setdefault("batch_size", int(np.clip(rows // 20, 16, 200)))
        settings = Settings.checked(values | {"data": FILE, "stop": "never"})
        if self.learning_rate is None:
            usual = {"sgd": 0.03, "momentum": 0.003}.get(settings.optimizer, 0.005)
            width = max([100, *settings.hidden])
            settings = settings.changed({"learning_rate": usual * (100 / width) ** 0.5})
        return settings

    def _fit(self, X: Any, targets: Any, task: Task, classes: Sequence[Any] = ()) -> None:
        settings = self._settings(len(X))
        scaling = Scaling(centre_and_scale(X), UNCHANGED if classes else centre_and_scale(targets))
        names = [f"x{at + 1}" for at in range(X.shape[1])]
        encoding = Encoding.plain(names, targets.shape[1], task).with_scaling(scaling)
        encoding = encoding.changed(is_imported=True)
        if hasattr(self, "feature_names_in_"):
            encoding = encoding.with_names(list(map(tidy_name, self.feature_names_in_)))
        if classes:
            encoding = encoding.changed(targets=(Categories.of("y", classes),))
        rows = Rows(scaling.inputs.apply(X), scaling.targets.apply(targets))
        state = RunState(settings, own_dataset(encoding, rows), scales_arrays=True)
        net = Network.of_run(run := Run(state))
        usual = np.clip(_UPDATES * run.hyper.batch_size // len(X), _FEWEST_EPOCHS, _MOST_EPOCHS)
        epochs = whole(
            "epochs", usual if self.epochs is None else self.epochs, (1, MAX_EPOCHS_PER_CALL)
        )
        losses = []
        for stretch in filter(None, np.diff(np.linspace(0, epochs, _STRETCHES + 1, dtype=int))):
            if self.l2 is None:
                net.set(l2=_suited_penalty(run))
            with warnings.catch_warnings(action="ignore", category=LearningWarning):
                losses.append(net.train(epochs=stretch, progress=False))
        self.network_, self.n_iter_, self.loss_curve_ = net, epochs, np.concatenate(losses)

    def _outputs(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=(np.float64, np.float32))
        return np.asarray(self.network_.predict(X, warn=False), np.float64)


class NetworkClassifier(ClassifierMixin, _NetworkEstimator):  # type: ignore[misc]
    """A multilayer perceptron that learns labels of any kind. It scales the columns itself.

    `hidden` gives the hidden layers' sizes. `epochs`, `learning_rate`, `batch_size` and `l2` suit
    the data unless they are given. The other parameters are those of `playground.Network`.

    After `fit`, `network_` is that `Network`, and `loss_curve_` has its loss after each epoch.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=(np.float64, np.float32))
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y has only one class, so there is nothing to tell apart.")
        task = BINARY if len(classes) == 2 else MULTICLASS
        targets = codes[:, None] == np.arange(1 if task is BINARY else 0, len(classes))
        self._fit(X, targets, task, classes.tolist())
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """(rows, classes), in the order of `classes_`."""
        outputs = self._outputs(X)
        chances = (BINARY if len(self.classes_) == 2 else MULTICLASS).probabilities(outputs)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])


class NetworkRegressor(RegressorMixin, _NetworkEstimator):  # type: ignore[misc]
    """A multilayer perceptron that learns one quantity or several. It scales them, and the columns.

    Its parameters and attributes are those of `NetworkClassifier`.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        kinds = np.float64, np.float32
        X, y = validate_data(self, X, y, dtype=kinds, multi_output=True, y_numeric=True)
        self._fit(X, np.asarray(y, float).reshape(len(X), -1), REGRESSION)
        self._target_shape = y.shape[1:]
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        outputs = self._outputs(X)
        return outputs.reshape(-1, *self._target_shape)
