"""The figure that training reports: Pearson's r, before and after, on pairs that were held out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sts_lib.counts import counted
from sts_lib.evaluation.datasets import LabelledSet, joined
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.metrics import figures, interval
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.models.model import Model
from sts_lib.models.storage import StoredModel
from sts_lib.training.adapting import Adapter
from sts_lib.training.exclusions import Exclusions, TooFewLabels, is_held_out
from sts_lib.training.trainer import Trainer

DEFAULT_SHARE = 0.2
MOST_MEASURED_PAIRS = 25_000
"""Of a bigger input, a sample gives both the trial model and the figure."""
FEWEST_HELD_OUT = 10
RESAMPLES = 500
_TOO_FEW = "There is no held-out figure: too few pairs could be held out. Label more."


def held_out_note(
    model: StoredModel,
    before: Model | None,
    trainer: Trainer | Adapter,
    sets: Sequence[LabelledSet],
    threads: int = 1,
) -> str:
    """For a model that was fitted on every pair, a trial model is fitted without some."""
    share, whole, remark = trainer.hold_out or DEFAULT_SHARE, joined(sets).labelled(), ""
    pairs = whole.where(is_held_out(pair_hashes(whole.a, whole.b), share))
    if len(pairs) < FEWEST_HELD_OUT:
        return _TOO_FEW
    if not trainer.hold_out:
        try:
            model = replace(trainer, hold_out=share).train(sets, threads)
        except TooFewLabels:
            return _TOO_FEW
        count = sum(each["pairs"] for each in model.training["sets"])
        remark = f" That is for a trial model, fitted on {count:,} of the other pairs."
    after = Model(model)
    models = [after, before] if before else [after]
    scores = np.column_stack([each.score(pairs.a, pairs.b, threads=threads) for each in models])
    held = MeasuredSet.of(pairs, scores)
    held = _unseen(held.where(Exclusions(trainer.excluded).usable(held)), after)
    held = held.where(np.lexsort([held.labels, *held.hashes.T]))  # The rows' order is moot.
    if before and _can_be_measured(both := _unseen(held, before)):
        return _compared(both, before.signature) + remark + _unmeasured(pairs, both)
    if not _can_be_measured(held):
        return _TOO_FEW
    found = _pearsons(held)[:, 0]
    low, high = interval(found[1:])
    why = f" {before.signature} was trained on too many of them to compare." if before else ""
    return f"{_on(held)} {_shown(found[0])} (95%: {low:.3f} to {high:.3f}).{remark}{why}"


def _unmeasured(held_out: LabelledSet, measured: MeasuredSet) -> str:
    if not (count := len(held_out) - len(measured)):
        return ""
    return f" It leaves out {counted(count, 'pair')} seen in training, excluded or unscored."


def _unseen(pairs: MeasuredSet, model: Model) -> MeasuredSet:
    return pairs.where(~Fingerprints.of_model(model).has_pair(pairs.hashes))


def _can_be_measured(pairs: MeasuredSet) -> bool:
    return len(pairs) >= FEWEST_HELD_OUT and np.ptp(pairs.labels) > 0


def _pearsons(pairs: MeasuredSet) -> np.ndarray:
    """A column a model. The first row is the figure, and the others are its resamples."""
    return figures([(pairs.labels, pairs.values)], resamples=RESAMPLES).overall[..., 0]


def _compared(pairs: MeasuredSet, signature: str) -> str:
    after, before = _pearsons(pairs).T
    note = (
        f"{_on(pairs)} {_shown(before[0])} before, with {signature}, and {_shown(after[0])} after"
    )
    if math.isnan(change := after[0] - before[0]):
        return f"{note}."
    low, high = interval(after[1:] - before[1:])
    return f"{note}: {change:+.3f} (95%: {low:+.3f} to {high:+.3f})."


def _on(pairs: MeasuredSet) -> str:
    return f"On {counted(len(pairs), 'held-out pair')}, Pearson's r is"


def _shown(pearson: float) -> str:
    return "undefined" if math.isnan(pearson) else f"{pearson:.3f}"
