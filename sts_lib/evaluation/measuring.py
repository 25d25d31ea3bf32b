"""Numbers for each pair of a labelled set, computed by either engine. No text is collected."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sts_lib.engine.collecting import collect
from sts_lib.engine.protocol import Engine, Step
from sts_lib.english.translation import Translator
from sts_lib.evaluation.datasets import MalformedLines, SetSource, decoded
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.overlap import pair_hashes
from sts_lib.models import PairModel
from sts_lib.outputs.run import tell_translated
from sts_lib.tables.columns import texts_of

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
    """A public set keeps its order. A table's pairs are sorted by hash, so their order is moot."""
    labels = [source.label] if source.label else []
    step = Step(function, partial(_measure, source.pairs.columns, labels, translator))
    kept, malformed, counts = [], MalformedLines(), Counter[str]()
    hashes, values = [np.empty((0, 2), np.uint64)], [np.empty((0, width), np.float32)]
    for rows, their_hashes, their_values in collect(engine, source.pairs, step, malformed, counts):
        kept.append(rows)
        hashes.append(their_hashes)
        values.append(their_values)
    malformed.tell(source.name)
    tell_translated(counts)
    joined = np.concatenate(hashes)
    rows = pa.concat_tables(kept or [source.pairs.schema.empty_table()])
    found = source.labels(rows) if labels else np.zeros(len(joined))
    order = np.arange(len(found)) if source.is_public else np.lexsort([found, *joined.T])
    return MeasuredSet(source.name, found[order], joined[order], _arranged(values, order))


def _measure(
    text_columns: Sequence[str],
    labels: list[str],
    translator: Translator | None,
    function: Measure,
    rows: pa.Table,
    _position: int,
    counts: Counter[str],
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    a, b = texts_of(rows, text_columns)
    a, b = translator.in_english(a, b, counts) if translator else (a, b)
    return rows.select(labels), pair_hashes(decoded(a), decoded(b)), function(a, b)


def _arranged(blocks: list[np.ndarray], order: np.ndarray) -> np.ndarray:
    """np.concatenate(blocks)[order], without a third copy."""
    out, places = np.empty((len(order), blocks[0].shape[1]), np.float32), np.argsort(order)
    cuts = np.cumsum(list(map(len, blocks)))[:-1]
    for block, rows in zip(blocks, np.split(places, cuts), strict=True):
        out[rows] = block
    return out
