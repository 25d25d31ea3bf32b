"""The features of an aligned pair. Each is bounded, and the same for (a, b) and (b, a).

A word weighs its vector's length, and `missing` is 1 less its link's strength. What is measured on
each side gives two features: the lower and the higher of the two values.
"""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import kernel, step
from sts_lib.compiled.arrays import aligned
from sts_lib.compiled.simd import dot
from sts_lib.features.alignment import conflicts
from sts_lib.features.alignment.links import (
    ANTONYM,
    OTHER_OF_A_KIND,
    PARAPHRASE,
    SAME_WORD,
    UNMATCHED,
    Links,
)
from sts_lib.features.alignment.traits import FAMILIAR, PROPER
from sts_lib.features.word_vectors import WordVectors, add_vector
from sts_lib.text.sentences import (
    IN_QUESTION,
    MODAL,
    NEGATOR,
    NUMBER,
    PRONOUN,
    QUESTION_WORD,
    STOP,
    Sentences,
)
from sts_lib.text.vocabulary import pair_bounds

# Sums over a side's words, each divided by the side's weight.
_SHARES = ("same_word", "related", "aligned", "strong", "opposed")
# Sums x over a side's words, each brought into 0-1 as x / (x + its number here).
_AMOUNTS = {
    "length": 10,
    "weight": 10,
    "missing_weight": 3,
    "missing_content": 3,
    "heaviest_missing": 1,
    "second_missing": 1,
    "names_missing": 1,
    "numbers_missing": 1,
    "numbers_aligned": 1,
    "negators": 1,
    "pronouns_missing": 1,
    "modals_missing": 1,
    "question_words_missing": 1,
    "other_of_a_kind": 1,
}
_OTHERS = (
    "aligned_heavy",
    "aligned_content",
    "aligned_stop",
    "bigrams",
    "crossings",
    "first_aligned",
    "last_aligned",
    "question",
    "rest_length",
    "rest_to_other",
    "rest_to_shared",
)
_SIDE = (*_SHARES, *_AMOUNTS, *_OTHERS)
_PAIR = (
    "cosine",
    "rest_cosine",
    "distance",
    "soft_dice",
    "soft_difference",
    "weight_ratio",
    "displacement",
    "overlap",
)
FLAGS = tuple(f"{name}_conflict" for name in conflicts.CONFLICTS[:-1])
DETAIL_FLAG = "detail_conflict"
_UNLEARNED = ("coverage", "shorter_length", "a_in_b", "b_in_a")
CLOSE_FEATURES = (
    DETAIL_FLAG,
    "closeness",
    *(f"familiar_{name}_{end}" for name in ("share", "weight") for end in ("low", "high")),
)
"""Those that close reading adds. Shared names say that two texts have one topic, and shared
familiar words that they say one thing about it."""

COLUMNS = (
    *_UNLEARNED,
    *CLOSE_FEATURES,
    *_PAIR,
    *FLAGS,
    *(f"{name}_{end}" for end in ("low", "high") for name in _SIDE),
)
FEATURES = COLUMNS[len(_UNLEARNED) + len(CLOSE_FEATURES) :]

_F = np.float32
_TINY, STRONG = _F(1e-6), _F(0.5)
_SHARE_COUNT, _HALVES = len(_SHARES), np.array(list(_AMOUNTS.values()), np.float32)


class Words(NamedTuple):
    """What is known of each token's word. The last two are empty without close reading."""

    vector_rows: np.ndarray  # by token
    in_wordnet: np.ndarray  # by word
    pieces: np.ndarray  # by vector row: the offsets of its pieces
    traits: np.ndarray  # by word
    closeness: np.ndarray  # by pair


class _Scratch(NamedTuple):
    sums: np.ndarray  # of the equal words' vectors, of the rest of A's, and of the rest of B's
    sides: np.ndarray  # two records of _SIDE
    side_values: np.ndarray  # the same memory, as numbers


def measure(
    sentences: Sentences, links: Links, marks: np.ndarray, words: Words, vectors: WordVectors
) -> np.ndarray:
    """One row a pair, of COLUMNS."""
    out, sides = (
        np.empty((sentences.tokens.pair_count, len(COLUMNS)), np.float32),
        np.empty((2, len(_SIDE)), np.float32),
    )
    scratch = _Scratch(
        aligned((3, vectors.rows.shape[1]), np.float32), sides.view(_SIDE_RECORD)[:, 0], sides
    )
    _measure(sentences, links, marks, words, vectors, scratch, out.view(_RECORD)[:, 0], out)
    return out


