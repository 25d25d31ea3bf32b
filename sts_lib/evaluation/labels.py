"""Labels as people write them, on the scale of 0 to 5."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.tables.columns import find_column, is_number, listed

log = logging.getLogger(__name__)

Scale = tuple[float, float]
LabelMap = tuple[tuple[str, str], ...]
"""Labels in lower case, each with the number to read in its place, or "" for no label."""
SEMEVAL_SCALE = (0.0, 5.0)
GOOD = 4
"""The label from which a pair is good, out of 5."""
USUAL_NAMES = [
    "label",
    "labels",
    "goldlabel",
    "gold",
    "goldscore",
    "isduplicate",
    "similarity",
    "similarityscore",
    "relatedness",
    "relatednessscore",
    "quality",
    "score",
]
"""In order of preference: beside a gold column, `score` is a model's."""

_WORDS = {"yes": 5, "y": 5, "true": 5, "no": 0, "n": 0, "false": 0}
_BLANKS = ("", "na", "n/a", "nan", "null", "none")


@dataclass(frozen=True)
class Labelling:
    """What the user says of a table's labels. What is None is told from the table."""

    label: str | None = None
    scale: Scale | None = None
    label_map: LabelMap = ()
    any_scale: bool = False
    """Whether numbers beyond 0-5 need no `scale`, since only their differences will count."""

    def __post_init__(self) -> None:
        if self.scale and not 0 < abs(self.scale[1] - self.scale[0]) < math.inf:
            raise StsError("--scale takes two different numbers: the least alike, then the most.")

    def column(self, first_rows: pa.Table, texts: Sequence[str]) -> str:
        """The name of the column of labels, which is none of the `texts`."""
        names = first_rows.column_names
        others = [name for name in names if name not in texts]
        if self.label is not None:
            if (found := find_column(names, self.label, "--label")) not in others:
                raise StsError(f"The column {found!r} is one of the pair, and cannot be its label.")
            return found
        plain = {re.sub(r"[\s_-]", "", name.casefold()): name for name in reversed(others)}
        if "problem" in plain:  # So `score` is ours, and a model would be judged by itself.
            plain.pop("score", None)
        usual = [plain[name] for name in USUAL_NAMES if name in plain]
        if len(usual) > 1:
            log.info("The labels are %r, not %r (--label chooses another).", *usual[:2])
        if usual:
            return usual[0]
        is_unnamed = bool(others) and all(re.fullmatch(r"column_\d+", name) for name in others)
        if is_unnamed and len(others) == 1:
            return others[0]
        if is_unnamed and others[-1] == names[-1] and _is_binary(first_rows[others[-1]]):
            log.info("The labels are the last column, of 0 and 1 (--label chooses another).")
            return others[-1]
        raise StsError(
            f"Cannot tell which column holds the labels, among {listed(names)}. "
            "Name it with --label. `sts calibrate --draw` gives a sample to label."
        )


def are_good(labels: np.ndarray, least: float = GOOD) -> np.ndarray:
    return labels >= least - 1e-9  # Scaling a label may have rounded it down.


def parse_label_map(entries: Iterable[str]) -> LabelMap:
    """From entries written WORD=NUMBER."""
    numbers: dict[str, str] = {}
    for entry in entries:
        word, equals, number = (part.strip() for part in entry.casefold().rpartition("="))
        if not equals or not word or not (number in _BLANKS or _is_one_number(number)):
            raise StsError(f"--label-map takes WORD=NUMBER, such as neutral=2.5, not {entry!r}.")
        if numbers.setdefault(word, number) != number:
            raise StsError(f"--label-map gives {word!r} two numbers. Give it one.")
    return tuple(numbers.items())


def scale_of(column: pa.Array | pa.ChunkedArray, label_map: LabelMap = ()) -> Scale:
    """0-5, or 0-1 if no number in the column or the map is above 1."""
    written, _ = _distinct(column, label_map)
    numbers = _numbers([*written, *dict(label_map).values()])
    if (numbers > 1).any() or not (numbers > 0).any():
        return SEMEVAL_SCALE
    log.info("No label is above 1, so 1 is read as 5 (--scale 0 5 leaves them as they are).")
    return 0, 1


def spanned_scale(column: pa.Array | pa.ChunkedArray, label_map: LabelMap = ()) -> Scale | None:
    """From the lowest number to the highest, if they are not within 0-5."""
    written, by_row = _distinct(column, label_map)
    numbers = _numbers(written)[by_row]
    numbers = numbers[np.isfinite(numbers)]
    if not ((numbers < 0) | (numbers > 5)).any():
        return None
    low, most_from, most_to, high = np.percentile(numbers, [0, 5, 95, 100], method="nearest")
    if 0 < 5 * (most_to - most_from) < high - low:
        stray = low if most_from - low > high - most_to else high
        raise StsError(
            f"The label {stray:g} lies far from the others, most of which are from {most_from:g} "
            f"to {most_to:g}. Mend it, or give the scale: --scale LOW HIGH."
        )
    log.info("The labels run from %g to %g (--scale gives other ends).", low, high)
    return float(low), float(high if high > low else low + 1)


def to_labels(
    column: pa.Array | pa.ChunkedArray, scale: Scale | None, label_map: LabelMap = ()
) -> np.ndarray:
    """From 0 to 5, or NaN where there is no label. The map's numbers are on the `scale`."""
    written, by_row = _distinct(column, label_map)
    numbers = _numbers(written)
    low, high = scale or scale_of(column, label_map)
    outside = numbers[(numbers < min(low, high)) | (numbers > max(low, high))]
    if len(outside):
        raise StsError(
            f"The label {outside[0]:g} is not from {low:g} to {high:g}. Mend it, or for a table "
            "give its scale: --scale LOW HIGH."
        )
    labels = (numbers - low) * (5 / (high - low))
    labels = np.array([_WORDS.get(*each) for each in zip(written, labels, strict=True)], np.float64)
    return labels[by_row]


def _distinct(
    column: pa.Array | pa.ChunkedArray, label_map: LabelMap = ()
) -> tuple[list[str], np.ndarray]:
    """List the distinct labels, after the map, and give each row's place in that list."""
    try:
        cells = column.cast(pa.string()).fill_null("")
    except pa.ArrowException as error:
        raise StsError(f"The labels are {column.type}, not numbers or yes and no.") from error
    distinct, numbers = cells.unique(), dict(label_map)
    words = (cell.strip().casefold() for cell in distinct.to_pylist())
    return [numbers.get(word, word) for word in words], pc.index_in(cells, distinct).to_numpy()


def _is_binary(column: pa.ChunkedArray) -> bool:
    labels, _ = _distinct(column)
    return any(labels) and set(labels) <= {"", "0", "1"}


def _is_one_number(cell: str) -> bool:
    return is_number(cell) and len(re.findall("[.,]", cell)) <= 1


def _numbers(cells: list[str]) -> np.ndarray:
    given = [cell for cell in cells if cell not in _WORDS and cell not in _BLANKS]
    numbers = {cell: float(cell.replace(",", ".")) for cell in given if _is_one_number(cell)}
    if words := list(dict.fromkeys(repr(cell[:40]) for cell in given if cell not in numbers)):
        others = f" Nor is {' or '.join(words[1:5])}." if words[1:] else ""
        raise StsError(
            f"The label {words[0]} is not a number, or yes or no.{others} Give each word one with "
            "--label-map WORD=NUMBER, or name another column with --label."
        )
    return np.array([numbers.get(cell, math.nan) for cell in cells], np.float64)
