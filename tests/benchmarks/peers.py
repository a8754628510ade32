"""Other libraries' training speed, in epochs a second. Only JAX scores its rows each epoch."""

import json
import os
import subprocess
import time
import warnings
from functools import partial
from itertools import pairwise
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import torch
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

SECONDS = 0.3


def epochs_per_second(train):
    """The best of three calls of `train(epochs)`, each of about `SECONDS`."""

    def timed(epochs):
        start = time.perf_counter()
        train(epochs)
        return time.perf_counter() - start

    epochs = 1
    # JAX compiles again for each number of epochs, so the first call does not count.
    while min(timed(epochs), timed(epochs)) < SECONDS / 2:
        epochs *= 8 if timed(epochs) < SECONDS / 20 else 2
    return epochs / min(timed(epochs) for _ in range(3))


def install_convnetjs(folder):
    command = ["npm", "install", "--silent", "--prefix", folder, "convnetjs@0.3.0"]
    subprocess.run(command, check=True)


def convnetjs(folder, inputs, targets, hidden, batch, rate):
    workload = {"inputs": inputs.tolist(), "targets": targets.tolist(), "hidden": hidden}
    result = subprocess.run(
        ["node", Path(__file__).with_name("convnet.cjs")],
        input=json.dumps({**workload, "batch": batch, "rate": rate, "seconds": SECONDS}),
        env={**os.environ, "NODE_PATH": str(Path(folder, "node_modules"))},
        capture_output=True,
        text=True,
        check=True,
    )
    return float(result.stdout)


def jax_jit(inputs, targets, hidden, batch, rate):
    """The whole loop is compiled. Like ours, it keeps each epoch's loss and accuracy."""
    random, outputs = np.random.default_rng(0), targets.shape[1]
    start = [
        (jnp.array(random.normal(0, shape[0] ** -0.5, shape), "float32"), jnp.zeros(shape[1]))
        for shape in pairwise([inputs.shape[1], *hidden, outputs])
    ]
    whole = len(inputs) // batch * batch
    everything = [jnp.array(each[:whole]) for each in (inputs, targets)]

    def score(layers, x, y):
        for weights, biases in layers[:-1]:
            x = jnp.tanh(x @ weights + biases)
        z = x @ layers[-1][0] + layers[-1][1]
        each = jax.nn.softplus(z) - y * z if outputs == 1 else -y * jax.nn.log_softmax(z)
        is_right = (z > 0) == (y > 0.5) if outputs == 1 else z.argmax(1) == y.argmax(1)
        return each.sum() / len(x), is_right.sum()

    def update(layers, rows):
        gradients, _ = jax.grad(score, has_aux=True)(layers, *rows)
        return jax.tree.map(lambda value, slope: value - rate * slope, layers, gradients), None

    @partial(jax.jit, static_argnums=0)
    def train(epochs, rows):
        batches = [each.reshape(-1, batch, each.shape[1]) for each in rows]

        def epoch(layers, _):
            layers = jax.lax.scan(update, layers, batches)[0]
            return layers, score(layers, *rows)

        return jax.lax.scan(epoch, start, length=epochs)

    return epochs_per_second(lambda epochs: jax.block_until_ready(train(epochs, everything)))


def pytorch(inputs, targets, hidden, batch, rate, optimizer):
    torch.set_num_threads(1)
    outputs = targets.shape[1]
    layers = [torch.nn.Linear(*shape) for shape in pairwise([inputs.shape[1], *hidden, outputs])]
    net = torch.nn.Sequential(*[each for layer in layers for each in (layer, torch.nn.Tanh())][:-1])
    steps = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[optimizer](net.parameters(), rate)
    loss = torch.nn.CrossEntropyLoss() if outputs > 1 else torch.nn.BCEWithLogitsLoss()
    batches = list(
        zip(*(torch.tensor(each).split(batch) for each in (inputs, targets)), strict=True)
    )

    def train(epochs):
        for x, y in batches * epochs:
            steps.zero_grad()
            loss(net(x), y).backward()
            steps.step()

    return epochs_per_second(train)


def scikit_learn(inputs, targets, hidden, batch, rate, optimizer):
    labels = targets.argmax(axis=1) if targets.shape[1] > 1 else targets[:, 0]
    options = {"solver": optimizer, "batch_size": batch, "learning_rate_init": rate, "momentum": 0}

    def train(epochs):
        net = MLPClassifier(hidden, "tanh", max_iter=epochs, n_iter_no_change=epochs, **options)
        net.fit(inputs, labels)

    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        return epochs_per_second(train)
