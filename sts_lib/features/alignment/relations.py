"""How two different words are related, found by joining them on keys.

Each word carries one list of keys: its stem, lemmas, synsets, paraphrases and so on, each tagged
with the role in which the word holds it. Two words that hold one key are related as their two roles
say: if both hold a synset as a SENSE they are synonyms, and if one holds it as an ANTONYM, opposed.
"""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import Ragged, all_grown, row_of
from sts_lib.compiled.multimap import END, Multimap, clear, first_entry, next_entry, put, value_at
from sts_lib.compiled.simd import prefetch
from sts_lib.english import words as english
from sts_lib.english.sentences import STOP
from sts_lib.features.stems import LONGEST_WORD, stem_key
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.strings import ABSENT, Strings, find, hash_of
from sts_lib.lexicon.wordnet import FORM_SCRATCH, MAX_LEMMAS, WordNet, lemmatize
from sts_lib.text.vocabulary import Vocabulary, WordClasses

SAME_STEM, SYNONYMS, PARAPHRASES, ANTONYMS, LOOSE_ANTONYMS, EXCLUSIVE = (
    1 << bit for bit in range(6)
)
"""LOOSE_ANTONYMS (huge and tiny, ripe and unripe) count only where one takes the other's place, or
their vectors are close."""

# A key is `id << 6 | kind << 4 | role`. Keys that are equal above the role are one key.
ROLE_BITS = 4
_STEM, _SENSE, _ANTONYM, _POLE, _OPPOSITE_POLE, _ITSELF, _REPLACEMENT, _UNPREFIXED, _MEMBER = range(
    9
)
_OF_TEXT, _OF_LEMMA, _OF_SYNSET, _OF_PHRASE = (kind << ROLE_BITS for kind in range(4))
_ID_SHIFT, _LISTED = 6, 1 << 24
"""Ids from _LISTED up stand for the lists in `english`, and lie above any lexicon's."""

RELATIONS = np.zeros((1 << ROLE_BITS, 1 << ROLE_BITS), np.uint8)
for _one, _other, _relation in (
    (_STEM, _STEM, SAME_STEM),
    (_SENSE, _SENSE, SYNONYMS),
    (_ITSELF, _REPLACEMENT, PARAPHRASES),
    (_SENSE, _ANTONYM, ANTONYMS),
    (_POLE, _OPPOSITE_POLE, LOOSE_ANTONYMS),
    (_STEM, _UNPREFIXED, LOOSE_ANTONYMS),
    (_MEMBER, _MEMBER, EXCLUSIVE),
):
    RELATIONS[_one, _other] = RELATIONS[_other, _one] = _relation

_ROLE, _SIEVE = (1 << ROLE_BITS) - 1, 4096
MAX_KEYS = 256
MAX_REPLACEMENTS = 32
FIRST_LEMMAS, NO_LEMMA = 4, -1
_NEGATIVE_PREFIXES = np.array(
    [[len(prefix), *prefix.ljust(3)] for prefix in (b"un", b"dis", b"non")]
)
_SHORTEST_UNPREFIXED = 4


class Resources(NamedTuple):
    wordnet: WordNet
    paraphrases: ParaphraseTable


class WordFacts(NamedTuple):
    in_wordnet: np.ndarray
    lemmas: np.ndarray  # the first FIRST_LEMMAS, or up to a NO_LEMMA


class _Scratch(NamedTuple):
    form: np.ndarray
    letters: np.ndarray
    lemmas: np.ndarray


