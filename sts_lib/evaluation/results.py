"""An evaluation's results, as JSON and as a table."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sts_lib.counts import counted
from sts_lib.errors import StsError
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.metrics import BY_SET, CONFIDENCE, OVERALL, figures, interval, p_value
from sts_lib.evaluation.overlap import Fingerprints

log = logging.getLogger(__name__)

VERSION = 1
FEWEST_PAIRS = 3
DEFAULT_RESAMPLES = 1000

Results = dict[str, Any]


def difficulties(weights: Mapping[str, float], names: Sequence[str]) -> dict[str, float]:
    """By set. A weight is given under a set's name, with or without its folder."""
    spellings = {name: (name, name.partition("/")[2]) for name in names}
    for key in sorted(set(weights).difference(*spellings.values())):
        raise StsError(f"--difficulty names no set with {key!r}. The sets: {', '.join(names)}.")
    return {
        name: weights.get(whole, weights.get(short, 1))
        for name, (whole, short) in spellings.items()
    }


def evaluate(
    sets: Sequence[MeasuredSet],
    models: Sequence[tuple[str, Fingerprints | None]],
    difficulty: Mapping[str, float] = {},
    resamples: int = DEFAULT_RESAMPLES,
) -> Results:
    """`models` names the columns of scores, each with what it was trained on, if that is known."""
    usable = [each.where(each.has_label & each.has_values) for each in sets]
    for each in (each for each in usable if len(each) < FEWEST_PAIRS):
        log.warning(
            "%s gets no figures: it has %s with a label.",
            each.name,
            counted(len(each), "scored pair"),
        )
    kept = [pair for pair in zip(sets, usable, strict=True) if len(pair[1]) >= FEWEST_PAIRS]
    if not kept:
        raise StsError(f"Evaluation needs a set with at least {FEWEST_PAIRS} labelled pairs.")
    weights = [difficulty.get(each.name, 1) for each, _ in kept]
    found = figures([(each.labels, each.values) for _, each in kept], weights, resamples)
    return {
        "version": VERSION,
        "models": [name for name, _ in models],
        "resamples": resamples,
        "sets": [
            {
                "name": each.name,
                "pairs": len(each),
                "unlabelled": int(np.count_nonzero(~whole.has_label)),
                "unscored": int(np.count_nonzero(whole.has_label & ~whole.has_values)),
                "difficulty": weights[number],
                "seen_in_training": [_overlap(each, trained) for _, trained in models],
                **_named(BY_SET, found.by_set[:, :, number]),
            }
            for number, (whole, each) in enumerate(kept)
        ],
        "overall": {"pairs": sum(len(each) for _, each in kept), **_named(OVERALL, found.overall)},
    }


def _overlap(pairs: MeasuredSet, trained: Fingerprints | None) -> dict[str, int] | None:
    if trained is None:
        return None
    whole, in_part = trained.has_pair(pairs.hashes), trained.has_a_sentence(pairs.hashes)
    return {"pairs": int(whole.sum()), "pairs_with_a_sentence": int(in_part.sum())}


def _named(names: Sequence[str], draws: np.ndarray) -> dict[str, Any]:
    """`draws` is by resample, model and figure. Two models add their difference."""
    named: dict[str, dict[str, Any]] = {}
    for name, by_model in zip(names, draws.transpose(2, 1, 0), strict=True):
        named[name] = {"models": [_estimate(each) for each in by_model]}
        if len(by_model) == 2:
            gap = by_model[0] - by_model[1]
            named[name]["difference"] = _estimate(gap, p=p_value(gap[1:]))
    return named


def _estimate(draws: np.ndarray, **more: float) -> dict[str, float | None]:
    low, high = interval(draws[1:])
    numbers = {"value": draws[0], "low": low, "high": high, **more}
    return {key: None if math.isnan(x) else round(float(x), 6) for key, x in numbers.items()}


def as_table(results: Results) -> str:
    models, sets, overall = results["models"], results["sets"], results["overall"]
    paired = len(models) == 2
    header = ["Set", "Pairs", "Figure", *models, *["Difference", "p"] * paired, "Seen"]
    rows = [header]
    for each in sets:
        rows.append([each["name"], f"{each['pairs']:,}", "Pearson", *_cells(each["pearson"])])
        rows[-1].append("  ".join(_seen(counts) for counts in each["seen_in_training"]))
        rows.append(["", "", "Spearman", *_cells(each["spearman"]), ""])
    for name in OVERALL if len(sets) > 1 else ():
        start = ["All sets", f"{overall['pairs']:,}"] if name == OVERALL[0] else ["", ""]
        rows.append([*start, name, *_cells(overall[name]), ""])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    notes = ["Seen: pairs that the model was trained on / pairs with a sentence that it was."]
    if results["resamples"]:
        notes.append(
            f"Brackets: {CONFIDENCE:.0%} intervals from {results['resamples']:,} resamples."
        )
    for key, what in (("unlabelled", "with no label"), ("unscored", "that could not be scored")):
        if count := sum(each[key] for each in sets):
            notes.append(f"Left out: {counted(count, 'pair')} {what}.")
    return "\n".join([*lines, "", *notes])


def _cells(figure: Mapping[str, Any]) -> list[str]:
    def shown(estimate: Mapping[str, float | None], sign: str = "") -> str:
        if estimate["value"] is None:
            return "undefined"
        if estimate["low"] is None:
            return f"{estimate['value']:{sign}.4f}"
        return "{value:{0}.4f} [{low:{0}.3f}, {high:{0}.3f}]".format(sign, **estimate)

    cells = list(map(shown, figure["models"]))
    if gap := figure.get("difference"):
        cells += [shown(gap, "+"), "-" if gap["p"] is None else f"{gap['p']:.3f}"]
    return cells


def _seen(counts: Mapping[str, int] | None) -> str:
    return "-" if counts is None else "{pairs:,}/{pairs_with_a_sentence:,}".format(**counts)
