"""Marks swapped roles: X ... Y on one side and Y ... X on the other, each in the other's place."""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline, int64
from sts_lib.english.sentences import (
    ARTICLE,
    BE,
    BY,
    COORDINATOR,
    IN_LIST,
    NUMBER,
    POSSESSIVE,
    PRONOUN,
    STOP,
    SYMMETRIC,
    Sentences,
)
from sts_lib.features.alignment.columns import SWAP_CONFLICT
from sts_lib.features.alignment.links import NO_PARTNER, SYNONYM, UNMATCHED, Links
from sts_lib.text.vocabulary import pair_bounds

_EDGE = -1


class Order(NamedTuple):
    """Lays a pair's words out by place: an edge, A's, an edge, B's, an edge. Articles stay out."""

    tokens: np.ndarray
    words: np.ndarray
    roles: np.ndarray
    partners: np.ndarray  # the place of the word's one-to-one partner
    places: np.ndarray  # by token, from the pair's first
    firsts: np.ndarray  # by run: where, in A, words start whose partners also follow each other
    lasts: np.ndarray

    @classmethod
    def with_room(cls, tokens: int) -> Self:
        return cls(*np.empty((len(cls._fields), tokens + 4), np.int32))


@inline
def _lay_out(sentences: Sentences, links: Links, pair: int, order: Order) -> tuple[int, int]:
    """Fill `order`, and return the places of the middle and last edge."""
    start, middle, end = pair_bounds(sentences.tokens.offsets, pair)
    count = edge = middle_edge = 0
    for first, last in ((start, middle), (middle, end), (end, end)):
        middle_edge, edge = edge, count
        order.tokens[edge], order.words[edge], order.roles[edge] = _EDGE, _EDGE, 0
        count += 1
        for token in range(first, last):
            if not sentences.roles[token] & ARTICLE:
                order.tokens[count], order.places[token - start] = token, count
                order.words[count] = sentences.tokens.words[token]
                order.roles[count] = sentences.roles[token]
                count += 1
    for place in range(count):
        token, order.partners[place] = order.tokens[place], NO_PARTNER
        if token != _EDGE and UNMATCHED < links.reasons[token] <= SYNONYM:
            partner = links.partners[token]
            if links.partners[partner] == token and not sentences.roles[partner] & ARTICLE:
                order.partners[place] = order.places[partner - start]
    return middle_edge, edge


@inline
def _find_runs(order: Order, middle_edge: int) -> int:
    runs = 0
    for place in range(1, middle_edge):
        if order.partners[place] != NO_PARTNER:
            if order.partners[place] != order.partners[place - 1] + 1:
                order.firsts[runs] = place
                runs += 1
            order.lasts[runs - 1] = place
    return runs


@inline
def _neighbour(order: Order, place: int, direction: int, loosely: bool) -> int:
    """Return the next place. `loosely` skips a stop word but for `by`, which turns roles round."""
    place += direction
    is_skipped = loosely and order.roles[place] & (STOP | BY | PRONOUN) == STOP
    return place + direction if is_skipped else place


@inline
def _alike(order: Order, in_a: int, in_b: int, direction: int, loosely: bool) -> bool:
    """Say whether two words have the same neighbour in that direction."""
    for x in (in_a + direction, _neighbour(order, in_a, direction, loosely)):
        for y in (in_b + direction, _neighbour(order, in_b, direction, loosely)):
            if order.partners[x] == y or order.words[x] == order.words[y]:
                return True
    return False


@inline
def _keep_their_roles(order: Order, x_first: int, x_last: int, y_first: int, y_last: int) -> bool:
    """Say whether X and Y are one word in two places, or as in `in Rome in 1990`."""
    x_roles = y_roles = 0
    for place in range(x_first, x_last + 1):
        x_roles |= order.roles[place]
    for place in range(y_first, y_last + 1):
        y_roles |= order.roles[place]
    one_preposition = y_first == x_last + 2 and order.words[x_first - 1] == order.words[x_last + 1]
    return (one_preposition and (x_roles ^ y_roles) & NUMBER != 0) or (
        x_first == x_last and y_first == y_last and order.words[x_first] == order.words[y_first]
    )


@inline
def _can_play_a_role(order: Order, first: int, last: int) -> bool:
    found = False
    for place in range(first, last + 1):
        found |= order.roles[place] & (STOP | PRONOUN) != STOP
    return found


