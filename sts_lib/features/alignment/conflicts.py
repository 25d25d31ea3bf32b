"""Marks where two aligned texts contradict each other, by negation, antonym, number or swap."""

import numpy as np

from sts_lib.compiled import inline, kernel
from sts_lib.english.sentences import (
    IMPLIED_NEGATOR,
    NEGATED,
    NEGATOR,
    NUMBER,
    STARTS_CLAUSE,
    STOP,
    Sentences,
)
from sts_lib.features.alignment.columns import ANTONYM_CONFLICT, NEGATION_CONFLICT, NUMBER_CONFLICT
from sts_lib.features.alignment.links import (
    ANTONYM,
    Links,
)
from sts_lib.features.alignment.slots import LEAST_CLOSENESS
from sts_lib.features.alignment.swaps import Order, mark_swaps
from sts_lib.text.vocabulary import pair_bounds

SAME_CLAIM = np.float32(0.5)
"""A negated word contradicts its partner if their link is at least this strong."""
SWAP_CLOSENESS, LOOSE_SWAP_CLOSENESS = np.float32(0.7), np.float32(0.9)


def find_conflicts(sentences: Sentences, links: Links, closeness: np.ndarray) -> np.ndarray:
    """Return, for each token, the conflicts that it takes part in.

    Close reading gives each pair's `closeness`, which a swap then needs, and marks numbers itself.
    Without it, `closeness` is empty.
    """
    marks = np.zeros(len(links.partners), np.uint8)
    order = Order.with_room(sentences.tokens.longest_pair())
    _find_conflicts(sentences, links, closeness, order, marks)
    return marks


@inline
def _mark_negations(sentences: Sentences, links: Links, text: int, marks: np.ndarray) -> None:
    """Mark a negator if the other side says the negated thing, and does not negate it."""
    offsets, roles = sentences.tokens.offsets, sentences.roles
    start, end, other_negates, other_implies = offsets[text], offsets[text + 1], False, False
    for token in range(offsets[text ^ 1], offsets[(text ^ 1) + 1]):
        other_negates |= roles[token] & NEGATOR != 0
        other_implies |= roles[token] & IMPLIED_NEGATOR != 0 and links.strengths[token] < SAME_CLAIM
    for negator in range(start, end):
        if not roles[negator] & NEGATOR:
            continue
        content = shared = 0
        answered = other_implies
        for token in range(negator + 1, end):
            if not roles[token] & NEGATED or roles[token] & STARTS_CLAUSE:
                break
            if not roles[token] & STOP:
                content += 1
            if links.reasons[token] == ANTONYM:  # "not open" and "closed"
                answered = True
            elif links.strengths[token] >= SAME_CLAIM and not roles[token] & STOP:
                shared += 1
                answered |= roles[links.partners[token]] & NEGATED != 0
        if not answered and (shared > 0 or (content <= 1 and not other_negates)):
            marks[negator] |= NEGATION_CONFLICT


@inline
def _mark_antonyms(
    roles: np.ndarray, links: Links, start: int, middle: int, marks: np.ndarray
) -> None:
    for token in range(start, middle):
        partner = links.partners[token]
        are_opposed = links.reasons[token] == ANTONYM and links.reasons[partner] == ANTONYM
        if are_opposed and not (roles[token] ^ roles[partner]) & NEGATED:
            marks[token] |= ANTONYM_CONFLICT
            marks[partner] |= ANTONYM_CONFLICT


@inline
def _is_lone_number(sentences: Sentences, token: int, start: int, middle: int, end: int) -> bool:
    """Say whether the token is a number whose value the other side lacks."""
    if not sentences.roles[token] & NUMBER:
        return False
    other_start, other_end = (middle, end) if token < middle else (start, middle)
    for other in range(other_start, other_end):
        if sentences.roles[other] & NUMBER and sentences.values[other] == sentences.values[token]:
            return False
    return True


@inline
def _mark_numbers(
    sentences: Sentences, start: int, middle: int, end: int, marks: np.ndarray
) -> None:
    """Mark the numbers whose value the other side lacks, if both sides have one."""
    first, last = end, start
    for token in range(start, end):
        if _is_lone_number(sentences, token, start, middle, end):
            first, last = min(first, token), token
    if first < middle <= last:
        for token in range(first, last + 1):
            if _is_lone_number(sentences, token, start, middle, end):
                marks[token] |= NUMBER_CONFLICT


@kernel
def _find_conflicts(
    sentences: Sentences, links: Links, closeness: np.ndarray, order: Order, marks: np.ndarray
) -> None:
    offsets, roles, closely = sentences.tokens.offsets, sentences.roles, len(closeness) > 0
    for pair in range(len(offsets) // 2):
        start, middle, end = pair_bounds(offsets, pair)
        if closely and closeness[pair] <= LEAST_CLOSENESS:
            continue
        seen = 0
        for token in range(start, end):
            seen |= roles[token]
        if seen & NEGATOR:
            for text in range(2 * pair, 2 * pair + 2):
                _mark_negations(sentences, links, text, marks)
        _mark_antonyms(roles, links, start, middle, marks)
        if seen & NUMBER and not closely:
            _mark_numbers(sentences, start, middle, end, marks)
        if not closely or closeness[pair] >= SWAP_CLOSENESS:
            loosely = closely and closeness[pair] >= LOOSE_SWAP_CLOSENESS
            mark_swaps(sentences, links, pair, closely, loosely, order, marks)
