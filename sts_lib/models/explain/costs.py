"""What each difference between two texts costs.

A difference can be undone: B's words give way to A's, or words that one side alone has are taken
out. Its cost is its Shapley value: the score that undoing it gains, averaged over the orders in
which all of them might be undone. So the costs add up to what the pair lacks of 5.
"""

from collections.abc import Callable, Sequence
from itertools import groupby, permutations
from typing import NamedTuple

import numpy as np

from sts_lib.features.alignment.aligner import Alignment
from sts_lib.features.alignment.links import NO_PARTNER, REPEATED, SAME_WORD, UNMATCHED
from sts_lib.models.scorer import TOP_SCORE
from sts_lib.text.vocabulary import Tokens

EVERY_ORDER_UP_TO = 5
"""Differences. Of more, some orders are drawn, always the same."""
MOST_ORDERS, MOST_TOKENS = 64, 400_000
"""The second bounds the text that is scored for one explanation. To keep to it, the neighbouring
differences of very long texts are undone together, and share their cost."""
LEAST_COST = 0.005


class Group(NamedTuple):
    """The words of one difference, as tokens of the alignment, and what they cost."""

    first: list[int]
    second: list[int]
    cost: float = 0


def _groups(alignment: Alignment) -> list[Group]:
    """A link that both words chose, with the words that lean on it; or a run of the other words."""
    links, (_, middle, end) = alignment.links, alignment.sentences.tokens.offsets.tolist()
    partners, notes = links.partners.tolist(), alignment.notes
    assert notes is not None
    differs = ((links.reasons != SAME_WORD) | (notes > 0)).tolist()

    def key(token: int) -> tuple[int, bool] | None:
        partner = partners[token]
        if not differs[token]:
            return None
        if partner != NO_PARTNER and links.reasons[token] not in (UNMATCHED, REPEATED):
            if partners[partner] == token:
                return min(token, partner), True
            if notes[token] and differs[partner] and partners[partners[partner]] == partner:
                return min(partner, partners[partner]), True
        return (0 if token < middle else middle), False

    groups: dict[int, Group] = {}
    for found, run in groupby(range(end), key):
        tokens = list(run)
        if found is not None:
            group = groups.setdefault(found[0] if found[1] else tokens[0], Group([], []))
            for token in tokens:
                (group.first if token < middle else group.second).append(token)
    return list(groups.values())


def _orders(count: int, length: int) -> np.ndarray:
    if count <= EVERY_ORDER_UP_TO:
        return np.array(list(permutations(range(count))), np.int64)
    random, half = np.random.default_rng(0), MOST_TOKENS // (2 * count * length)
    drawn = [random.permutation(count) for _ in range(np.clip(half, 1, MOST_ORDERS // 2))]
    return np.array([*drawn, *(order[::-1] for order in drawn)])


def costed_groups(
    tokens: Tokens, alignment: Alignment, score: Callable[[Tokens], np.ndarray]
) -> Sequence[Group]:
    """Of one pair. A last group with no words has the cost of their order, if that has any."""
    groups, places = _groups(alignment), alignment.sentences.positions
    count = min(len(groups), MOST_TOKENS // (2 * len(tokens.words) + 1))
    bundles = np.array_split(np.arange(len(groups)), count) if count else []
    orders, middle = _orders(count, len(tokens.words)), int(tokens.offsets[1])

    def undone(numbers: frozenset[int]) -> tuple[list[int], list[int]]:
        stands_for = [[token] for token in range(len(tokens.words))]
        for first, second, _ in (groups[k] for number in numbers for k in bundles[number]):
            for word in second or first:
                stands_for[places[word]] = []
            if first and second:
                stands_for[places[second[0]]] = places[first].tolist()
        a, b = stands_for[:middle], stands_for[middle:]
        return [x for each in a for x in each], [x for each in b for x in each]

    steps = [[frozenset(order[:k]) for k in range(len(order) + 1)] for order in orders.tolist()]
    states = list(dict.fromkeys(state for order in steps for state in order))
    texts = [text for state in states for text in undone(state)]
    offsets = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    positions = np.array([token for text in texts for token in text], np.int32)
    scores = dict(zip(states, score(tokens.select(offsets, positions)).tolist(), strict=True))
    gains = np.diff([[scores[state] for state in order] for order in steps], axis=1)
    costs = np.take_along_axis(gains, np.argsort(orders, axis=1), axis=1).mean(axis=0)
    sizes = np.array(list(map(len, bundles)), np.int64)
    costs = np.repeat(costs / sizes, sizes)
    costed = [x._replace(cost=cost) for x, cost in zip(groups, costs.tolist(), strict=True)]
    rest = TOP_SCORE - scores[steps[0][-1]]
    return [*costed, Group([], [], rest)] if rest >= LEAST_COST else costed
