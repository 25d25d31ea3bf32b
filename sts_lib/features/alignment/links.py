"""Finds each word's best partner on the other side.

Equal words pair off first, one to one, those with equal neighbours before the rest. Each word that
is left takes the most similar word that is left on the other side.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.compiled.simd import prefetch
from sts_lib.english.sentences import NUMBER, STOP, Sentences
from sts_lib.features.alignment import relations
from sts_lib.features.alignment.relations import Join, relate
from sts_lib.features.word_vectors import WordVectors, cosine, prefetch_vector
from sts_lib.text.vocabulary import Tokens, pair_bounds

REASONS = (
    "unmatched",
    "same word",
    "repeated word",
    "same number",
    "same stem",
    "synonym",
    "paraphrase",
    "vectors",
    "antonym",
    "other number",
    "other of a kind",
)
UNMATCHED, SAME_WORD, REPEATED, SAME_NUMBER, SAME_STEM, SYNONYM, PARAPHRASE, VECTORS = range(8)
ANTONYM, OTHER_NUMBER, OTHER_OF_A_KIND = range(8, len(REASONS))
"""From ANTONYM on, a link joins words that stand against each other, and has no strength."""

NO_PARTNER = -1
WEAKEST_LINK = np.float32(0.15)
LOOSE_ANTONYM_COSINE = np.float32(0.2)
# The share of the gap between two words' cosine and 1 that each reason closes. For a link between
# words that stand against each other, it only ranks the link.
BOOSTS = np.zeros(len(REASONS), np.float32)
BOOSTS[[SAME_WORD, REPEATED, SAME_NUMBER]] = 1
BOOSTS[[SAME_STEM, SYNONYM, PARAPHRASE, ANTONYM, OTHER_NUMBER]] = 0.8, 0.5, 0.3, 0.5, 0.3


class Links(NamedTuple):
    """Holds each token's link to the other side. Every array has an item for each token."""

    partners: np.ndarray
    reasons: np.ndarray
    strengths: np.ndarray
    likeness: np.ndarray
    """This is Σ similarity² over all the words left on the other side, for soft cardinality."""


class Leftovers(NamedTuple):
    """Text i's tokens that have no equal word are `tokens[offsets[i]:offsets[i + 1]]`."""

    offsets: np.ndarray
    tokens: np.ndarray


@inline
def left_in(left: Leftovers, text: int) -> np.ndarray:
    return left.tokens[left.offsets[text] : left.offsets[text + 1]]


class _Equals(NamedTuple):
    first_equal: np.ndarray  # by word: its first token in the newest side B that had it
    next_equal: np.ndarray  # by token of B
    left: np.ndarray  # A's tokens that wait for an equal word


class _Scratch(NamedTuple):
    left: np.ndarray  # A's tokens with no link, then B's
    candidates: np.ndarray  # the places among B's that one word of A may link to
    similarities: np.ndarray
    join: Join


def link_equal_words(tokens: Tokens) -> tuple[Links, Leftovers]:
    count = len(tokens.words)
    partners, reasons = np.full(count, NO_PARTNER, np.int32), np.zeros(count, np.uint8)
    links = Links(partners, reasons, *np.zeros((2, count), np.float32))
    left = Leftovers(np.zeros_like(tokens.offsets), np.empty(count + 1, np.int32))
    first_equal = np.full(tokens.words.max(initial=0) + 1, NO_PARTNER, np.int32)
    scratch = _Equals(first_equal, *np.empty((2, count), np.int32))
    _link_equal(tokens, scratch, links, left)
    return links, left


def link_similar_words(
    sentences: Sentences,
    vector_rows: np.ndarray,
    vectors: WordVectors,
    keys: Ragged,
    links: Links,
    left: Leftovers,
    stop_words_apart: bool = False,
) -> None:
    """Link the words left. With `stop_words_apart`, vectors link stop words only to their like."""
    longest = int(np.diff(left.offsets[::2]).max(initial=0))
    similarities = np.empty(longest, np.float32)
    unlinked, candidates = np.empty((2, longest), np.int32)
    scratch = _Scratch(unlinked, candidates, similarities, Join.with_room(longest))
    kept_apart = STOP if stop_words_apart else 0
    _link_similar(sentences, vector_rows, vectors, keys, left, kept_apart, scratch, links)


@inline
def equal_neighbours(words: np.ndarray, i: int, j: int, start: int, middle: int, end: int) -> int:
    """Count the neighbours of A's token i that equal those of B's token j. Two ends are equal."""
    left = (i == start and j == middle) or (
        i > start and j > middle and words[i - 1] == words[j - 1]
    )
    right = (i + 1 == middle and j + 1 == end) or (
        i + 1 < middle and j + 1 < end and words[i + 1] == words[j + 1]
    )
    return int(left) + int(right)


@inline
def set_link(links: Links, token: int, partner: int, reason: int) -> None:
    links.partners[token], links.reasons[token] = partner, reason
    links.strengths[token] = links.likeness[token] = 1


