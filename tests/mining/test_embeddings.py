import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from sts_lib.mining import cells
from sts_lib.mining.embeddings import (
    NONE,
    Embeddings,
    Nearest,
    packed,
    quantised,
    unpacked,
)


@settings(max_examples=30)
@given(st.integers(0, 99), st.integers(1, 200), st.integers(1, 12), st.floats(-1, 0.9))
def test_the_nearest_and_the_earliest_are_those_of_a_plain_sort(seed, offered, count, floor):
    rows = quantised(np.random.default_rng(seed).integers(-2, 3, (offered + 5, 4)))  # Many tie.
    queries, among, floor = Embeddings.of(rows[:5]), Embeddings.of(rows[5:]), np.float32(floor)
    cosines = queries.rows @ among.rows.T * among.inverse_norms * queries.inverse_norms[:, None]
    nearest, again = Nearest.empty(5, count, floor), Nearest.empty(5, count, floor)
    nearest.search(queries, np.arange(5), among)
    first = again.search_crowds(queries, among, count - 1, floor, count)
    assert np.array_equal(again.ids, nearest.ids)
    for own, found, early in zip(cosines, nearest.ids, first, strict=True):
        above = [k for k in np.argsort(-own, kind="stable") if own[k] > floor]
        assert found.tolist() == [*above, *[NONE] * count][:count]
        edge = (own[found[-1]] + floor) / 2
        if found[-1] == NONE:
            assert early.tolist() == [NONE] * count
        elif not np.isclose(own, edge).any():
            assert early.tolist() == np.flatnonzero(own > edge)[:count].tolist()


def test_a_matrix_survives_being_cut_and_joined_as_a_column():
    rows = np.arange(60, dtype=np.int32).reshape(20, 3)
    column = pa.chunked_array([packed(rows[:7]), packed(rows[7:])])
    for cut in (slice(2, 5), slice(3, 18)):
        assert np.array_equal(unpacked(column[cut], np.int32), rows[cut])


def test_no_cell_is_crowded_even_if_all_the_vectors_are_equal():
    texts, same = 1_000_000, np.ones((40_000, 8), np.int8)
    fitted = cells.Cells.fit(
        same, np.zeros(len(same), np.int64), texts, 100 * texts, cells.CELLS_PER_TEXT
    )
    keys = np.random.default_rng(0).integers(2**62, size=50_000)
    placed = fitted.place(np.ones((len(keys), 8), np.int8), keys, 0 * keys, cells.CELLS_PER_TEXT)
    assert fitted.is_divided(placed[:, 0]).all()
    assert np.bincount(placed[placed != NONE]).max() * texts / len(keys) < 1.2 * cells.FULLEST_CELL
