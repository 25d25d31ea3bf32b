"""Each differing word's counterpart on the other side, and how the two are related as things."""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.simd import prefetch
from sts_lib.english.sentences import ARTICLE, STOP, Sentences
from sts_lib.english.spelling import is_british_for
from sts_lib.features.alignment.equivalents import OTHER_SPELLING
from sts_lib.features.alignment.links import (
    NO_PARTNER,
    SAME_STEM,
    SAME_WORD,
    SYNONYM,
    Leftovers,
    Links,
    set_link,
)
from sts_lib.features.alignment.slots import (
    LEAST_CLOSENESS,
    WIDEST_SLOT,
    Slots,
    closeness_of,
    find_slots,
    shared_anchors,
)
from sts_lib.features.alignment.traits import MOST_SENSES, Traits
from sts_lib.lexicon.strings import Strings
from sts_lib.lexicon.taxonomy import NO_SENSE
from sts_lib.text.vocabulary import pair_bounds

KIN = (
    "none",
    "category",
    "kind",
    "small kind",
    "concrete category",
    "concrete kind",
    "concrete small kind",
    "broader",
    "narrower",
    "same sense",
)
NO_KIN, CATEGORY, KIND, SMALL_KIND = range(4)
CONCRETE_CATEGORY, CONCRETE_KIND, CONCRETE_SMALL_KIND, BROADER, NARROWER, SAME_SENSE = range(4, 10)
"""Of all pairs of two words' senses, the highest counts."""
FIRM_LINK = np.float32(0.5)


class Counterparts(NamedTuple):
    """By token, for those that have no equal word, in pairs over LEAST_CLOSENESS; and by pair."""

    tokens: np.ndarray  # its partner if their link is firm, or else a word in its slot
    anchors: np.ndarray  # that the two share
    kin: np.ndarray
    phrase_senses: np.ndarray
    slots: Slots
    closeness: np.ndarray  # by pair


class _Known(NamedTuple):
    spelled: Strings
    traits: Traits
    nodes: np.ndarray
    phrase_senses: np.ndarray  # by token


def find_counterparts(
    sentences: Sentences,
    spelled: Strings,
    traits: Traits,
    nodes: np.ndarray,
    phrase_senses: np.ndarray,
    links: Links,
    left: Leftovers,
    notes: np.ndarray,
) -> Counterparts:
    """Linked words that prove to be two spellings of one become the same word."""
    count = len(notes)
    found = Counterparts(
        np.full(count, NO_PARTNER, np.int32),  # A phrase may link to a word that has an equal.
        np.empty(count, np.uint8),
        np.empty(count, np.uint8),
        phrase_senses,
        Slots.with_room(count),
        np.empty(sentences.tokens.pair_count, np.float32),
    )
    known = _Known(spelled, traits, nodes, phrase_senses)
    _find_counterparts(sentences, known, links, left, notes, found)
    return found


@inline
def _kin_of_senses(x: Any, y: Any) -> int:
    if x.first <= y.first < x.end:
        return SAME_SENSE if x.first == y.first else BROADER
    if y.first <= x.first < y.end:
        return NARROWER
    kin = CATEGORY * (x.category == y.category)
    if x.kind == y.kind != NO_SENSE:
        kin = KIND
    if x.parent == y.parent != NO_SENSE or x.small_kind == y.small_kind != NO_SENSE:
        kin = SMALL_KIND
    return kin + SMALL_KIND if kin and x.is_concrete and y.is_concrete else kin


@inline
def _kin(words: np.ndarray, known: _Known, i: int, j: int) -> int:
    """A word of a phrase has that phrase's sense."""
    of_i, of_j = max(known.phrase_senses[i], NO_SENSE), max(known.phrase_senses[j], NO_SENSE)
    traits = known.traits
    kin = NO_KIN
    for m in range(1 if of_i else traits.words[words[i]].sense_count):
        x = known.nodes[of_i] if of_i else traits.senses[words[i], m]
        for n in range(1 if of_j else traits.words[words[j]].sense_count):
            y = known.nodes[of_j] if of_j else traits.senses[words[j], n]
            kin = max(kin, _kin_of_senses(x, y))
    return kin


