"""A network's run, which threads, the caller's own writes and a live page may all change."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import numpy as np

from playground.experiment.checkpoints import CheckpointLog
from playground.experiment.run import Run
from playground.nn.model import Model
from playground.python.loading import for_python
from playground.python.rescaling import RawWeights
from playground.python.sharing import Shared


class GuardedRun:
    def __init__(self, run: Run, past: CheckpointLog) -> None:
        self._run, self.past = run, past
        self.raw = RawWeights(run, past)
        self.shared: Shared | None = None
        """What it has in common with its page, once it is watched."""
        self._shown = np.empty(0, np.float32)
        """The parameters that the page last had from it, or gave it."""
        # A model's scratch memory serves one call at a time, and kernels release the GIL.
        self._lock, self._is_in_use = RLock(), False

    @property
    def run(self) -> Run:
        self._catch_up()
        return self._run

    @property
    def raw_model(self) -> Model:
        self._catch_up()
        return self.raw.model

    @contextmanager
    def using(self, *, changes: bool = False, gives_way: bool = False) -> Iterator[Run]:
        """Since the last use, the caller may have written to the weights, or used the page.

        With `gives_way`, what is done in the page meanwhile counts for more than this change.
        """
        with self._lock:
            if self._is_in_use:  # A use within a use.
                yield self._run
                return
            self._catch_up()
            self.raw.take_edits()
            self._is_in_use = True
            try:
                yield self._run
            finally:
                self._is_in_use = False
                if changes:
                    self.raw.refresh()
                    self._tell_page(gives_way=gives_way)

    def _catch_up(self) -> None:
        """Give the page any weights that the caller has written, or else take the page's run."""
        if not self.shared:
            return
        with self._lock:
            if self._is_in_use:
                return
            if not np.array_equal(self.raw.model.memory.parameters, self._shown):
                self.raw.take_edits()
                self._tell_page(gives_way=False)
            elif state := self.shared.news():
                self._run.load(for_python(state))
                self.past.head, self.past.due = None, 0  # How it got there is not known.
                self.raw.refresh()
                self._shown = self.raw.model.memory.parameters.copy()

    def _tell_page(self, *, gives_way: bool) -> None:
        if self.shared:
            self.shared.put_from_program(self._run.state, gives_way=gives_way)
            self._shown = self.raw.model.memory.parameters.copy()