_SIDE_RECORD, _RECORD = (
    np.dtype([(name, np.float32) for name in names]) for names in (_SIDE, COLUMNS)
)


@step
def _share(part: np.float32, whole: np.float32) -> np.float32:
    """`part` over `whole`, or 1 if both are 0."""
    return (part + _TINY) / (whole + _TINY)


@step
def _in_order(x: np.float32, y: np.float32) -> tuple[np.float32, np.float32]:
    return min(x, y), max(x, y)


@step
def _measure_side(
    sentences: Sentences,
    links: Links,
    words: Words,
    lengths: np.ndarray,
    start: int,
    end: int,
    side: Any,
) -> tuple[np.float32, np.float32]:
    """Fill in `side`. Returns its share of |A ∪ B|, and the share of its words that are known.

    |A ∪ B| is a polarized soft cardinality, with weights, over the similarities across the pair.
    """
    squares = content = union = known = previous = _F(0)
    for token in range(start, end):
        role, reason, strength = (
            sentences.roles[token],
            links.reasons[token],
            links.strengths[token],
        )
        row, missing = words.vector_rows[token], _F(1) - strength
        weight, is_content = lengths[row], _F(role & STOP == 0)
        listed = words.in_wordnet[sentences.tokens.words[token]] | (role & NUMBER != 0)
        known += _F(listed | (words.pieces[row + 1] - words.pieces[row] == 1))
        squares += weight * weight
        content += is_content
        union += (
            weight * (_F(1) + _F(0.5) * _F(reason == ANTONYM)) / (_F(1) + links.likeness[token])
        )

        side.weight += weight
        side.same_word += weight * _F(reason == SAME_WORD)
        side.related += weight * _F((reason > UNMATCHED) & (reason <= PARAPHRASE))
        side.aligned += weight * strength
        side.strong += weight * _F(strength >= STRONG)
        side.opposed += weight * _F(reason == ANTONYM)
        side.aligned_heavy += weight * weight * strength
        side.aligned_content += is_content * strength
        side.aligned_stop += (_F(1) - is_content) * strength
        side.missing_weight += weight * missing
        side.missing_content += is_content * missing
        side.second_missing = max(side.second_missing, min(side.heaviest_missing, weight * missing))
        side.heaviest_missing = max(side.heaviest_missing, weight * missing)
        side.names_missing += is_content * _F(not listed) * missing
        side.other_of_a_kind += _F(reason == OTHER_OF_A_KIND)
        if role & (NUMBER | NEGATOR | PRONOUN | MODAL | QUESTION_WORD):
            side.numbers_missing += _F(role & NUMBER != 0) * missing
            side.numbers_aligned += _F(role & NUMBER != 0) * strength
            side.negators += _F(role & NEGATOR != 0)
            side.pronouns_missing += _F(role & PRONOUN != 0) * missing
            side.modals_missing += _F(role & MODAL != 0) * missing
            side.question_words_missing += _F(role & QUESTION_WORD != 0) * missing
        jump = links.partners[token] - links.partners[max(token - 1, start)]
        side.bigrams += min(strength, previous) * _F(jump == 1)
        side.crossings += min(strength, previous) * _F(jump < 0)
        previous = strength

    count = side.length = _F(end - start)
    side.aligned_heavy = _share(side.aligned_heavy, squares)
    side.aligned_content = _share(side.aligned_content, content)
    side.aligned_stop = _share(side.aligned_stop, count - content)
    side.bigrams /= max(count - _F(1), _F(1))
    side.crossings /= max(count - _F(1), _F(1))
    if end > start:
        side.question = sentences.roles[start] & IN_QUESTION != 0
        side.first_aligned, side.last_aligned = links.strengths[start], links.strengths[end - 1]
    return union, known / max(count, _F(1))


@step
def _measure_familiar(
    sentences: Sentences, links: Links, words: Words, lengths: np.ndarray, start: int, end: int
) -> tuple[np.float32, np.float32]:
    """Of a side's familiar content words: the share that is aligned, and how much that weighs."""
    total = said = _F(0)
    for token in range(start, end):
        word = sentences.tokens.words[token]
        is_familiar = words.traits[word].flags & (PROPER | FAMILIAR) == FAMILIAR
        weight = lengths[word] * _F(is_familiar & (sentences.roles[token] & STOP == 0))
        total, said = total + weight, said + weight * links.strengths[token]
    return (said + _F(0.1)) / (total + _F(0.2)), said / (said + _F(2))


