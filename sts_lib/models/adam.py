"""Adam (Kingma and Ba, 2015), with a rate that falls linearly to 0."""

from collections.abc import Iterator

import numpy as np

MOMENTUM, MEMORY = 0.9, 0.999


class Adam:
    """It moves `parameters` in place."""

    def __init__(self, parameters: np.ndarray, rate: float, steps: int) -> None:
        self._parameters, self._rate, self._steps = parameters, rate, steps
        self._mean, self._square = np.zeros_like(parameters), np.zeros_like(parameters)
        self._taken = 0

    def step(self, gradient: np.ndarray) -> None:
        rate = self._rate * (1 - self._taken / self._steps)
        self._taken += 1
        self._mean += (1 - MOMENTUM) * (gradient - self._mean)
        self._square += (1 - MEMORY) * (gradient * gradient - self._square)
        # Long-idle entries would decay into denormal floats, whose arithmetic is very slow.
        self._mean *= np.abs(self._mean) > 1e-20
        rate *= (1 - MEMORY**self._taken) ** 0.5 / (1 - MOMENTUM**self._taken)
        self._parameters -= rate * self._mean / (np.sqrt(self._square) + 1e-8)


def batches(count: int, size: int, steps: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Give the rows for each step, from one random order of all rows after another."""
    queue = np.empty(0, np.int64)
    for _ in range(steps):
        if len(queue) < size:
            queue = random.permutation(count)
        yield queue[:size]
        queue = queue[size:]
