"""Finds the one-to-one matching of greatest total weight, by the Hungarian method."""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline


class Assignment(NamedTuple):
    """These are scratch arrays. Rows and columns count from 1; column 0 holds the new row."""

    row_price: np.ndarray
    column_price: np.ndarray
    slack: np.ndarray  # by column
    row_in: np.ndarray  # by column: the row that it is matched to, or 0
    came_from: np.ndarray  # by column
    visited: np.ndarray  # by column

    @classmethod
    def with_room(cls, size: int) -> Self:
        kinds = (np.float64, np.float64, np.float64, np.int32, np.int32, np.bool_)
        return cls(*(np.empty(size + 1, kind) for kind in kinds))


@inline
def greatest_total(weights: np.ndarray, rows: int, columns: int, scratch: Assignment) -> float:
    """Match the finite `weights[:rows, :columns]`, where rows ≤ columns, and return the total."""
    row_price, column_price, slack, row_in, came_from, visited = scratch
    row_price[: rows + 1] = 0
    column_price[: columns + 1] = 0
    row_in[: columns + 1] = 0
    for row in range(1, rows + 1):
        row_in[0], column = row, 0
        slack[: columns + 1] = np.inf
        visited[: columns + 1] = False
        while row_in[column] != 0:  # Dijkstra, from the new row to a free column
            visited[column] = True
            reached, least, nearest = row_in[column], np.inf, 0
            for k in range(1, columns + 1):
                if not visited[k]:
                    cost = -weights[reached - 1, k - 1] - row_price[reached] - column_price[k]
                    if cost < slack[k]:
                        slack[k], came_from[k] = cost, column
                    # Among equals a free column ends the search, which keeps repeated words quick.
                    if slack[k] < least or (slack[k] == least and row_in[k] == 0):
                        least, nearest = slack[k], k
            for k in range(columns + 1):
                if visited[k]:
                    row_price[row_in[k]] += least
                    column_price[k] -= least
                else:
                    slack[k] -= least
            column = nearest
        while column != 0:
            row_in[column] = row_in[came_from[column]]
            column = came_from[column]
    total = 0.0
    for k in range(1, columns + 1):
        if row_in[k] != 0:
            total += weights[row_in[k] - 1, k - 1]
    return total
