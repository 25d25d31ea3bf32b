"""Training on labelled sets, with the pairs of test sets kept out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sts_lib.counting import counted
from sts_lib.evaluation.datasets import LabelledSet, joined
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.lexicon.part import Part
from sts_lib.models.recipe import Recipe
from sts_lib.models.storage import StoredModel
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.training.credits import credit_and_terms
from sts_lib.training.fitting import TrainingPairs, cross_fitted_features, fit


class Featurized(NamedTuple):
    sets: list[MeasuredSet]
    arrays: dict[str, np.ndarray]
    """Those of the recipe's tuning and reader, if it has them."""
    learner: Mapping[str, np.ndarray] = {}
    """Its arrays, if it was fitted with the reader, on all of these pairs."""


@dataclass(frozen=True)
class Trainer:
    recipe: Recipe
    parts: Mapping[str, Part]
    excluded: Sequence[LabelledSet] = ()

    def train(self, sets: Sequence[LabelledSet], threads: int = 1) -> StoredModel:
        return self.fit(self.featurize(sets, threads))

    def featurize(self, sets: Sequence[LabelledSet], threads: int = 1) -> Featurized:
        """From text in memory. A pair that is left out never reaches the tuning, and has zeros."""
        pairs = joined(sets)
        sound = Pairs.of(*text_columns(pairs.a, pairs.b)).problems == 0
        whole = MeasuredSet.of(pairs, np.where(sound, 0, np.nan)[:, None])
        usable = np.all(list(self._conditions(whole).values()), axis=0)
        kept = pairs.where(usable)
        training = TrainingPairs(kept.a, kept.b, kept.labels, self._weights(sets)[usable])
        features, arrays, learner = cross_fitted_features(
            self.recipe, self.parts, training, threads
        )
        values = np.repeat(whole.values.astype(np.float32), features.shape[1], axis=1)
        values[usable] = features
        whole, ends = replace(whole, values=values), np.cumsum(list(map(len, sets)))
        measured = [
            replace(whole.where(slice(end - len(each), end)), name=each.name)
            for each, end in zip(sets, ends, strict=True)
        ]
        return Featurized(measured, arrays, learner)

    def fit(self, featurized: Featurized) -> StoredModel:
        """The model's notes say what was left out, and why."""
        sets = featurized.sets
        whole = MeasuredSet.joined(sets)
        usable, notes = np.ones(len(whole), np.bool_), []
        for reason, holds in self._conditions(whole).items():
            if dropped := int(np.count_nonzero(usable & ~holds)):
                notes.append(f"Left out: {counted(dropped, 'pair')} {reason}.")
            usable &= holds
        kept = whole if usable.all() else whole.where(usable)
        if self.excluded:
            sharing = np.count_nonzero(self._held_out.has_a_sentence(kept.hashes))
            notes.append(
                f"No training pair is in {self._names}; {sharing:,} share a sentence with them."
            )
        by_set = np.split(usable, np.cumsum(list(map(len, sets)))[:-1])
        described = [
            _described(each.name, int(rows.sum()))
            for each, rows in zip(sets, by_set, strict=True)
            if rows.any()
        ]
        arrays = Fingerprints.of(kept.hashes).stored() | featurized.arrays
        training = {"sets": described, "notes": notes}
        weights = self._weights(sets)[usable]
        return fit(
            self.recipe,
            self.parts,
            kept.values,
            kept.labels,
            training,
            arrays,
            weights,
            featurized.learner,
        )

    def _weights(self, sets: Sequence[LabelledSet | MeasuredSet]) -> np.ndarray:
        return np.repeat([self.recipe.weight_of(each.name) for each in sets], list(map(len, sets)))

    def _conditions(self, pairs: MeasuredSet) -> dict[str, np.ndarray]:
        """What a pair must meet to be trained on, under the words for a pair that does not."""
        conditions = {
            "with no label": pairs.has_label,
            "with a missing or overlong text": pairs.has_values,
        }
        if self.excluded:
            reason = f"in the excluded sets ({self._names})"
            conditions[reason] = ~self._held_out.has_pair(pairs.hashes)
        return conditions

    @cached_property
    def _held_out(self) -> Fingerprints:
        tests = joined(self.excluded).labelled()
        return Fingerprints.of(pair_hashes(tests.a, tests.b))

    @property
    def _names(self) -> str:
        return ", ".join(dict.fromkeys(each.name.split("/")[0] for each in self.excluded))


def _described(name: str, pairs: int) -> dict[str, Any]:
    credit, terms = credit_and_terms(name)
    return {"name": name, "pairs": pairs, "credit": credit, "terms": terms}
