"""Writing tables as CSV, TSV, JSON Lines, a JSON array or plain text."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.tables.columns import is_text
from sts_lib.tables.layout import AS_WRITTEN

# A signed number is no formula.
_FORMULA = r"^(?:[\t\r]|\s*[=+@-])"
_NUMBER = r"^[+-](?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?$"


class TextWriter(ABC):
    """What several writers wrote can be joined into one file."""

    def __init__(self, stream: BinaryIO, guard: bool) -> None:
        self._stream, self._guard = stream, guard
        self.guarded_cells = 0

    @abstractmethod
    def write(self, rows: pa.Table) -> None: ...

    def write_header(self, names: list[str]) -> None:
        """Write nothing, unless the format has a header."""
        return

    def write_file(self, names: list[str], chunks: Iterator[bytes]) -> None:
        """Write a whole file, from the bytes that other writers made of its rows."""
        self.write_header(names)
        self._stream.writelines(chunks)


class _DelimitedWriter(TextWriter):
    """It quotes only the fields that need it, which Arrow's own writer cannot do."""

    def __init__(self, delimiter: str, stream: BinaryIO, guard: bool) -> None:
        super().__init__(stream, guard)
        self._delimiter = delimiter

    def write_header(self, names: list[str]) -> None:
        self.write(pa.table([[name] for name in names], names=names))

    def write(self, rows: pa.Table) -> None:
        columns = [self._cells(*each) for each in zip(rows.column_names, rows.columns, strict=True)]
        special = [pc.match_substring_regex(each, f'["\r\n{self._delimiter}]') for each in columns]
        if self._delimiter == "\t" and any(pc.any(each).as_py() for each in special):
            # With only some cells quoted, such a row could be raw lines with two stray quotes.
            whole = pc.binary_join_element_wise(*columns, b"")
            like_rows = pc.and_(pc.match_substring(whole, "\t"), pc.match_substring(whole, "\n"))
            special = [pc.or_(each, like_rows) for each in special]
        cells = map(_quoted, columns, special)
        lines = pc.binary_join_element_wise(*cells, self._delimiter.encode()).to_pylist()
        self._stream.write(b"\n".join([*lines, b""]))

    def _cells(self, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_nested(column.type):
            values = _values(name, column)
            column = pa.array([v if v is None else _json(v) for v in values], pa.binary())
        elif not is_text(column.type):
            column = _strings(column)
        cells = column.cast(pa.binary()).fill_null(b"")
        if self._guard:
            formulas = pc.match_substring_regex(cells, _FORMULA)
            if pc.any(formulas).as_py():
                formulas = pc.and_not(formulas, pc.match_substring_regex(cells, _NUMBER))
                self.guarded_cells += pc.sum(formulas).as_py()
                cells = pc.if_else(formulas, pc.binary_join_element_wise(b"'", cells, b""), cells)
        return cells


def _quoted(cells: pa.ChunkedArray, where: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(where).as_py():
        return cells
    doubled = pc.replace_substring(cells, '"', '""')
    return pc.if_else(where, pc.binary_join_element_wise(b'"', doubled, b'"', b""), cells)


class _JsonLinesWriter(TextWriter):
    def write(self, rows: pa.Table) -> None:
        self._stream.writelines(each + b"\n" for each in _objects(rows))


class _JsonArrayWriter(TextWriter):
    """No part knows whether it is the first, so every object follows a comma until the join."""

    def write(self, rows: pa.Table) -> None:
        self._stream.writelines(b",\n" + each for each in _objects(rows))

    def write_file(self, names: list[str], chunks: Iterator[bytes]) -> None:
        self._stream.write(b"[" + next(chunks, b"").removeprefix(b","))
        self._stream.writelines(chunks)
        self._stream.write(b"\n]\n")


def _objects(rows: pa.Table) -> Iterator[bytes]:
    names = rows.column_names
    for row in zip(*map(_values, names, rows.columns), strict=True):
        cells = dict(zip(names, row, strict=True))
        written = cells.pop(AS_WRITTEN, None)
        yield _extended(written, cells) if written else _json(cells)


def _extended(written: bytes, cells: dict[str, Any]) -> bytes:
    """Add keys to the text of a JSON object, and leave the rest of it as it is."""
    if not cells:
        return written
    start = written[:-1].rstrip()
    return start + (b"" if start == b"{" else b", ") + _json(cells)[1:]


class _PlainTextWriter(TextWriter):
    """It writes one column, with no header and no quotes. No spreadsheet runs that as a formula."""

    def write(self, rows: pa.Table) -> None:
        lines = rows[0].cast(pa.large_binary()).fill_null(b"")
        if pc.any(pc.match_substring(lines, "\n")).as_py():
            raise StsError("A text holds a line break, which .txt cannot. Write .csv or .jsonl.")
        self._stream.write(b"\n".join([*lines.to_pylist(), b""]))


def _strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if isinstance(column.type, pa.BaseExtensionType | pa.FixedSizeBinaryType):
        return pa.array([v if v is None else _text(v) for v in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def _values(name: str, column: pa.ChunkedArray) -> list[Any]:
    if is_text(column.type):  # as bytes, since Parquet's strings may be invalid UTF-8
        return column.cast(pa.large_binary()).to_pylist()
    if pa.types.is_temporal(column.type):
        return _strings(column).to_pylist()
    if pa.types.is_floating(column.type):
        # Through text, a float32 4.2 stays 4.2. JSON has no NaN or infinity.
        numbers = _strings(column).cast(pa.float64()).to_pylist()
        return [n if n is not None and math.isfinite(n) else None for n in numbers]
    try:
        return column.to_pylist()
    except (OverflowError, ValueError) as error:
        raise StsError(
            f"The column {name!r} holds a value that cannot be written as text ({error}). "
            "Write Parquet instead."
        ) from error


def _text(value: Any) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _json(value: Any) -> bytes:
    try:
        return _ENCODER.encode(value).encode()
    except ValueError:
        return _ENCODER.encode(_finite(value)).encode()


def _finite(value: Any) -> Any:
    """The value with null for each NaN and infinity, at any depth."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json_value(value: Any) -> int | str:
    """A decimal with no places is an integer. Any other is text, which keeps its digits."""
    is_integer = isinstance(value, Decimal) and value.as_tuple().exponent == 0
    return int(value) if is_integer else _text(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_json_value)

TEXT_WRITERS: dict[str, Callable[[BinaryIO, bool], TextWriter]] = {
    ".csv": partial(_DelimitedWriter, ","),
    ".tsv": partial(_DelimitedWriter, "\t"),
    ".jsonl": _JsonLinesWriter,
}
"""These are the formats that an output's name alone can choose."""
PLAIN_TEXT = ".txt"
"""A name chooses this only where the output is a list of texts."""
_ALL_WRITERS = TEXT_WRITERS | {".json": _JsonArrayWriter, PLAIN_TEXT: _PlainTextWriter}


def text_writer(suffix: str, stream: BinaryIO, guard: bool) -> TextWriter:
    return _ALL_WRITERS[suffix](stream, guard)
