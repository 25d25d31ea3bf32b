"""Texts' vectors as int8, and the nearest of them to others.

Up to 1,040 dimensions, a sum of products of int8 is exact in float32. So any BLAS, on any number
of threads, finds the same neighbours.
"""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sts_lib.compiled import kernel, vector_kernel

NONE = -1
_PRODUCTS_AT_ONCE = 1 << 20
_STRIDE = 64
_FARTHEST = np.float32(-1e30)


def quantised(vectors: np.ndarray) -> np.ndarray:
    """Round to int8, so that each row reaches ±127 unless it is all zeros."""
    largest = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-30)
    return np.rint(vectors / largest * 127).astype(np.int8)


def packed(rows: np.ndarray) -> pa.Array:
    """Turn a matrix into a column of bytes, which every engine passes on untouched."""
    offsets = np.arange(len(rows) + 1, dtype=np.int32) * (rows.shape[1] * rows.itemsize)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(np.ascontiguousarray(rows))]
    return pa.Array.from_buffers(pa.binary(), len(rows), buffers)


def unpacked(column: pa.ChunkedArray, kind: type = np.int8) -> np.ndarray:
    """Undo `packed`. The column must have at least one row."""
    cells = column.cast(pa.binary(len(column[0].as_py()))).combine_chunks()
    rows = np.frombuffer(cells.buffers()[1], np.uint8, len(cells) * cells.type.byte_width)
    return rows.reshape(len(cells), -1).view(kind)


class Embeddings(NamedTuple):
    rows: np.ndarray
    inverse_norms: np.ndarray
    scopes: np.ndarray | None = None
    """If there are scopes, a row finds only the rows that have its own."""

    @classmethod
    def of(cls, int8_rows: np.ndarray, scopes: np.ndarray | None = None) -> Self:
        rows = int8_rows.astype(np.float32)
        return cls(rows, 1 / np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1), scopes)

    def take(self, which: np.ndarray | slice) -> "Embeddings":
        scopes = None if self.scopes is None else self.scopes[which]
        return Embeddings(self.rows[which], self.inverse_norms[which], scopes)

    def products(self, which: np.ndarray, among: "Embeddings") -> np.ndarray:
        products = self.rows[which] @ among.rows.T
        if self.scopes is not None:
            _hide_other_scopes(self.scopes[which], among.scopes, products)
        return products

    def units(self) -> np.ndarray:
        return self.rows * self.inverse_norms[:, None]


class Nearest(NamedTuple):
    """Each query has a row, with its nearest first. In a tie, the one that was met first wins."""

    ids: np.ndarray
    """An id is NONE where too few rows are above the floor."""
    cosines: np.ndarray

    @classmethod
    def empty(cls, queries: int, count: int, floor: float = -2) -> Self:
        shape = (queries, count)
        return cls(np.full(shape, NONE, np.int32), np.full(shape, floor, np.float32))

    def search(
        self, queries: Embeddings, which: np.ndarray, among: Embeddings, first_id: int = 0
    ) -> None:
        """Offer the rows of `among`, numbered from `first_id`, to the queries at `which`."""
        for some in _in_lots(which, len(among.rows)):
            products = queries.products(some, among)
            _keep_nearest(
                products, some, queries.inverse_norms, among.inverse_norms, first_id, self
            )

    def search_crowds(
        self, queries: Embeddings, among: Embeddings, place: int, floor: float, count: int
    ) -> np.ndarray:
        """Search for every query, and give the `count` earliest rows of each that is in a crowd.

        That is a query with a neighbour at `place`. Its crowd reaches from that neighbour half-way
        down to `floor`.
        """
        earliest = np.full((len(queries.rows), count), NONE, np.int32)
        for some in _in_lots(np.arange(len(queries.rows)), len(among.rows)):
            products = queries.products(some, among)
            _keep_nearest(products, some, queries.inverse_norms, among.inverse_norms, 0, self)
            edges = (self.cosines[some, place] + np.float32(floor)) / 2
            edges /= queries.inverse_norms[some]
            crowded = np.flatnonzero(self.ids[some, place] != NONE)
            _keep_earliest(products, crowded, edges, among.inverse_norms, earliest[some[0] :])
        return earliest


def _in_lots(which: np.ndarray, width: int) -> list[np.ndarray]:
    size = max(_PRODUCTS_AT_ONCE // max(width, 1), 128)
    return [which[start : start + size] for start in range(0, len(which), size)]


@vector_kernel
def _hide_other_scopes(ours: np.ndarray, theirs: np.ndarray, products: np.ndarray) -> None:
    for row in range(len(ours)):
        dots, scope = products[row], ours[row]
        for k in range(len(theirs)):
            dots[k] = dots[k] if theirs[k] == scope else _FARTHEST


@vector_kernel
def _keep_nearest(
    products: np.ndarray,
    queries: np.ndarray,
    query_scales: np.ndarray,
    scales: np.ndarray,
    first_id: int,
    out: Nearest,
) -> None:
    last = out.ids.shape[1] - 1
    for row in range(len(queries)):
        query = queries[row]
        ids, cosines, own_scale = out.ids[query], out.cosines[query], query_scales[query]
        for start in range(0, len(scales), _STRIDE):
            # Few strides hold a better row, and this test of a whole one is vectorised.
            stop = min(start + _STRIDE, len(scales))
            dots, their_scales = products[row][start:stop], scales[start:stop]
            to_beat, better = cosines[last], np.int32(0)
            for k in range(len(dots)):
                better = np.int32(better + (dots[k] * their_scales[k] * own_scale > to_beat))
            if better == 0:
                continue
            for k in range(len(dots)):
                cosine, place = dots[k] * their_scales[k] * own_scale, last
                if cosine > cosines[last]:
                    while place > 0 and cosine > cosines[place - 1]:
                        ids[place], cosines[place] = ids[place - 1], cosines[place - 1]
                        place -= 1
                    ids[place], cosines[place] = first_id + start + k, cosine


@kernel
def _keep_earliest(
    products: np.ndarray, which: np.ndarray, floors: np.ndarray, scales: np.ndarray, out: np.ndarray
) -> None:
    for place in range(len(which)):
        row, found = which[place], 0
        for k in range(len(scales)):
            if products[row, k] * scales[k] > floors[row]:
                out[row, found] = k
                found += 1
                if found == out.shape[1]:
                    break
