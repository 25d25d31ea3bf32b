"""What a threshold for duplicates means, by the figures that `benchmarks.same_meaning` measured."""

import numpy as np

from sts_lib.pair_model import name_in

_THRESHOLDS = (4, 4.25, 4.5, 4.75)
_MEASURED = {
    "softalign-3:1d9fccfa0e74": ((7.1, 4.5, 2.5, 0.7), (89, 81, 66, 42)),
    "softalign-2:00c15854d242": ((22.7, 17.1, 12.9, 8.5), (90, 80, 66, 36)),
}
"""By signature, two percentages at each threshold: of the merged pairs those that differ in
meaning, and of the true duplicates those that are found."""


def meaning_of(signature: str, threshold: float) -> str:
    if signature not in _MEASURED or not _THRESHOLDS[0] <= threshold <= _THRESHOLDS[-1]:
        return f"We have not measured what {threshold:g} means for {name_in(signature)}."
    wrong, found = (np.interp(threshold, _THRESHOLDS, shares) for shares in _MEASURED[signature])
    return (
        f"At {threshold:g}, on our model-labelled pairs, about {wrong:.2g}% of merges were wrong, "
        f"and {found:.0f}% of true duplicates were found. A higher --min-score is safer, and a "
        "lower one finds more."
    )