class RelationRows:
    """By word: its keys. A stop word has no senses, or `in` would be an inch and `does` deer."""

    def __init__(
        self, vocabulary: Vocabulary, resources: Resources, stop_words: WordClasses
    ) -> None:
        self._vocabulary = vocabulary
        self._resources = resources
        self._classes = stop_words.flags
        self._listed = _listed_keys(vocabulary)
        self._scratch = _Scratch(
            np.empty(FORM_SCRATCH, np.uint8),
            np.empty(LONGEST_WORD, np.uint16),
            np.empty(MAX_LEMMAS, np.int32),
        )
        self.keys = Ragged(np.zeros(1, np.int32), np.empty(0, np.int64))
        self.facts = WordFacts(np.empty(0, np.bool_), np.empty((0, FIRST_LEMMAS), np.int32))
        self._filled = 0

    def update(self) -> None:
        count = self._vocabulary.word_count
        self.keys = self.keys.with_room(self._filled, count, MAX_KEYS)
        self.facts = all_grown(self.facts, count)
        _list_keys(
            self._vocabulary.words,
            self._filled,
            count,
            self._resources,
            self._classes,
            self._listed,
            self._scratch,
            self.keys,
            self.facts,
        )
        self._filled = count


def _listed_keys(vocabulary: Vocabulary) -> Ragged:
    groups = [[(forms, _OF_LEMMA | _STEM)] for forms in english.SAME_PRONOUN]
    groups += [[(members, _OF_LEMMA | _MEMBER)] for members in english.EXCLUSIVE_KINDS]
    keyed = [
        (words, (_LISTED + number) << _ID_SHIFT | role)
        for number, group in enumerate(groups)
        for words, role in group
    ]
    for number, (one, other) in enumerate(english.OPPOSITES):
        key = (_LISTED + number) << _ID_SHIFT | _OF_SYNSET
        keyed += [(one, key | _POLE), (other, key | _OPPOSITE_POLE)]
    ids = [vocabulary.ids(words) for words, _ in keyed]
    rows: list[list[int]] = [[] for _ in range(vocabulary.word_count)]
    for words, (_, key) in zip(ids, keyed, strict=True):
        for word in words:
            rows[word].append(key)
    return Ragged.of(rows)


@inline
def sense_key(synset: int) -> int:
    return int64(synset) << _ID_SHIFT | _OF_SYNSET | _SENSE


@inline
def _append(out: np.ndarray, count: int, ids: np.ndarray, tag: int) -> int:
    for k in range(min(len(ids), MAX_KEYS - count)):
        out[count + k] = int64(ids[k]) << _ID_SHIFT | tag
    return min(count + len(ids), MAX_KEYS)


@inline
def _negative_prefix(data: np.ndarray, start: int, end: int) -> int:
    for prefix in _NEGATIVE_PREFIXES:
        matches = end - start >= prefix[0] + _SHORTEST_UNPREFIXED
        for k in range(prefix[0] if matches else 0):
            matches &= data[start + k] == prefix[1 + k]
        if matches:
            return prefix[0]
    return 0


