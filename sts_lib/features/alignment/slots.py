"""Where each word stands, so that two words can be said to fill one slot.

An anchor is a word with a sure link. Two words share a slot on the left if the nearest anchors
before them are linked to each other, or if neither has one; and likewise on the right.
"""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64
from sts_lib.english.sentences import ARTICLE
from sts_lib.features.alignment.links import SAME_WORD, Links

SURE_LINK = np.float32(0.7)
LEAST_CLOSENESS = np.float32(0.49)
"""A looser pair has no slots to speak of: it gets no flag, and its differences are not read."""
WIDEST_SLOT = 3
"""Words between two anchors, articles aside."""
_START, _END = -1, -2


class Slots(NamedTuple):
    """By token. An anchor goes by its token in B, or by its partner's."""

    before: np.ndarray
    after: np.ndarray
    widths: np.ndarray  # the words between those two, itself among them and articles aside

    @classmethod
    def with_room(cls, tokens: int) -> "Slots":
        return cls(*np.empty((3, tokens), np.int32))


@inline
def is_anchor(links: Links, token: int) -> bool:
    mutual = links.partners[max(links.partners[token], 0)] == token
    return (links.reasons[token] == SAME_WORD) | (mutual & (links.strengths[token] >= SURE_LINK))


@inline
def closeness_of(roles: np.ndarray, links: Links, start: int, end: int) -> np.float32:
    """The share of a pair's words that are anchors, articles aside."""
    anchors = words = 0
    for token in range(start, end):
        counts = roles[token] & ARTICLE == 0
        anchors, words = anchors + (counts & is_anchor(links, token)), words + counts
    return np.float32(anchors) / np.float32(max(words, 1))


@inline
def find_slots(
    roles: np.ndarray, links: Links, start: int, middle: int, end: int, slots: Slots
) -> None:
    for first, last in ((start, middle), (middle, end)):
        name, width = _START, 0
        for token in range(first, last):
            counts = roles[token] & ARTICLE == 0
            sure = counts & is_anchor(links, token)
            slots.before[token], slots.widths[token] = name, width + 1
            own = int64(links.partners[token]) if token < middle else token
            slots.after[token] = own if sure else _END
            name, width = own if sure else name, 0 if sure else width + counts
        name, width = _END, 0
        for token in range(last - 1, first - 1, -1):
            own = int64(slots.after[token])
            slots.after[token] = name
            slots.widths[token] += width
            sure = own != _END
            name, width = (
                own if sure else name,
                0 if sure else width + (roles[token] & ARTICLE == 0),
            )


@inline
def shared_anchors(slots: Slots, i: int, j: int, widest: int) -> int:
    """On how many sides two words have the same anchor, in slots no wider than `widest`."""
    shared = int(slots.before[i] == slots.before[j]) + int(slots.after[i] == slots.after[j])
    return shared * (max(slots.widths[i], slots.widths[j]) <= widest)
