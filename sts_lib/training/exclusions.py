"""Which labelled pairs a model learns from, and what its card says of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sts_lib.counts import counted
from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import LabelledSet, joined
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.training.credits import credit_and_terms

FEWEST_PAIRS = 20
_LOTS = 10_007


class TooFewLabels(StsError):
    """There is nothing to learn from."""


def is_held_out(hashes: np.ndarray, share: float) -> np.ndarray:
    """By a pair's text alone. So its repeats go with it, and it stays out as labels are added."""
    return hashes.sum(axis=1) % _LOTS < share * _LOTS


class Chosen(NamedTuple):
    rows: np.ndarray  # a mask over the sets' pairs in a row
    pairs: MeasuredSet
    training: dict[str, Any]  # as in StoredModel


@dataclass(frozen=True)
class Exclusions:
    """The pairs of test sets, and a share of the rest."""

    tests: Sequence[LabelledSet] = ()
    hold_out: float = 0

    def usable(self, pairs: MeasuredSet) -> np.ndarray:
        return np.all(list(self._conditions(pairs).values()), axis=0)

    def choose(self, sets: Sequence[MeasuredSet]) -> Chosen:
        """The notes say what was left out, and why."""
        whole = MeasuredSet.joined(sets)
        usable, notes = np.ones(len(whole), np.bool_), []
        for reason, holds in self._conditions(whole).items():
            if dropped := int(np.count_nonzero(usable & ~holds)):
                notes.append(f"Left out: {counted(dropped, 'pair')} {reason}.")
            usable &= holds
        kept = whole if usable.all() else whole.where(usable)
        if len(kept) < FEWEST_PAIRS or np.ptp(kept.labels) == 0:
            raise TooFewLabels(
                f"Training needs at least {FEWEST_PAIRS} labelled pairs, whose labels differ. "
                f"There are {len(kept)}, with {len(np.unique(kept.labels))} different labels. "
                + " ".join([*notes, "Label more pairs."])
            )
        if self.tests:
            sharing = np.count_nonzero(self._tested.has_a_sentence(kept.hashes))
            notes.append(
                f"No training pair is in {self._names}; {sharing:,} share a sentence with them."
            )
        by_set = np.split(usable, np.cumsum(list(map(len, sets)))[:-1])
        described = [
            _described(each.name, int(rows.sum()))
            for each, rows in zip(sets, by_set, strict=True)
            if rows.any()
        ]
        return Chosen(usable, kept, {"sets": described, "notes": notes})

    def _conditions(self, pairs: MeasuredSet) -> dict[str, np.ndarray]:
        """What a pair must meet to be trained on, under the words for a pair that does not."""
        conditions = {
            "with no label": pairs.has_label,
            "with a missing or overlong text": pairs.has_values,
        }
        if self.tests:
            reason = f"in the excluded sets ({self._names})"
            conditions[reason] = ~self._tested.has_pair(pairs.hashes)
        if self.hold_out:
            reason = f"to measure and calibrate on (--hold-out {self.hold_out:g})"
            conditions[reason] = ~is_held_out(pairs.hashes, self.hold_out)
        return conditions

    @cached_property
    def _tested(self) -> Fingerprints:
        tests = joined(self.tests).labelled()
        return Fingerprints.of(pair_hashes(tests.a, tests.b))

    @property
    def _names(self) -> str:
        return ", ".join(dict.fromkeys(each.name.split("/")[0] for each in self.tests))


def _described(name: str, pairs: int) -> dict[str, Any]:
    credit, terms = credit_and_terms(name)
    return {"name": name, "pairs": pairs, "credit": credit, "terms": terms}
