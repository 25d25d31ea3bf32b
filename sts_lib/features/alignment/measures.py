"""Measures the features of an aligned pair. Each is bounded, and ignores the sides' order.

A word weighs its vector's length, and `missing` is 1 less its link's strength. What is measured on
each side gives two features: the lower and the higher of the two values.
"""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, vector_kernel
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.simd import dot
from sts_lib.english.sentences import (
    IN_QUESTION,
    MODAL,
    NEGATOR,
    NUMBER,
    PRONOUN,
    QUESTION_WORD,
    STOP,
    Sentences,
)
from sts_lib.features.alignment import columns
from sts_lib.features.alignment.columns import AMOUNTS, COLUMNS, SHARES, SIDE
from sts_lib.features.alignment.links import (
    ANTONYM,
    OTHER_OF_A_KIND,
    PARAPHRASE,
    REPEATED,
    SAME_WORD,
    UNMATCHED,
    Leftovers,
    Links,
)
from sts_lib.features.alignment.traits import FAMILIAR, PROPER
from sts_lib.features.word_vectors import WordVectors, prefetch_vector, sum_vectors
from sts_lib.text.vocabulary import pair_bounds

_F = np.float32
_A, _B = range(2)
_TINY, STRONG = _F(1e-6), _F(0.5)
_SHARE_COUNT, _HALVES = len(SHARES), np.array(list(AMOUNTS.values()), np.float32)


class Words(NamedTuple):
    """Holds what is known of each token's word. The last two are empty without close reading."""

    vector_rows: np.ndarray  # by token
    in_wordnet: np.ndarray  # by word
    pieces: np.ndarray  # by vector row: the offsets of its pieces
    traits: np.ndarray  # by word
    closeness: np.ndarray  # by pair


class _Scratch(NamedTuple):
    sums: np.ndarray
    sides: np.ndarray  # two records of SIDE
    side_values: np.ndarray  # the same memory, as numbers
    weights: np.ndarray  # by token
    sizes: np.ndarray  # by token: what its row of int8 is multiplied by
    facts: np.ndarray  # by token: the three flags below
    rows: np.ndarray  # the vectors of one of the sums
    scales: np.ndarray


_LISTED, _KNOWN, _FAMILIAR = 1, 2, 4
"""A listed word is in WordNet or is a number. A known one may instead be one piece."""
_SHARED, _REST_OF_A, _REST_OF_B = range(3)
"""These are the rows of `sums`."""


def measure(
    sentences: Sentences,
    links: Links,
    left: Leftovers,
    marks: np.ndarray,
    words: Words,
    vectors: WordVectors,
) -> np.ndarray:
    """Return one row of COLUMNS for each pair."""
    out = np.empty((sentences.tokens.pair_count, len(COLUMNS)), np.float32)
    sides, count = np.empty((2, len(SIDE)), np.float32), len(marks)
    scratch = _Scratch(
        aligned((3, vectors.rows.shape[1]), np.float32),
        sides.view(_SIDE_RECORD)[:, 0],
        sides,
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.uint8),
        np.empty(count + 1, np.int32),
        np.empty(count + 1, np.float32),
    )
    _measure(sentences, links, left, marks, words, vectors, scratch, out.view(_RECORD)[:, 0], out)
    return out


_SIDE_RECORD, _RECORD = (
    np.dtype([(name, np.float32) for name in names]) for names in (SIDE, COLUMNS)
)


@inline
def _share(part: np.float32, whole: np.float32) -> np.float32:
    """Divide `part` by `whole`, which gives 1 if both are 0."""
    return (part + _TINY) / (whole + _TINY)


@inline
def _in_order(x: np.float32, y: np.float32) -> tuple[np.float32, np.float32]:
    return min(x, y), max(x, y)


