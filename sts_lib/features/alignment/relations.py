"""Finds how two different words are related, by joining them on keys.

Each word carries one list of keys: its stem, lemmas, synsets, paraphrases and so on, each tagged
with the role in which the word holds it. Two words that hold one key are related as their two roles
say: if both hold a synset as a SENSE they are synonyms, and if one holds it as an ANTONYM, opposed.
"""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.compiled.multimap import END, Multimap, clear, first_entry, next_entry, put, value_at
from sts_lib.compiled.simd import prefetch
from sts_lib.english import words as english
from sts_lib.english.sentences import STOP
from sts_lib.features.stems import LONGEST_WORD, stem_key
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.strings import ABSENT, Strings, are_same, bytes_of, copy_items, find, hash_of
from sts_lib.lexicon.wordnet import FORM_SCRATCH, MAX_LEMMAS, WordNet, lemmatize
from sts_lib.text.vocabulary import Vocabulary, WordRows

SAME_STEM, SYNONYMS, PARAPHRASES, ANTONYMS, LOOSE_ANTONYMS, EXCLUSIVE = (
    1 << bit for bit in range(6)
)
"""LOOSE_ANTONYMS (huge and tiny, ripe and unripe) count only where one takes the other's place, or
their vectors are close."""

# A key is `id << 6 | kind << 4 | role`. Keys that are equal above the role are one key.
ROLE_BITS = 4
_STEM, _SENSE, _ANTONYM, _POLE, _OPPOSITE_POLE = range(5)
_ITSELF, _REPLACEMENT, _UNPREFIXED, _MEMBER = range(5, 9)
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
_NEGATIVE_PREFIXES = Ragged.of([b"un", b"dis", b"non"])
_SHORTEST_UNPREFIXED = 4
_KEY, _PLACE = range(2)


class Resources(NamedTuple):
    wordnet: WordNet
    paraphrases: ParaphraseTable


class WordFacts(NamedTuple):
    keys: Ragged
    in_wordnet: np.ndarray
    lemmas: np.ndarray  # the first FIRST_LEMMAS, or up to a NO_LEMMA


class _Sources(NamedTuple):
    resources: Resources
    classes: np.ndarray  # by word, as `Vocabulary.classes` gives them
    listed: Ragged  # by word: its keys from the lists in `english`
    form: np.ndarray  # The last three are scratch.
    letters: np.ndarray
    lemmas: np.ndarray


def relation_rows(
    vocabulary: Vocabulary, resources: Resources, classes: np.ndarray
) -> WordRows[WordFacts]:
    """Keep each word's keys. A stop word has no senses, or `in` would be an inch."""
    form, letters = np.empty(FORM_SCRATCH, np.uint8), np.empty(LONGEST_WORD, np.uint16)
    lemmas, listed = np.empty(MAX_LEMMAS, np.int32), _listed_keys(vocabulary)
    fill = partial(_list_keys, _Sources(resources, classes, listed, form, letters, lemmas))
    keys = Ragged(np.zeros(1, np.int32), np.empty(0, np.int64))
    facts = WordFacts(keys, np.empty(0, np.bool_), np.empty((0, FIRST_LEMMAS), np.int32))
    return WordRows(vocabulary, fill, facts, MAX_KEYS)


