"""A compiled feed-forward network, which is the form that learners take for scoring."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, vector_kernel
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.floats import WIDTH, add_product, load, store
from sts_lib.compiled.simd import dot, exp2

RELU, EXP2 = range(2)
_INPUTS, _BLOCKS, _ACTIVATION = range(3)  # the columns of a network's shapes
_CHUNK = 12
"""Pairs that go through the layers together: an even number."""


class Layer(NamedTuple):
    weights: np.ndarray  # inputs by outputs
    bias: np.ndarray
    activation: int


class Network:
    """It computes layers(x) · readout + intercept. A matrix as readout gives a row an output."""

    def __init__(self, layers: Sequence[Layer], readout: np.ndarray, intercept: Any) -> None:
        # Each WIDTH outputs are one block of rows: the bias, then a row an input.
        blocks = []
        for weights, bias, _ in layers:
            stacked = np.pad(np.vstack([bias, weights]), ((0, 0), (0, -len(bias) % WIDTH)))
            blocks += np.split(stacked, stacked.shape[1] // WIDTH, axis=1)
        self._rows = aligned((sum(map(len, blocks)), WIDTH), np.float32)
        self._rows[:] = np.vstack(blocks)
        shapes = [(len(weights), -(-len(bias) // WIDTH), kind) for weights, bias, kind in layers]
        self._shapes = np.array(shapes)
        self._readout = np.array(readout.T, np.float32, order="C", ndmin=2)
        self._intercept = np.array(intercept, np.float32)[..., None]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        out = np.empty((len(self._readout), len(features)), np.float32)
        scratch = aligned((2, _CHUNK, WIDTH * self._shapes[:, _BLOCKS].max()), np.float32)
        _forward(
            np.ascontiguousarray(features, np.float32),
            self._rows,
            self._shapes,
            self._readout,
            scratch,
            out,
        )
        return (out if self._intercept.ndim > 1 else out[0]) + self._intercept


@inline
def _apply_block(
    values: np.ndarray, rows: np.ndarray, bias: int, inputs: int, block: int, out: np.ndarray
) -> None:
    """Compute one block of a layer, for two pairs at a time, which share each load of a row."""
    last, blocks = len(values) - 1, out.shape[1] // WIDTH
    for pair in range(0, len(values), 2):
        x, y = values[pair], values[min(pair + 1, last)]
        of_x = of_y = load(rows, bias)
        for k in range(inputs):
            row = load(rows, bias + 1 + k)
            of_x, of_y = add_product(of_x, row, x[k]), add_product(of_y, row, y[k])
        store(out, pair * blocks + block, of_x)
        store(out, (pair + 1) * blocks + block, of_y)


@vector_kernel
def _forward(
    features: np.ndarray,
    rows: np.ndarray,
    shapes: np.ndarray,
    readout: np.ndarray,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    for first in range(0, len(features), _CHUNK):
        values, row = features[first : first + _CHUNK], 0
        for layer in range(len(shapes)):
            inputs, blocks = shapes[layer, _INPUTS], shapes[layer, _BLOCKS]
            outputs = scratch[layer % 2]
            for block in range(blocks):
                _apply_block(values, rows, row, inputs, block, outputs)
                row += 1 + inputs
            values = outputs[: len(values)]
            for pair in range(len(values)):
                own = values[pair, : blocks * WIDTH]
                if shapes[layer, _ACTIVATION] == RELU:
                    for k in range(len(own)):
                        own[k] = max(own[k], np.float32(0))
                else:
                    for k in range(len(own)):
                        own[k] = exp2(own[k])
        for pair in range(len(values)):
            for output in range(len(out)):
                out[output, first + pair] = dot(readout[output], values[pair])
