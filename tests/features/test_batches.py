import pytest

from sts_lib.features.batches import SLICE_ROWS, map_slices
from sts_lib.text.pairs import text_columns


def slice_sizes(count, threads):
    return map_slices(
        lambda pairs: len(pairs.problems), *text_columns(*[["a"] * count] * 2), threads
    )


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, SLICE_ROWS, SLICE_ROWS + 1, 20_000])
def test_slices_cover_every_pair_once(count, threads):
    sizes = slice_sizes(count, threads)
    assert sum(sizes) == count
    assert max(sizes) <= SLICE_ROWS


def test_threads_share_a_batch_that_one_thread_takes_whole():
    assert slice_sizes(4000, threads=1) == [4000]
    assert slice_sizes(4000, threads=2) == [2000, 1000, 512, 488]
