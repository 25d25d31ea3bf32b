"""Say how long a job with a slow model will take, judged by its first rows."""

import logging
import time
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.counts import counted, counting_into
from sts_lib.models.transformers.composite import Composite
from sts_lib.models.transformers.second_opinion import SecondOpinion
from sts_lib.pair_model import PairModel
from sts_lib.tables.columns import texts_of
from sts_lib.tables.files import reading
from sts_lib.tables.formats.parquet import Parquet
from sts_lib.tables.sources import InputTable
from sts_lib.text.pairs import text_columns

log = logging.getLogger(__name__)

TRIAL_PAIRS = 32
_HEAD_BYTES = 1 << 20
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60}


def tell_forecast(model: PairModel, pairs: InputTable, *more: InputTable) -> None:
    """Time a few pairs. An input that is hardly longer than that trial is not worth it."""
    if not isinstance(model, Composite) or len(pairs.first_rows[: pairs.limit]) < 2 * TRIAL_PAIRS:
        return
    a, b = text_columns(*texts_of(pairs.first_rows[: pairs.limit], pairs.columns))
    with counting_into(Counter()):
        if isinstance(model, SecondOpinion):
            if isinstance(first := model.first, Composite):
                a, b = a[: 2 * TRIAL_PAIRS], b[: 2 * TRIAL_PAIRS]
            asked = model.in_doubt(np.array(first.annotate(a, b, details=False)["score"]))
            log.info("Of the first %d pairs, %.0f%% are in doubt.", len(a), 100 * asked.mean())
            second = _seconds_a_pair(model.second, a.filter(asked), b.filter(asked))
            seconds = _seconds_a_pair(first, a, b) + asked.mean() * second
        else:
            seconds = _seconds_a_pair(model, a, b)
    sizes = list(map(_estimated_rows, (pairs, *more)))
    rows = None if None in sizes else sum(filter(None, sizes))
    amount = "each million pairs" if rows is None else f"about {counted(rows, 'pair')}"
    log.info("On this machine, %s would take %s.", amount, _duration(seconds * (rows or 1e6)))


def _seconds_a_pair(model: PairModel, a: pa.ChunkedArray, b: pa.ChunkedArray) -> float:
    if not len(a):
        return 0
    model.annotate(a[:1], b[:1], details=False)  # A first call loads and compiles.
    if isinstance(model, Composite):
        # Of about the mean length, since a job's batches hold pairs of like length.
        lengths = sum(np.array(pc.binary_length(side).fill_null(0)) for side in (a, b))
        typical = np.argsort(np.abs(lengths - np.mean(lengths)))[:TRIAL_PAIRS]
        a, b = a.take(typical), b.take(typical)
    start = time.perf_counter()
    model.annotate(a, b, details=False)
    return (time.perf_counter() - start) / len(a)


def _estimated_rows(pairs: InputTable) -> int | None:
    """Take the count that the files state, or estimate it from the size of plain text."""
    rows = pairs.known_rows
    if all(x.first_cut is not None and not isinstance(x.layout, Parquet) for x in pairs.sources):
        with reading(pairs.files[0].name):
            head = pairs.files[0].head(_HEAD_BYTES)
        lines = sum(file.size for file in pairs.files) * head.count(b"\n") / max(len(head), 1)
        rows = int(float(f"{lines:.2g}"))
    return min(filter(None, (rows, pairs.limit)), default=None)


def _duration(seconds: float) -> str:
    for unit, length in _UNITS.items():
        if seconds >= 2 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return f"about {counted(max(round(seconds), 1), 'second')}"
