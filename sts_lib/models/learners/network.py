"""A compiled feed-forward network, which is the form that learners take for scoring."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.simd import LANES, add_weighted_rows, dot, exp2, padded

RELU, EXP2 = range(2)


class Layer(NamedTuple):
    weights: np.ndarray  # inputs by outputs
    bias: np.ndarray
    activation: int


class Network:
    """readout · layers(x) + intercept."""

    def __init__(self, layers: Sequence[Layer], readout: np.ndarray, intercept: float) -> None:
        # Each LANES outputs are one block of rows: the bias, then a row an input.
        blocks = []
        for weights, bias, _ in layers:
            stacked = np.pad(
                np.vstack([bias, weights]), ((0, 0), (0, padded(len(bias)) - len(bias)))
            )
            blocks += np.split(stacked, stacked.shape[1] // LANES, axis=1)
        self._rows = aligned((sum(map(len, blocks)), LANES), np.float32)
        self._rows[:] = np.vstack(blocks)
        self._shapes = np.array(
            [(len(weights), padded(len(bias)), kind) for weights, bias, kind in layers]
        )
        self._readout = np.array(readout, np.float32)
        self._intercept = np.float32(intercept)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        out = np.empty(len(features), np.float32)
        scratch = aligned((2, padded(self._shapes[:, :2].max())), np.float32)
        _forward(
            np.ascontiguousarray(features, np.float32),
            self._rows,
            self._shapes,
            self._readout,
            scratch,
            out,
        )
        return out + self._intercept


@kernel
def _forward(
    features: np.ndarray,
    rows: np.ndarray,
    shapes: np.ndarray,
    readout: np.ndarray,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    for pair in range(len(out)):
        values, row = features[pair], 0
        for layer in range(len(shapes)):
            inputs, outputs = values[: shapes[layer, 0]], scratch[layer & 1, : shapes[layer, 1]]
            for first in range(0, len(outputs), LANES):
                block, bias = outputs[first : first + LANES], rows[row]
                for k in range(LANES):
                    block[k] = bias[k]
                add_weighted_rows(inputs, rows[row + 1 :], block)
                row += 1 + len(inputs)
            if shapes[layer, 2] == RELU:
                for k in range(len(outputs)):
                    outputs[k] = max(outputs[k], np.float32(0))
            else:
                for k in range(len(outputs)):
                    outputs[k] = exp2(outputs[k])
            values = outputs
        out[pair] = dot(readout, values)
