"""Makes a vector for a word that the lexicon lacks, from its characters.

Each n-gram adds ±1 to a few columns that its hash picks. Two such words then have a cosine near
the share of n-grams that they have in common, and near 0 with any other word.
"""

import numpy as np

from sts_lib.compiled import inline, int64, uint64
from sts_lib.compiled.simd import dot
from sts_lib.lexicon.strings import MIXER
from sts_lib.text.characters import decode, is_symbol

COLUMNS_A_GRAM = 4
FIRST_OTHER_SCRIPT, FIRST_IDEOGRAPH = 0x370, 0x2E80
"""The pieces of other scripts are single letters, whose vectors all say just `foreign`."""
WORD_WEIGHT, FULL_WORD = 1.2, 5
"""A word of that many letters has that weight. So do two ideographs, and one symbol."""
_F = np.float32


@inline
def _add_gram(gram: int, total: np.ndarray, size: np.float32) -> None:
    state = uint64(gram)
    for _ in range(COLUMNS_A_GRAM):
        state = (state ^ state >> uint64(31)) * MIXER + uint64(1)
        column = int64((state >> uint64(33)) * uint64(len(total)) >> uint64(31))
        total[column] += size if state >> uint64(32) & uint64(1) else -size


@inline
def add_characters(word: np.ndarray, total: np.ndarray) -> None:
    """Mix the word's n-grams into `total`, the sum of its pieces. Half of a Latin word's stays."""
    at, count, highest = 0, 0, 0
    while at < len(word):
        code, size = decode(word, at)
        at, count, highest = at + size, count + 1, max(highest, code)
    has_no_spaces = highest >= FIRST_IDEOGRAPH or is_symbol(highest)
    weight, kept = np.sqrt(dot(total, total)), _F(np.sqrt(0.5))
    if highest >= FIRST_OTHER_SCRIPT or weight == 0:
        words = max(count / 2, 1.0) if has_no_spaces else min(count / FULL_WORD, 1.0) ** 2
        weight, kept = _F(WORD_WEIGHT * np.sqrt(words)), _F(0)
    for k in range(len(total)):
        total[k] *= kept
    grams = 2 * count - 1 if has_no_spaces else count
    size = weight * np.sqrt((_F(1) - kept * kept) / _F(grams * COLUMNS_A_GRAM))
    at, earlier, previous = 0, 0, 0
    for place in range(count + 1):
        code, length = decode(word, at) if place < count else (0, 0)
        if not has_no_spaces and place > 0:
            _add_gram(earlier << 42 | previous << 21 | code, total, size)
        elif has_no_spaces and place < count:
            _add_gram(code, total, size)
            if place > 0:
                _add_gram(previous << 21 | code, total, size)
        at, earlier, previous = at + length, previous, code
