"""A network as a short NumPy program. Users' text enters it only as string literals."""

import textwrap

from playground.assets import templates
from playground.data.encoding import Categories, Numbers
from playground.data.features import FEATURES
from playground.engine.activations import ACTIVATIONS
from playground.engine.memory import Floats
from playground.formats.subject import Subject
from playground.run.assembly import loss_of

_SAFE_RATE = 0.01


def _row(numbers: Floats, indent: int) -> str:
    text = f"[{', '.join(map(str, numbers))}]"
    return textwrap.fill(text, 92, subsequent_indent=" " * (indent + 1), break_on_hyphens=False)


def _column(column: Numbers | Categories) -> dict[str, object]:
    if isinstance(column, Numbers):
        gaps = {"gaps": list(column.markers)} if column.markers else {}
        return {"name": column.name, "mean": column.centre, "spread": column.scale, **gaps}
    values = [float(each) if column.are_numbers else each for each in column.values]
    return {"name": column.name, "categories": values}


def _formula(feature: str) -> str:
    _, factors, is_sine = FEATURES[feature]
    product = " * ".join(f"raw[:, {at}]" for at in factors)
    return f"np.sin({product})" if is_sine else product


def write(subject: Subject) -> bytes:
    run, encoding = subject.run, subject.encoding
    settings, names = run.settings, run.model.activations
    is_plain_sgd = settings.optimizer == "sgd" and settings.gradients == "mean"
    text = (
        templates()
        .get_template("network.py.jinja")
        .render(
            shape="-".join(map(str, run.model.sizes)),
            epoch=run.epoch,
            is_table=bool(encoding.origin),
            task=encoding.task,
            output=run.model.output,
            is_squared=loss_of(settings, encoding.task) == "squared",
            has_biases=settings.biases,
            activations={name: ACTIVATIONS[name].numpy for name in names if name != "softmax"},
            layers=list(zip(subject.layers, names, strict=True)),
            features=[_formula(name) for name in run.dataset.features],
            inputs=[repr(_column(each)) for each in encoding.inputs],
            target=repr(_column(encoding.targets[0])),
            has_markers=any(each.markers for each in (*encoding.inputs, *encoding.targets)),
            example=repr(
                [
                    each.values[0] if isinstance(each, Categories) else float(f"{each.centre:.4g}")
                    for each in encoding.inputs
                ]
            ),
            rate=settings.learning_rate if is_plain_sgd else _SAFE_RATE,
            batch=min(run.rule.batch_size, 10**9),
            row=_row,
        )
    )
    return text.encode()
