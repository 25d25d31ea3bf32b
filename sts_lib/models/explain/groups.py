"""Which words of a pair make up each difference.

A model links each word to its best match, even if that word has a better one, or if the match is
faint. Marks and costs both come from the groups made here, so that they agree: a word that differs
has a partner if and only if its group has words on both sides.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from sts_lib.features.alignment.kin import FIRM_LINK
from sts_lib.features.alignment.links import ANTONYM, NO_PARTNER, SAME_WORD, Links
from sts_lib.features.alignment.slots import WIDEST_SLOT


class Group(NamedTuple):
    """The words of one difference, as tokens of the alignment, and what they cost."""

    first: list[int]
    second: list[int]
    cost: float = 0


def groups_of(links: Links, notes: np.ndarray, middle: int) -> list[Group]:
    """Group the words that differ, in their order. The second text starts at `middle`."""
    differs = (links.reasons != SAME_WORD) | (notes > 0)
    is_firm = (links.strengths >= FIRM_LINK) | (links.reasons >= ANTONYM) | (notes > 0)
    partners: list[int] = links.partners.tolist()
    linked = _linked_groups(partners, differs, is_firm, middle)

    def anchor(token: int) -> int:
        """Give a word that has a partner the number that the two share."""
        return linked[token].first[0] if token in linked else min(token, partners[token])

    slots: dict[tuple[int | None, int | None], list[Group]] = {}
    for start, end in ((0, middle), (middle, len(partners))):
        for is_free, tokens in groupby(range(start, end), lambda x: differs[x] and x not in linked):
            if is_free:
                run = list(tokens)
                before = anchor(run[0] - 1) if run[0] > start else None
                after = anchor(run[-1] + 1) if run[-1] + 1 < end else None
                group = Group(run, []) if run[0] < middle else Group([], run)
                slots.setdefault((before, after), []).append(group)
    groups = [group for token, group in linked.items() if token == group.first[0]]
    groups += [group for runs in slots.values() for group in _in_one_slot(runs)]
    return sorted(groups, key=lambda group: (group.first or group.second)[0])


def _linked_groups(
    partners: list[int], differs: np.ndarray, is_firm: np.ndarray, middle: int
) -> dict[int, Group]:
    """Join two words that chose each other, and then each other word that has a firm link."""
    tokens = [
        token
        for token, partner in enumerate(partners)
        if partner != NO_PARTNER and differs[token] and differs[partner]
    ]
    mutual = [token for token in tokens if partners[partners[token]] == token]
    groups: dict[int, Group] = {}
    for token in [*mutual, *(token for token in tokens if is_firm[token])]:
        if token not in groups:
            groups[token] = groups.setdefault(partners[token], Group([], []))
    for token, group in sorted(groups.items()):
        (group.first if token < middle else group.second).append(token)
    return groups


def _in_one_slot(runs: list[Group]) -> list[Group]:
    """Join a short run of each side, which have the same words before them and after them."""
    if len(runs) == 2:
        first, second = runs[0].first, runs[1].second
        if first and second and max(len(first), len(second)) <= WIDEST_SLOT:
            return [Group(first, second)]
    return runs