@step
def _cosine(product: np.float32, square_x: np.float32, square_y: np.float32) -> np.float32:
    return product / np.sqrt(max(square_x * square_y, _F(0)) + _TINY)


@step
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
    """The equal words are summed once. What is left of each side is its `rest`."""
    shared, rest_a, rest_b = scratch.sums[0], scratch.sums[1], scratch.sums[2]
    for k in range(len(shared)):
        shared[k] = rest_a[k] = rest_b[k] = 0
    equal = moved = weight = _F(0)
    for token in range(start, end):
        row = words.vector_rows[token]
        if links.reasons[token] != SAME_WORD:
            add_vector(vectors, row, scratch.sums[1 + (token >= middle)])
        elif token < middle:
            add_vector(vectors, row, shared)
            here = (_F(token - start) + _F(0.5)) / _F(middle - start)
            there = (_F(links.partners[token] - middle) + _F(0.5)) / _F(end - middle)
            equal, weight = equal + _F(1), weight + vectors.lengths[row]
            moved += vectors.lengths[row] * abs(here - there)
    pair.displacement = moved / (weight + _TINY)
    pair.overlap = min(equal / max(pair.shorter_length, _F(1)), _F(1))

    ss, aa, bb = dot(shared, shared), dot(rest_a, rest_a), dot(rest_b, rest_b)
    sa, sb, ab = dot(shared, rest_a), dot(shared, rest_b), dot(rest_a, rest_b)
    square_a, square_b = ss + sa + sa + aa, ss + sb + sb + bb
    distance = np.sqrt(max(aa + bb - ab - ab, _F(0)) + _F(0.01))
    pair.cosine, pair.rest_cosine = (
        _cosine(ss + sa + sb + ab, square_a, square_b),
        _cosine(ab, aa, bb),
    )
    pair.distance = distance / (distance + _F(3))
    a, b = scratch.sides[0], scratch.sides[1]
    a.rest_length, b.rest_length = np.sqrt(aa / (aa + ss + _TINY)), np.sqrt(bb / (bb + ss + _TINY))
    a.rest_to_other, b.rest_to_other = (
        _cosine(sa + ab, aa, square_b),
        _cosine(sb + ab, bb, square_a),
    )
    a.rest_to_shared, b.rest_to_shared = _cosine(sa, aa, ss), _cosine(sb, bb, ss)


@kernel
def _measure(
    sentences: Sentences,
    links: Links,
    marks: np.ndarray,
    words: Words,
    vectors: WordVectors,
    scratch: _Scratch,
    pairs: np.ndarray,
    out: np.ndarray,
) -> None:
    offsets = sentences.tokens.offsets
    a, b = scratch.sides[0], scratch.sides[1]
    values_a, values_b = scratch.side_values[0], scratch.side_values[1]
    for number in range(len(pairs)):
        start, middle, end = pair_bounds(offsets, number)
        pair = pairs[number]
        for k in range(len(values_a)):
            values_a[k] = values_b[k] = 0
        union_a, known_a = _measure_side(sentences, links, words, vectors.lengths, start, middle, a)
        union_b, known_b = _measure_side(sentences, links, words, vectors.lengths, middle, end, b)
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
            of_a = _measure_familiar(sentences, links, words, vectors.lengths, start, middle)
            of_b = _measure_familiar(sentences, links, words, vectors.lengths, middle, end)
            pair.familiar_share_low, pair.familiar_share_high = _in_order(of_a[0], of_b[0])
            pair.familiar_weight_low, pair.familiar_weight_high = _in_order(of_a[1], of_b[1])
            pair.closeness = words.closeness[number]

        found = 0
        for token in range(start, end):
            found |= marks[token]
        pair.negation_conflict = found & conflicts.NEGATION_CONFLICT != 0
        pair.antonym_conflict = found & conflicts.ANTONYM_CONFLICT != 0
        pair.number_conflict = found & conflicts.NUMBER_CONFLICT != 0
        pair.swap_conflict = found & conflicts.SWAP_CONFLICT != 0
        pair.detail_conflict = found & conflicts.DETAIL_CONFLICT != 0

        for values, size in ((values_a, size_a), (values_b, size_b)):
            for k in range(_SHARE_COUNT):
                values[k] /= size + _TINY
            for k in range(len(_HALVES)):
                values[_SHARE_COUNT + k] /= values[_SHARE_COUNT + k] + _HALVES[k]
        low = out[number, out.shape[1] - 2 * len(values_a) :]
        high = low[len(values_a) :]
        for k in range(len(values_a)):
            low[k], high[k] = _in_order(values_a[k], values_b[k])
