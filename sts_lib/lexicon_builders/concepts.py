"""The `concepts` part, which Sagan's measures read: WordNet's taxonomies and glosses."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from sts_lib.compiled.arrays import Ragged
from sts_lib.errors import StsError
from sts_lib.lexicon.concepts import KIND, NO_TAXONOMY, NOUN, VERB
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.wordnet import PARTS_OF_SPEECH, WordNet
from sts_lib.lexicon_builders.wordnet import CREDIT, synset_numbers
from sts_lib.text.plain import plain_words

SHORTEST_GLOSS_WORD = 3
"""WordNet has nouns spelled a, in, or and as, which no gloss means."""

_TAXONOMIES = {"n": NOUN, "v": VERB}
_ROOT_NAME = "*ROOT*"
"""NLTK's name for the verbs' root. Wu-Palmer breaks ties by name."""


class Counts(NamedTuple):
    """How often a corpus has each synset, or one below it."""

    table: dict[tuple[str, int], float]  # by part of speech and offset; offset 0 has the total
    credit: Credit

    @classmethod
    def read(cls, lines: Sequence[str], credit: Credit) -> Self:
        """An information-content file of WordNet::Similarity, such as NLTK's `ic-brown.dat`."""
        table = {("n", 0): 0.0, ("v", 0): 0.0}
        for number, line in enumerate(lines, 1):
            if found := re.fullmatch(r"(\d{1,9})([nv])\s+(\d{1,15}(?:\.\d+)?)(\s+ROOT)?\s*", line):
                offset, pos, count, is_root = found.groups()
                table[pos, int(offset)] = float(count)
                table[pos, 0] += float(count) if is_root else 0
            elif line.strip() and not line.startswith("wnver::"):
                raise StsError(f"Line {number} of the information content is not like '1930n 85'.")
        if min(table["n", 0], table["v", 0]) <= 1:
            raise StsError("The information content lacks the counts of the noun and verb roots.")
        return cls(table, credit)


def build_concepts(wordnet: Any, wordnet_part: Part, counts: Counts | None = None) -> Part:
    """Only the synsets that a one-word lemma reaches get ancestors and a gloss."""
    numbers = synset_numbers(wordnet)
    synsets, table = list(numbers), WordNet.from_part(wordnet_part)
    reached = set(table.synsets.values.tolist())
    taxonomy = np.array([*(_TAXONOMIES.get(s.pos(), NO_TAXONOMY) for s in synsets), VERB], np.uint8)
    least = [*(synset.min_depth() for synset in synsets), 0]
    greatest = np.array([*(synset.max_depth() for synset in synsets), 0], np.uint8)
    names = [*(synset.name() for synset in synsets), _ROOT_NAME]
    steps = _steps_up(numbers)
    ancestors = [
        sorted(above, key=lambda each: (-least[each], names[each])) if concept in reached else []
        for concept, above in enumerate(steps)
    ]
    links = [(steps[low], high) for low, above in enumerate(ancestors) for high in above]
    arrays = {
        **Ragged.of(ancestors).stored_as("ancestors"),
        "steps": np.array([up[high] for up, high in links], np.uint8),
        "distances": np.array(
            [min(up[top] + down for top, down in steps[high].items()) for up, high in links],
            np.uint8,
        ),
        "taxonomy": taxonomy,
        "least_depth": np.array(least, np.uint8),
        "greatest_depth": greatest,
        "heights": np.array(
            [greatest[taxonomy == NOUN].max(), greatest[taxonomy == VERB].max() + 1], np.uint8
        ),
        "intrinsic_information": _information(
            np.bincount(list(chain.from_iterable(steps))), np.bincount(taxonomy)[taxonomy]
        ),
        **_glosses(wordnet, table, synsets, reached).stored_as("glosses"),
    }
    credit = CREDIT
    if counts is not None:
        arrays["information"] = _corpus_information(synsets, counts.table)
        credit = Credit(
            f"{CREDIT.source}; counts: {counts.credit.source}",
            f"{CREDIT.licence}; counts: {counts.credit.licence}",
        )
    return Part.build(KIND, arrays, credit, wordnet=wordnet_part.hash)


def _steps_up(numbers: Mapping[Any, int]) -> list[dict[int, int]]:
    """By concept: its ancestors, and the fewest links up to each."""

    @cache
    def above(synset: Any) -> dict[int, int]:
        found = {numbers[synset]: 0}
        for parent in synset.hypernyms() + synset.instance_hypernyms():
            for ancestor, links in above(parent).items():
                found[ancestor] = min(found.get(ancestor, links + 1), links + 1)
        return found

    root = len(numbers)
    steps = [
        above(synset) | ({root: max(above(synset).values()) + 1} if synset.pos() == "v" else {})
        for synset in numbers
    ]
    return [*steps, {root: 0}]


def _information(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """−log(count / total), over its greatest value. What was never counted is as rare as can be."""
    return (1 - np.log(np.maximum(counts, 1)) / np.log(totals)).clip(0, 1).astype(np.float32)


def _corpus_information(
    synsets: Sequence[Any], counts: Mapping[tuple[str, int], float]
) -> np.ndarray:
    keys = [*((synset.pos(), synset.offset()) for synset in synsets), ("v", 0)]
    if unknown := set(counts).difference(keys, [("n", 0)]):
        raise StsError(
            f"The information content counts {len(unknown):,} synsets that this WordNet lacks. "
            "Use a file made for the same version."
        )
    return _information(
        np.array([counts.get(key, 0) for key in keys]),
        np.array([counts.get((pos, 0), 2) for pos, _ in keys]),
    )


def _glosses(wordnet: Any, table: WordNet, synsets: Sequence[Any], reached: set[int]) -> Ragged:
    forms = {form: number for number, form in enumerate(table.forms.texts())}

    @cache
    def base_form(word: str) -> int | None:
        if len(word) < SHORTEST_GLOSS_WORD:
            return None
        lemmas = (lemma for pos in PARTS_OF_SPEECH for lemma in wordnet._morphy(word, pos))
        return min((forms[lemma] for lemma in lemmas if lemma in forms), default=None)

    definitions = [each.definition() * (number in reached) for number, each in enumerate(synsets)]
    bases = [map(base_form, words) for words in plain_words([*definitions, ""])]
    return Ragged.of([sorted({form for form in row if form is not None}) for row in bases])
