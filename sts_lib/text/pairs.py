"""Checks a batch of pairs as users give it, and lays it out for the kernels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from sts_lib.arguments import refuse_container
from sts_lib.compiled import kernel, vector_kernel
from sts_lib.compiled.arrays import read_only
from sts_lib.errors import StsError
from sts_lib.lexicon.strings import common_start
from sts_lib.text.characters import normalize
from sts_lib.text.tokenizer import Texts, split

MAX_TOKENS = 2048
MAX_BYTES = 32768
"""A text over either limit is `too_long`: a pair's cost grows with the square of its length."""
BLOCK_BYTES = 1 << 20
"""This much text goes through the kernels at once. Less costs time in Python, and more memory."""

PROBLEMS = (None, "missing", "too_long", "invalid_utf8")
_MISSING, _TOO_LONG, _INVALID = 1, 2, 3
_TEXT_TYPES = (
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
    pa.null(),
)


def text_columns(a: Any, b: Any) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Turn two lists, NumPy arrays, pandas Series or Arrow arrays of texts into Arrow bytes.

    A lone string pairs with each text of the other side.
    """
    for side in (a, b):
        refuse_container(side, set | frozenset)
    first, second = text_column(a), text_column(b)
    if isinstance(a, str | bytes):
        first = pa.chunked_array([pa.repeat(first[0], len(second))])
    elif isinstance(b, str | bytes):
        second = pa.chunked_array([pa.repeat(second[0], len(first))])
    if len(first) != len(second):
        raise StsError(
            f"Pairs need two sides of one length, but they have {len(first)} and {len(second)} "
            "texts."
        )
    return first, second


def text_column(texts: Any) -> pa.ChunkedArray:
    """Turn one list of texts, or a lone string, into Arrow bytes."""
    refuse_container(texts, Mapping)
    if isinstance(texts, str | bytes):
        texts = [texts]
    if len(getattr(texts, "shape", ())) > 1:
        raise StsError('Each side is one column of texts, not a table. Write df["a"], df["b"].')
    try:
        if not isinstance(texts, pa.Array | pa.ChunkedArray):
            texts = _from_python(texts)
        if pa.types.is_dictionary(texts.type):
            texts = texts.cast(texts.type.value_type)
        if texts.null_count == len(texts):  # pandas gives an empty column the type float
            texts = pa.nulls(len(texts))
        if texts.type not in _TEXT_TYPES:
            raise TypeError(f"it holds {texts.type}")
    except (pa.ArrowException, TypeError) as error:
        raise StsError(
            f"Each side must hold texts, or None where one is missing: {error}."
        ) from error
    texts = texts.cast(pa.large_binary())
    return texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])


def _from_python(texts: Any) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(
            texts, pa.large_binary() if isinstance(texts, list) else None, from_pandas=True
        )
    except UnicodeEncodeError:  # A lone surrogate is one row's problem, not the batch's.
        return _from_python(
            [x.encode(errors="surrogatepass") if isinstance(x, str) else x for x in texts]
        )


@dataclass(frozen=True)
class Pairs:
    """Holds the rows that can be scored, as normalised texts 2i and 2i + 1.

    Each pair is put in byte order, so that (a, b) and (b, a) are one computation.
    """

    problems: np.ndarray  # by input row: an index into PROBLEMS
    swapped: np.ndarray  # by row that can be scored
    texts: Texts

    @classmethod
    def of(cls, a: pa.ChunkedArray, b: pa.ChunkedArray) -> Self:
        texts, faults = checked_texts(pa.chunked_array([*a.chunks, *b.chunks], a.type))
        of_a, of_b = faults[: len(a)], faults[len(a) :]
        problems = np.where(of_a > 0, of_a, of_b)
        rows = np.flatnonzero(problems == 0)
        order = np.stack([rows, rows + len(a)], axis=1).ravel()
        texts = Texts(texts.data, texts.starts[order], texts.ends[order])
        swapped = np.empty(len(rows), np.bool_)
        _put_in_order(texts, swapped)
        return cls(problems, swapped, texts)

    def by_input_row(self, values: np.ndarray) -> np.ndarray:
        """Spread one row of `values` a pair over the input rows. A row with a problem gets NaN."""
        if len(values) == len(self.problems):
            return values
        spread = np.full((len(self.problems), *values.shape[1:]), np.nan, values.dtype)
        spread[self.problems == 0] = values
        return spread

    def blocks(self) -> Iterator[Texts]:
        """Cut the texts into runs of whole pairs, each about BLOCK_BYTES long."""
        data, starts, ends = self.texts
        sizes = np.cumsum(ends - starts)[1::2]
        cuts = 2 * (np.flatnonzero(np.diff(sizes // BLOCK_BYTES)) + 1)
        for start, stop in zip([0, *cuts], [*cuts, len(starts)], strict=True):
            yield Texts(data, starts[start:stop], ends[start:stop])


def raw_texts(chunks: pa.ChunkedArray) -> tuple[pa.Array, Texts]:
    """Return a `text_column` in one piece, and its bytes as they are. A null is empty."""
    column = pa.concat_arrays([*chunks.chunks, pa.array([], chunks.type)])
    _, offsets, data = column.buffers()
    offsets = np.frombuffer(offsets, np.int64)[: len(column) + 1]
    texts = Texts(
        read_only(np.frombuffer(data or b"", np.uint8)), offsets[:-1].copy(), offsets[1:].copy()
    )
    if column.null_count:
        null = column.is_null().to_numpy(zero_copy_only=False)
        texts.ends[null] = texts.starts[null]
    return column, texts


def checked_texts(chunks: pa.ChunkedArray) -> tuple[Texts, np.ndarray]:
    """Normalise each text of a `text_column`, and give its problem as an index into PROBLEMS.

    Only a text that is not ASCII passes through Python.
    """
    column, texts = raw_texts(chunks)
    highest = np.empty(len(column), np.uint8)
    _highest_bytes(texts, highest)
    faults = np.where(highest <= ord(" "), _MISSING, 0)
    faults[texts.ends - texts.starts > MAX_BYTES] = _TOO_LONG

    rows = np.flatnonzero((highest >= 0x80) & (faults == 0))
    normalised = [_normalized(text) for text in column.take(rows).to_pylist()]
    faults[rows] = [fault for _, fault in normalised]
    bounds = len(texts.data) + np.cumsum([0, *(len(text) for text, _ in normalised)])
    texts.starts[rows], texts.ends[rows] = bounds[:-1], bounds[1:]
    appended = np.frombuffer(b"".join(text for text, _ in normalised), np.uint8)
    texts = texts._replace(data=read_only(np.concatenate([texts.data, appended])))

    for row in np.flatnonzero((texts.ends - texts.starts > MAX_TOKENS) & (faults == 0)):
        text = Texts(texts.data, texts.starts[row : row + 1], texts.ends[row : row + 1])
        if len(split(text, split_compounds=True).bounds) > MAX_TOKENS:
            faults[row] = _TOO_LONG
    return texts, faults


def _normalized(raw: bytes) -> tuple[bytes, int]:
    try:
        text = normalize(raw.decode()).encode()
    except UnicodeDecodeError:
        return b"", _INVALID
    if len(text) > MAX_BYTES:
        return b"", _TOO_LONG
    return text, 0 if text.strip() else _MISSING


@vector_kernel
def _highest_bytes(texts: Texts, out: np.ndarray) -> None:
    for text in range(len(out)):
        data = texts.data[texts.starts[text] : texts.ends[text]]
        highest = np.uint8(0)
        for position in range(len(data)):
            highest = max(highest, data[position])
        out[text] = highest


@kernel
def _put_in_order(texts: Texts, swapped: np.ndarray) -> None:
    data, starts, ends = texts
    for pair in range(len(swapped)):
        a, b = 2 * pair, 2 * pair + 1
        x, y = data[starts[a] : ends[a]], data[starts[b] : ends[b]]
        same = common_start(x, y)
        swapped[pair] = same < len(x) and (same == len(y) or x[same] > y[same])
        if swapped[pair]:
            starts[a], starts[b], ends[a], ends[b] = starts[b], starts[a], ends[b], ends[a]