@inline
def _gather(sentences: Sentences, words: Words, vectors: WordVectors, scratch: _Scratch) -> None:
    """Look up all tokens' weights and facts at once, so that the cache misses overlap."""
    for token in range(len(scratch.weights)):
        row, word = words.vector_rows[token], sentences.tokens.words[token]
        listed = words.in_wordnet[word] | (sentences.roles[token] & NUMBER != 0)
        known = listed | (words.pieces[row + 1] - words.pieces[row] == 1)
        scratch.weights[token] = vectors.lengths[row]
        scratch.sizes[token] = vectors.inverse_norms[row] * vectors.lengths[row]
        scratch.facts[token] = (_LISTED if listed else 0) | (_KNOWN if known else 0)
    if len(words.traits) > 0:
        for token in range(len(scratch.weights)):
            flags = words.traits[sentences.tokens.words[token]].flags
            is_content = sentences.roles[token] & STOP == 0
            is_familiar = is_content & (flags & (PROPER | FAMILIAR) == FAMILIAR)
            scratch.facts[token] |= _FAMILIAR if is_familiar else 0


@inline
def _when(condition: bool, value: np.float32) -> np.float32:
    return value if condition else _F(0)


@inline
def _measure_side(
    roles: np.ndarray,
    links: Links,
    left: Leftovers,
    scratch: _Scratch,
    text: int,
    start: int,
    end: int,
    side: Any,
) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    """Fill in `side`, and return its share of |A ∪ B|, the share of its words that are known, the
    weight of its familiar words, and how much of that is aligned.

    |A ∪ B| is a polarized soft cardinality, with weights, over the similarities across the pair.
    Every word is first counted as if it had an equal, and then those that have none are taken off.
    """
    total = squares = repeated = familiar = bigrams = crossings = previous = _F(0)
    content = known = numbers = negators = earlier = 0
    for token in range(start, end):
        weight, role, strength = scratch.weights[token], roles[token], links.strengths[token]
        total, squares = total + weight, squares + weight * weight
        repeated += _when(links.reasons[token] == REPEATED, weight)
        familiar += _when(scratch.facts[token] & _FAMILIAR != 0, weight)
        content += 0 if role & STOP else 1
        known += 1 if scratch.facts[token] & _KNOWN else 0
        numbers += 1 if role & NUMBER else 0
        negators += 1 if role & NEGATOR else 0
        jump, both = links.partners[token] - earlier, min(strength, previous)
        bigrams += _when(jump == 1, both)
        crossings += _when(jump < 0, both)
        previous, earlier = strength, int64(links.partners[token])

    union, familiar_missing = total / _F(2), _F(0)
    different = unrelated = weak = heavy_missing = stop_missing = _F(0)
    for k in range(left.offsets[text], left.offsets[text + 1]):
        token = left.tokens[k]
        weight, role, reason = scratch.weights[token], roles[token], links.reasons[token]
        missing = _F(1) - links.strengths[token]
        lost, content_missing = weight * missing, _when(role & STOP == 0, missing)
        opposed = _when(reason == ANTONYM, weight)
        union += (weight + opposed / _F(2)) / (_F(1) + links.likeness[token]) - weight / _F(2)
        different += _when(reason != SAME_WORD, weight)
        unrelated += _when((reason == UNMATCHED) | (reason > PARAPHRASE), weight)
        weak += _when(links.strengths[token] < STRONG, weight)
        heavy_missing += weight * lost
        stop_missing += missing - content_missing
        familiar_missing += _when(scratch.facts[token] & _FAMILIAR != 0, lost)
        side.opposed += opposed
        side.missing_weight += lost
        side.missing_content += content_missing
        side.second_missing = max(side.second_missing, min(side.heaviest_missing, lost))
        side.heaviest_missing = max(side.heaviest_missing, lost)
        side.names_missing += _when(scratch.facts[token] & _LISTED == 0, content_missing)
        side.other_of_a_kind += _when(reason == OTHER_OF_A_KIND, _F(1))
        if role & (NUMBER | PRONOUN | MODAL | QUESTION_WORD):
            side.numbers_missing += _when(role & NUMBER != 0, missing)
            side.pronouns_missing += _when(role & PRONOUN != 0, missing)
            side.modals_missing += _when(role & MODAL != 0, missing)
            side.question_words_missing += _when(role & QUESTION_WORD != 0, missing)

    count = side.length = _F(end - start)
    side.weight, side.negators = total, negators
    side.same_word = max(total - repeated - different, _F(0))
    side.related, side.strong = max(total - unrelated, _F(0)), max(total - weak, _F(0))
    side.aligned = max(total - side.missing_weight, _F(0))
    side.numbers_aligned = _F(numbers) - side.numbers_missing
    side.aligned_heavy = _share(max(squares - heavy_missing, _F(0)), squares)
    side.aligned_content = _share(_F(content) - side.missing_content, _F(content))
    side.aligned_stop = _share(count - _F(content) - stop_missing, count - _F(content))
    side.bigrams = bigrams / max(count - _F(1), _F(1))
    side.crossings = crossings / max(count - _F(1), _F(1))
    if end > start:
        side.question = roles[start] & IN_QUESTION != 0
        side.first_aligned, side.last_aligned = links.strengths[start], links.strengths[end - 1]
    return union, _F(known) / max(count, _F(1)), familiar, max(familiar - familiar_missing, _F(0))


