"""Each feature over the socket and in Python, on a small network and a large, odd one.

python -m tests.benchmarks.features
"""

import secrets
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from playground import Network
from playground.formats.exports import EXPORTS
from tests.benchmarks.report import Report, timed
from tests.support.client import Client
from tests.support.server import Server

SHAPES = {"small": "5,3", "large": "127,93,127,61,127,93"}
COMMANDS = {
    "step": ("step", {}),
    "set": ("set", {"values": {"l2": 0.001}}),
    "follow an input": ("look", {"probe": [1, 2]}),
    "step by step": ("look", {"tab": "steps"}),
    "hidden space": ("look", {"tab": "space"}),
    "matrices": ("matrices", {"layer": 1}),
    "share": ("share", {"key": secrets.token_hex(16)}),
    "narrow": ("resize", {"layer": 0, "size": 3}),
    "insert": ("insert", {"layer": 1, "size": 7}),
    "remove": ("remove", {"layer": 1}),
    "rewind": ("rewind", {"epoch": 9}),
    "reset": ("reset", {}),
    "undo": ("undo", {}),
}


def line(title, seconds):
    print(
        f"     {title}, ms: {', '.join(f'{name} {1000 * it:.3g}' for name, it in seconds.items())}"
    )


def over_the_socket(report, url, size, layers):
    with Client(url) as client:
        address = f"data=spirals&layers={layers}&batch=7&rate=0.001&stop=30&speed=max&play=1"
        client.command("open", address=address)
        client.wait_for("progress", epoch=30, playing=False)
        for suffix in EXPORTS:
            client.export(suffix)  # The first loads its library.
        line(f"socket, {size}", {suffix: timed(client.export, suffix) for suffix in EXPORTS})
        took = {name: timed(client.command, kind, **it) for name, (kind, it) in COMMANDS.items()}
    line(f"socket, {size}", took)
    slowest = max(took, key=took.get)
    report.at_most(f"slowest command, {size}: {slowest}", 1000 * took[slowest], 300, " ms")


def in_python(report, folder, size, layers):
    hidden, random = [int(each) for each in layers.split(",")], np.random.default_rng(0)
    X = random.normal(size=(100_000, 60)).astype(np.float32)
    net, rows = Network(60, 10, hidden, optimizer="adam"), (X[:999], X[:999, :10].argmax(axis=1))
    net.train(*rows, 5)
    calls = {
        "train one epoch": lambda: net.train(*rows, 1),
        "save": lambda: net.save(folder / "net.nnp"),
        "load": lambda: Network.load(folder / "net.nnp"),
        "visualise": lambda: net.visualise(folder / "net.html"),
        "report": net.report,
        "add and remove a layer": lambda: (net.add_layer(7), net.remove_layer(len(hidden))),
    }
    line(f"Python, {size}", {name: min(timed(call), timed(call)) for name, call in calls.items()})

    net.export(folder / "net.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "net.onnx", options)
    linear = [torch.nn.Linear(*weights.shape) for weights in net.weights]
    hidden_steps = [each for layer in linear[:-1] for each in (layer, torch.nn.Tanh())]
    model = torch.nn.Sequential(*hidden_steps, linear[-1], torch.nn.Softmax(1)).requires_grad_(
        False
    )
    for inputs in X[:1], X:
        ours, runtime, theirs = (
            min(timed(*call) for _ in range(7))
            for call in (
                (net.predict, inputs),
                (session.run, None, {"input": inputs}),
                (model, torch.from_numpy(inputs)),
            )
        )
        name = f"predict {len(inputs):,} rows, {size}: ratio to PyTorch"
        report.at_least(f"{name} ({runtime / ours:.1f} to onnxruntime)", theirs / ours, 1)


def main():
    report = Report()
    torch.set_num_threads(1)
    with Server("--port", "0").ready() as server, tempfile.TemporaryDirectory() as folder:
        for size, layers in SHAPES.items():
            over_the_socket(report, server.url, size, layers)
            in_python(report, Path(folder), size, layers)
    report.finish()


if __name__ == "__main__":
    main()
