"""What close reading knows of each word by itself: its letters, its classes and its senses."""

from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import Ragged, all_grown, row_of
from sts_lib.compiled.simd import count_bits
from sts_lib.english import closed_classes
from sts_lib.english.closed_classes import CLOSED_CLASSES
from sts_lib.features.alignment.relations import NO_LEMMA, WordFacts
from sts_lib.lexicon import taxonomy as lexicon
from sts_lib.lexicon.strings import Strings, hash_of
from sts_lib.lexicon.taxonomy import NO_SENSE, NODE, Taxonomy
from sts_lib.text.characters import decode, is_symbol
from sts_lib.text.vocabulary import Vocabulary

PROPER, FAMILIAR = lexicon.PROPER, lexicon.FAMILIAR
KNOWN, ALPHABETIC, SYMBOL, PARTICLE, DENIAL, NEGATIVE = (1 << bit for bit in range(2, 8))
"""KNOWN: WordNet has it, or the vectors have it whole. NEGATIVE: as `impossible` or `useless`."""
ENDINGS = ("", "s", "ed", "ing", "ly", "er", "est")
NEGATIVE_STARTS = ("un", "in", "im", "il", "ir", "di")
MOST_SENSES, SEVERAL_PIECES = 3, -2

TRAITS = np.dtype(
    [
        ("hash", np.uint32),
        ("letters", np.uint32),  # a bit for each of a to z that it holds
        ("length", np.uint8),  # in bytes, up to 255
        ("initial", np.uint8),
        ("flags", np.uint8),
        ("ending", np.uint8),
        ("classes", np.uint32),  # a bit for each of CLOSED_CLASSES that it is in
        ("sense_count", np.uint32),
        ("piece", np.int32),  # the one piece that it is, or SEVERAL_PIECES
    ]
)
_ENDINGS = np.array([int.from_bytes(ending.encode()) for ending in ENDINGS])
_NEGATIVE_STARTS = tuple(int.from_bytes(x) for x in map(str.encode, NEGATIVE_STARTS))
_LESS, _A = int.from_bytes(b"less"), ord("a")


class Traits(NamedTuple):
    """What close reading knows of each word, by its id."""

    words: np.ndarray  # TRAITS
    senses: np.ndarray  # up to MOST_SENSES of NODE


class _Listed(NamedTuple):
    flags: np.ndarray
    classes: np.ndarray


class TraitRows:
    def __init__(self, vocabulary: Vocabulary, taxonomy: Taxonomy) -> None:
        self._vocabulary, self._taxonomy = vocabulary, taxonomy
        members = [
            (number, member, vocabulary.ids(words.split()))
            for number, closed in enumerate(CLOSED_CLASSES.values())
            for member, words in enumerate(closed.members)
        ]
        listed = {PARTICLE: closed_classes.PARTICLES, DENIAL: closed_classes.DENIALS}
        flags = vocabulary.classes(listed).flags
        self._listed = _Listed(flags, np.zeros_like(flags))
        self.members = np.zeros((len(flags), len(CLOSED_CLASSES)), np.uint8)
        """By word of a closed class, and by class: which member it is."""
        for number, member, words in members:
            self._listed.classes[words] |= 1 << number
            self.members[words, number] = member
        self._rows = Traits(np.empty(0, TRAITS), np.empty((0, MOST_SENSES), NODE))
        self._filled = 0

    def update(self, facts: WordFacts, pieces: Ragged) -> Traits:
        count = self._vocabulary.word_count
        self._rows = all_grown(self._rows, count)
        _describe(
            self._vocabulary.words,
            self._filled,
            count,
            facts,
            pieces,
            self._taxonomy,
            self._listed,
            self._rows,
        )
        self._filled = count
        return self._rows


@inline
def look_alike(x: Any, y: Any) -> bool:
    """Whether two words have nearly the same letters, as two spellings of one name do."""
    unshared = count_bits(int64(x.letters ^ y.letters))
    return min(x.length, y.length) >= 4 and unshared <= (2 if x.initial == y.initial else 0)


@inline
def _packed(data: np.ndarray, start: int, end: int) -> int:
    packed = 0
    for at in range(start, end):
        packed = packed << 8 | data[at]
    return packed


@kernel
def _describe(
    words: Strings,
    first: int,
    count: int,
    facts: WordFacts,
    pieces: Ragged,
    taxonomy: Taxonomy,
    listed: _Listed,
    out: Traits,
) -> None:
    data = words.data
    for word in range(first, count):
        start, end = int64(words.offsets[word]), int64(words.offsets[word + 1])
        traits, row = out.words[word], min(word, len(listed.flags) - 1)
        flags, letters = int64(listed.flags[row]) | ALPHABETIC, 0
        for at in range(start, end):
            if 0 <= data[at] - _A < 26:
                letters |= 1 << data[at] - _A
            else:
                flags &= ~ALPHABETIC
        if is_symbol(decode(data, start)[0]):
            flags |= SYMBOL
        is_whole = pieces.offsets[word + 1] - pieces.offsets[word] == 1
        traits.piece = pieces.values[pieces.offsets[word]] if is_whole else SEVERAL_PIECES
        if facts.in_wordnet[word] or is_whole:
            flags |= KNOWN
        last = _packed(data, max(start, end - 4), end)
        if end - start > 5 and (
            last == _LESS or _packed(data, start, start + 2) in _NEGATIVE_STARTS
        ):
            flags |= NEGATIVE
        traits.ending = 0
        for ending in range(1, len(_ENDINGS)):
            size = 1 + (_ENDINGS[ending] >= 1 << 8) + (_ENDINGS[ending] >= 1 << 16)
            if end - start > size + 1 and last & (1 << 8 * size) - 1 == _ENDINGS[ending]:
                traits.ending = ending
        senses = 0
        for lemma in facts.lemmas[word]:
            if lemma == NO_LEMMA:
                break
            flags |= taxonomy.traits[lemma] & (PROPER | FAMILIAR)
            for sense in row_of(taxonomy.senses, lemma):
                if senses < MOST_SENSES and sense != NO_SENSE:
                    out.senses[word, senses] = taxonomy.nodes[sense]
                    senses += 1
        traits.hash, traits.letters, traits.flags = hash_of(data, start, end), letters, flags
        traits.length, traits.initial = min(end - start, 255), data[start]
        traits.classes, traits.sense_count = listed.classes[row], senses
