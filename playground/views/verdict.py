"""What the page says about a run."""

import math

import numpy as np

from playground.data.builtin.catalogue import DATA_CHOICES
from playground.data.dataset import TruthTable
from playground.data.encoding import Numbers
from playground.data.tasks import MULTICLASS, REGRESSION
from playground.experiment.assembly import loss_of
from playground.experiment.run import Run
from playground.nn.compiled.memory import Floats


def loss_text(loss: float) -> str:
    return f"{loss:#.3g}".removesuffix(".") if loss < 3e38 else "huge"


def quantity_text(value: float, scale: float) -> str:
    """To about a hundredth of the `scale` on which it varies or, if that is 0, of itself."""
    size = scale or abs(value)
    if not (1e-4 < size < 1e12 and abs(value) < 1e15):
        return f"{value:.4g}"
    places = max(0, 2 - math.floor(math.log10(size)))
    return f"{round(value, places) + 0.0:.{places}f}"


def loss_formula(run: Run) -> str:
    """For one row, with y its target and ŷ the output."""
    each = "Σ " if run.model.sizes[-1] > 1 else ""
    if loss_of(run.settings, run.dataset.task) == "squared":
        formula = f"{each}½ (ŷ - y)²"
    elif run.model.output == "softmax":
        formula = "-Σ y ln ŷ"
    else:
        formula = f"-{each}[y ln ŷ + (1 - y) ln(1 - ŷ)]"
    return formula.replace("-", "\N{MINUS SIGN}")


def answer_text(run: Run, outputs: Floats) -> str:
    """What one row's outputs say."""
    task, output, own = run.dataset.task, run.model.output, run.own_data
    names, row = run.dataset.plot.output_names, np.nan_to_num(outputs)[None].astype(float)
    decision = task.decide(row, output)
    if own and len(own.encoding.targets) == 1:
        encoding, [target] = own.encoding, own.encoding.targets
        if isinstance(target, Numbers):
            return f"{target.name} = {quantity_text(encoding.quantities(row)[0, 0], target.scale)}"
        sure = (
            f" ({task.probabilities(row).max():.1%} sure)" if task.has_probabilities(output) else ""
        )
        return f"{target.name} = {encoding.class_names(output)[decision[0]]}{sure}"
    if own and not task.has_classes:
        pairs = zip(names, own.encoding.quantities(row[0]), strict=True)
        return ", ".join(f"{name} = {quantity_text(value, 0)}" for name, value in pairs)
    if own and own.origin:
        labels = zip(own.encoding.targets, own.encoding.labels(decision)[0], strict=True)
        return ", ".join(f"{target.name} = {label}" for target, label in labels)
    if task is MULTICLASS:
        return f"{names[decision[0]]} wins, with {row.max():.3g}"
    if not task.has_classes:
        return f"{row[0, 0]:.3g}"
    sides = [task.output_range(output)[each] for each in decision.flat]
    if len(sides) == 1:
        return f"{row[0, 0]:.3g}, so {sides[0]}"
    return ", ".join(f"{name} {side}" for name, side in zip(names, sides, strict=True))


def divergence(run: Run) -> str:
    return (
        f"Training diverged after epoch {run.epoch}: its updates overshot until the numbers "
        "were too large to hold."
    )


def _subject(run: Run) -> str:
    if run.settings.redraw:
        return "to redraw the pictures"
    if run.dataset.origin and run.dataset.picture_side:
        return "your pictures"
    if run.dataset.origin:
        return run.dataset.encoding.target_name
    return DATA_CHOICES[run.settings.data].subject


def goal(run: Run) -> str:
    if run.settings.redraw:
        return "The network's goal is to draw each picture again, through its narrowest layer."
    if run.own_data and run.dataset.picture_side:
        return "The network's goal is to say which class each picture belongs to."
    if run.own_data:
        return f"The network's goal is to predict {run.dataset.encoding.target_name} from each row."
    task = DATA_CHOICES[run.settings.data].help
    return f"The network's goal is to learn {_subject(run)}: {task[0].lower()}{task[1:]}"


