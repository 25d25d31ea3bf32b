"""Columns of float32 tables, in another order. NumPy's `take` is slow along rows this short."""

import numpy as np

from sts_lib.compiled import vector_kernel

_NO_MORE = np.empty((0, 0), np.float32)


def picked(table: np.ndarray, columns: np.ndarray, more: np.ndarray = _NO_MORE) -> np.ndarray:
    """Compute `np.hstack([table, more])[:, columns]`."""
    if columns.max(initial=-1) >= table.shape[1] + more.shape[1] or columns.min(initial=0) < 0:
        raise IndexError("no such column")
    out = np.empty((len(table), len(columns)), np.float32)
    _pick(table, more, columns, np.empty(table.shape[1] + more.shape[1], np.float32), out)
    return out


@vector_kernel
def _pick(
    table: np.ndarray, more: np.ndarray, columns: np.ndarray, whole: np.ndarray, out: np.ndarray
) -> None:
    width = table.shape[1]
    for row in range(len(out)):
        for k in range(width):
            whole[k] = table[row, k]
        for k in range(more.shape[1]):
            whole[width + k] = more[row, k]
        for k in range(len(columns)):
            out[row, k] = whole[columns[k]]