@inline
def _is_symmetric(order: Order, x_first: int, x_last: int, y_first: int, y_last: int) -> bool:
    """Say whether X and Y are items of one list, or joined by a relation like `meets`.

    Items may share words, as in `match fixing and spot fixing`, or `in May and in June`.
    """
    start, end = x_last + 1, y_first
    related = not order.roles[y_last + 1] & POSSESSIVE
    for place in range(start, end):
        related &= order.roles[place] & SYMMETRIC != 0
    while (
        start < end
        and order.words[start] == order.words[y_last + start - x_last]
        and not order.roles[start] & (IN_LIST | COORDINATOR)
    ):
        start += 1
    while (
        start < end
        and order.words[end - 1] == order.words[x_first + end - 1 - y_first]
        and not order.roles[end] & IN_LIST
    ):
        end -= 1
    listed = order.roles[start] & (IN_LIST | COORDINATOR) != 0 and order.roles[end] & IN_LIST != 0
    for place in range(start, end):
        listed &= order.roles[place] & (STOP | COORDINATOR) != STOP
    return related or listed


@inline
def _are_swapped(
    order: Order, x_first: int, x_last: int, y_first: int, y_last: int, loosely: bool
) -> bool:
    """Say whether each has a neighbour that the other had, with one such between the two."""
    x_first_b, x_last_b = int64(order.partners[x_first]), int64(order.partners[x_last])
    y_first_b, y_last_b = int64(order.partners[y_first]), int64(order.partners[y_last])
    before_first = _alike(order, x_first, y_first_b, -1, loosely)
    after_first = _alike(order, x_last, y_last_b, 1, loosely)
    before_second = _alike(order, y_first, x_first_b, -1, loosely)
    after_second = _alike(order, y_last, x_last_b, 1, loosely)
    return (
        (after_first or before_second)
        and (before_first or after_first)
        and (before_second or after_second)
        and _can_play_a_role(order, x_first, x_last)
        and _can_play_a_role(order, y_first, y_last)
        and not _is_symmetric(order, x_first, x_last, y_first, y_last)
        and not _is_symmetric(order, y_first_b, y_last_b, x_first_b, x_last_b)
    )


@inline
def _subject(order: Order, verb: int) -> int:
    place = verb - 1
    while order.roles[place] & BE:
        place -= 1
    return place


@inline
def _mark(order: Order, first: int, last: int, marks: np.ndarray) -> None:
    for place in range(first, last + 1):
        marks[order.tokens[place]] |= SWAP_CONFLICT
        marks[order.tokens[order.partners[place]]] |= SWAP_CONFLICT


@inline
def mark_swaps(
    sentences: Sentences,
    links: Links,
    pair: int,
    closely: bool,
    loosely: bool,
    order: Order,
    marks: np.ndarray,
) -> None:
    """Mark a pair's swaps. It may be read `closely`, and have its neighbours compared `loosely`."""
    middle_edge, last_edge = _lay_out(sentences, links, pair, order)
    runs = _find_runs(order, middle_edge)
    for y in range(1, runs):
        y_first, y_last = int64(order.firsts[y]), int64(order.lasts[y])
        for x in range(y):
            x_first, x_last = int64(order.firsts[x]), int64(order.lasts[x])
            if order.partners[x_first] <= order.partners[y_first]:
                continue
            if closely and _keep_their_roles(order, x_first, x_last, y_first, y_last):
                continue
            are_apart = y_first > x_last + 3
            if _are_swapped(order, x_first, x_last, y_first, y_last, loosely and are_apart):
                _mark(order, x_first, x_last, marks)
                _mark(order, y_first, y_last, marks)
    # `X was seen by Y` against `X saw Y` swaps roles with no change of order.
    for verb in range(1, last_edge - 1):
        active = int64(order.partners[verb])
        if order.roles[verb + 1] & BY and order.roles[verb - 1] & BE and active != NO_PARTNER:
            subject, agent = _subject(order, verb), verb + 2
            keeps_subject = order.partners[subject] == _subject(order, active)
            if keeps_subject and order.partners[agent] == active + 1:
                _mark(order, subject, subject, marks)
                _mark(order, agent, agent, marks)
