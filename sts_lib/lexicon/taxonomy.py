"""Holds WordNet as one tree of senses that is cut into kinds, and its entries of several words."""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import inline, int64, uint64
from sts_lib.compiled.arrays import Ragged
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.strings import MIXER, Strings
from sts_lib.lexicon.wordnet import WordNet

KIND = "taxonomy"
NO_SENSE = 0
PROPER, FAMILIAR = 1, 2
"""A PROPER lemma is mostly a name. A FAMILIAR one is a common word that WordNet's corpus has."""
LONGEST_PHRASE = 4
"""A phrase has at most this many words."""
FILTER_BITS = 16

NODE_FIELDS = ("first", "end", "parent", "small_kind", "kind", "category", "is_concrete")
NODE = np.dtype([(name, np.int32) for name in NODE_FIELDS])
"""Senses are numbered depth first, so `first` to `end - 1` are a sense and all below it. Its two
kinds are its highest ancestors under two sizes, and its category is its lexicographer file."""


class Taxonomy(NamedTuple):
    nodes: np.ndarray  # NODE, by sense
    senses: Ragged  # by lemma of the `wordnet` part: its usual senses
    traits: np.ndarray  # by lemma
    phrases: Strings  # in all their inflections, with spaces between the words
    phrase_synsets: Ragged  # numbered as in the `wordnet` part
    phrase_senses: np.ndarray  # of a noun, its usual one
    phrase_filter: np.ndarray  # of the phrases and their starts, so that most words need no look-up

    @classmethod
    def from_parts(cls, part: Part, wordnet_part: Part) -> Self:
        part.require_kind(KIND)
        part.require_built_for(wordnet_part)
        lemmas = len(WordNet.from_part(wordnet_part).part_of_speech)
        nodes = part.array("nodes", np.int32, None, len(NODE_FIELDS))
        if len(nodes) == 0:
            part.refuse("it has no senses")
        phrases = part.strings("phrases")
        return cls(
            nodes.view(NODE)[:, 0],
            part.ragged("senses", lemmas, len(nodes)),
            part.array("traits", np.uint8, lemmas),
            phrases,
            part.ragged("phrase_synsets", len(phrases.offsets) - 1, 1 << 24),
            part.ids("phrase_senses", len(phrases.offsets) - 1, len(nodes)),
            part.array("phrase_filter", np.uint32, 1 << FILTER_BITS),
        )


@inline
def extended(state: int, word_hash: int) -> int:
    """Extend the hash of some words by one more word. The hash of no words is 0."""
    return int64((uint64(state) ^ uint64(state) >> uint64(29)) * MIXER + uint64(word_hash))


@inline
def filter_bits(state: int) -> tuple[int, int, int]:
    """Return the words' cell in the Bloom filter, and their bits as a phrase and as a start."""
    mixed = uint64(state) * MIXER
    one, two = int64(mixed >> uint64(40)) & 31, int64(mixed >> uint64(35)) & 31
    bits = 1 << one | 1 << two
    return int64(mixed >> uint64(64 - FILTER_BITS)), bits, (bits << 7 | bits >> 25) & 0xFFFFFFFF
