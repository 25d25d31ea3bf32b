"""The slower models that sts can run, with a cache on disk of what their networks have said."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import sts_lib
from benchmarks.peers import MULTILINGUAL_ENCODER
from sts_lib.compiled.cache import cache_folder
from sts_lib.models.transformers.composite import Composite
from sts_lib.pair_model import annotation_schema
from sts_lib.storage.paths import writing_whole
from sts_lib.text.pairs import text_columns

ROBERTA = "cross-encoder:cross-encoder/stsb-roberta-base"
FIRST_OPINION = "softalign-2"
SECOND_OPINION = f"{FIRST_OPINION} with a second opinion"
CROSS_ENCODER, MULTILINGUAL = "cross-encoder", "multilingual encoder"
TIERS = {
    SECOND_OPINION: (FIRST_OPINION, ROBERTA),
    CROSS_ENCODER: (ROBERTA,),
    MULTILINGUAL: (MULTILINGUAL_ENCODER,),
}
"""The arguments of `sts_lib.load`."""


class Remembering:
    """A transformer's scores, each of which is computed once on a machine."""

    details = ()

    def __init__(self, model: Composite) -> None:
        self._model, self.signature = model, model.signature
        self._path = cache_folder() / "benchmarks" / f"{model.signature.split(':')[-1]}.parquet"
        rows = pq.read_table(self._path).to_pylist() if self._path.exists() else []
        self._known = {(row["a"], row["b"]): row["score"] for row in rows}

    def score(self, a: Any, b: Any) -> np.ndarray:
        pairs = list(zip(*(side.to_pylist() for side in text_columns(a, b)), strict=True))
        if new := [pair for pair in pairs if pair not in self._known]:
            scores = self._model.score(*map(list, zip(*new, strict=True)))
            self._known.update(zip(new, scores.tolist(), strict=True))
            self._save()
        return np.array([self._known[pair] for pair in pairs], np.float32)

    def annotate(self, a: Any, b: Any, *, details: bool = True, threads: int = 1) -> pa.Table:
        return pa.table([self.score(a, b), pa.nulls(len(a))], schema=annotation_schema())

    def _save(self) -> None:
        rows = [{"a": a, "b": b, "score": score} for (a, b), score in self._known.items()]
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with writing_whole(self._path) as file:
            pq.write_table(pa.Table.from_pylist(rows), file)


def remembering(first: str, second: str | None = None, doubt: Sequence[float] | None = None) -> Any:
    """As `sts_lib.load`."""
    return sts_lib.load(_load(first), second and _load(second), doubt)


@cache
def _load(name: str) -> Any:
    model = sts_lib.load(name)
    return Remembering(model) if isinstance(model, Composite) else model
