"""Needs the `oracle` extra."""

import numpy as np
import pytest

from playground import Network
from tests.support.examples import parameters

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.long

MODULES = {
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
    "linear": lambda z: z,
    "leaky-relu": torch.nn.functional.leaky_relu,
    "elu": torch.nn.functional.elu,
    "swish": torch.nn.functional.silu,
    "gelu": torch.nn.functional.gelu,
    "softplus": torch.nn.functional.softplus,
    "sine": torch.sin,
}
OPTIMIZERS = {
    "sgd": (torch.optim.SGD, {}),
    "momentum": (torch.optim.SGD, {"momentum": 0.9}),
    "rmsprop": (torch.optim.RMSprop, {}),
    "adam": (torch.optim.Adam, {}),
}


@pytest.mark.parametrize(("gradients", "l2"), [("mean", 0), ("sum", 0.05)])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("activation", MODULES)
@pytest.mark.slow
def test_step_for_step(activation, optimizer, gradients, l2):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(23, 3)).astype(np.float32), random.integers(4, size=23)
    net = Network(3, 4, [9, 5], activation, start_bias=0.1)
    net.set(optimizer=optimizer, gradients=gradients, l2=l2, learning_rate=0.01, shuffle=False)
    weights, biases = (
        [torch.tensor(each, dtype=torch.float64, requires_grad=True) for each in arrays]
        for arrays in (net.weights, net.biases)
    )
    kind, options = OPTIMIZERS[optimizer]
    peer = kind([{"params": weights, "weight_decay": l2}, {"params": biases}], lr=0.01, **options)

    for step in range(30):
        rows = slice(step % 3 * 10, step % 3 * 10 + 10)
        values = torch.tensor(x[rows], dtype=torch.float64)
        for layer in range(2):
            values = MODULES[activation](values @ weights[layer] + biases[layer])
        sums = values @ weights[2] + biases[2]
        peer.zero_grad()
        torch.nn.functional.cross_entropy(
            sums, torch.tensor(y[rows]), reduction=gradients
        ).backward()
        peer.step()

        net.train(x[rows], y[rows], 1)
        expected = np.concatenate([each.detach().numpy().ravel() for each in weights + biases])
        np.testing.assert_allclose(parameters(net), expected, atol=5e-5)
