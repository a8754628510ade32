"""The checkpoints of a run that Python trains: enough for a recording, at almost no cost."""

from playground.run.checkpoint import Checkpoint, evenly
from playground.run.run import Run

_MOST_BYTES = 20_000_000
_MOST_CHECKPOINTS = 400
_PER_DOUBLING = 24
# About 5 ms. Stopping more often would slow a small network, and such a stretch can be replayed.
_LEAST_WORK = 30_000_000


class Diary:
    def __init__(self) -> None:
        self.checkpoints: list[Checkpoint] = []

    def note(self, run: Run) -> int:
        """Keep this moment, and return the epochs until the next is due."""
        self.checkpoints.append(Checkpoint.of(run))
        most = min(_MOST_CHECKPOINTS, max(4, _MOST_BYTES // self.checkpoints[-1].size))
        if len(self.checkpoints) > most:
            self.checkpoints = evenly(self.checkpoints, most // 2)
        epoch_work = run.model.work_per_row * len(run.dataset.train.inputs)
        return max(1 + run.epoch // _PER_DOUBLING, _LEAST_WORK // epoch_work)
