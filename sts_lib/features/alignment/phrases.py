"""Phrasal verbs and WordNet's other entries of several words, linked to their synonyms."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.compiled.simd import prefetch
from sts_lib.english.sentences import STARTS_CLAUSE, STOP, Sentences
from sts_lib.features.alignment.equivalents import PHRASE, is_worth_reading
from sts_lib.features.alignment.links import SYNONYM, UNMATCHED, Leftovers, Links
from sts_lib.features.alignment.relations import sense_key
from sts_lib.features.alignment.traits import PARTICLE, look_alike
from sts_lib.lexicon.strings import ABSENT, Strings, find
from sts_lib.lexicon.taxonomy import LONGEST_PHRASE, Taxonomy, extended, filter_bits

STRENGTH = np.float32(0.85)
FARTHEST_PARTICLE = 4
"""The most words that a particle can be from its verb."""
COMMONEST_SENSES = 5
"""Of a phrase, those that a single word may share."""
OTHER_PHRASE = -1
_ROOM, _SPACE = 96, ord(" ")
_PLACE = np.dtype([(name, np.int32) for name in ("phrase", "first", "second", "end")])
"""A phrase is the word `first`, and the words `second` to `end - 1`. While it is only
proposed, `end` holds the number of its text."""


class _Found(NamedTuple):
    offsets: np.ndarray  # by text
    places: np.ndarray


class _Text(NamedTuple):
    sentences: Sentences
    spelled: Strings
    traits: np.ndarray
    taxonomy: Taxonomy
    links: Links
    letters: np.ndarray  # scratch


def link_phrases(
    sentences: Sentences,
    spelled: Strings,
    traits: np.ndarray,
    taxonomy: Taxonomy,
    keys: Ragged,
    links: Links,
    left: Leftovers,
    notes: np.ndarray,
) -> np.ndarray:
    """Add to `links` and `notes`. Returns, by token, the sense of the noun phrase that it is in,
    OTHER_PHRASE, or NO_SENSE."""
    senses, room = np.zeros(len(notes), np.int32), int(left.offsets[-1]) + 1
    text = _Text(sentences, spelled, traits, taxonomy, links, np.empty(_ROOM, np.uint8))
    found = _Found(np.zeros_like(left.offsets), np.empty(FARTHEST_PARTICLE * room + room, _PLACE))
    _link_phrases(text, keys, left, found, notes, senses)
    return senses


@inline
def _hash(text: _Text, state: int, token: int) -> int:
    return extended(state, text.traits[text.sentences.tokens.words[token]].hash)


@inline
def _propose(text: _Text, first: int, second: int, side: int, found: _Found, count: int) -> int:
    """Keep two words if the filter has them, as a phrase or as the start of one. No branch."""
    place = found.places[count]
    place.first, place.second, place.end = first, second, side
    cell, as_phrase, as_start = filter_bits(_hash(text, _hash(text, 0, first), second))
    bits = text.taxonomy.phrase_filter[cell]
    return count + ((bits & as_phrase == as_phrase) | (bits & as_start == as_start))


@inline
def _propose_all(text: _Text, left: Leftovers, found: _Found) -> int:
    """Around each word that has no equal, of all the texts, so that the cache misses overlap."""
    offsets, words, count = text.sentences.tokens.offsets, text.sentences.tokens.words, 0
    for side in range(len(offsets) - 1):
        is_all_said = left.offsets[side ^ 1] == left.offsets[(side ^ 1) + 1]
        if is_all_said or not is_worth_reading(offsets, left, side >> 1):
            continue
        start, last, done = int64(offsets[side]), int64(offsets[side + 1]) - 1, -1
        for k in range(left.offsets[side], left.offsets[side + 1]):
            token = int64(left.tokens[k])
            if text.traits[words[token]].flags & PARTICLE:
                for verb in range(max(token - FARTHEST_PARTICLE, start), token - 1):
                    count = _propose(text, verb, token, side, found, count)
            before = _propose(text, max(token - 1, start), token, side, found, count)
            count = before if (token > start) & (token - 1 != done) else count
            after = _propose(text, token, min(token + 1, last), side, found, count)
            count, done = after if token < last else count, token
    return count


@inline
def _look_up(text: _Text, first: int, second: int, end: int) -> int:
    words, spelled, length, token = text.sentences.tokens.words, text.spelled, 0, first
    while token < end:
        start, stop = spelled.offsets[words[token]], spelled.offsets[words[token] + 1]
        if length + stop - start >= _ROOM:
            return ABSENT
        for at in range(start, stop):
            text.letters[length] = spelled.data[at]
            length += 1
        text.letters[length] = _SPACE
        length, token = length + 1, max(token + 1, second)
    return find(text.taxonomy.phrases, text.letters, 0, length - 1)


@inline
def _longest_phrase(text: _Text, first: int, second: int, end: int) -> tuple[int, int]:
    """The phrase and its end, or ABSENT. Stop words alone make none."""
    roles, state, best_end = text.sentences.roles, _hash(text, 0, first), 0
    all_stop = roles[first] & STOP
    for token in range(second, min(end, second + LONGEST_PHRASE - 1)):
        if roles[token] & STARTS_CLAUSE:
            break
        state, all_stop = _hash(text, state, token), all_stop & roles[token]
        cell, as_phrase, as_start = filter_bits(state)
        if text.taxonomy.phrase_filter[cell] & as_phrase == as_phrase and not all_stop:
            best_end = token + 1
        if text.taxonomy.phrase_filter[cell] & as_start != as_start:
            break
    return (_look_up(text, first, second, best_end) if best_end else ABSENT), best_end


@inline
def _find_phrases(text: _Text, left: Leftovers, found: _Found) -> None:
    offsets, count = text.sentences.tokens.offsets, 0
    for k in range(_propose_all(text, left, found)):
        proposed = found.places[k]
        first, second, side = int64(proposed.first), int64(proposed.second), int64(proposed.end)
        phrase, end = _longest_phrase(text, first, second, int64(offsets[side + 1]))
        if phrase != ABSENT:
            place = found.places[count]
            place.phrase, place.first, place.second, place.end = phrase, first, second, end
            count += 1
            found.offsets[side + 1] = count
            prefetch(text.taxonomy.phrase_synsets.offsets, phrase)
            prefetch(text.taxonomy.phrase_senses, phrase)
    for side in range(len(offsets) - 1):
        found.offsets[side + 1] = max(found.offsets[side + 1], found.offsets[side])


@inline
def _link(links: Links, notes: np.ndarray, token: int, partner: int) -> None:
    if links.reasons[token] == UNMATCHED:
        links.partners[token], links.reasons[token], notes[token] = partner, SYNONYM, PHRASE
        links.strengths[token], links.likeness[token] = STRENGTH, STRENGTH * STRENGTH


@inline
def _synonym(
    text: _Text, keys: Ragged, phrase: int, left: Leftovers, found: _Found, side: int
) -> tuple[int, bool]:
    """On that side, a phrase's first word or a word with no equal that shares a synset with it."""
    synsets, words = text.taxonomy.phrase_synsets, text.sentences.tokens.words
    own = row_of(synsets, phrase)
    for k in range(found.offsets[side], found.offsets[side + 1]):
        for other in row_of(synsets, found.places[k].phrase):
            for synset in own:
                if other == synset:
                    return int64(found.places[k].first), True
    for synset in own[:COMMONEST_SENSES]:
        for k in range(left.offsets[side], left.offsets[side + 1]):
            token, shares = int64(left.tokens[k]), False
            for key in row_of(keys, words[token]):
                shares |= key == sense_key(synset)
            if shares:
                return token, False
    return ABSENT, False


@inline
def _is_one_word(text: _Text, i: int, j: int) -> bool:
    """Two forms or spellings of a phrase's first word, which a link of their own serves better."""
    words = text.sentences.tokens.words
    is_left = text.links.reasons[i] == text.links.reasons[j] == UNMATCHED
    return is_left and look_alike(text.traits[words[i]], text.traits[words[j]])


@kernel
def _link_phrases(
    text: _Text, keys: Ragged, left: Leftovers, found: _Found, notes: np.ndarray, senses: np.ndarray
) -> None:
    _find_phrases(text, left, found)
    for side in range(len(found.offsets) - 1):
        for k in range(found.offsets[side], found.offsets[side + 1]):
            place = found.places[k]
            partner, is_phrase = _synonym(text, keys, int64(place.phrase), left, found, side ^ 1)
            if is_phrase and _is_one_word(text, int64(place.first), partner):
                continue
            if partner != ABSENT and not is_phrase:
                _link(text.links, notes, partner, int64(place.first))
            for token in range(place.second - 1, place.end):
                word = int64(place.first) if token < place.second else token
                senses[word] = text.taxonomy.phrase_senses[place.phrase] or OTHER_PHRASE
                if partner != ABSENT:
                    _link(text.links, notes, word, partner)
