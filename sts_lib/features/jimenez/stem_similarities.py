"""Computes the string similarities S1 and S2 between stems (Jimenez §3.1), sixteen at a time.

Sixteen stems x are spread into a table that gives, for each character, the bit mask of its places
in each. One pass over the letters of another stem y then compares it with them all, with no branch.
A pass packs its counts into one integer, and a second, flat loop turns those into similarities.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline, int64, kernel, vector_kernel
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.lanes import WIDTH, lanes_of, store_lanes
from sts_lib.compiled.simd import count_bits
from sts_lib.features.stems import LENGTH, TETRAGRAMS, TRIGRAMS, Stems

_BOOST_THRESHOLD_TENTHS, _PREFIX_SCALE, _LONGEST_PREFIX = 7, 0.1, 4
_BITS = 6
"""A packed count has this many bits. A stem has up to 32 letters, and so up to 59 q-grams."""
_Y, _X, _SHARED = range(3)
_PREFIX, _OUT_OF_ORDER, _MATCHES = range(2, 5)


class Spread(NamedTuple):
    """This is scratch, with a column for each x. `places` is all zeros between uses."""

    places: np.ndarray  # by character
    lengths: np.ndarray
    windows: np.ndarray
    qgrams: np.ndarray

    @classmethod
    def empty(cls) -> Self:
        return cls(aligned((1 << 16, WIDTH), np.uint32), *aligned((3, WIDTH), np.uint32))


def stem_similarities(
    offsets: np.ndarray,
    cell_count: int,
    words: np.ndarray,
    stems: Stems,
    by_qgrams: bool,
    scratch: Spread,
) -> np.ndarray:
    """Compute S1 or S2 for the cells of `Triangles`."""
    counts, cells = np.empty(cell_count, np.uint32), np.empty(cell_count, np.float32)
    _count(offsets, words, stems, by_qgrams, scratch, counts)
    similarities = _qgram_cosines if by_qgrams else _jaro_winklers
    similarities(counts, cells)
    return cells


@inline
def _qgram_count(facts: np.ndarray) -> int:
    """Count a stem's distinct q-grams. A stem under three letters is its own only one."""
    return max(count_bits(facts[TRIGRAMS]) + count_bits(facts[TETRAGRAMS]), 1)


@inline
def _window(length: int) -> int:
    """Mark the places that a first letter may match. Of two stems' windows, the wider holds."""
    return (2 << max((length >> 1) - 1, 0)) - 1


@inline
def _shared_qgrams(xs: Spread, letters: np.ndarray, facts: np.ndarray) -> Any:
    """Pack |x ∩ y|, |x| and |y|, over the sets of 3- and 4-grams."""
    shared = ends_1 = ends_2 = ends_3 = lanes_of(0)  # where, in x, y's last n letters end
    for k in range(facts[LENGTH]):
        here = lanes_of(xs.places[letters[k]])
        ends_4 = (ends_3 << 1) & here
        ends_1, ends_2, ends_3 = here, (ends_1 << 1) & here, (ends_2 << 1) & here
        shared += (ends_3 != 0) & (facts[TRIGRAMS] << 2 >> k)
        shared += (ends_4 != 0) & (facts[TETRAGRAMS] << 3 >> k)
    if facts[LENGTH] < 3:
        whole = ends_1 if facts[LENGTH] == 1 else ends_2
        shared = (whole != 0) & (lanes_of(xs.lengths) == facts[LENGTH])
    return (shared << _BITS | lanes_of(xs.qgrams)) << _BITS | _qgram_count(facts)


@inline
def _lowest_bit(bits: Any) -> Any:
    return bits & (0 - bits)


