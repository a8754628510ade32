"""ONNX models that the playground did not write."""

from functools import cache

import numpy as np
from onnx import numpy_helper, parser
from sklearn import datasets
from sklearn.neural_network import MLPClassifier


def model_of(nodes, **given):
    """From 4 inputs to 3 outputs. The nodes may use any of the constants below."""
    random = np.random.default_rng(1)
    shapes = {"w0": (7, 4), "b0": 7, "w1": (7, 3), "b1": 3}
    constants = {name: random.normal(0, 0.6, shape) for name, shape in shapes.items()}
    constants |= {"spread": random.uniform(0.5, 2, 7), "root": 2**0.5, "one": 1, "half": 0.5}
    model = parser.parse_model(
        '<ir_version: 9, opset_import: ["": 20]> '
        f"g (float[N, 4] x) => (float[N, 3] y) {{ {nodes} }}"
    )
    for name, values in (constants | given).items():
        if name in nodes:
            model.graph.initializer.append(
                numpy_helper.from_array(np.array(values, np.float32), name)
            )
    return model


@cache
def iris_model():
    """It gives scores, as PyTorch's classifiers do."""
    fitted = MLPClassifier((300,), random_state=0, learning_rate_init=0.01, tol=0.003)
    fitted.fit(*datasets.load_iris(return_X_y=True))
    (w0, w1), (b0, b1) = fitted.coefs_, fitted.intercepts_
    nodes = "z = Gemm(x, w0, b0) a = Relu(z) y = Gemm(a, w1, b1)"
    return model_of(nodes, w0=w0, w1=w1, b0=b0, b1=b1)
