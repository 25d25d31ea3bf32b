"""Links phrasal verbs, and WordNet's other entries of several words, to their synonyms."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.compiled.simd import prefetch
from sts_lib.english.sentences import STARTS_CLAUSE, STOP
from sts_lib.features.alignment.equivalents import PHRASE, is_worth_reading
from sts_lib.features.alignment.evidence import Evidence, text_at, traits_at
from sts_lib.features.alignment.links import SYNONYM, UNMATCHED, Links, left_in
from sts_lib.features.alignment.relations import sense_key
from sts_lib.features.alignment.traits import PARTICLE, look_alike
from sts_lib.lexicon.strings import ABSENT, copy_items, find
from sts_lib.lexicon.taxonomy import LONGEST_PHRASE, Taxonomy, extended, filter_bits

STRENGTH = np.float32(0.85)
FARTHEST_PARTICLE = 4
"""A particle is at most this many words from its verb."""
COMMONEST_SENSES = 5
"""A single word may share only this many of a phrase's senses."""
OTHER_PHRASE = -1
_ROOM, _SPACE = 96, ord(" ")
_PLACE = np.dtype([(name, np.int32) for name in ("phrase", "first", "second", "end")])
"""A phrase is the word `first`, and the words `second` to `end - 1`. While it is only
proposed, `end` holds the number of its text."""


class _Found(NamedTuple):
    offsets: np.ndarray  # by text
    places: np.ndarray
    letters: np.ndarray  # scratch


def link_phrases(evidence: Evidence, taxonomy: Taxonomy, keys: Ragged) -> None:
    """Link the phrases that have a synonym on the other side, and fill in `phrase_senses`."""
    offsets = evidence.left.offsets
    places = np.empty((FARTHEST_PARTICLE + 1) * (int(offsets[-1]) + 1), _PLACE)
    found = _Found(np.zeros_like(offsets), places, np.empty(_ROOM, np.uint8))
    _link_phrases(evidence, taxonomy, keys, found)


@inline
def _may_start_phrase(evidence: Evidence, taxonomy: Taxonomy, first: int, second: int) -> bool:
    """Say whether the filter has two words, as a phrase or as the start of one."""
    state = extended(0, traits_at(evidence, first).hash)
    cell, as_phrase, as_start = filter_bits(extended(state, traits_at(evidence, second).hash))
    bits = taxonomy.phrase_filter[cell]
    return bits & as_phrase == as_phrase or bits & as_start == as_start


@inline
def _propose(found: _Found, count: int, first: int, second: int, text: int) -> int:
    place = found.places[count]
    place.first, place.second, place.end = first, second, text
    return count + 1


@inline
def _propose_all(evidence: Evidence, taxonomy: Taxonomy, found: _Found) -> int:
    """Propose phrases around each word that has no equal, and return how many there are."""
    offsets, left, count = evidence.sentences.tokens.offsets, evidence.left, 0
    for text in range(len(offsets) - 1):
        if len(left_in(left, text ^ 1)) == 0 or not is_worth_reading(offsets, left, text >> 1):
            continue
        start, last, done = int64(offsets[text]), int64(offsets[text + 1]) - 1, -1
        for k in range(left.offsets[text], left.offsets[text + 1]):
            token = int64(left.tokens[k])
            if traits_at(evidence, token).flags & PARTICLE:
                for verb in range(max(token - FARTHEST_PARTICLE, start), token - 1):
                    if _may_start_phrase(evidence, taxonomy, verb, token):
                        count = _propose(found, count, verb, token, text)
            is_new = token > start and token - 1 != done
            if is_new and _may_start_phrase(evidence, taxonomy, token - 1, token):
                count = _propose(found, count, token - 1, token, text)
            if token < last and _may_start_phrase(evidence, taxonomy, token, token + 1):
                count = _propose(found, count, token, token + 1, text)
            done = token
    return count


@inline
def _spell(evidence: Evidence, first: int, second: int, end: int, out: np.ndarray) -> int:
    """Write a phrase with spaces between its words, and return its length, or 0 if too long."""
    length, token = 0, first
    while token < end:
        if length + len(text_at(evidence, token)) >= _ROOM:
            return 0
        length = copy_items(text_at(evidence, token), out, length)
        out[length] = _SPACE
        length, token = length + 1, max(token + 1, second)
    return length - 1


