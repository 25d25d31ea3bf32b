"""Joins the multilingual part to the English lexicon, through each entry's English gloss."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled.arrays import Ragged
from sts_lib.english.numbers import number_rows
from sts_lib.english.sentences import (
    CAPITALISED,
    CLAUSE_BREAK,
    NEGATOR,
    NUMBER,
    STOP,
    word_classes,
)
from sts_lib.features.alignment.relations import Resources, relation_rows
from sts_lib.features.alignment.traits import FAMILIAR, TRAITS
from sts_lib.lexicon.multilingual import NO_GLOSS, Multilingual, Uses
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon.wordnet import WordNet
from sts_lib.text.scripts import Cutter
from sts_lib.text.vocabulary import Vocabulary

NAME = CAPITALISED
"""This role marks a name, whether or not its script has capitals."""


class Glosses(NamedTuple):
    """What English knows of each gloss. Of NO_GLOSS it knows nothing."""

    roles: np.ndarray
    values: np.ndarray  # where it is a number
    keys: Ragged  # of its relations
    is_familiar: np.ndarray  # WordNet has it, and it is no name
    traits: np.ndarray


class Glossary(NamedTuple):
    """It never changes, so threads share it."""

    vectors: Vectors
    cutter: Cutter
    uses: Uses
    negation_priors: np.ndarray
    glosses: Glosses

    @classmethod
    def of(cls, parts: Mapping[str, Part]) -> Self:
        part = Multilingual.from_part(parts["multilingual"])
        cutter = Cutter.of(part.vectors.entries)
        return cls(part.vectors, cutter, part.uses, part.negation_priors, _glosses(part, parts))


def _glosses(part: Multilingual, parts: Mapping[str, Part]) -> Glosses:
    vocabulary = Vocabulary()
    classes = vocabulary.classes(word_classes(WordLists.from_part(parts["word_lists"])))
    resources = Resources(
        WordNet.from_part(parts["wordnet"]), ParaphraseTable.from_part(parts["paraphrases"])
    )
    relations, numbers = relation_rows(vocabulary, resources, classes), number_rows(vocabulary)
    words = vocabulary.ids(gloss or "-" for gloss in part.glosses)
    facts, values = relations.update(), numbers.update()[words]

    # Negation is learned for each language, and a clause's break does not carry over.
    roles = classes.take(words, mode="clip") & ~(NEGATOR | CLAUSE_BREAK)
    is_name = (part.is_name > 0) & (roles & STOP == 0) & np.isnan(values)
    roles = (roles | NUMBER * np.isfinite(values) | NAME * is_name).astype(np.int32)
    starts, counts = facts.keys.offsets[words], np.diff(facts.keys.offsets)[words]
    counts[NO_GLOSS] = 0
    offsets = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
    keys = facts.keys.values[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)]
    is_familiar, traits = facts.in_wordnet[words] & ~is_name, np.zeros(len(words), TRAITS)
    traits["flags"] = FAMILIAR * is_familiar
    return Glosses(roles, values, Ragged(offsets, keys), is_familiar, traits)
