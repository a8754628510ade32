"""A run's whole state, as one value that never changes.

Every copy of a run is made from one: an undo step, a checkpoint, a fork, a link, a saved network,
an export and a pickle. So whatever affects a run's future has to be a field here.
"""

from typing import Literal, NamedTuple

import numpy as np

from playground.data.own import OwnData
from playground.data.tasks import Metrics
from playground.experiment.curve import Curve
from playground.experiment.early_stopping import Best
from playground.experiment.settings import Settings
from playground.experiment.status import RunStatus
from playground.nn.compiled.memory import Floats
from playground.nn.trainer import TrainerState

WeightsFrom = Literal["seed", "carried", "edited"]

_BYTES_BESIDES_ARRAYS = 3000


class RunState(NamedTuple):
    settings: Settings
    own_data: OwnData | None = None
    """None for built-in data, which is made again from the settings."""
    chosen: frozenset[str] = frozenset()
    """The names of the settings that someone has picked. The others may change to suit them."""
    scales_arrays: bool = False
    """Whether `Network.train` may scale its arrays, until someone picks a learning rate."""
    status: RunStatus = RunStatus()
    trainer: TrainerState | None = None
    """None while the weights are still the ones that the seed gives."""
    weights_from: WeightsFrom = "seed"
    off: tuple[tuple[int, int], ...] = ()
    """The hidden units that are switched off, as (layer, unit)."""
    typed_start: Floats | None = None
    """Parameters that were typed in before training began. Reset goes back to these."""
    spare_biases: Floats | None = None
    """While biases are off: all the biases as they were, for when they come back on."""
    curve: Curve = Curve()
    test_curve: Curve = Curve()
    """Empty until there are test rows; after that, zero for any epoch that had none."""
    validation_curve: Curve = Curve()
    """Only for `stop=best`. After going back, it still shows the epochs that came later."""
    best: Best | None = None
    """Since the last change, so that going back never takes a change back."""
    last_metrics: tuple[Metrics, ...] = ()
    """If the rows were left behind: the training and test metrics from when they were here."""

    @property
    def position(self) -> tuple[int, int]:
        """The epochs that are finished, and the rows that are done of the next one."""
        return (self.trainer.epoch, self.trainer.row) if self.trainer else (0, 0)

    @property
    def epoch(self) -> int:
        return self.position[0]

    def has_weights_of(self, other: RunState) -> bool:
        own, others = (it.trainer.parameters if it.trainer else () for it in (self, other))
        is_alike = (self.settings, self.position) == (other.settings, other.position)
        return is_alike and np.array_equal(own, others)

    def paused(self) -> RunState:
        return self._replace(status=self.status.paused())

    @property
    def array_bytes(self) -> int:
        """The size of its weights and its optimiser's state."""
        if not self.trainer:
            return 0
        _, parameters, moments, last_finite, *_ = self.trainer
        arrays = (
            parameters,
            moments,
            last_finite,
            self.typed_start,
            self.best and self.best.parameters,
        )
        return sum(each.nbytes for each in arrays if each is not None)

    @property
    def nbytes(self) -> int:
        """About the memory that it takes, apart from any rows."""
        curves = self.curve.nbytes + self.test_curve.nbytes + self.validation_curve.nbytes
        return self.array_bytes + curves + self.settings.drawn_length + _BYTES_BESIDES_ARRAYS


def is_same_problem(state: RunState, other: RunState) -> bool:
    """Whether their inputs and outputs mean the same."""
    own, others = state.own_data, other.own_data
    if own and others:
        is_same = own is others or own.encoding.fits(others.encoding)
    else:
        is_same = own is others and state.settings.data == other.settings.data
    return is_same and state.settings.redraw == other.settings.redraw
