"""Random combinations of the menus' values, and a judge of them that shares no code with diagnosis.

The judge takes the least error that the data allows from scikit-learn, and calls a cause true if
that one setting does harm in some context, with all else equal.
"""

import random
from functools import cache

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, SVR

from playground.data.builtin.catalogue import DATASETS
from playground.data.dataset import TruthTable
from playground.errors import InputError
from playground.experiment.assembly import dataset_of
from playground.experiment.presets import usual
from playground.experiment.run import Run
from playground.experiment.settings import Settings

FAILING, HEALTHY = 0.7, 0.95
"""How much of the way from a constant answer to the least error a run has gone."""
MENUS = {
    name: list(setting.offers)
    for name, setting in Settings.declared().items()
    if setting.place and setting.offers
}
DATA_MENUS = {"data", "bits", "fuzzy", "noise", "samples", "split"}
BLAMED = {
    "line": ["hidden", "activation"],
    "few-units": ["hidden"],
    "layers": ["hidden"],
    "activation": ["activation"],
    "dead": ["activation", "start_bias init"],
    "vanishing": ["activation", "hidden", "start_bias init"],
    "symmetry": ["init"],
    "start": ["start_bias init"],
    "rate-high": ["learning_rate"],
    "rate-low": ["learning_rate"],
    "penalty": ["l1 l2"],
    "dropout": ["dropout"],
    "biases": ["biases"],
    "inputs": ["features"],
    "gradients": ["gradients"],
    "batch": ["batch_size"],
    "optimizer": ["optimizer"],
    "output": ["output loss"],
    "balance": ["balance"],
    "order": ["shuffle"],
}


def run_with(values):
    return Run.start(usual(Settings, values).changed(values))


def combination(seed):
    """Each menu is changed with the same chance, which is from a tenth to certainty."""
    dice = random.Random(seed)
    chance, data = dice.choice([0.1, 0.1, 0.2, 0.4, 1]), dice.choice(list(DATASETS))
    features = list(Settings.declared()["features"].offers)
    while True:
        values = {name: dice.choice(offers) for name, offers in MENUS.items()}
        values["hidden"] = [dice.choice([1, 2, 3, 4, 8, 16]) for _ in range(dice.randint(0, 4))]
        values["features"] = dice.sample(features, dice.randint(1, 4))
        values = {name: value for name, value in values.items() if dice.random() < chance}
        values |= {"data": data, "seed": dice.randrange(10**6), "data_seed": dice.randrange(10**6)}
        try:
            run_with(values)
        except InputError:  # The page greys such a choice out.
            continue
        return values


def _labels(dataset, outputs, output="sigmoid"):
    return dataset.task.decide(outputs, output) if dataset.task.has_classes else outputs[:, 0]


def _error(dataset, answers, truths):
    if dataset.task.has_classes:
        return np.mean(np.reshape(answers != truths, (len(truths), -1)).any(axis=1))
    return np.mean(np.square(answers - truths)) / truths.var()


def _fresh(settings):
    other = {"samples": 2000, "split": 100, "data_seed": settings.data_seed + 7}
    return dataset_of(settings.changed(other), None)


@cache
def _ends(settings):
    """The errors of a constant answer, and of scikit-learn's best on fresh points."""
    dataset, fresh = dataset_of(settings, None), _fresh(settings)
    (x, y), (new_x, new_y) = ((it.train[0], _labels(it, it.train[1])) for it in (dataset, fresh))
    has_classes = dataset.task.has_classes
    constant = 1 - np.unique(y, axis=0, return_counts=True)[1].max() / len(y) if has_classes else 1
    if isinstance(dataset, TruthTable) or settings.data == "draw" or len(set(y)) < 2:
        return constant, 0
    near, smooth = (KNeighborsClassifier, SVC) if has_classes else (KNeighborsRegressor, SVR)
    models = [near(k) for k in (1, 5, 15) if k <= len(y)] + [smooth(C=10)]
    return constant, min(_error(dataset, it.fit(x, y).predict(new_x), new_y) for it in models)