@inline
def _link_equal_words(
    words: np.ndarray, start: int, middle: int, end: int, scratch: _Equals, links: Links
) -> None:
    for j in range(end - 1, middle - 1, -1):
        scratch.next_equal[j] = scratch.first_equal[words[j]]
        scratch.first_equal[words[j]] = j
    waiting = 0
    for i in range(start, middle):
        scratch.left[waiting], has_equal = i, scratch.first_equal[words[i]] >= middle
        waiting += has_equal  # An `if` is slower, here and below: the CPU cannot predict it.
    for needed in (2, 1, 0):
        still_waiting = 0
        for i in scratch.left[:waiting]:
            j = scratch.first_equal[words[i]]
            while j >= middle and (
                links.reasons[j] != UNMATCHED
                or equal_neighbours(words, i, j, start, middle, end) < needed
            ):
                j = scratch.next_equal[j]
            if j >= middle:
                set_link(links, i, j, SAME_WORD)
                set_link(links, j, i, SAME_WORD)
            else:
                scratch.left[still_waiting] = i
                still_waiting += 1
        waiting = still_waiting
    for i in scratch.left[:waiting]:
        set_link(links, i, scratch.first_equal[words[i]], REPEATED)
    for j in range(middle, end):
        equal = scratch.first_equal[words[j]]
        if links.reasons[j] == UNMATCHED and scratch.next_equal[equal] >= middle:
            while equal >= middle and links.reasons[equal] != SAME_WORD:
                equal = scratch.next_equal[equal]
            if equal >= middle:
                set_link(links, j, links.partners[equal], REPEATED)


@inline
def _reason(
    sentences: Sentences, pair: int, i: int, j: int, related: int, similarity: np.float32
) -> int:
    """Return the reason to link two words that are not equal."""
    roles, bounds = sentences.roles, pair_bounds(sentences.tokens.offsets, pair)
    if roles[i] & roles[j] & NUMBER:
        return SAME_NUMBER if sentences.values[i] == sentences.values[j] else OTHER_NUMBER
    if related & relations.SAME_STEM:
        return SAME_STEM
    if related & relations.EXCLUSIVE and not related & relations.ANTONYMS:
        return OTHER_OF_A_KIND
    if related & relations.SYNONYMS:
        return SYNONYM
    if related & relations.ANTONYMS:
        return ANTONYM
    if related & relations.LOOSE_ANTONYMS:
        close = similarity >= LOOSE_ANTONYM_COSINE and not (roles[i] | roles[j]) & STOP
        if close or equal_neighbours(sentences.tokens.words, i, j, *bounds) == 2:
            return ANTONYM
    return PARAPHRASE if related & relations.PARAPHRASES else VECTORS


@inline
def _offer(links: Links, token: int, partner: int, reason: int, strength: np.float32) -> None:
    if reason < ANTONYM:
        links.likeness[token] += strength * strength
    if strength > links.strengths[token]:
        links.partners[token], links.reasons[token] = partner, reason
        links.strengths[token] = strength


@kernel
def _link_equal(tokens: Tokens, scratch: _Equals, links: Links, left: Leftovers) -> None:
    count = 0
    for pair in range(len(tokens.offsets) // 2):
        start, middle, end = pair_bounds(tokens.offsets, pair)
        _link_equal_words(tokens.words, start, middle, end, scratch, links)
        for text in range(2 * pair, 2 * pair + 2):
            for token in range(tokens.offsets[text], tokens.offsets[text + 1]):
                left.tokens[count], is_left = token, links.reasons[token] == UNMATCHED
                count += is_left
            left.offsets[text + 1] = count


@inline
def _prefetch_words(
    words: np.ndarray, vector_rows: np.ndarray, vectors: WordVectors, keys: Ragged, some: np.ndarray
) -> None:
    for token in some:
        prefetch_vector(vectors, vector_rows[token])
        prefetch(vectors.inverse_norms, vector_rows[token])
        first = keys.offsets[words[token]]
        prefetch(keys.values, first)
        prefetch(keys.values, first + 8)
        prefetch(keys.values, first + 16)


@kernel
def _link_similar(
    sentences: Sentences,
    vector_rows: np.ndarray,
    vectors: WordVectors,
    keys: Ragged,
    left: Leftovers,
    kept_apart: int,
    scratch: _Scratch,
    links: Links,
) -> None:
    offsets, words = sentences.tokens.offsets, sentences.tokens.words
    for pair in range(len(offsets) // 2):
        start, _, end = pair_bounds(left.offsets, pair)
        middle, next_end = offsets[2 * pair + 1], left.offsets[min(2 * pair + 4, len(offsets) - 1)]
        _prefetch_words(words, vector_rows, vectors, keys, left.tokens[end:next_end])
        count = count_a = 0
        for token in left.tokens[start:end]:
            if links.reasons[token] == UNMATCHED:
                scratch.left[count] = token
                count += 1
            if token < middle:
                count_a = count
        if count_a in (0, count):
            continue
        left_a, left_b = scratch.left[:count_a], scratch.left[count_a:count]
        relate(keys, words, left_a, left_b, pair, scratch.join)
        for row in range(count_a):
            i, related = left_a[row], scratch.join.related[row * len(left_b) :]
            compared = candidates = 0
            for place in range(len(left_b)):
                unlike = (sentences.roles[i] ^ sentences.roles[left_b[place]]) & kept_apart
                scratch.candidates[compared], may_link = (
                    place,
                    (unlike == 0) | (related[place] != 0),
                )
                compared += may_link
            for k in range(compared):
                place = scratch.candidates[k]
                j = left_b[place]
                similarity = cosine(vectors, vector_rows[i], vector_rows[j])
                scratch.candidates[candidates], scratch.similarities[candidates] = place, similarity
                both_numbers = sentences.roles[i] & sentences.roles[j] & NUMBER
                is_candidate = (similarity >= WEAKEST_LINK) | (related[place] | both_numbers != 0)
                candidates += is_candidate
            for candidate in range(candidates):
                place, similarity = scratch.candidates[candidate], scratch.similarities[candidate]
                j = left_b[place]
                reason = _reason(sentences, pair, i, j, related[place], similarity)
                strength = similarity + BOOSTS[reason] * (np.float32(1) - similarity)
                if strength >= WEAKEST_LINK:
                    _offer(links, i, j, reason, strength)
                    _offer(links, j, i, reason, strength)
        for token in scratch.left[:count]:
            if links.reasons[token] >= ANTONYM:
                links.strengths[token] = 0