@inline
def _jaro_matches(xs: Spread, letters: np.ndarray, length: int) -> Any:
    """Pack the matches, those out of order, the common prefix, and the two lengths."""
    window = first_window = lanes_of(xs.windows) | _window(length)
    matched_x = matched_y = matches = prefix = out_of_order = lanes_of(0)
    in_prefix = lanes_of(1)
    for k in range(length):
        here = lanes_of(xs.places[letters[k]])
        free = here & window & (matched_x ^ 0xFFFFFFFF)
        matched_x |= _lowest_bit(free)
        matched_y |= (free != 0) << k
        matches += free != 0
        window = (window << 1) | ((first_window >> 1 >> k) & 1)
        in_prefix &= (here >> k) & int64(k < _LONGEST_PREFIX)
        prefix += in_prefix
    for k in range(length):  # y's nth match meets x's nth
        is_matched = (matched_y >> k) & 1
        nth = _lowest_bit(matched_x) & (0 - is_matched)  # 0 - 1 has every bit set.
        out_of_order += (nth & lanes_of(xs.places[letters[k]])) != nth
        matched_x ^= nth
    packed = (matches << _BITS | out_of_order) << _BITS | prefix
    return (packed << _BITS | lanes_of(xs.lengths)) << _BITS | length


@kernel
def _count(
    offsets: np.ndarray,
    all_words: np.ndarray,
    stems: Stems,
    by_qgrams: bool,
    xs: Spread,
    out: np.ndarray,
) -> None:
    first_cell = 0
    for first in range(0, len(offsets) - 1, 2):
        words = all_words[offsets[first] : offsets[first + 2]]
        for start in range(0, len(words) - 1, WIDTH):
            block = words[start : min(start + WIDTH, len(words) - 1)]
            for lane in range(len(block)):
                facts = stems.facts[block[lane]]
                xs.lengths[lane], xs.windows[lane] = facts[LENGTH], _window(facts[LENGTH])
                xs.qgrams[lane] = _qgram_count(facts)
                for k in range(facts[LENGTH]):
                    xs.places[stems.letters[block[lane], k], lane] |= 1 << k
            for i in range(start + 1, len(words)):
                letters, facts = stems.letters[words[i]], stems.facts[words[i]]
                row = out[first_cell + i * (i - 1) // 2 :][start : min(start + WIDTH, i)]
                if by_qgrams:
                    store_lanes(_shared_qgrams(xs, letters, facts), row)
                else:
                    store_lanes(_jaro_matches(xs, letters, facts[LENGTH]), row)
            for lane in range(len(block)):
                for k in range(stems.facts[block[lane], LENGTH]):
                    xs.places[stems.letters[block[lane], k], lane] = 0
        first_cell += len(words) * (len(words) - 1) // 2


@inline
def _unpack(packed: int, place: int) -> np.float32:
    """Return one of the packed counts. Place 0 is the last that was packed."""
    return np.float32(np.int32(packed >> place * _BITS & (1 << _BITS) - 1))


@vector_kernel
def _qgram_cosines(counts: np.ndarray, out: np.ndarray) -> None:
    """Compute S1 = |x ∩ y| / √(|x|·|y|)."""
    for cell in range(len(out)):
        packed = counts[cell]
        out[cell] = _unpack(packed, _SHARED) / np.sqrt(_unpack(packed, _X) * _unpack(packed, _Y))


@vector_kernel
def _jaro_winklers(counts: np.ndarray, out: np.ndarray) -> None:
    """Compute S2, with transpositions halved and a prefix of at most four."""
    f = np.float32
    for cell in range(len(out)):
        packed = counts[cell]
        matches = _unpack(packed, _MATCHES)
        transpositions = np.floor(_unpack(packed, _OUT_OF_ORDER) * f(0.5))
        prefix, x, y = _unpack(packed, _PREFIX), _unpack(packed, _X), _unpack(packed, _Y)
        # Whole numbers, which float32 holds exactly: some stems score just the boost threshold.
        numerator = matches * matches * (x + y) + (matches - transpositions) * x * y
        denominator = f(3) * max(matches, f(1)) * x * y
        is_boosted = f(10) * numerator >= f(_BOOST_THRESHOLD_TENTHS) * denominator
        jaro = numerator / denominator
        out[cell] = jaro + prefix * f(_PREFIX_SCALE) * (f(1) - jaro) if is_boosted else jaro
