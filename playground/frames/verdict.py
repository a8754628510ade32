"""What the page says about a run."""

import math

import numpy as np

from playground.data.catalogue import KINDS
from playground.data.encoding import Numbers, winners
from playground.engine.memory import Floats
from playground.frames.view import source_of
from playground.run.assembly import loss_of
from playground.run.run import Run


def loss_text(loss: float) -> str:
    return f"{loss:#.3g}".removesuffix(".") if loss < 3e38 else "huge"


def figure_text(figure: float, task: str) -> str:
    """R², or accuracy. That is rounded down, so that only a perfect score reads 100%."""
    if math.isnan(figure):
        return "\N{EN DASH}"
    if task != "values":
        return f"{int(1000 * figure + 1e-9) / 10:g}%"
    return f"{round(figure, 3) + 0.0:.3f}" if figure > -9 else "< -9"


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
    names, values = source_of(run.dataset).output_names, np.nan_to_num(outputs).tolist()
    if (encoding := run.dataset.encoding) and len(encoding.targets) == 1:
        target, row, output = encoding.targets[0], np.array([values]), run.model.output
        if isinstance(target, Numbers):
            return f"{target.name} = {quantity_text(encoding.quantities(row)[0, 0], target.scale)}"
        label = encoding.class_names(output)[winners(encoding.task, row, output)[0]]
        chance = max(values) if len(values) > 1 else max(values[0], 1 - values[0])
        has_chances = output in ("sigmoid", "softmax")
        return f"{target.name} = {label}" + f" ({chance:.1%} sure)" * has_chances
    if encoding and encoding.task == "values":
        pairs = zip(names, encoding.quantities(np.array(values)), strict=True)
        return ", ".join(f"{name} = {quantity_text(value, 0)}" for name, value in pairs)
    if encoding and encoding.origin:
        labels = encoding.labels(winners(encoding.task, np.array([values])))[0]
        return ", ".join(f"{it.name} = {x}" for it, x in zip(encoding.targets, labels, strict=True))
    if run.dataset.task == "classes":
        return f"{names[int(np.argmax(values))]} wins, with {max(values):.3g}"
    if run.dataset.task == "values":
        return f"{values[0]:.3g}"
    no = -1 if run.model.output == "tanh" else 0
    sides = [
        1 if each else no for each in winners("flags", np.array([values]), run.model.output).flat
    ]
    if len(values) == 1:
        return f"{values[0]:.3g}, so {sides[0]}"
    return ", ".join(f"{name} {side}" for name, side in zip(names, sides, strict=True))


def divergence(run: Run) -> str:
    return (
        f"Training diverged after epoch {run.epoch}: its steps overshot until the numbers "
        "overflowed. The last finite weights are kept."
    )


def _subject(run: Run) -> str:
    if encoding := run.dataset.table_encoding:
        return encoding.target_name
    return KINDS[run.settings.data].subject if run.settings.data else "the data"


def _all_answers(run: Run) -> str:
    count = len(run.dataset.scored[0].inputs)
    if run.dataset.is_truth_table:
        return f"All {'four' if count == 4 else count} answers" if count > 1 else "The one answer"
    return f"All {count:,} training {'rows' if run.dataset.encoding else 'points'}"


def milestone(run: Run) -> str:
    epoch = run.trainer.first_right
    if epoch is None or not run.dataset.has_rows or run.dataset.task == "values":
        return ""
    return f"{_all_answers(run)} first came right at epoch {epoch}."


def summary(run: Run) -> str:
    """One line about a run, for a link's preview."""
    shape = "-".join(map(str, run.model.sizes))
    if not run.trainer.started:
        return f"A {shape} network, about to learn {_subject(run)}"
    loss = "".join(f": loss {loss_text(tally.loss)}" for tally in run.tallies()[:1])
    return f"A {shape} network on {_subject(run)}{loss} at epoch {run.epoch}"


def verdict(run: Run) -> tuple[str, str]:
    """The state, and a sentence that stays the same while training, so that it can be read out."""
    flow, epoch, subject = run.flow, run.epoch, _subject(run)
    if run.dataset.encoding and not run.dataset.has_rows:
        return (
            "paused",
            "This network came without its rows. It predicts; to train it, open its table.",
        )
    if not run.dataset.has_rows:
        needed = "Give a row its target" if run.dataset.is_truth_table else "Draw some points"
        return "training" if flow.playing else "ready", f"There is nothing to learn. {needed}."
    if flow.halt == "diverged":
        cause = "learning rate or the L2 penalty," if run.settings.l2 else "learning rate"
        return "diverged", f"{divergence(run)} Lower the {cause} and press Reset."
    if flow.halt == "goal" and run.settings.stop == "right" and run.dataset.task != "values":
        return "learned", f"{_all_answers(run)} right at epoch {epoch}"
    if flow.halt == "goal":
        return "learned", f"Learned {subject} at epoch {epoch}"
    if flow.halt == "stuck":
        return "stuck", f"Stuck at epoch {epoch}"
    if flow.halt == "epoch":
        return (
            "paused",
            f"Stopped at epoch {epoch}, as {'planned' if run.dataset.table_encoding else 'set'}",
        )
    if flow.playing and run.is_dragged:
        return "training", "Training goes on when you let go"
    if flow.playing and flow.stop_from is None:
        return "training", "Training on until you pause"
    if flow.playing:
        return "training", f"Learning {subject}…"
    if run.trainer.started:
        return "paused", f"Paused at epoch {epoch}"
    return "ready", "Ready to train"
