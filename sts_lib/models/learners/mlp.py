"""A multilayer perceptron, trained on noisy inputs."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.adam import Adam, batches
from sts_lib.models.learners.learner import Fitted, Predictor
from sts_lib.models.learners.network import RELU, Layer, Network

BATCH = 128
FEWEST_STEPS, MOST_STEPS = 400, 100_000
"""A small set gets more epochs than asked, and a huge one fewer."""


def random_layer(random: np.random.Generator, inputs: int, outputs: int) -> np.ndarray:
    return (random.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)).astype(np.float32)


def stored_layers(weights: list[np.ndarray], biases: list[np.ndarray]) -> dict[str, np.ndarray]:
    arrays = {f"weights_{layer}": array for layer, array in enumerate(weights)}
    return arrays | {f"bias_{layer}": array for layer, array in enumerate(biases)}


@dataclass(frozen=True)
class Mlp:
    """ReLU layers and a linear output, fitted to the squared error by Adam."""

    hidden: tuple[int, ...] = (128,)
    epochs: int = 12
    rate: float = 0.003
    noise: float = 0.0
    """The deviation of the Gaussian noise added to the standardised features. It keeps the
    network from leaning on fine differences between features, which do not carry to new domains."""

    def __post_init__(self) -> None:
        if not self.hidden or not all(0 < width <= 4096 for width in self.hidden):
            raise StsError("hidden must list at least one layer, each 1 to 4096 wide.")
        if self.epochs < 1 or self.rate <= 0 or self.noise < 0:
            raise StsError("epochs and rate must be over 0, and noise at least 0.")

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted:
        random = np.random.default_rng(0)
        shapes = list(pairwise((features.shape[1], *self.hidden, 1)))
        weights = [random_layer(random, *shape) for shape in shapes]
        biases = [np.zeros(outputs, np.float32) for _, outputs in shapes]
        biases[-1] += labels.mean()
        steps = int(np.clip(self.epochs * len(labels) // BATCH, FEWEST_STEPS, MOST_STEPS))
        optimisers = [
            [Adam(array, self.rate, steps) for array in layer]
            for layer in zip(weights, biases, strict=True)
        ]
        for batch in batches(len(labels), BATCH, steps, random):
            noise = random.standard_normal((len(batch), features.shape[1]), np.float32)
            values = [features[batch] + self.noise * noise]
            for layer_weights, bias in zip(weights[:-1], biases[:-1], strict=True):
                values.append(np.maximum(values[-1] @ layer_weights + bias, 0))
            errors = values[-1] @ weights[-1] + biases[-1] - labels[batch, None]
            errors = errors.astype(np.float32) / len(batch)
            for layer in reversed(range(len(weights))):
                gradients = values[layer].T @ errors, errors.sum(axis=0)
                errors = errors @ weights[layer].T * (values[layer] > 0)
                for optimiser, gradient in zip(optimisers[layer], gradients, strict=True):
                    optimiser.step(gradient)
        return Fitted(stored_layers(weights, biases))

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        *layers, output = (
            Layer(
                file.array(f"weights_{layer}", np.float32, *shape),
                file.array(f"bias_{layer}", np.float32, shape[1]),
                RELU,
            )
            for layer, shape in enumerate(pairwise((width, *self.hidden, 1)))
        )
        return Network(layers, output.weights[:, 0], output.bias[0])
