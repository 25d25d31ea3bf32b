"""Training on labelled sets, with the pairs of test sets kept out."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sts_lib.evaluation.credits import credit_and_terms
from sts_lib.evaluation.datasets import LabelledSet, joined
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.models.recipe import Recipe
from sts_lib.models.storage import StoredModel
from sts_lib.models.training import Featurizer, fit, recipe_parts
from sts_lib.text.pairs import Pairs, text_columns

log = logging.getLogger(__name__)


def train(
    recipe: Recipe,
    sets: Sequence[LabelledSet],
    excluded: Sequence[LabelledSet] = (),
    lexicon: Path | None = None,
    threads: int = 1,
) -> StoredModel:
    parts = recipe_parts(recipe, lexicon)
    sets, notes = usable_pairs(sets, excluded)
    pairs = joined(sets)
    candidates = recipe.selection.candidates(recipe.features.names())
    features = Featurizer(recipe.features, parts, candidates)(pairs.a, pairs.b, threads)
    described = [
        dict(
            zip(
                ("name", "pairs", "credit", "terms"),
                (each.name, len(each), *credit_and_terms(each.name)),
                strict=True,
            )
        )
        for each in sets
        if len(each)
    ]
    fingerprints = Fingerprints.of(pairs.a, pairs.b).stored()
    return fit(
        recipe, parts, features, pairs.labels, {"sets": described, "notes": notes}, fingerprints
    )


def usable_pairs(
    sets: Sequence[LabelledSet], excluded: Sequence[LabelledSet]
) -> tuple[list[LabelledSet], list[str]]:
    """The sets less what cannot be trained on, and sentences that say what was left out."""
    notes = []

    def keep(kept: list[LabelledSet], reason: str) -> list[LabelledSet]:
        if dropped := sum(map(len, sets)) - sum(map(len, kept)):
            notes.append(f"Left out: {dropped:,} pairs {reason}.")
        return kept

    sets = keep([each.labelled() for each in sets], "with no label")
    problems = (Pairs.of(*text_columns(each.a, each.b)).problems for each in sets)
    sets = keep(
        [each.where(problem == 0) for each, problem in zip(sets, problems, strict=True)],
        "with a missing or overlong text",
    )
    if excluded:
        tests = joined(excluded).labelled()
        held_out = Fingerprints.of(tests.a, tests.b)
        names = ", ".join(dict.fromkeys(each.name.split("/")[0] for each in excluded))
        sets = keep(
            [each.where(~held_out.shared_with(each.a, each.b)[0]) for each in sets],
            f"that are in the excluded sets ({names})",
        )
        sharing = sum(np.count_nonzero(held_out.shared_with(each.a, each.b)[1]) for each in sets)
        notes.append(f"No training pair is in {names}; {sharing:,} share a sentence with them.")
    for note in notes:
        log.info(note)
    return list(sets), notes
