"""A record is all that is compared of a row, as one string of bytes.

The record of a lone text is that text. Any other record starts with a mark and its *scope*, and
then has each field's turns. The marks between them are bytes that UTF-8 never uses.

Only records of one scope can be duplicates. It is a hash of all that must be equal in both: the
value of `within`, the number of turns in each field, which turns are empty, and the turns that no
model can score.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.mining.embeddings import packed
from sts_lib.tables.nested import Turns
from sts_lib.text.duplicate_keys import exact_keys
from sts_lib.text.pairs import PROBLEMS, checked_texts

MAX_TURNS = 256
MAX_RECORD_BYTES = 1 << 17
"""A row with more turns to compare, or more bytes to score, is `too_long`."""

_SCOPED, _NEXT_FIELD, _NEXT_TURN = b"\xff", b"\xfe", b"\xfd"
_HEAD_BYTES = len(_SCOPED) + 8
_SHOWN_BYTES = 100
_SCORED = b"text"
_NO_PROBLEM, _MISSING, _TOO_LONG, _INVALID = map(
    PROBLEMS.index, (None, "missing", "too_long", "invalid_utf8")
)

Column: TypeAlias = pa.Array | pa.ChunkedArray
Annotate = Callable[[Column, Column], pa.Table]


def records_of(fields: Sequence[Turns], within: pa.Array | None) -> tuple[pa.Array, np.ndarray]:
    """Give each row's record, and its problem as an index into PROBLEMS."""
    texts, shapes, problems = zip(*map(_checked_field, fields), strict=True)
    text, shape = _joined(texts, _NEXT_FIELD), _joined(shapes, _NEXT_FIELD)
    if within is not None:
        shape = _joined([within, shape], _SCOPED)
    scopes = packed(exact_keys(pa.chunked_array([shape]))[:, :1]).cast(pa.large_binary())
    scoped = _joined([_bytes(_SCOPED), scopes, text], b"")
    records = pc.if_else(pc.equal(shape, _bytes(_SCORED)), text, scoped)

    has = np.any(problems, axis=0).T
    turns = sum(np.diff(field.offsets) for field in fields)
    is_too_big = (turns > MAX_TURNS) | (np.asarray(pc.binary_length(text)) > MAX_RECORD_BYTES)
    causes = [has[_INVALID], is_too_big, has[_NO_PROBLEM], has[_TOO_LONG]]
    return records, np.select(causes, [_INVALID, _TOO_LONG, _NO_PROBLEM, _TOO_LONG], _MISSING)


def _checked_field(field: Turns) -> tuple[pa.Array, pa.Array, np.ndarray]:
    """Give each row's text, its part of the scope, and which problems its turns have."""
    problems = checked_texts(pa.chunked_array([field.texts]))[1]
    problems[field.is_attachment] = _MISSING
    is_scored, is_opaque = problems == _NO_PROBLEM, field.is_attachment | (problems == _TOO_LONG)
    texts = pc.if_else(is_scored, field.texts, _bytes(b""))
    shapes = pc.if_else(is_scored, _bytes(_SCORED), _bytes(b""))
    if is_opaque.any():  # The scope has the hash of such a turn, so its start is enough to show.
        whole = field.texts.filter(is_opaque).to_pylist()
        starts = [(x[:_SHOWN_BYTES].decode(errors="ignore") + "…").encode() for x in whole]
        hashes = [hashlib.sha256(x).hexdigest().encode() for x in whole]
        texts = pc.replace_with_mask(texts, is_opaque, pa.array(starts, texts.type))
        shapes = pc.replace_with_mask(shapes, is_opaque, pa.array(hashes, texts.type))
    text, shape = (
        pc.binary_join(pa.LargeListArray.from_arrays(field.offsets, turns), _bytes(_NEXT_TURN))
        for turns in (texts, shapes)
    )
    has = problems[:, None] == np.arange(len(PROBLEMS))
    return text, shape, np.logical_or.reduceat(has, field.offsets[:-1])