@kernel
def _list_keys(
    words: Strings,
    first: int,
    last: int,
    resources: Resources,
    classes: np.ndarray,
    listed: Ragged,
    scratch: _Scratch,
    keys: Ragged,
    facts: WordFacts,
) -> None:
    wordnet, table = resources
    for word in range(first, last):
        ahead = min(word + 2, last - 1)
        code = hash_of(words.data, int64(words.offsets[ahead]), int64(words.offsets[ahead + 1]))
        prefetch(wordnet.forms.slots, code & len(wordnet.forms.slots) - 1)
        prefetch(table.words.slots, code & len(table.words.slots) - 1)
        start, end = int64(words.offsets[word]), int64(words.offsets[word + 1])
        out, count = keys.values[keys.offsets[word] :], 0
        if word < len(listed.offsets) - 1:
            for key in row_of(listed, word):
                out[count] = key
                count += 1
        prefix = _negative_prefix(words.data, start, end)
        for skipped in range(1 + (prefix > 0)):
            key = stem_key(words.data, start + skipped * prefix, end, scratch.letters)[0]
            out[count] = (
                key >> _ID_SHIFT << _ID_SHIFT | _OF_TEXT | (_UNPREFIXED if skipped else _STEM)
            )
            count += 1
        lemmas = scratch.lemmas[
            : lemmatize(wordnet, words.data, start, end, scratch.form, scratch.lemmas)
        ]
        facts.in_wordnet[word] = len(lemmas) > 0
        for k in range(FIRST_LEMMAS):
            facts.lemmas[word, k] = lemmas[k] if k < len(lemmas) else NO_LEMMA
        count = _append(out, count, lemmas, _OF_LEMMA | _STEM)
        if not classes[min(word, len(classes) - 1)] & STOP:
            phrase = find(table.words, words.data, start, end)
            if phrase != ABSENT:
                out[count] = phrase << _ID_SHIFT | _OF_PHRASE | _ITSELF
                replacements = row_of(table.replacements, phrase)[:MAX_REPLACEMENTS]
                count = _append(out, count + 1, replacements, _OF_PHRASE | _REPLACEMENT)
            for lemma in lemmas:
                count = _append(out, count, row_of(wordnet.antonyms, lemma), _OF_SYNSET | _ANTONYM)
                count = _append(out, count, row_of(wordnet.poles, lemma), _OF_SYNSET | _POLE)
                count = _append(
                    out, count, row_of(wordnet.opposite_poles, lemma), _OF_SYNSET | _OPPOSITE_POLE
                )
                count = _append(out, count, row_of(wordnet.synsets, lemma), _OF_SYNSET | _SENSE)
        keys.offsets[word + 1] = keys.offsets[word] + count


class Join(NamedTuple):
    """Scratch for `relate`."""

    sieve: np.ndarray  # by a key's low bits: the last pass that saw it
    survivors: np.ndarray  # each a key, and the place of the word that holds it
    holders: Multimap
    related: np.ndarray

    @classmethod
    def with_room(cls, words: int) -> Self:
        survivors, related = (
            np.empty((words * MAX_KEYS + 1, 2), np.int64),
            np.empty(words * words // 4 + 1, np.uint8),
        )
        return cls(
            np.zeros(_SIEVE, np.int32), survivors, Multimap.with_room(words * MAX_KEYS), related
        )


@inline
def _sift(
    keys: Ragged, words: np.ndarray, tokens: np.ndarray, stamp: int, join: Join, count: int
) -> int:
    """Keep the keys that the sieve has under `stamp`, or a later one."""
    for place in range(len(tokens)):
        for key in row_of(keys, words[tokens[place]]):
            cell = key >> ROLE_BITS & _SIEVE - 1
            join.survivors[count, 0], join.survivors[count, 1] = key, place
            count += join.sieve[cell] >= stamp
    return count


@inline
def relate(
    keys: Ragged, words: np.ndarray, a: np.ndarray, b: np.ndarray, pair: int, join: Join
) -> None:
    """Set `join.related[i * len(b) + j]` to the relations of the tokens a[i] and b[j].

    Few keys are on both sides, so a sieve with no branches drops the rest before the real join.
    """
    join.related[: len(a) * len(b)] = 0
    stamp = 2 * pair + 1
    for token in b:
        for key in row_of(keys, words[token]):
            join.sieve[key >> ROLE_BITS & _SIEVE - 1] = stamp
    of_a = _sift(keys, words, a, stamp, join, 0)
    if of_a == 0:
        return
    for survivor in range(of_a):
        key = join.survivors[survivor, 0] >> ROLE_BITS
        join.sieve[key & _SIEVE - 1] = stamp + 1
        put(join.holders, key, survivor)
    for survivor in range(of_a, _sift(keys, words, b, stamp + 1, join, of_a)):
        key, j = join.survivors[survivor, 0], join.survivors[survivor, 1]
        entry = first_entry(join.holders, key >> ROLE_BITS)
        while entry != END:
            held = join.survivors[value_at(join.holders, entry)]
            join.related[held[1] * len(b) + j] |= RELATIONS[key & _ROLE, held[0] & _ROLE]
            entry = next_entry(join.holders, entry)
    clear(join.holders)
