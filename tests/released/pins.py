"""What each released model said of thousands of pairs.

`python -m tests.released.pins FOLDER MODEL...` pins models in a release's folder.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import sts_lib
from tests.languages import all_pairs
from tests.released.pairs import generated_pairs

PINS = sorted(Path(__file__).parent.glob("v*/pins/*.parquet"))
TOLERANCE = 5e-4
"""Another CPU adds floats in another order, which moves jimenez-run2 by up to 2e-4."""


def pinned_pairs(folder: Path) -> pa.Table:
    return pq.read_table(folder / "pairs.parquet")


def changed_rows(pinned: pa.Table, found: pa.Table) -> np.ndarray:
    changed = np.zeros(len(pinned), bool)
    for was, now in zip(pinned.columns, found.columns, strict=True):
        if pa.types.is_floating(was.type):
            changed |= ~np.isclose(was, now, rtol=0, atol=TOLERANCE, equal_nan=True)
        else:
            changed |= was.to_numpy() != now.to_numpy()
    return np.flatnonzero(changed)


def pin(folder: Path, names: list[str]) -> None:
    (folder / "pins").mkdir(parents=True, exist_ok=True)
    if not (folder / "pairs.parquet").exists():
        a, b = zip(*generated_pairs(), *all_pairs(), strict=True)
        _write(pa.table({"a": a, "b": b}), folder / "pairs.parquet")
    pairs = pinned_pairs(folder)
    for model in map(sts_lib.load, names):
        said = model.annotate(pairs["a"], pairs["b"])
        signed = said.replace_schema_metadata({"signature": model.signature})
        _write(signed, folder / "pins" / f"{model.name}.parquet")


def _write(table: pa.Table, path: Path) -> None:
    with path.open("xb") as file:  # A pin is never replaced.
        pq.write_table(table, file, compression="zstd", compression_level=19, use_dictionary=False)


if __name__ == "__main__":
    pin(Path(sys.argv[1]), sys.argv[2:])
