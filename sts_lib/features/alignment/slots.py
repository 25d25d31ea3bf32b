"""Finds where each word stands, so that two words can be said to fill one slot.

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
"""A slot has at most this many words between its two anchors, articles aside."""
_START, _END = -1, -2


class Slots(NamedTuple):
    """Each array is by token. An anchor goes by its token in B, or by its partner's."""

    before: np.ndarray
    after: np.ndarray
    widths: np.ndarray  # the words between those two, itself among them and articles aside


@inline
def is_anchor(links: Links, token: int) -> bool:
    mutual = links.partners[max(links.partners[token], 0)] == token
    return (links.reasons[token] == SAME_WORD) | (mutual & (links.strengths[token] >= SURE_LINK))


@inline
def closeness_of(roles: np.ndarray, links: Links, start: int, end: int) -> np.float32:
    """Return the share of a pair's words that are anchors, articles aside."""
    anchors = words = 0
    for token in range(start, end):
        counts = roles[token] & ARTICLE == 0
        is_sure = counts & is_anchor(links, token)
        anchors, words = anchors + is_sure, words + counts  # An `if` on each word is slower.
    return np.float32(anchors) / np.float32(max(words, 1))


@inline
def find_slots(
    roles: np.ndarray, links: Links, start: int, middle: int, end: int, slots: Slots
) -> None:
    for first, last in ((start, middle), (middle, end)):
        name, width = _START, 0
        for token in range(first, last):
            slots.before[token], slots.after[token], slots.widths[token] = name, _END, width + 1
            if roles[token] & ARTICLE:
                continue
            if is_anchor(links, token):
                name, width = int64(links.partners[token]) if token < middle else token, 0
                slots.after[token] = name  # The pass backward reads it here.
            else:
                width += 1
        name, width = _END, 0
        for token in range(last - 1, first - 1, -1):
            own, slots.after[token] = int64(slots.after[token]), name
            slots.widths[token] += width
            if own != _END:
                name, width = own, 0
            elif not roles[token] & ARTICLE:
                width += 1


@inline
def shared_anchors(slots: Slots, i: int, j: int, widest: int) -> int:
    """Count the sides on which two words have the same anchor, in slots no wider than `widest`."""
    shared = int(slots.before[i] == slots.before[j]) + int(slots.after[i] == slots.after[j])
    return shared if max(slots.widths[i], slots.widths[j]) <= widest else 0
