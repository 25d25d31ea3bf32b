"""Where two aligned texts contradict each other: negation, antonyms, numbers or swapped roles."""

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
from sts_lib.features.alignment.links import (
    ANTONYM,
    Links,
)
from sts_lib.features.alignment.slots import LEAST_CLOSENESS
from sts_lib.features.alignment.swaps import Order, mark_swaps
from sts_lib.text.vocabulary import pair_bounds

CONFLICTS = ("negation", "antonym", "number", "swap", "detail")
NEGATION_CONFLICT, ANTONYM_CONFLICT, NUMBER_CONFLICT, SWAP_CONFLICT, DETAIL_CONFLICT = (
    1 << bit for bit in range(len(CONFLICTS))
)
SAME_CLAIM = np.float32(0.5)
"""A negated word contradicts its partner if their link is at least this strong."""
SWAP_CLOSENESS, LOOSE_SWAP_CLOSENESS = np.float32(0.7), np.float32(0.9)


def find_conflicts(
    sentences: Sentences, links: Links, closeness: np.ndarray | None = None
) -> np.ndarray:
    """By token, the conflicts that it takes part in.

    Close reading gives each pair's `closeness`, which a swap then needs, and marks numbers itself.
    """
    closeness = np.empty(0, np.float32) if closeness is None else closeness
    marks = np.zeros(len(links.partners), np.uint8)
    order = Order.with_room(sentences.tokens.longest_pair())
    _find_conflicts(sentences, links, closeness, order, marks)
    return marks


@inline
def _mark_negations(
    roles: np.ndarray,
    links: Links,
    start: int,
    end: int,
    other_start: int,
    other_end: int,
    marks: np.ndarray,
) -> None:
    """A negation conflicts if the other side says the negated thing, and does not negate it."""
    other_negates = other_implies = False
    for token in range(other_start, other_end):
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
            content += not roles[token] & STOP
            if links.reasons[token] == ANTONYM:  # "not open" and "closed"
                answered = True
            elif links.strengths[token] >= SAME_CLAIM and not roles[token] & STOP:
                shared += 1
                answered |= roles[links.partners[token]] & NEGATED != 0
        if not answered and (shared > 0 if other_negates else shared > 0 or content <= 1):
            marks[negator] |= NEGATION_CONFLICT


@inline
def _mark_antonyms(
    roles: np.ndarray, links: Links, start: int, middle: int, marks: np.ndarray
) -> None:
    for token in range(start, middle):
        partner = links.partners[token]
        if (
            links.reasons[token] == ANTONYM
            and links.reasons[partner] == ANTONYM
            and not (roles[token] ^ roles[partner]) & NEGATED
        ):
            marks[token] |= ANTONYM_CONFLICT
            marks[partner] |= ANTONYM_CONFLICT


@inline
def _lone_numbers(
    sentences: Sentences,
    start: int,
    end: int,
    other_start: int,
    other_end: int,
    mark: int,
    marks: np.ndarray,
) -> int:
    """Count, and mark, the numbers whose value the other side lacks."""
    count = 0
    for token in range(start, end):
        if sentences.roles[token] & NUMBER:
            found = False
            for other in range(other_start, other_end):
                found |= (
                    sentences.roles[other] & NUMBER != 0
                    and sentences.values[other] == sentences.values[token]
                )
            count += not found
            marks[token] |= 0 if found else mark
    return count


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
        sides = ((start, middle, middle, end), (middle, end, start, middle))
        if seen & NEGATOR:
            for side in sides:
                _mark_negations(roles, links, *side, marks)
        _mark_antonyms(roles, links, start, middle, marks)
        if (
            seen & NUMBER
            and not closely
            and _lone_numbers(sentences, *sides[0], 0, marks)
            and _lone_numbers(sentences, *sides[1], NUMBER_CONFLICT, marks)
        ):
            _lone_numbers(sentences, *sides[0], NUMBER_CONFLICT, marks)
        if not closely or closeness[pair] >= SWAP_CLOSENESS:
            loosely = closely and closeness[pair] >= LOOSE_SWAP_CLOSENESS
            bounds = (start, middle, end)
            mark_swaps(sentences, links, bounds, (closely, loosely), order, SWAP_CONFLICT, marks)