def _all_answers(run: Run) -> str:
    count = len(run.dataset.scored[0].inputs)
    if isinstance(run.dataset, TruthTable):
        return f"All {'four' if count == 4 else count} answers" if count > 1 else "The one answer"
    return f"All {count:,} training {run.dataset.row_noun}" if count > 1 else "The one answer"


def _is_only_unsure(run: Run) -> bool:
    """Its accuracy reads 100%, so people may wonder why it goes on."""
    waits = run.settings.stop == "learned" and isinstance(run.dataset, TruthTable)
    metrics = run.training_metrics() if waits and run.dataset.task.has_classes else None
    return bool(metrics and run.trainer.first_right and metrics.right == metrics.rows)


def milestone(run: Run) -> str:
    epoch = run.trainer.first_right
    if run.best:
        return f"The validation loss was lowest at epoch {run.best.epoch}."
    if run.settings.stop == "best" and run.dataset.has_rows and not run.dataset.validation:
        return "No rows can be spared for validation, so it stops when it has learned."
    if epoch is None or not run.dataset.has_rows or run.dataset.task is REGRESSION:
        return ""
    return f"{_all_answers(run)} first came right at epoch {epoch}."


def summary(run: Run) -> str:
    """One line about a run, for a link's preview."""
    shape = "-".join(map(str, run.model.sizes))
    if not run.trainer.started:
        return f"A {shape} network, about to learn {_subject(run)}"
    loss = "".join(f": loss {loss_text(metrics.loss)}" for metrics in run.metrics()[:1])
    subject = "pictures to redraw" if run.settings.redraw else _subject(run)
    return f"A {shape} network on {subject}{loss} at epoch {run.epoch}"


def verdict(run: Run) -> tuple[str, str]:
    """The state, and a sentence that stays the same while training, so that it can be read out."""
    status, epoch, subject = run.status, run.epoch, _subject(run)
    if run.dataset.picture_side and not run.dataset.has_rows:
        if run.own_data:
            return "paused", "This network came without its pictures. To train it, open them."
        return "ready", "There is nothing to learn yet. Draw on the pad, and add it to a class."
    if run.own_data and not run.dataset.has_rows:
        return (
            "paused",
            "This network came without its rows. It predicts; to train it, open its table.",
        )
    if not run.dataset.has_rows:
        needed = (
            "Give a row its target" if isinstance(run.dataset, TruthTable) else "Draw some points"
        )
        return "training" if status.playing else "ready", f"There is nothing to learn. {needed}."
    if status.halt == "diverged":
        cause = "learning rate or the L2 penalty," if run.settings.l2 else "learning rate"
        return "diverged", f"{divergence(run)} Lower the {cause} and press Reset."
    if status.halt == "goal" and run.settings.stop == "right" and run.dataset.task.has_classes:
        return "learned", f"{_all_answers(run)} right at epoch {epoch}"
    if status.halt == "goal":
        return "learned", f"Learned {subject} at epoch {epoch}"
    if status.halt == "best":
        return "paused", f"Went back to its best epoch, {epoch}"
    if status.halt == "stuck":
        return "stuck", f"Stuck at epoch {epoch}"
    if status.halt == "epoch":
        is_planned = run.dataset.origin or run.dataset.picture_side
        return "paused", f"Stopped at epoch {epoch}, as {'planned' if is_planned else 'set'}"
    if status.playing and run.drag:
        return "training", "Training goes on when you let go"
    if status.playing and status.stop_from is None:
        return "training", "Training on until you pause"
    if status.playing and _is_only_unsure(run):
        return "training", "Every answer is right. Getting surer…"
    if status.playing:
        return "training", f"Learning {subject}…"
    if run.trainer.started:
        return "paused", f"Paused at epoch {epoch}"
    return "ready", "Ready to train"