@inline
def _cosine(product: np.float32, square_x: np.float32, square_y: np.float32) -> np.float32:
    return product / np.sqrt(max(square_x * square_y, _F(0)) + _TINY)


@inline
def _measure_sums(
    links: Links,
    words: Words,
    vectors: WordVectors,
    start: int,
    middle: int,
    end: int,
    scratch: _Scratch,
    pair: Any,
) -> None:
    """Measure the sums of vectors: that of the equal words, and that of each side's rest."""
    for part in (_SHARED, _REST_OF_A, _REST_OF_B):
        (first, last), count = (middle, end) if part == _REST_OF_B else (start, middle), 0
        for token in range(first, last):
            scratch.rows[count], scratch.scales[count] = (
                words.vector_rows[token],
                scratch.sizes[token],
            )
            belongs = (links.reasons[token] == SAME_WORD) == (part == _SHARED)
            count += belongs  # An `if` is slower, since the CPU cannot predict it.
        sum_vectors(vectors, scratch.rows, scratch.scales, count, scratch.sums, part)
    shared, rest_a, rest_b = (
        scratch.sums[_SHARED],
        scratch.sums[_REST_OF_A],
        scratch.sums[_REST_OF_B],
    )
    equal = moved = weight = _F(0)
    of_a, of_b = _F(1) / _F(max(middle - start, 1)), _F(1) / _F(max(end - middle, 1))
    for token in range(start, middle):
        is_equal = links.reasons[token] == SAME_WORD
        here = (_F(token - start) + _F(0.5)) * of_a
        there = (_F(links.partners[token] - middle) + _F(0.5)) * of_b
        own = _when(is_equal, scratch.weights[token])
        equal, weight = equal + _when(is_equal, _F(1)), weight + own
        moved += own * abs(here - there)
    pair.displacement = moved / (weight + _TINY)
    pair.overlap = min(equal / max(pair.shorter_length, _F(1)), _F(1))

    ss, aa, bb = dot(shared, shared), dot(rest_a, rest_a), dot(rest_b, rest_b)
    sa, sb, ab = dot(shared, rest_a), dot(shared, rest_b), dot(rest_a, rest_b)
    square_a, square_b = ss + sa + sa + aa, ss + sb + sb + bb
    distance = np.sqrt(max(aa + bb - ab - ab, _F(0)) + _F(0.01))
    pair.cosine = _cosine(ss + sa + sb + ab, square_a, square_b)
    pair.rest_cosine = _cosine(ab, aa, bb)
    pair.distance = distance / (distance + _F(3))
    a, b = scratch.sides[_A], scratch.sides[_B]
    a.rest_length, b.rest_length = np.sqrt(aa / (aa + ss + _TINY)), np.sqrt(bb / (bb + ss + _TINY))
    a.rest_to_other = _cosine(sa + ab, aa, square_b)
    b.rest_to_other = _cosine(sb + ab, bb, square_a)
    a.rest_to_shared, b.rest_to_shared = _cosine(sa, aa, ss), _cosine(sb, bb, ss)