@inline
def _phrase_end(evidence: Evidence, taxonomy: Taxonomy, first: int, second: int, end: int) -> int:
    """Return the end of the longest phrase that the filter has, or 0. Stop words alone are none."""
    roles, state = evidence.sentences.roles, extended(0, traits_at(evidence, first).hash)
    all_stop, best_end = roles[first] & STOP, 0
    for token in range(second, min(end, second + LONGEST_PHRASE - 1)):
        if roles[token] & STARTS_CLAUSE:
            break
        state, all_stop = extended(state, traits_at(evidence, token).hash), all_stop & roles[token]
        cell, as_phrase, as_start = filter_bits(state)
        if taxonomy.phrase_filter[cell] & as_phrase == as_phrase and not all_stop:
            best_end = token + 1
        if taxonomy.phrase_filter[cell] & as_start != as_start:
            break
    return best_end


@inline
def _find_phrases(evidence: Evidence, taxonomy: Taxonomy, found: _Found) -> None:
    """Fill `found`. All texts' phrases are proposed first, so that the cache misses overlap."""
    offsets, count = evidence.sentences.tokens.offsets, 0
    proposals = _propose_all(evidence, taxonomy, found)
    for k in range(proposals):
        proposed = found.places[k]
        first, second, text = int64(proposed.first), int64(proposed.second), int64(proposed.end)
        end = _phrase_end(evidence, taxonomy, first, second, int64(offsets[text + 1]))
        length = _spell(evidence, first, second, end, found.letters)
        phrase = find(taxonomy.phrases, found.letters[:length]) if length > 0 else ABSENT
        if phrase != ABSENT:
            place = found.places[count]
            place.phrase, place.first, place.second, place.end = phrase, first, second, end
            count += 1
            found.offsets[text + 1] = count
            prefetch(taxonomy.phrase_synsets.offsets, phrase)
            prefetch(taxonomy.phrase_senses, phrase)
    for text in range(len(offsets) - 1):
        found.offsets[text + 1] = max(found.offsets[text + 1], found.offsets[text])


@inline
def _link(links: Links, notes: np.ndarray, token: int, partner: int) -> None:
    if links.reasons[token] == UNMATCHED:
        links.partners[token], links.reasons[token], notes[token] = partner, SYNONYM, PHRASE
        links.strengths[token], links.likeness[token] = STRENGTH, STRENGTH * STRENGTH


@inline
def _synonymous_phrase(synsets: Ragged, phrase: int, found: _Found, text: int) -> int:
    """Return the first word of a phrase in that text which shares a synset with it, or ABSENT."""
    for k in range(found.offsets[text], found.offsets[text + 1]):
        for other in row_of(synsets, found.places[k].phrase):
            for synset in row_of(synsets, phrase):
                if other == synset:
                    return int64(found.places[k].first)
    return ABSENT


@inline
def _synonymous_word(evidence: Evidence, keys: Ragged, synsets: np.ndarray, text: int) -> int:
    """Return a word of that text which has no equal and one of the synsets, or ABSENT."""
    for synset in synsets[:COMMONEST_SENSES]:
        for token in left_in(evidence.left, text):
            for key in row_of(keys, evidence.sentences.tokens.words[token]):
                if key == sense_key(synset):
                    return int64(token)
    return ABSENT


@kernel
def _link_phrases(evidence: Evidence, taxonomy: Taxonomy, keys: Ragged, found: _Found) -> None:
    links, synsets = evidence.links, taxonomy.phrase_synsets
    _find_phrases(evidence, taxonomy, found)
    for text in range(len(found.offsets) - 1):
        for k in range(found.offsets[text], found.offsets[text + 1]):
            place = found.places[k]
            phrase, first = int64(place.phrase), int64(place.first)
            partner = _synonymous_phrase(synsets, phrase, found, text ^ 1)
            if partner == ABSENT:
                partner = _synonymous_word(evidence, keys, row_of(synsets, phrase), text ^ 1)
                if partner != ABSENT:
                    _link(links, evidence.notes, partner, first)
            else:  # Two forms of one first word are better served by a link of their own.
                are_left = links.reasons[first] == links.reasons[partner] == UNMATCHED
                if are_left and look_alike(
                    traits_at(evidence, first), traits_at(evidence, partner)
                ):
                    continue
            for token in range(place.second - 1, place.end):
                word = first if token < place.second else token
                evidence.phrase_senses[word] = taxonomy.phrase_senses[phrase] or OTHER_PHRASE
                if partner != ABSENT:
                    _link(links, evidence.notes, word, partner)
