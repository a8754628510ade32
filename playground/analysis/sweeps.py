"""Sweeps ("Many starts"): the same settings from seed after seed, or a grid of sizes and rates."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playground import frames
from playground.analysis import JOB_SLICE_WORK
from playground.data.builtin.catalogue import DATA_CHOICES
from playground.data.dataset import TruthTable
from playground.errors import InputError, refusal
from playground.experiment import assembly
from playground.experiment.run import Run, metrics_of
from playground.experiment.settings import Settings
from playground.experiment.status import LEARNED_R_SQUARED, RunStatus
from playground.nn.compiled.kernels import BUSY, REACHED_GOAL
from playground.nn.initializers import initial_layers
from playground.nn.trainer import NO_GOAL, Trainer

MAX_STARTS = 1000
MAX_EPOCHS = 20_000
SIZES = (1, 2, 3, 4, 8, 16)
RATES = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)

_SEEDS_PER_CELL = 20
_CURVES_KEPT = 100
_POINTS_PER_CURVE = 32


def _meaning(goal: str, run: Run) -> str:
    dataset = run.dataset
    need = f"an R² of {LEARNED_R_SQUARED}"
    if dataset.task.has_classes:
        rows = "every row" if isinstance(dataset, TruthTable) else f"95% of {dataset.row_noun}"
        need = "every answer right" if goal == "right" else f"{rows} within 0.1 of the target"
    caveat = ", which noise can rule out" if run.settings.is_noisy else ""
    return f"To count as learned takes {need}{caveat}."


class Sweep:
    def __init__(self, run: Run, count: int, epochs: int, *, grid: bool) -> None:
        goal = "right" if run.settings.stop == "right" else "learned"
        settings = run.settings.changed({"stop": goal})
        dataset = assembly.dataset_of(settings, run.own_data)
        if not 1 <= count <= MAX_STARTS:
            raise refusal("The number of starts", count, f"from 1 to {MAX_STARTS:,}")
        if not 1 <= epochs <= MAX_EPOCHS:
            raise refusal("The number of epochs", epochs, f"from 1 to {MAX_EPOCHS:,}")
        if not dataset.has_rows:
            raise InputError("There are no rows to train on.")
        self.dataset, self._epochs, self._is_grid = dataset, epochs, grid
        self.begun_on = run.dataset
        """It lacks any validation rows, which the starts train on too."""
        self._seeds = _SEEDS_PER_CELL if grid else count
        self._cells = [settings]
        if grid:
            depth = max(1, len(settings.hidden))
            self._cells = [
                self._cells[0].changed({"hidden": (size,) * depth, "learning_rate": rate})
                for size in SIZES
                for rate in RATES
            ]
        self._goal, self._verb = RunStatus().limits(goal, 0, dataset)[1], "learned"
        self._meaning = _meaning(goal, run)
        if dataset.is_real and run.trainer.started:
            self._meaning = ""
            # Real data is seldom learned outright, so the starts race to the loss on screen.
            self._goal = NO_GOAL._replace(loss=1.05 * run.metrics()[0].loss)
            self._verb = f"reached a loss of {self._goal.loss:.3g}"
        self.sizes = assembly.sizes_of(settings, dataset)
        shape = "-".join(map(str, self.sizes))
        label = DATA_CHOICES[settings.data].label
        self._subject = label if grid else f"{label}, {shape}"
        self._sampled = np.unique(np.linspace(1, epochs, _POINTS_PER_CURVE).astype(int))
        self.needed: list[int] = []
        """The epochs that each finished start took to learn, or 0 if it did not."""
        self._curves: list[Any] = []
        self._scores: list[float] = []
        """Where each start that did not learn ended."""
        self.job: Iterator[None] | None = self._train()

    def settings_of(self, result: int) -> Settings:
        if not 0 <= result < len(self.needed):
            raise refusal("The result", result, f"one of the {len(self.needed)} that have finished")
        return self._cells[result // self._seeds].changed({"seed": result % self._seeds})

    def _train(self) -> Iterator[None]:
        dataset, spent = self.dataset, 0
        rows = len(dataset.train.inputs)
        for settings in self._cells:
            model = assembly.fresh_model(settings, dataset)
            trainer = Trainer(model, dataset.train, most_scored=dataset.most_scored)
            hyper = assembly.hyperparameters_of(settings, dataset)
            row_budget = 1 + JOB_SLICE_WORK // model.work_per_row
            for seed in range(self._seeds):
                model.load(
                    initial_layers(
                        model.sizes, model.activations, seed, settings.init, settings.start_bias
                    )
                )
                trainer.forget_moments()
                trainer.move_to(epoch=0, row=0, is_shuffled=False)
                pieces, outcome = [], BUSY
                while outcome == BUSY and trainer.epoch < self._epochs:
                    losses, outcome = trainer.train(
                        hyper._replace(seed=seed),
                        self._epochs - trainer.epoch,
                        self._goal,
                        row_budget,
                    )
                    pieces.append(losses[0])
                    spent += (
                        min(row_budget, (losses.shape[1] + 1) * rows) * model.work_per_row
                        + 1_000_000
                    )
                    if spent >= JOB_SLICE_WORK:
                        spent = 0
                        yield
                self.needed.append(trainer.epoch if outcome == REACHED_GOAL else 0)
                if outcome != REACHED_GOAL:
                    score = model.score(*dataset.scored[0], hyper)
                    self._scores.append(dataset.task.score(metrics_of(score, dataset.spreads[0])))
                if not self._is_grid and seed < _CURVES_KEPT:
                    curve = np.concatenate([*pieces, [0]])[:-1]
                    self._curves.append(
                        curve[np.minimum(self._sampled, len(curve)) - 1]
                        if len(curve)
                        else 0 * self._sampled
                    )

    def _note(self) -> str:
        """What the others fell short of, and by how much."""
        task, scores = self.dataset.task, [each for each in self._scores if np.isfinite(each)]
        if not scores or self._is_grid:
            return ""
        name = "accuracy" if task.has_classes else task.score_name
        median = task.score_text(float(np.median(scores)))
        return (
            f"The others ended with a median training {name} of {median}. {self._meaning}".strip()
        )

    def fields(self) -> frames.SweepResults:
        needed, total = np.array(self.needed, np.uint16), self._seeds * len(self._cells)
        learned = needed[needed > 0]
        summary = f"{self._subject}: {len(learned)} of {len(needed)} {self._verb}"
        if len(needed):
            summary += f" ({len(learned) / len(needed):.0%})"
        if len(learned):
            summary += f", in a median of {np.median(learned):.0f} epochs"
        return {
            "summary": f"{summary}.",
            "note": self._note(),
            "total": total,
            "isRunning": self.job is not None,
            "epochs": self._epochs,
            "needed": needed,
            "grid": {"sizes": SIZES, "rates": RATES, "seeds": self._seeds}
            if self._is_grid
            else None,
            "sampled": self._sampled.tolist(),
            "curves": np.array(self._curves, np.float32),
        }
