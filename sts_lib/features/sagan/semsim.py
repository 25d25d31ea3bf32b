"""In Sagan's SemSim, Lesk picks each word's sense, and Wu-Palmer matches the senses one to one."""

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.features.sagan.assignment import Assignment, greatest_total
from sts_lib.features.sagan.concept_measures import (
    MEASURE_COUNT,
    WU_PALMER,
    mark_ancestors,
    raise_to_measures,
    unmark_ancestors,
)
from sts_lib.lexicon.concepts import Concepts
from sts_lib.lexicon.strings import ABSENT
from sts_lib.lexicon.wordnet import MAX_SENSES, WordNet
from sts_lib.text.vocabulary import Tokens


def semsim(
    wordnet: WordNet, concepts: Concepts, lemmas: Ragged, tokens: Tokens, bases: np.ndarray
) -> np.ndarray:
    """Return 2·total / (|T| + |H|) for each pair. `bases` has each token's base form."""
    senses = np.empty(len(bases), np.int32)
    in_text = np.zeros(len(wordnet.irregular), np.bool_)
    _choose_senses(wordnet.synsets, concepts.glosses, lemmas, tokens, bases, in_text, senses)
    longest = int(np.diff(tokens.offsets).max(initial=0))
    out = np.empty(tokens.pair_count, np.float32)
    _match_senses(
        concepts,
        tokens.offsets,
        bases,
        senses,
        np.zeros(len(concepts.taxonomy), np.uint8),
        np.empty(MEASURE_COUNT, np.float32),
        np.empty((longest, longest), np.float32),
        Assignment.with_room(longest),
        out,
    )
    return out


@kernel
def _choose_senses(
    synsets: Ragged,
    glosses: Ragged,
    lemmas: Ragged,
    tokens: Tokens,
    bases: np.ndarray,
    in_text: np.ndarray,
    out: np.ndarray,
) -> None:
    """Choose the sense whose gloss has most of the other words; then the commoner, the earlier."""
    for text in range(len(tokens.offsets) - 1):
        start, end = tokens.offsets[text], tokens.offsets[text + 1]
        for base in bases[start:end]:
            if base >= 0:
                in_text[base] = True
        for token in range(start, end):
            chosen, greatest = ABSENT, -MAX_SENSES
            for lemma in row_of(lemmas, tokens.words[token]):
                for rank, sense in enumerate(row_of(synsets, lemma)):
                    merit = -rank
                    for form in row_of(glosses, sense):
                        if in_text[form] and form != bases[token]:
                            merit += MAX_SENSES
                    if merit > greatest or (merit == greatest and sense < chosen):
                        chosen, greatest = sense, merit
            out[token] = chosen
        for base in bases[start:end]:
            if base >= 0:
                in_text[base] = False


@kernel
def _match_senses(
    concepts: Concepts,
    offsets: np.ndarray,
    bases: np.ndarray,
    senses: np.ndarray,
    places: np.ndarray,
    measures: np.ndarray,
    weights: np.ndarray,
    scratch: Assignment,
    out: np.ndarray,
) -> None:
    for pair in range(len(out)):
        short, long = offsets[2 * pair], offsets[2 * pair + 1]
        rows, columns = long - short, offsets[2 * pair + 2] - long
        if rows > columns:
            short, long, rows, columns = long, short, columns, rows
        for row in range(rows):
            for column in range(columns):
                weights[row, column] = bases[short + row] == bases[long + column]
            sense = senses[short + row]
            if sense == ABSENT:
                continue
            mark_ancestors(concepts, sense, places)
            for column in range(columns):
                if senses[long + column] != ABSENT:
                    measures[:] = weights[row, column]
                    raise_to_measures(concepts, sense, places, senses[long + column], measures)
                    weights[row, column] = measures[WU_PALMER]
            unmark_ancestors(concepts, sense, places)
        out[pair] = 2 * greatest_total(weights, rows, columns, scratch) / max(rows + columns, 1)
