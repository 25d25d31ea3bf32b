"""A weight for each word piece and one linear map, fitted so that cosines follow the labels.

They belong to the model: the lexicon's vectors have seen no labels, and stay as they are.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sts_lib.compiled import vector_kernel
from sts_lib.compiled.arrays import aligned, read_only
from sts_lib.compiled.simd import dot_int8, padded
from sts_lib.errors import StsError
from sts_lib.features.word_vectors import round_to_int8
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import Vectors


@dataclass(frozen=True)
class Tuning:
    epochs: int = 3
    weight_rate: float = 0.007
    map_rate: float = 0.0007
    folds: int = 5
    """The learner sees each training pair through vectors tuned on the other folds."""
    dimensions: int | None = None
    """The map may make the vectors narrower, and so faster."""

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.folds < 2 or min(self.weight_rate, self.map_rate) < 0:
            raise StsError("Tuning needs at least 1 epoch and 2 folds, and rates of at least 0.")
        if self.dimensions is not None and self.dimensions < 1:
            raise StsError("Tuning needs at least 1 dimension.")

    def width(self, table: np.ndarray) -> int:
        """The width of the tuned vectors, given the lexicon's table of them."""
        return int(min(self.dimensions or table.shape[1], table.shape[1]))


def tuned_parts(parts: Mapping[str, Part], file: ArrayFile) -> dict[str, Part]:
    """The parts, with the vectors weighted and mapped. Integer sums make it the same on any CPU."""
    part = parts["vectors"]
    vectors = piece_vectors(part)
    count, width = vectors.rows.shape
    weights = file.array("piece_weights", np.float32, count)
    change = file.array("map_change", np.int8, None, width)
    mapped = len(change)
    if not 0 < mapped <= width:
        file.refuse("map_change has the wrong shape")
    change = np.pad(change, ((0, 0), (0, padded(width) - width)))
    rows, scales = aligned((count, mapped), np.int8), np.empty(count, np.float32)
    scratch = aligned((padded(width),), np.int8), np.empty(mapped, np.float32)
    _map_rows(
        vectors.rows, change, file.array("map_scales", np.float32, mapped), *scratch, rows, scales
    )
    tuned = {"rows": read_only(rows), "scales": read_only(scales * vectors.scales * weights)}
    return {**parts, "vectors": Part(part.header, part.arrays | tuned)}


def piece_vectors(part: Part) -> Vectors:
    vectors = Vectors.from_part(part)
    if not vectors.by_pieces:
        raise StsError(
            "[tuning] needs word-piece vectors, such as `sts lexicon distill` makes. Remove it "
            "from the recipe."
        )
    return vectors


@vector_kernel
def _map_rows(
    table: np.ndarray,
    change: np.ndarray,
    change_scales: np.ndarray,
    row: np.ndarray,
    mapped: np.ndarray,
    out: np.ndarray,
    out_scales: np.ndarray,
) -> None:
    for piece in range(len(table)):
        for k in range(table.shape[1]):
            row[k] = table[piece, k]
        for k in range(len(mapped)):
            mapped[k] = np.float32(row[k]) + change_scales[k] * np.float32(dot_int8(row, change[k]))
        out_scales[piece] = round_to_int8(mapped, out[piece])
