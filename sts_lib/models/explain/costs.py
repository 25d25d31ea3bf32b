"""What each difference between two texts costs.

A difference can be undone: B's words give way to A's, or words that one side alone has are taken
out. Its cost is its Shapley value: the score that undoing it gains, averaged over the orders in
which all of them might be undone. So the costs add up to what the pair lacks of 5.
"""

from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np

from sts_lib.features.alignment.aligner import Alignment
from sts_lib.features.alignment.links import SAME_WORD
from sts_lib.models.explain.groups import Group, groups_of
from sts_lib.models.scorer import TOP_SCORE
from sts_lib.text.vocabulary import Tokens

EVERY_ORDER_UP_TO = 5
"""Differences. Of more, some orders are drawn, always the same."""
MOST_ORDERS, MOST_TOKENS = 64, 400_000
"""The second bounds the text that is scored for one explanation. To keep to it, the neighbouring
differences of very long texts are undone together, and share their cost."""
LEAST_COST = 0.005


def _orders(count: int, length: int) -> np.ndarray:
    if count <= EVERY_ORDER_UP_TO:
        return np.array(list(permutations(range(count))), np.int64)
    random, half = np.random.default_rng(0), MOST_TOKENS // (2 * count * length)
    drawn = [random.permutation(count) for _ in range(np.clip(half, 1, MOST_ORDERS // 2))]
    return np.array([*drawn, *(order[::-1] for order in drawn)])


def _have_moved(groups: list[Group], alignment: Alignment, middle: int) -> list[bool]:
    """Say of each group whether its link crosses another, though it is in no conflict.

    To undo it, both sides lose their words. A's words in B's place would make nonsense, such as
    `went up prices`, and the order of words would be blamed for that.
    """
    links = alignment.links
    equal = np.flatnonzero(links.reasons[:middle] == SAME_WORD)
    ends = [(first[0], second[0]) for first, second, _ in groups if first and second]
    in_a, in_b = np.array([*zip(equal, links.partners[equal], strict=True), *ends]).reshape(-1, 2).T
    return [
        bool(first and second)
        and not alignment.conflicts[first + second].any()
        and bool(((in_a - first[0]) * (in_b - second[0]) < 0).any())
        for first, second, _ in groups
    ]


def costed_groups(
    tokens: Tokens, alignment: Alignment, score: Callable[[Tokens], np.ndarray]
) -> Sequence[Group]:
    """Of one pair. A last group with no words has the cost of their order, if that has any."""
    assert alignment.notes is not None
    words_in_a, places = int(alignment.sentences.tokens.offsets[1]), alignment.sentences.positions
    groups = groups_of(alignment.links, alignment.notes, words_in_a)
    have_moved = _have_moved(groups, alignment, words_in_a)
    count = min(len(groups), MOST_TOKENS // (2 * len(tokens.words) + 1))
    bundles = np.array_split(np.arange(len(groups)), count) if count else []
    orders, middle = _orders(count, len(tokens.words)), int(tokens.offsets[1])

    def undone(numbers: frozenset[int]) -> tuple[list[int], list[int]]:
        stands_for = [[token] for token in range(len(tokens.words))]
        for k in (k for number in numbers for k in bundles[number]):
            first, second, _ = groups[k]
            for word in first + second:
                stands_for[places[word]] = []
            if first and second and not have_moved[k]:
                stands_for[places[first[0]]] = places[first].tolist()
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
