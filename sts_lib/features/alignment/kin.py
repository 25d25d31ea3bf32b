"""Finds each differing word's counterpart on the other side, and how the two are related."""

from typing import Any

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.simd import prefetch
from sts_lib.english.sentences import ARTICLE, STOP
from sts_lib.english.spelling import is_british_for
from sts_lib.features.alignment.equivalents import OTHER_SPELLING
from sts_lib.features.alignment.evidence import Evidence, text_at, traits_at
from sts_lib.features.alignment.links import (
    NO_PARTNER,
    SAME_STEM,
    SAME_WORD,
    SYNONYM,
    left_in,
    set_link,
)
from sts_lib.features.alignment.slots import (
    LEAST_CLOSENESS,
    WIDEST_SLOT,
    closeness_of,
    find_slots,
    shared_anchors,
)
from sts_lib.features.alignment.traits import MOST_SENSES
from sts_lib.lexicon.taxonomy import NO_SENSE
from sts_lib.text.vocabulary import pair_bounds

NO_KIN, CATEGORY, KIND, SMALL_KIND = range(4)
CONCRETE_CATEGORY, CONCRETE_KIND, CONCRETE_SMALL_KIND, BROADER, NARROWER, SAME_SENSE = range(4, 10)
KIN_COUNT = SAME_SENSE + 1
"""Of all pairs of two words' senses, the highest counts."""
FIRM_LINK = np.float32(0.5)


@inline
def _kin_of_senses(x: Any, y: Any) -> int:
    if x.first <= y.first < x.end:
        return SAME_SENSE if x.first == y.first else BROADER
    if y.first <= x.first < y.end:
        return NARROWER
    kin = CATEGORY if x.category == y.category else NO_KIN
    if x.kind == y.kind != NO_SENSE:
        kin = KIND
    if x.parent == y.parent != NO_SENSE or x.small_kind == y.small_kind != NO_SENSE:
        kin = SMALL_KIND
    return kin + SMALL_KIND if kin and x.is_concrete and y.is_concrete else kin


@inline
def _senses(evidence: Evidence, nodes: np.ndarray, token: int) -> np.ndarray:
    """Return a word's senses. A word of a noun phrase has that phrase's sense alone."""
    sense, word = evidence.phrase_senses[token], evidence.sentences.tokens.words[token]
    if sense > NO_SENSE:
        return nodes[sense : sense + 1]
    return evidence.traits.senses[word][: traits_at(evidence, token).sense_count]


@inline
def _kin(evidence: Evidence, nodes: np.ndarray, i: int, j: int) -> int:
    kin = NO_KIN
    for x in _senses(evidence, nodes, i):
        for y in _senses(evidence, nodes, j):
            kin = max(kin, _kin_of_senses(x, y))
    return kin


@inline
def _link_other_spellings(evidence: Evidence, pair: int) -> None:
    """Make linked words the same word, if one is the British spelling of the other."""
    links, notes = evidence.links, evidence.notes
    for i in left_in(evidence.left, 2 * pair):
        j = links.partners[i]
        if links.reasons[i] in (SAME_STEM, SYNONYM) and not notes[i]:
            x, y = traits_at(evidence, i), traits_at(evidence, j)
            is_near = (x.initial == y.initial and x.ending == y.ending) or x.letters == y.letters
            one, other = text_at(evidence, i), text_at(evidence, j)
            if is_near and (is_british_for(one, other) or is_british_for(other, one)):
                set_link(links, i, j, SAME_WORD)
                set_link(links, j, i, SAME_WORD)
                notes[i] = notes[j] = OTHER_SPELLING


@inline
def _counterpart(evidence: Evidence, token: int, other: np.ndarray) -> int:
    """Return the word's partner if their link is firm, or else the best word left in its slot.

    Shared anchors rank first, then both or neither being stop words, then a link. Of two that
    rank alike the later wins, since it is the head of a phrase.
    """
    roles, links, slots = evidence.sentences.roles, evidence.links, evidence.slots
    best, best_rank = int64(links.partners[token]), 0
    is_firm = links.strengths[token] >= FIRM_LINK
    if is_firm or slots.widths[token] > WIDEST_SLOT or roles[token] & ARTICLE:
        return best
    for candidate in other:
        anchors = shared_anchors(slots, token, candidate, WIDEST_SLOT)
        if anchors and links.reasons[candidate] != SAME_WORD and not roles[candidate] & ARTICLE:
            is_alike = (roles[candidate] ^ roles[token]) & STOP == 0
            rank = 4 * anchors + 2 * int(is_alike) + int(links.partners[token] == candidate)
            if rank >= best_rank:
                best, best_rank = int64(candidate), rank
    return best


@kernel
def find_counterparts(evidence: Evidence, nodes: np.ndarray) -> None:
    """Find each pair's closeness, and for each word that differs, the word in its place."""
    words, roles = evidence.sentences.tokens.words, evidence.sentences.roles
    links, left, slots = evidence.links, evidence.left, evidence.slots
    for pair in range(len(evidence.closeness)):
        _link_other_spellings(evidence, pair)
        start, middle, end = pair_bounds(evidence.sentences.tokens.offsets, pair)
        evidence.closeness[pair] = closeness_of(roles, links, start, end)
        if evidence.closeness[pair] <= LEAST_CLOSENESS:
            continue
        for token in left.tokens[left.offsets[2 * pair] : left.offsets[2 * pair + 2]]:
            prefetch(evidence.traits.senses, MOST_SENSES * words[token])
            prefetch(evidence.traits.senses, MOST_SENSES * words[token] + MOST_SENSES - 1)
            prefetch(evidence.traits.words, words[token])
        find_slots(roles, links, start, middle, end, slots)
        for text in range(2 * pair, 2 * pair + 2):
            for token in left_in(left, text):
                other = _counterpart(evidence, int64(token), left_in(left, text ^ 1))
                evidence.counterparts[token] = other
                if other != NO_PARTNER:
                    evidence.anchors[token] = shared_anchors(slots, token, other, WIDEST_SLOT)
                    is_paired = evidence.anchors[token] > 0 or links.partners[other] == token
                    if is_paired and not (roles[token] | roles[other]) & STOP:
                        evidence.kin[token] = _kin(evidence, nodes, int64(token), other)
