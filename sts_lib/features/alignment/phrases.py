"""Phrasal verbs and WordNet's other entries of several words, linked to their synonyms."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import int64, kernel, step
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.features.alignment.equivalents import PHRASE
from sts_lib.features.alignment.links import SYNONYM, UNMATCHED, Leftovers, Links
from sts_lib.features.alignment.relations import sense_key
from sts_lib.features.alignment.traits import PARTICLE
from sts_lib.lexicon.strings import ABSENT, Strings, find
from sts_lib.lexicon.taxonomy import LONGEST_PHRASE, Taxonomy, start_bit
from sts_lib.text.sentences import STARTS_CLAUSE, STOP, Sentences

STRENGTH = np.float32(0.85)
FARTHEST_PARTICLE = 4
"""Words from its verb."""
_ROOM, _SPACE = 96, ord(" ")
_PLACE = np.dtype([(name, np.int32) for name in ("phrase", "first", "second", "end")])
"""A phrase is the word `first`, and the words `second` to `end - 1`."""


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
    """Add to `links` and `notes`. Returns, by token, the sense of the noun phrase that it is in."""
    senses = np.zeros(len(notes), np.int32)
    text = _Text(sentences, spelled, traits, taxonomy, links, np.empty(_ROOM, np.uint8))
    found = np.empty(2 * sentences.tokens.longest_pair(), _PLACE)
    _link_phrases(text, keys, left, found, notes, senses)
    return senses


@step
def _may_start(text: _Text, first: int, second: int) -> bool:
    words = text.sentences.tokens.words
    bit = start_bit(text.traits[words[first]].hash, text.traits[words[second]].hash)
    return text.taxonomy.phrase_starts[bit >> 3] >> (bit & 7) & 1 != 0


@step
def _longest_phrase(text: _Text, first: int, second: int, end: int) -> tuple[int, int]:
    """The phrase and its end, or ABSENT."""
    words, spelled, roles = text.sentences.tokens.words, text.spelled, text.sentences.roles
    length, token, best, best_end, content = 0, first, ABSENT, 0, 0
    while token < min(end, second + LONGEST_PHRASE - 1):
        start, stop = spelled.offsets[words[token]], spelled.offsets[words[token] + 1]
        if length + stop - start >= _ROOM or (token > first and roles[token] & STARTS_CLAUSE):
            break
        for at in range(start, stop):
            text.letters[length] = spelled.data[at]
            length += 1
        content += not roles[token] & STOP
        if token > first and content:
            phrase = find(text.taxonomy.phrases, text.letters, 0, length)
            best, best_end = (best, best_end) if phrase == ABSENT else (phrase, token + 1)
        text.letters[length] = _SPACE
        length, token = length + 1, max(token + 1, second)
    return best, best_end


@step
def _find_phrases(
    text: _Text, own: np.ndarray, start: int, end: int, found: np.ndarray, count: int
) -> int:
    """Add those that start at a word with no equal, or just before it."""
    words, done = text.sentences.tokens.words, start
    for token in own:
        reach = FARTHEST_PARTICLE if text.traits[words[token]].flags & PARTICLE else 1
        for first in range(min(int64(token), end - 2), max(token - reach, done) - 1, -1):
            second = max(first + 1, int64(token))
            if _may_start(text, first, second):
                phrase, last = _longest_phrase(text, first, second, end)
                if phrase != ABSENT:
                    place = found[count]
                    place.phrase, place.first, place.second, place.end = phrase, first, second, last
                    count, done = count + 1, last
                    break
    return count


@step
def _link(links: Links, notes: np.ndarray, token: int, partner: int) -> None:
    if links.reasons[token] == UNMATCHED:
        links.partners[token], links.reasons[token], notes[token] = partner, SYNONYM, PHRASE
        links.strengths[token], links.likeness[token] = STRENGTH, STRENGTH * STRENGTH


@step
def _synonym(
    text: _Text, keys: Ragged, phrase: int, words: np.ndarray, phrases: np.ndarray
) -> tuple[int, bool]:
    """The first word of a phrase, or a word with no link, that shares a synset with the phrase."""
    synsets = text.taxonomy.phrase_synsets
    for synset in row_of(synsets, phrase):
        for place in phrases:
            for other in row_of(synsets, place.phrase):
                if other == synset:
                    return int64(place.first), True
        for token in words:
            shares = False
            for key in row_of(keys, text.sentences.tokens.words[token]):
                shares |= key == sense_key(synset)
            if shares:
                return int64(token), False
    return ABSENT, False


@kernel
def _link_phrases(
    text: _Text,
    keys: Ragged,
    left: Leftovers,
    found: np.ndarray,
    notes: np.ndarray,
    senses: np.ndarray,
) -> None:
    offsets, links = text.sentences.tokens.offsets, text.links
    for pair in range(len(offsets) // 2):
        count = count_a = 0
        for side in range(2 * pair, 2 * pair + 2):
            own = left.tokens[left.offsets[side] : left.offsets[side + 1]]
            count_a = count
            count = _find_phrases(
                text, own, int64(offsets[side]), int64(offsets[side + 1]), found, count
            )
        for k in range(count):
            place, side = found[k], 2 * pair + (k < count_a)
            other = left.tokens[left.offsets[side] : left.offsets[side + 1]]
            phrases = found[count_a:count] if k < count_a else found[:count_a]
            partner, is_phrase = _synonym(text, keys, int64(place.phrase), other, phrases)
            if partner != ABSENT and not is_phrase:
                _link(links, notes, partner, int64(place.first))
            for token in range(place.second - 1, place.end):
                word = int64(place.first) if token < place.second else token
                senses[word] = text.taxonomy.phrase_senses[place.phrase]
                if partner != ABSENT:
                    _link(links, notes, word, partner)
