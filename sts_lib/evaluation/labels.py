"""Labels as people write them, on the scale of 0 to 5."""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.tables.columns import find_column, is_number

log = logging.getLogger(__name__)

Scale = tuple[float, float]
SEMEVAL_SCALE = (0.0, 5.0)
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

    def __post_init__(self) -> None:
        if self.scale and not 0 < abs(self.scale[1] - self.scale[0]) < math.inf:
            raise StsError("--scale takes two different numbers: the least alike, then the most.")

    def column(self, names: Sequence[str], texts: Sequence[str]) -> str:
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
        if usual or (len(others) == 1 and re.fullmatch(r"column_\d+", others[0])):
            return (usual or others)[0]
        raise StsError(
            f"Cannot tell which column holds the labels, among {', '.join(map(repr, names))}. "
            "Name it with --label. `sts calibrate --draw` gives a sample to label."
        )


def scale_of(column: pa.Array | pa.ChunkedArray) -> Scale:
    """0-5, or 0-1 if no number is above 1."""
    numbers = np.array([_number(cell) for cell in _written(_cells(column).unique())])
    if (numbers > 1).any() or not (numbers > 0).any():
        return SEMEVAL_SCALE
    log.info("No label is above 1, so 1 is read as 5 (--scale 0 5 leaves them as they are).")
    return 0, 1


def to_labels(column: pa.Array | pa.ChunkedArray, scale: Scale | None) -> np.ndarray:
    """NaN where there is no label."""
    cells = _cells(column)
    distinct = cells.unique()
    written = _written(distinct)
    numbers = np.array([_number(cell) for cell in written], np.float64)
    low, high = scale or scale_of(distinct)
    for number in numbers[(numbers < min(low, high)) | (numbers > max(low, high))]:
        raise StsError(
            f"The label {number:g} is not from {low:g} to {high:g}. Mend it, or for a table give "
            "its scale: --scale LOW HIGH."
        )
    labels = (numbers - low) * (5 / (high - low))
    labels = np.array([_WORDS.get(*each) for each in zip(written, labels, strict=True)], np.float64)
    return labels[pc.index_in(cells, distinct).to_numpy()]


def _cells(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException as error:
        raise StsError(f"The labels are {column.type}, not numbers or yes and no.") from error


def _written(cells: pa.Array) -> list[str]:
    return [cell.strip().casefold() for cell in cells.to_pylist()]


def _number(cell: str) -> float:
    if cell in _WORDS or cell in _BLANKS:
        return math.nan
    if is_number(cell) and len(re.findall("[.,]", cell)) <= 1:
        return float(cell.replace(",", "."))
    raise StsError(
        f"The label {cell[:40]!r} is not a number, or yes or no. Turn such labels into numbers, "
        "or name another column with --label."
    )
