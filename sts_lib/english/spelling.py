"""Words compared by their characters: typing slips, and British against American spelling."""

import numpy as np

from sts_lib.compiled import inline, int64
from sts_lib.english.closed_classes import SPELLINGS

LONGEST_SLIP = 32
"""The most letters that a word can have to be compared for a slip."""
SLIP_SCRATCH = (3, LONGEST_SLIP + 1)
# One row a habit: the length and the letters of the British way, and then of the American.
_HABITS = np.array(
    [[n for way in ways for n in (len(way), *way.encode().ljust(4))] for ways in SPELLINGS.items()],
    np.uint8,
)
_BRITISH, _AMERICAN = 0, 5


@inline
def edit_distance(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> int:
    """Letters added, dropped, changed or exchanged with the next (optimal string alignment)."""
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
def _has(word: np.ndarray, at: int, habit: np.ndarray, way: int) -> bool:
    matches = at >= 0 and at + habit[way] <= len(word)
    for k in range(habit[way] if matches else 0):
        matches &= word[at + k] == habit[way + 1 + k]
    return matches


@inline
def is_british_for(british: np.ndarray, american: np.ndarray) -> bool:
    """Whether the two differ, and by one of `SPELLINGS` alone."""
    same = 0
    while same < min(len(british), len(american)) and british[same] == american[same]:
        same += 1
    for habit in _HABITS:
        if len(british) - habit[_BRITISH] == len(american) - habit[_AMERICAN]:
            for at in range(max(same - 3, 0), same + 1):
                if _has(british, at, habit, _BRITISH) and _has(american, at, habit, _AMERICAN):
                    matches = True
                    for k in range(1, len(british) - at - habit[_BRITISH] + 1):
                        matches &= british[len(british) - k] == american[len(american) - k]
                    if matches:
                        return True
    return False