def progress(run, dataset=None):
    settings, dataset = run.settings, dataset or run.dataset
    kept = settings.model_dump(include={*DATA_MENUS, "data_seed", "points"})
    constant, least = _ends(Settings(**kept))
    if constant - least < 0.15:
        return np.nan  # There is next to nothing to learn.
    output = run.model.output
    with np.errstate(all="ignore"):
        answers = _labels(dataset, run.model.predict(dataset.train.inputs), output)
        error = _error(dataset, answers, _labels(dataset, dataset.train.targets, output))
    return 0 if not error < 1e9 else float(np.clip((constant - error) / (constant - least), 0, 1))


def horizon(run):
    return 10_000 if isinstance(run.dataset, TruthTable) else 2000


def course(run, epochs):
    """Its progress at each tenth of these epochs."""
    seen, first = [], run.epoch
    for end in np.linspace(first, first + epochs, 11).astype(int)[1:]:
        while run.epoch < end and run.status.halt != "diverged":
            run.train(end - run.epoch)
        seen.append(0 * progress(run) if run.status.halt == "diverged" else progress(run))
    return np.array(seen)


def health(values):
    """Failing, healthy, or neither; and how far it gets."""
    run = run_with(values)
    seen = course(run, horizon(run))
    end, stop = seen[-3:].mean(), run.settings.stop
    if end < FAILING and (seen.max() < 1 or stop not in ("learned", "right")):
        return "failing", end
    is_healthy = seen[4:].min() >= (1 if isinstance(run.dataset, TruthTable) else HEALTHY)
    if is_healthy and run.dataset.test and not isinstance(run.dataset, TruthTable):
        tests = run.curves()[1].spans().mean
        is_healthy = tests[-1] < 1.5 * tests.min() + 0.05  # Otherwise it is overfitting.
    is_noisy = run.settings.noise and "noise" in DATASETS[run.settings.data].options
    if is_healthy and stop == "learned" and not is_noisy:
        twin = run_with(values)
        twin.set_status(twin.status._replace(playing=True))
        while twin.is_training and twin.epoch < horizon(twin) // 2:
            twin.advance(horizon(twin) // 2 - twin.epoch)
        is_healthy = twin.status.halt == "goal"
    return "healthy" if is_healthy else "neither", end


def _reach(values, share=0.5):
    try:
        run = run_with(values)
    except InputError:
        return np.nan
    return course(run, int(share * horizon(run)))[-4:].mean()


def _fits_its_sentence(cause, run):
    """What the sentence says of the network has to be so."""
    hidden, names = run.settings.hidden, set(run.settings.activations)
    preset = usual(Settings, {"data": run.settings.data}).hidden
    is_narrow = bool(hidden) and (min(hidden) < max(preset, default=0) or sum(hidden) < sum(preset))
    return {
        "line": names <= {"linear"},
        "few-units": is_narrow,
        "layers": sum(hidden) > sum(preset),
        "dead": "relu" in names,
        "vanishing": len(hidden) > 2 or bool(names & {"sigmoid", "tanh"}),
        "symmetry": run.settings.init == "zeros",
    }.get(cause, True)


def is_true(cause, values, end):
    if cause == "minimum":
        return any(_reach(values | {"seed": seed}, 1) > max(0.85, end + 0.15) for seed in range(8))
    if cause == "overfitting":
        run = run_with(values)
        return course(run, horizon(run))[-1] > progress(run, _fresh(run.settings)) + 0.15
    run, dice = run_with(values), random.Random(0)
    if not _fits_its_sentence(cause, run):
        return False
    fixed = {*DATA_MENUS, "seed", "data_seed", "stop"}
    for names in map(str.split, BLAMED.get(cause, [])):
        others = [name for name in values if name not in {*names, *fixed}]
        own = {name: values[name] for name in names if name in values}
        contexts = [others, [], *(dice.sample(others, len(others) // 2) for _ in range(4))]
        for context in contexts if own else ():
            without = {name: values[name] for name in (*context, *fixed) if name in values}
            cures = [without]
            if cause.startswith("rate"):  # It must help to move the rate the way that it is told.
                factors = (0.3, 0.1, 0.01, 0.001) if cause == "rate-high" else (3, 10, 100)
                cures = [without | {"learning_rate": own["learning_rate"] * it} for it in factors]
            harmed = _reach(without | own)
            if any(_reach(cure) - harmed > 0.15 for cure in cures):
                return True
    return False
