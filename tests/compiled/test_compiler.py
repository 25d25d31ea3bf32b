"""What our own lowering writes gives the results that Python gives."""

import gc
import itertools
import pickle
from typing import NamedTuple

import numpy as np
import pytest
from numba.core.errors import NumbaError

from sts_lib.compiled import inline, kernel

BOUNDS = list(itertools.product(range(-7, 8), repeat=2))
ROW = np.arange(1, 6, dtype=np.int16)


class Tables(NamedTuple):
    numbers: np.ndarray
    flags: np.ndarray


def sliced(row, start, stop):
    digits = 0
    for part in (row[start:stop], row[start:], row[:stop]):
        for item in part:
            digits = digits * 6 + int(item)
    return digits, len(row[start:stop]), int(row[-1]), int(row[0])


def counted(row, start, stop):
    total, last = 0, -99
    for k in range(start, stop):
        if k == 5:
            break
        for j in range(k):
            if j in (1, 3):
                continue
            total, last = total + j, k
    for k in range(stop, start, -2):
        total = total * 3 + k
    return total, last


def compared(row, x, y):
    return min(x, y), max(x, y, row[1]), max(x / 2, y), int(x / 2), int(x < y), x in (y, 3)


def exchanged(row, x, y):
    """Each turn's values come from the last one's, all at once."""
    for _ in range(3):
        x, y = y, x + y
    while x > 0:
        x, y = y - 9, x - 9
    return x, y


@pytest.mark.parametrize("function", [sliced, counted, compared, exchanged])
def test_a_kernel_agrees_with_python(function):
    compiled = kernel(function)
    assert [compiled(ROW, *pair) for pair in BOUNDS] == [function(ROW, *pair) for pair in BOUNDS]


@inline
def _row(tables, row):
    if row >= len(tables.numbers):
        raise ValueError("no such row")
    return tables.numbers[row]


@kernel
def _mark(tables, row):
    numbers = _row(tables, row)
    for k in range(tables.numbers.shape[1]):
        numbers[k] += 0.5
        tables.flags[row, k, 1] = numbers[k] > 4


@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_are_written_in_place_and_errors_come_through_calls(order):
    numbers = np.arange(6, dtype=np.float32).reshape(2, 3).copy(order)
    tables = Tables(numbers, np.zeros((2, 3, 2), np.bool_, order))
    assert _mark(tables, 1) is None
    assert numbers.tolist() == [[0, 1, 2], [3.5, 4.5, 5.5]]
    assert np.argwhere(tables.flags).tolist() == [[1, 1, 1], [1, 2, 1]]
    with pytest.raises(ValueError, match="no such row"):
        _mark(tables, 2)


def overwrites(row):
    row[0] = 1


def allocates(row):
    return row.copy()[0]


@pytest.mark.parametrize("function", [overwrites, allocates])
def test_what_cannot_be_compiled_is_refused_and_garbage_is_still_collected(function):
    with pytest.raises(NumbaError):
        kernel(function)(np.frombuffer(b"read only", np.uint8))
    assert gc.isenabled()


def test_python_cannot_call_an_inline_function():
    with pytest.raises(TypeError, match="Only compiled code"):
        _row(None, 0)


def test_a_kernel_pickles_by_name():
    assert pickle.loads(pickle.dumps(_mark)) is _mark
