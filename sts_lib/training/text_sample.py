"""The text that training holds in this process: all of a small input, or a sample of a big one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_lib.evaluation.datasets import LabelledSet, MalformedLines, SetSource, decoded
from sts_lib.evaluation.overlap import pair_hashes
from sts_lib.tables.files import Stream, reading
from sts_lib.tables.sources import Source


class TextSample(NamedTuple):
    sets: list[LabelledSet]
    is_whole: bool


def read_sample(sources: Sequence[SetSource], most: int) -> TextSample:
    """The pairs with the lowest hashes, so that repeats go in or out together."""
    held: list[tuple[SetSource, pa.Table, np.ndarray]] = []
    limit, malformed = None, {source.name: MalformedLines() for source in sources}
    for source in sources:
        for rows, skipped, *_ in source.pairs.read():
            malformed[source.name](skipped)
            texts = [decoded(rows[name]) for name in source.pairs.columns]
            held.append((source, rows, pair_hashes(*texts).sum(axis=1)))
            keys = np.concatenate([keys for _, _, keys in held])
            if len(keys) > most:
                limit = min(np.partition(keys, most)[most], limit or np.iinfo(np.uint64).max)
            if limit is not None:
                held = [
                    (of, rows.filter(keys < limit), keys[keys < limit]) for of, rows, keys in held
                ]
    for name, lines in malformed.items() if limit is None else ():
        lines.tell(name)
    sets = [each.of_rows([rows for of, rows, _ in held if of is each]) for each in sources]
    return TextSample(sets, limit is None)


def rereadable(labelled: SetSource) -> SetSource:
    """With the bytes of its pipes in memory."""
    sources = tuple(map(_held, labelled.pairs.sources))
    return replace(labelled, pairs=replace(labelled.pairs, sources=sources))


def _held(source: Source) -> Source:
    with reading(source.name):
        files = [replace(x, rest=[*x.rest]) if isinstance(x, Stream) else x for x in source.files]
    return replace(source, files=tuple(files))
