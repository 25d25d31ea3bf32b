"""The stages that version 2 of the feature set adds, each for one thread."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled.arrays import Ragged
from sts_lib.english.numerals import NumeralRows
from sts_lib.english.quantities import Quantities, read_quantities
from sts_lib.english.sentences import Sentences
from sts_lib.features.alignment.details import Evidence
from sts_lib.features.alignment.equivalents import link_equivalents
from sts_lib.features.alignment.kin import find_counterparts
from sts_lib.features.alignment.links import Leftovers, Links
from sts_lib.features.alignment.phrases import link_phrases
from sts_lib.features.alignment.relations import RelationRows
from sts_lib.features.alignment.traits import TraitRows, Traits
from sts_lib.lexicon.taxonomy import Taxonomy
from sts_lib.text.vocabulary import Tokens, Vocabulary


class Equivalents(NamedTuple):
    traits: Traits
    quantities: Quantities
    notes: np.ndarray  # by token: an index into `equivalents.NOTES`
    phrase_senses: np.ndarray  # by token


class CloseReader:
    def __init__(self, vocabulary: Vocabulary, taxonomy: Taxonomy, relations: RelationRows) -> None:
        self._vocabulary, self._taxonomy, self._relations = vocabulary, taxonomy, relations
        self._numerals = NumeralRows(vocabulary)
        self._traits = TraitRows(vocabulary, taxonomy)

    def link_equivalents(
        self, tokens: Tokens, sentences: Sentences, pieces: Ragged, links: Links, left: Leftovers
    ) -> Equivalents:
        """Before similar words are linked: quantities, slips, acronyms and phrases."""
        spelled, keys = self._vocabulary.words, self._relations.keys
        traits = self._traits.update(self._relations.facts, pieces)
        quantities = read_quantities(tokens, sentences, self._numerals.update())
        notes = link_equivalents(sentences, spelled, traits.words, quantities, links, left)
        senses = link_phrases(
            sentences, spelled, traits.words, self._taxonomy, keys, links, left, notes
        )
        return Equivalents(traits, quantities, notes, senses)

    def gather_evidence(
        self, sentences: Sentences, found: Equivalents, links: Links, left: Leftovers
    ) -> Evidence:
        """After: each differing word's slot and counterpart."""
        counterparts = find_counterparts(
            sentences,
            self._vocabulary.words,
            found.traits,
            self._taxonomy.nodes,
            found.phrase_senses,
            links,
            left,
            found.notes,
        )
        return Evidence(sentences, found.traits.words, self._traits.members, links, counterparts)
