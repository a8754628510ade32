"""A network as a short NumPy program, whose backpropagation is copied from `nn/reference.py`.

Users' text enters it only as string literals.
"""

import textwrap
from inspect import getsource

from playground.assets import templates
from playground.data.encoding import CYCLE_DAYS, Categories, Numbers, date_text
from playground.data.features import FEATURES
from playground.experiment.assembly import loss_of
from playground.formats.source import ExportSource, has_lookalikes
from playground.nn import reference
from playground.nn.activations import ACTIVATIONS
from playground.nn.compiled.memory import Floats

_SAFE_RATE = 0.01


def _row(numbers: Floats, indent: int) -> str:
    text = f"[{', '.join(map(str, numbers))}]"
    return textwrap.fill(text, 92, subsequent_indent=" " * (indent + 1), break_on_hyphens=False)


def _column(column: Numbers | Categories) -> dict[str, object]:
    if isinstance(column, Numbers):
        extras = {
            "gaps": list(column.markers),
            "unit": column.measured_in,
            "date": bool(column.dates),
            "cycles": [CYCLE_DAYS[cycle] for cycle in column.cycles],
        }
        used = {name: value for name, value in extras.items() if value}
        return {"name": column.name, "mean": column.centre, "spread": column.scale, **used}
    exact = {"exact": True} if has_lookalikes(column) else {}
    return {"name": column.name, "categories": column.labels().tolist(), **exact}


def _example(column: Numbers | Categories) -> object:
    if isinstance(column, Categories):
        return column.values[0]
    return date_text(column) if column.dates else float(f"{column.centre:.4g}")


def _formula(feature: str) -> str:
    _, factors, is_sine = FEATURES[feature]
    product = " * ".join(f"raw[:, {at}]" for at in factors)
    return f"np.sin({product})" if is_sine else product


def write(source: ExportSource) -> bytes:
    run, encoding = source.run, source.encoding
    settings, names = run.settings, run.model.activations
    is_plain_sgd = settings.optimizer == "sgd" and settings.gradients == "mean"
    columns = encoding.inputs + encoding.targets
    numbers = [each for each in columns if isinstance(each, Numbers)]
    loss = reference.cross_entropy_deltas
    if loss_of(settings, encoding.task) == "squared":
        is_softmax = run.model.output == "softmax"
        loss = (
            reference.softmax_squared_error_deltas if is_softmax else reference.squared_error_deltas
        )
    module = getsource(reference)
    text = (
        templates()
        .get_template("network.py.jinja")
        .render(
            shape="-".join(map(str, run.model.sizes)),
            epoch=run.epoch,
            is_table=bool(encoding.origin) or not run.dataset.scaling.is_plain,
            task=encoding.task.name,
            output=run.model.output,
            preamble=module[module.index("from ") : module.index("\n\n\ndef ")],
            forward=getsource(reference.forward),
            learning=[getsource(loss), getsource(reference.backward), getsource(reference.descend)],
            loss=loss.__name__,
            learns_biases=settings.biases is True,
            activations={name: ACTIVATIONS[name].numpy for name in names if name != "softmax"},
            layers=list(zip(source.layers, names, strict=True)),
            features=[_formula(name) for name in run.dataset.features],
            inputs=[repr(_column(each)) for each in encoding.inputs],
            targets=[repr(_column(each)) for each in encoding.targets],
            has_labels=isinstance(encoding.targets[0], Categories),
            has_markers=any(each.markers for each in columns),
            has_exact=any(map(has_lookalikes, columns)),
            has_dates=any(each.dates for each in numbers),
            has_units=any(each.measured_in for each in numbers),
            example=repr([_example(each) for each in encoding.inputs]),
            rate=settings.learning_rate if is_plain_sgd else _SAFE_RATE,
            batch=None if settings.batch_size == "full" else settings.batch_size,
            row=_row,
        )
    )
    return text.encode()