@vector_kernel
def _measure(
    sentences: Sentences,
    links: Links,
    left: Leftovers,
    marks: np.ndarray,
    words: Words,
    vectors: WordVectors,
    scratch: _Scratch,
    pairs: np.ndarray,
    out: np.ndarray,
) -> None:
    offsets = sentences.tokens.offsets
    a, b = scratch.sides[_A], scratch.sides[_B]
    values_a, values_b = scratch.side_values[_A], scratch.side_values[_B]
    _gather(sentences, words, vectors, scratch)
    for number in range(len(pairs)):
        start, middle, end = pair_bounds(offsets, number)
        for token in range(start, end):
            prefetch_vector(vectors, words.vector_rows[token])
        pair = pairs[number]
        for k in range(len(values_a)):
            values_a[k] = values_b[k] = 0
        union_a, known_a, familiar_a, said_a = _measure_side(
            sentences.roles, links, left, scratch, 2 * number, start, middle, a
        )
        union_b, known_b, familiar_b, said_b = _measure_side(
            sentences.roles, links, left, scratch, 2 * number + 1, middle, end, b
        )
        pair.coverage, pair.shorter_length = min(known_a, known_b), min(a.length, b.length)
        _measure_sums(links, words, vectors, start, middle, end, scratch, pair)

        size_a, size_b, union = a.weight, b.weight, union_a + union_b
        intersection = size_a + size_b - union
        pair.soft_dice = (intersection + intersection) / (size_a + size_b + _TINY)
        pair.soft_difference = (union - intersection) / np.sqrt(
            (size_a * size_a + size_b * size_b) / _F(2) + _TINY
        )
        pair.a_in_b, pair.b_in_a = _share(a.aligned, size_a), _share(b.aligned, size_b)
        pair.weight_ratio = _share(min(size_a, size_b), max(size_a, size_b))

        if len(words.closeness):
            pair.familiar_share_low, pair.familiar_share_high = _in_order(
                (said_a + _F(0.1)) / (familiar_a + _F(0.2)),
                (said_b + _F(0.1)) / (familiar_b + _F(0.2)),
            )
            pair.familiar_weight_low, pair.familiar_weight_high = _in_order(
                said_a / (said_a + _F(2)), said_b / (said_b + _F(2))
            )
            pair.closeness = words.closeness[number]

        found = 0
        for token in range(start, end):
            found |= marks[token]
        pair.negation_conflict = found & columns.NEGATION_CONFLICT != 0
        pair.antonym_conflict = found & columns.ANTONYM_CONFLICT != 0
        pair.number_conflict = found & columns.NUMBER_CONFLICT != 0
        pair.swap_conflict = found & columns.SWAP_CONFLICT != 0
        pair.detail_conflict = found & columns.DETAIL_CONFLICT != 0

        for values, size in ((values_a, size_a), (values_b, size_b)):
            for k in range(_SHARE_COUNT):
                values[k] /= size + _TINY
            for k in range(len(_HALVES)):
                values[_SHARE_COUNT + k] /= values[_SHARE_COUNT + k] + _HALVES[k]
        low = out[number, out.shape[1] - 2 * len(values_a) :]
        high = low[len(values_a) :]
        for k in range(len(values_a)):
            low[k], high[k] = _in_order(values_a[k], values_b[k])
