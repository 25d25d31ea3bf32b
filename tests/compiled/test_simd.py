"""Vector code gives the right result, or refuses its arguments."""

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from sts_lib.compiled import kernel
from sts_lib.compiled.lanes import WIDTH, lanes_of, store_lanes
from sts_lib.compiled.simd import count_bits, dot_int8, load_word

dot = kernel(lambda x, y: dot_int8(x, y))
word_at = kernel(lambda data, position: load_word(data, position))
copy_lanes = kernel(lambda values, out: store_lanes(lanes_of(values), out))
bits_in = kernel(lambda bits: count_bits(bits))


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


@pytest.mark.parametrize("length", [0, 1, 63, 64, 65, 100, 256, 300])
def test_a_dot_product_takes_every_item(length):
    x, y = np.random.default_rng(length).integers(-128, 128, (2, length), np.int8)
    assert dot(x, y) == x.astype(int) @ y.astype(int)


def test_a_dot_product_ends_with_the_shorter_row():
    row = ones(200, dtype=np.int8)
    assert dot(row, row[:100]) == dot(row[:100], row) == 100


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (dot, (ones(64), ones(64))),
        (dot, (ones(64, dtype=np.int8), ones(64, dtype=np.uint8))),
        (dot, (ones(128, dtype=np.int8)[::2], ones(64, dtype=np.int8))),
        (word_at, (ones(8, dtype=np.int32), 0)),
        (word_at, (ones(16, dtype=np.uint8), 1.5)),
        (copy_lanes, (ones(WIDTH), ones(WIDTH, dtype=np.uint32))),
        (copy_lanes, (1.5, ones(WIDTH, dtype=np.uint32))),
        (copy_lanes, (1, ones(WIDTH, dtype=np.int64))),
        (bits_in, (1.5,)),
    ],
)
def test_another_type_or_layout_is_refused(function, arguments):
    with pytest.raises(TypingError, match=r"expected (a contiguous|an integer)"):
        function(*arguments)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="runs inside test_kernels_stay_in_bounds")
def test_the_fuzzer_would_see_a_vector_that_leaves_its_array():
    data, lanes = ones(9, dtype=np.uint8), ones(WIDTH, dtype=np.uint32)
    assert word_at(data, 1) == 0x0101010101010101
    for position in (-1, 2):
        with pytest.raises(IndexError):
            word_at(data, position)
    with pytest.raises(IndexError):
        copy_lanes(lanes[1:], lanes)
