"""Works out what close reading knows of each word by itself: its letters, classes and senses."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sts_lib.compiled import inline, int64, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.compiled.simd import count_bits
from sts_lib.english import closed_classes
from sts_lib.english.closed_classes import CLOSED_CLASSES
from sts_lib.features.alignment.relations import NO_LEMMA, WordFacts
from sts_lib.lexicon import taxonomy as lexicon
from sts_lib.lexicon.strings import Strings, bytes_of, hash_of
from sts_lib.lexicon.taxonomy import NO_SENSE, NODE, Taxonomy
from sts_lib.text.characters import decode, is_symbol
from sts_lib.text.vocabulary import Vocabulary, WordRows

PROPER, FAMILIAR = lexicon.PROPER, lexicon.FAMILIAR
KNOWN, ALPHABETIC, SYMBOL, PARTICLE, DENIAL, NEGATIVE = (1 << bit for bit in range(2, 8))
"""A KNOWN word is in WordNet or is one piece. A NEGATIVE one is like `impossible` or `useless`."""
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
        ("first_piece", np.int32),  # or -1 if it has none
    ]
)
_ENDINGS = np.array([int.from_bytes(ending.encode()) for ending in ENDINGS])
_ENDING_SIZES = np.array([len(ending) for ending in ENDINGS])
_NEGATIVE_STARTS = tuple(int.from_bytes(x) for x in map(str.encode, NEGATIVE_STARTS))
_LESS, _A = int.from_bytes(b"less"), ord("a")


class Traits(NamedTuple):
    """Each array has a row for each word."""

    words: np.ndarray  # TRAITS
    senses: np.ndarray  # up to MOST_SENSES of NODE
    members: np.ndarray  # for each of CLOSED_CLASSES that it is in: which member it is


def trait_rows(vocabulary: Vocabulary, taxonomy: Taxonomy) -> WordRows[Traits]:
    """Keep each word's traits. Their `update` takes the words' facts and pieces."""
    members = [
        (number, member, vocabulary.ids(words.split()))
        for number, closed in enumerate(CLOSED_CLASSES.values())
        for member, words in enumerate(closed.members)
    ]
    flags = vocabulary.classes({PARTICLE: closed_classes.PARTICLES, DENIAL: closed_classes.DENIALS})
    by_class = np.zeros((len(flags), len(CLOSED_CLASSES)), np.uint8)
    rows = Traits(np.zeros(len(flags), TRAITS), np.empty((0, MOST_SENSES), NODE), by_class)
    rows.words["flags"] = flags
    for number, member, words in members:
        rows.words["classes"][words] |= 1 << number
        rows.members[words, number] = member
    return WordRows(vocabulary, partial(_describe, taxonomy), rows)


@inline
def look_alike(x: Any, y: Any) -> bool:
    """Say whether two words have nearly the same letters, as two spellings of one name do."""
    unshared = count_bits(int64(x.letters ^ y.letters))
    return min(x.length, y.length) >= 4 and unshared <= (2 if x.initial == y.initial else 0)


@inline
def _packed(text: np.ndarray) -> int:
    packed = 0
    for byte in text:
        packed = packed << 8 | byte
    return packed


@kernel
def _describe(
    taxonomy: Taxonomy,
    words: Strings,
    first: int,
    count: int,
    facts: WordFacts,
    pieces: Ragged,
    out: Traits,
) -> None:
    for word in range(first, count):
        text, traits = bytes_of(words, word), out.words[word]
        flags, letters = int64(traits.flags) | ALPHABETIC, 0
        for byte in text:
            if 0 <= byte - _A < 26:
                letters |= 1 << byte - _A
            else:
                flags &= ~ALPHABETIC
        first_character, _ = decode(text, 0)
        if is_symbol(first_character):
            flags |= SYMBOL
        own = row_of(pieces, word)
        is_whole, traits.first_piece = len(own) == 1, own[0] if len(own) else -1
        traits.piece = traits.first_piece if is_whole else SEVERAL_PIECES
        if facts.in_wordnet[word] or is_whole:
            flags |= KNOWN
        last = _packed(text[max(len(text) - 4, 0) :])
        if len(text) > 5 and (last == _LESS or _packed(text[:2]) in _NEGATIVE_STARTS):
            flags |= NEGATIVE
        for ending in range(1, len(_ENDINGS)):
            size = _ENDING_SIZES[ending]
            if len(text) > size + 1 and last & (1 << 8 * size) - 1 == _ENDINGS[ending]:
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
        traits.hash, traits.letters, traits.flags = hash_of(text), letters, flags
        traits.length, traits.initial, traits.sense_count = min(len(text), 255), text[0], senses
