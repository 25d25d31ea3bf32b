"""What the searches give: stretches of letters, each with the item that it may repeat."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline

_USUAL_ROOM = 1 << 14


class Spans(NamedTuple):
    """The letters from `firsts[i]` up to `stops[i]` hold `shares[i]` of the item `items[i]`."""

    items: np.ndarray
    firsts: np.ndarray
    stops: np.ndarray
    shares: np.ndarray


@inline
def add_span(out: Spans, count: int, item: int, first: int, stop: int, share: float) -> int:
    """Give the new count. A span for which there is no room is only counted."""
    if count < len(out.items):
        out.items[count], out.firsts[count], out.stops[count] = item, first, stop
        out.shares[count] = share
    return count + 1


def collected(search: Callable[[Spans], int], room: int = 0) -> Spans:
    """Run a kernel that adds spans and gives their count, and run it again if they did not fit."""
    room = max(room, _USUAL_ROOM)
    out = Spans(*(np.empty(room, kind) for kind in (np.int64, np.int64, np.int64, np.float32)))
    count = search(out)
    return Spans(*(column[:count] for column in out)) if count <= room else collected(search, count)
