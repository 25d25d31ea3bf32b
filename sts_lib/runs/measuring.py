"""Numbers for each pair of a labelled set, computed by either engine. No text is collected."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sts_lib.evaluation.datasets import MalformedLines, SetSource, decoded
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.overlap import pair_hashes
from sts_lib.models import PairModel
from sts_lib.runs.engine import Engine, Step
from sts_lib.runs.translating import translated
from sts_lib.tables.columns import unused_name
from sts_lib.text.translation import Translator

Measure = Callable[[Any, Any], np.ndarray]
"""From the two columns of texts to a float32 row a pair. It must pickle."""


def scores_by(models: Sequence[PairModel]) -> Measure:
    return partial(_scores, tuple(models))


def _scores(models: Sequence[PairModel], a: Any, b: Any) -> np.ndarray:
    """NaN where there is no score."""
    return np.column_stack([model.annotate(a, b, details=False)["score"] for model in models])


def measure(
    engine: Engine,
    source: SetSource,
    function: Measure,
    width: int,
    translator: Translator | None = None,
) -> MeasuredSet:
    """A public set keeps its order. A table's pairs are sorted by hash, so that engines agree."""
    schema = pa.schema(
        [(f"hash{side}", pa.int64()) for side in range(2)]
        + [(f"value{column}", pa.float32()) for column in range(width)]
    )
    prefix = unused_name(source.pairs.schema.names, "")
    step = translated(Step(function, partial(_compute, schema), schema, prefix), translator)
    keep = [name for name in (source.label, source.is_public and "line") if name]
    kept, malformed = [], MalformedLines()
    hashes, values = [np.empty((0, 2), np.int64)], [np.empty((0, width), np.float32)]
    for rows in engine.collect(source.pairs, step, keep, malformed):
        new = [column.to_numpy() for column in rows.select(step.names).columns]
        kept.append(rows.select(keep))
        hashes.append(np.column_stack(new[:2]))
        values.append(np.column_stack(new[2:]))
    malformed.tell(source.name)
    rows = pa.concat_tables(kept or [source.pairs.schema.empty_table()])
    labels, joined = source.labels(rows), np.concatenate(hashes).view(np.uint64)
    order = np.lexsort([rows["line"].to_numpy()] if source.is_public else [labels, *joined.T])
    return MeasuredSet(source.name, labels[order], joined[order], _arranged(values, order))


def _compute(schema: pa.Schema, function: Measure, a: Any, b: Any) -> pa.Table:
    hashes = pair_hashes(decoded(a), decoded(b)).view(np.int64)  # Spark has no unsigned integers.
    return pa.table([*hashes.T, *function(a, b).T], schema=schema)


def _arranged(blocks: list[np.ndarray], order: np.ndarray) -> np.ndarray:
    """np.concatenate(blocks)[order], without a third copy."""
    out, places = np.empty((len(order), blocks[0].shape[1]), np.float32), np.argsort(order)
    cuts = np.cumsum(list(map(len, blocks)))[:-1]
    for block, rows in zip(blocks, np.split(places, cuts), strict=True):
        out[rows] = block
    return out
