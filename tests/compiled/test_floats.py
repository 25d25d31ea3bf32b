import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from sts_lib.compiled import kernel
from sts_lib.compiled.floats import WIDTH, add_product, higher, load, lower, store, zeros


@kernel
def every_operation(table, factor, out):
    x, y = load(table, 0), load(table, 1)
    total = zeros()
    total += x
    results = (
        *(total, x + y, x * y, x / y, higher(x, y), lower(x, y), add_product(x, y, factor)),
        *(x + factor, x * factor, x / factor, higher(x, factor), lower(x, factor)),
    )
    for row in range(len(results)):
        store(out, row, results[row])


copy_row = kernel(lambda table, row, out, place: store(out, place, load(table, row)))


def numbered(*shape, dtype=np.float32):
    return np.arange(np.prod(shape), dtype=dtype).reshape(shape)


def test_each_operation_works_lane_by_lane():
    x, y = table = np.random.default_rng(0).standard_normal((2, WIDTH), np.float32)
    factor, out = np.float32(0.3), np.empty((12, WIDTH), np.float32)
    every_operation(table, factor, out)
    expected = [x, x + y, x * y, x / y, np.maximum(x, y), np.minimum(x, y), x + y * factor]
    expected += [x + factor, x * factor, x / factor, np.maximum(x, factor), np.minimum(x, factor)]
    np.testing.assert_allclose(out, expected, atol=1e-6)


def test_rows_are_cut_from_memory_of_any_shape_and_alignment():
    table = numbered(4 * WIDTH + 1)[1:].reshape(2, 2 * WIDTH)
    out = np.zeros((1, 3 * WIDTH), np.float32)
    copy_row(table, 3, out, 1)
    assert out[0].tolist() == [*[0] * WIDTH, *table[1, WIDTH:], *[0] * WIDTH]


@pytest.mark.parametrize(
    "table", [numbered(2, WIDTH, dtype=np.float64), numbered(WIDTH), numbered(2, 2 * WIDTH)[:, ::2]]
)
def test_another_kind_of_table_is_refused(table):
    for source, out in ((table, numbered(2, WIDTH)), (numbered(2, WIDTH), table)):
        with pytest.raises(TypingError):
            copy_row(source, 0, out, 0)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="runs inside test_kernels_stay_in_bounds")
@pytest.mark.parametrize(("row", "place"), [(2, 0), (0, 2), (-1, 0)])
def test_the_fuzzer_would_see_a_row_outside_its_table(row, place):
    with pytest.raises(IndexError):
        copy_row(numbered(2, WIDTH), row, numbered(2, WIDTH), place)