@inline
def _is_other_spelling(spelled: Strings, x: int, y: int) -> bool:
    data, offsets = spelled.data, spelled.offsets
    found = False
    for one, other in ((x, y), (y, x)):
        found |= is_british_for(
            data[offsets[one] : offsets[one + 1]], data[offsets[other] : offsets[other + 1]]
        )
    return found


@inline
def _slot_mate(roles: np.ndarray, links: Links, slots: Slots, token: int, other: np.ndarray) -> int:
    """Of the words left in its slot, the best placed; of two the later, a phrase's head."""
    best, best_rank = NO_PARTNER, 0
    for candidate in other:
        rank = 4 * shared_anchors(slots, token, candidate, WIDEST_SLOT)
        rank *= (links.reasons[candidate] != SAME_WORD) & (roles[candidate] & ARTICLE == 0)
        rank += (rank > 0) * (
            2 * ((roles[candidate] ^ roles[token]) & STOP == 0)
            + (links.partners[token] == candidate)
        )
        best, best_rank = (
            (int64(candidate), rank) if rank >= max(best_rank, 1) else (best, best_rank)
        )
    return best


@kernel
def _find_counterparts(
    sentences: Sentences,
    known: _Known,
    links: Links,
    left: Leftovers,
    notes: np.ndarray,
    out: Counterparts,
) -> None:
    words, roles, traits = sentences.tokens.words, sentences.roles, known.traits.words
    for pair in range(len(out.closeness)):
        for i in left.tokens[left.offsets[2 * pair] : left.offsets[2 * pair + 1]]:
            j = links.partners[i]
            if links.reasons[i] in (SAME_STEM, SYNONYM) and not notes[i]:
                x, y = traits[words[i]], traits[words[j]]
                is_near = x.initial == y.initial and x.ending == y.ending
                is_near |= x.letters == y.letters
                if is_near and _is_other_spelling(known.spelled, words[i], words[j]):
                    set_link(links, i, j, SAME_WORD)
                    set_link(links, j, i, SAME_WORD)
                    notes[i] = notes[j] = OTHER_SPELLING
        start, middle, end = pair_bounds(sentences.tokens.offsets, pair)
        out.closeness[pair] = closeness_of(roles, links, start, end)
        if out.closeness[pair] <= LEAST_CLOSENESS:
            continue
        for k in range(left.offsets[2 * pair], left.offsets[2 * pair + 2]):
            prefetch(known.traits.senses, MOST_SENSES * words[left.tokens[k]])
            prefetch(known.traits.senses, MOST_SENSES * words[left.tokens[k]] + MOST_SENSES - 1)
            prefetch(traits, words[left.tokens[k]])
        find_slots(roles, links, start, middle, end, out.slots)
        for text in range(2 * pair, 2 * pair + 2):
            other = left.tokens[left.offsets[text ^ 1] : left.offsets[(text ^ 1) + 1]]
            for token in left.tokens[left.offsets[text] : left.offsets[text + 1]]:
                counterpart = int64(links.partners[token])
                is_firm = links.strengths[token] >= FIRM_LINK
                if not is_firm and out.slots.widths[token] <= WIDEST_SLOT:
                    mate = _slot_mate(roles, links, out.slots, int64(token), other)
                    if mate != NO_PARTNER and not roles[token] & ARTICLE:
                        counterpart = mate
                out.tokens[token], out.anchors[token], out.kin[token] = counterpart, 0, NO_KIN
                if counterpart != NO_PARTNER:
                    out.anchors[token] = shared_anchors(out.slots, token, counterpart, WIDEST_SLOT)
                    is_paired = out.anchors[token] > 0 or links.partners[counterpart] == token
                    if is_paired and not (roles[token] | roles[counterpart]) & STOP:
                        out.kin[token] = _kin(words, known, int64(token), counterpart)