def _listed_keys(vocabulary: Vocabulary) -> Ragged:
    groups = [(forms, _STEM) for forms in english.SAME_PRONOUN]
    groups += [(members, _MEMBER) for members in english.EXCLUSIVE_KINDS]
    keyed = [
        (words, (_LISTED + number) << _ID_SHIFT | _OF_LEMMA | role)
        for number, (words, role) in enumerate(groups)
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
def _negative_prefix(word: np.ndarray) -> int:
    """Return the length of the word's negative prefix, or 0."""
    for k in range(len(_NEGATIVE_PREFIXES.offsets) - 1):
        prefix = row_of(_NEGATIVE_PREFIXES, k)
        if len(word) >= len(prefix) + _SHORTEST_UNPREFIXED and are_same(
            word[: len(prefix)], prefix
        ):
            return len(prefix)
    return 0


@inline
def _append_stem(
    out: np.ndarray, count: int, word: np.ndarray, letters: np.ndarray, role: int
) -> int:
    key, _ = stem_key(word, letters)
    out[count] = key >> _ID_SHIFT << _ID_SHIFT | _OF_TEXT | role
    return count + 1


@kernel
def _list_keys(sources: _Sources, words: Strings, first: int, last: int, facts: WordFacts) -> None:
    (wordnet, table), keys, classes = sources.resources, facts.keys, sources.classes
    for word in range(first, last):
        code = hash_of(bytes_of(words, min(word + 2, last - 1)))
        prefetch(wordnet.forms.slots, code & len(wordnet.forms.slots) - 1)
        prefetch(table.words.slots, code & len(table.words.slots) - 1)
        text, out, count = bytes_of(words, word), keys.values[keys.offsets[word] :], 0
        if word < len(sources.listed.offsets) - 1:
            count = copy_items(row_of(sources.listed, word), out, 0)
        count = _append_stem(out, count, text, sources.letters, _STEM)
        prefix = _negative_prefix(text)
        if prefix > 0:
            count = _append_stem(out, count, text[prefix:], sources.letters, _UNPREFIXED)
        lemma_count = lemmatize(wordnet, text, sources.form, sources.lemmas)
        lemmas, facts.in_wordnet[word] = sources.lemmas[:lemma_count], lemma_count > 0
        for k in range(FIRST_LEMMAS):
            facts.lemmas[word, k] = lemmas[k] if k < lemma_count else NO_LEMMA
        count = _append(out, count, lemmas, _OF_LEMMA | _STEM)
        if not classes[min(word, len(classes) - 1)] & STOP:
            phrase = find(table.words, text)
            if phrase != ABSENT:
                out[count] = phrase << _ID_SHIFT | _OF_PHRASE | _ITSELF
                replacements = row_of(table.replacements, phrase)[:MAX_REPLACEMENTS]
                count = _append(out, count + 1, replacements, _OF_PHRASE | _REPLACEMENT)
            for lemma in lemmas:
                count = _append(out, count, row_of(wordnet.antonyms, lemma), _OF_SYNSET | _ANTONYM)
                count = _append(out, count, row_of(wordnet.poles, lemma), _OF_SYNSET | _POLE)
                opposites = row_of(wordnet.opposite_poles, lemma)
                count = _append(out, count, opposites, _OF_SYNSET | _OPPOSITE_POLE)
                count = _append(out, count, row_of(wordnet.synsets, lemma), _OF_SYNSET | _SENSE)
        keys.offsets[word + 1] = keys.offsets[word] + count


class Join(NamedTuple):
    """This is the scratch of `relate`."""

    sieve: np.ndarray  # by a key's low bits: the last pass that saw it
    survivors: np.ndarray  # each a _KEY, and the _PLACE of the word that holds it
    holders: Multimap
    related: np.ndarray

    @classmethod
    def with_room(cls, words: int) -> Self:
        sieve, related = np.zeros(_SIEVE, np.int32), np.empty(words * words // 4 + 1, np.uint8)
        survivors = np.empty((words * MAX_KEYS + 1, 2), np.int64)
        return cls(sieve, survivors, Multimap.with_room(words * MAX_KEYS), related)


@inline
def _sift(
    keys: Ragged, words: np.ndarray, tokens: np.ndarray, stamp: int, join: Join, count: int
) -> int:
    """Keep the keys that the sieve has under `stamp`, or a later one."""
    for place in range(len(tokens)):
        for key in row_of(keys, words[tokens[place]]):
            survives = join.sieve[key >> ROLE_BITS & _SIEVE - 1] >= stamp
            join.survivors[count, _KEY], join.survivors[count, _PLACE] = key, place
            count += survives  # An `if` is slower, since the CPU cannot predict it.
    return count


@inline
def relate(
    keys: Ragged, words: np.ndarray, a: np.ndarray, b: np.ndarray, pair: int, join: Join
) -> None:
    """Set `join.related[i * len(b) + j]` to the relations of the tokens a[i] and b[j].

    Few keys are on both sides, so a sieve drops the rest before the real join.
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
        key = join.survivors[survivor, _KEY] >> ROLE_BITS
        join.sieve[key & _SIEVE - 1] = stamp + 1
        put(join.holders, key, survivor)
    of_both = _sift(keys, words, b, stamp + 1, join, of_a)
    for survivor in range(of_a, of_both):
        key, j = join.survivors[survivor, _KEY], join.survivors[survivor, _PLACE]
        entry = first_entry(join.holders, key >> ROLE_BITS)
        while entry != END:
            held = join.survivors[value_at(join.holders, entry)]
            join.related[held[_PLACE] * len(b) + j] |= RELATIONS[key & _ROLE, held[_KEY] & _ROLE]
            entry = next_entry(join.holders, entry)
    clear(join.holders)