def scopes_of(records: Column) -> np.ndarray:
    """Give each record's scope, which is 0 for a lone text."""
    scopes, is_scoped = np.zeros(len(records), np.int64), np.asarray(_is_scoped(records))
    if is_scoped.any():
        heads = pc.binary_slice(records, len(_SCOPED), _HEAD_BYTES).filter(is_scoped)
        scopes[is_scoped] = np.frombuffer(b"".join(heads.to_pylist()), np.int64)
    return scopes


def turns_of(records: Column) -> pa.LargeListArray:
    """Give each record's turns, those of all its fields in one list."""
    turns = pc.split_pattern(
        pc.replace_substring(_body(records), _NEXT_FIELD, _NEXT_TURN), _NEXT_TURN
    )
    return in_one_piece(turns).cast(pa.large_list(pa.large_binary()))


def by_slot(turns: pa.LargeListArray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Give the records that have a first turn and its place in `turns.values`, then a second."""
    offsets = np.asarray(turns.offsets)
    for slot in range(np.diff(offsets).max(initial=0)):
        having = np.flatnonzero(np.diff(offsets) > slot)
        yield having, offsets[having] + slot


def text_of(records: Column) -> Column:
    """Give each record as one text for people to read, with a line for each turn."""
    marks = b"[" + _NEXT_FIELD + _NEXT_TURN + b"]+"
    trimmed = pc.replace_substring_regex(_body(records), b"^" + marks + b"|" + marks + b"$", b"")
    return pc.replace_substring_regex(trimmed, marks, b"\n").cast(pa.large_string())


def field_texts(records: Column, count: int) -> list[Column]:
    """Give a column of text for each of the records' fields."""
    fields = pc.split_pattern(_body(records), _NEXT_FIELD)
    return [text_of(pc.list_element(fields, index)) for index in range(count)]


def annotate_records(annotate: Annotate, a: Column, b: Column, min_score: float) -> pa.Table:
    """Annotate pairs of records of one scope, each by the turn that scores lowest.

    A flag is set if any turn has it. Once a turn is under `min_score`, the rest are not read.
    """
    if not pc.any(_is_scoped(a)).as_py():
        return annotate(a, b)
    ours, theirs = turns_of(a), turns_of(b)
    is_copy, is_open = np.asarray(pc.equal(a, b)), np.ones(len(a), bool)
    differs = np.asarray(pc.not_equal(ours.values, theirs.values))
    has_text = np.asarray(pc.binary_length(ours.values)) > 0
    owners, tables = [], []
    for pairs, turns in by_slot(ours):
        # A copy has no turn that differs, so its first text stands for it.
        is_read = is_open[pairs] & has_text[turns] & (differs[turns] | is_copy[pairs])
        pairs, turns = pairs[is_read], turns[is_read]
        if len(pairs):
            table = annotate(ours.values.take(turns), theirs.values.take(turns))
            is_open[pairs] = ~is_copy[pairs] & (table["score"].to_numpy() >= np.float32(min_score))
            owners.append(pairs)
            tables.append(table)
    return _lowest(pa.concat_tables(tables), np.concatenate(owners))


def _lowest(turns: pa.Table, pairs: np.ndarray) -> pa.Table:
    order = np.lexsort([turns["score"].to_numpy(), pairs])
    lowest = turns.take(order[np.diff(pairs[order], prepend=-1) > 0])
    for index, field in enumerate(turns.schema):
        if pa.types.is_boolean(field.type):
            times_set = np.bincount(pairs, turns[index].fill_null(False).to_numpy())
            lowest = lowest.set_column(index, field, pa.array(times_set > 0))
    return lowest


def _bytes(value: bytes) -> pa.Scalar:
    return pa.scalar(value, pa.large_binary())


def _joined(columns: Sequence[Any], mark: bytes) -> pa.Array:
    return pc.binary_join_element_wise(*columns, _bytes(mark))


def in_one_piece(column: Column) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _is_scoped(records: Column) -> Column:
    return pc.starts_with(records, _SCOPED)


def _body(records: Column) -> Column:
    headless = pc.binary_replace_slice(records, 0, _HEAD_BYTES, b"")
    return pc.if_else(_is_scoped(records), headless, records)
