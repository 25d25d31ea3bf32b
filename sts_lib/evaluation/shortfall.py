"""What a sample shows when it can vouch for no threshold, and the ways forward."""

import math
from itertools import groupby

from sts_lib.evaluation.calibration import KeptByThreshold, fewest_good_pairs, percent

_ROW = "{:>9}  {:>6}  {:>9}  {:>6}  {:>11}"
_WAYS = "ask for a lower --precision, or adapt the model to the labels (sts train --from)"


def describe_shortfall(counts: KeptByThreshold, precision: float, confidence: float) -> str:
    pairs = "this 1 pair" if counts.pairs == 1 else f"these {counts.pairs:,} pairs"
    verdict = (
        f"No threshold gives {percent(precision)} precision with {percent(confidence)} "
        f"confidence.\nThe most that {pairs} can vouch for is "
        f"{percent(counts.best_precision(confidence))}."
    )
    return "\n\n".join(
        [verdict, _table(counts, confidence), _advice(counts, precision, confidence)]
    )


def _table(counts: KeptByThreshold, confidence: float) -> str:
    """Of thresholds that keep the same pairs, the highest is shown."""
    lines = [_ROW.format("Threshold", "Kept", "Precision", "Recall", "Vouches for")]
    for kept, (start, *_) in groupby(counts.at_starts(confidence), lambda start: start.kept):
        if kept:
            shares = start.good_kept / kept, start.good_kept / max(counts.good, 1), start.promise
            cells = (f"{share:.0%}" for share in shares)
            lines.append(_ROW.format(f"{start.threshold:.2f}", f"{kept:,}", *cells))
    return "\n".join(lines)


def _advice(counts: KeptByThreshold, precision: float, confidence: float) -> str:
    if not counts.good:
        return "No pair is labelled good. Check the labels, and --good."
    if needed := counts.labels_needed(precision, confidence):
        return (
            f"It takes about {_rounded_up(needed - counts.pairs):,} more labels, if they turn out "
            f"like these. Draw them with another --seed, and name both files.\nOr {_WAYS}."
        )
    return (
        f"More labels are unlikely to help, as no threshold is clearly over {percent(precision)} "
        f"in the sample itself.\nThat precision takes at least "
        f"{fewest_good_pairs(precision, confidence):,} kept pairs, even if all are good. "
        f"So {_WAYS}."
    )


def _rounded_up(count: int) -> int:
    """To tens, or to two figures."""
    unit = 10 ** max(len(str(count)) - 2, 1)
    return unit * max(math.ceil(count / unit), 1)
