"""Compares words by their characters, for typing slips and British against American spelling."""

import numpy as np

from sts_lib.compiled import inline, int64
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.english.closed_classes import SPELLINGS
from sts_lib.lexicon.strings import are_same, common_start

LONGEST_SLIP = 32
"""A word with more letters than this is not compared for a slip."""
SLIP_SCRATCH = (3, LONGEST_SLIP + 1)
_BRITISH = Ragged.of([way.encode() for way in SPELLINGS])
_AMERICAN = Ragged.of([way.encode() for way in SPELLINGS.values()])


@inline
def edit_distance(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> int:
    """Count the letters added, dropped, changed or exchanged with the next (the OSA distance)."""
    for j in range(len(y) + 1):
        rows[0, j] = j
    for i in range(1, len(x) + 1):
        row, above, earlier = rows[i % 3], rows[(i + 2) % 3], rows[(i + 1) % 3]
        row[0] = i
        for j in range(1, len(y) + 1):
            best = min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (x[i - 1] != y[j - 1]))
            if i > 1 and j > 1 and x[i - 1] == y[j - 2] and x[i - 2] == y[j - 1]:
                best = min(best, earlier[j - 2] + 1)
            row[j] = best
    return int64(rows[len(x) % 3, len(y)])


@inline
def is_british_for(british: np.ndarray, american: np.ndarray) -> bool:
    """Say whether the two differ, and by one of `SPELLINGS` alone."""
    same = common_start(british, american)
    for habit in range(len(_BRITISH.offsets) - 1):
        old, new = row_of(_BRITISH, habit), row_of(_AMERICAN, habit)
        if len(british) - len(old) != len(american) - len(new):
            continue
        for at in range(max(same - 3, 0), same + 1):
            old_end, new_end = at + len(old), at + len(new)
            has_both = are_same(british[at:old_end], old) and are_same(american[at:new_end], new)
            if has_both and are_same(british[old_end:], american[new_end:]):
                return True
    return False
