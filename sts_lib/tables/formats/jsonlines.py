"""Read JSON Lines: an object a line, whose keys are the columns."""

import io
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from sts_lib.errors import StsError
from sts_lib.tables.formats.jsontypes import (
    LARGEST_EXACT_INTEGER,
    can_hold,
    infer_schema,
    stored_type,
)
from sts_lib.tables.formats.lines import Lines, one_row_a_line, skipped
from sts_lib.tables.layout import AS_WRITTEN, EMPTY, Block, Skipped


def _parse_object(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@dataclass(frozen=True)
class JsonLines:
    lines: Lines
    inferred: pa.Schema
    skip: int
    notes: tuple[str, ...]
    keeps_lines: bool = field(default=False, kw_only=True)
    """If this is set, the rows that are read also have the column AS_WRITTEN."""

    @classmethod
    def infer(cls, head: bytes, lines: Lines, skip: int) -> "JsonLines":
        blocks = lines.blocks(io.BytesIO(head), skip)
        texts = (lines.decode(line) for block in blocks for line in io.BytesIO(block))
        parsed = [_parse_object(line) for line in texts if not line.isspace()]
        records = list(filter(None, parsed))
        if not records or _is_one_document(parsed):
            raise StsError(
                "it is one JSON document, and neither an array of objects nor an object a line. "
                "Save it as one of those, as `jq -c '.[]'` does for an object of records."
            )
        return cls(lines, infer_schema(records), skip, lines.notes)

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(each.name, stored_type(each.type)) for each in self.inferred])

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        above = self.skip
        for data in self.lines.blocks(streams[0], self.skip):
            block = self._at_once(data) or self._by_line(self.lines.decode(data))
            yield (_with_lines(block, data) if self.keeps_lines else block).below(above)
            above = 0

    def _at_once(self, data: bytes) -> Block | None:
        # Arrow also takes a bare null, and objects that share or span lines.
        codes = np.frombuffer(data, np.uint8)
        starts = np.append(0, np.flatnonzero(codes[:-1] == ord("\n")) + 1)
        if not data or (codes[starts] != ord("{")).any():
            return None
        try:
            rows = pyarrow.json.read_json(
                pa.BufferReader(data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                pyarrow.json.ParseOptions(self.schema, unexpected_field_behavior="error"),
            )
            rows.validate(full=True)
        except pa.ArrowInvalid:
            return None
        is_sure = len(rows) == len(starts) and not any(map(_may_be_changed, rows.columns))
        return Block(rows, len(rows)) if is_sure else None

    def _by_line(self, block: str) -> Block:
        records: list[dict[str, Any]] = []
        left_out: list[Skipped] = []
        for line, text in enumerate(block[:-1].split("\n"), 1):
            if not text.strip():
                left_out.append(skipped(line, EMPTY, text))
            elif undecodable := self.lines.undecodable(line, text):
                left_out.append(undecodable)
            elif (record := _parse_object(text)) is None:
                left_out.append(skipped(line, "not a JSON object", text))
            elif re.search(r"\\u[dD]", text) and re.search("[\ud800-\udfff]", _as_text(record)):
                left_out.append(skipped(line, "a lone surrogate", text))
            else:
                records.append(record)
        names = dict.fromkeys(itertools.chain(self.schema.names, *records))
        rows = pa.table({name: self._column(name, records) for name in names})
        return Block(rows, block.count("\n"), one_row_a_line(left_out))

    def _column(self, name: str, records: list[dict[str, Any]]) -> pa.Array:
        """Give the values as a small file would, or refuse them: the schema cannot change now."""
        values = [record.get(name) for record in records]
        inferred = self.inferred.field(name).type if name in self.schema.names else None
        if inferred is None or not can_hold(inferred, values):
            having = [record for record in records if name in record]
            odd = (x for x in having if inferred is None or not can_hold(inferred, [x[name]]))
            record = next(odd, having[0])
            raise StsError(
                f"its column {name!r} is {inferred or 'absent'} in the first lines, which settle "
                f"the columns, and later holds {_as_text([record[name]])[1:-1]:.60}. Give it one "
                f"type throughout, or move this line to the top: {_as_text(record):.100}"
            )
        kind = stored_type(inferred)
        return pa.array(map(_as_text, values) if kind == pa.string() else values, kind)


def _with_lines(block: Block, data: bytes) -> Block:
    left_out = {each.line for _row, each in block.skipped}
    lines = [x.strip() for line, x in enumerate(data[:-1].split(b"\n"), 1) if line not in left_out]
    rows = block.rows.append_column(AS_WRITTEN, pa.array(lines, pa.large_binary()))
    return block._replace(rows=rows)


def _as_text(value: Any) -> Any:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def _may_be_changed(values: pa.ChunkedArray) -> bool:
    """Arrow rounds a long whole number to a float, and takes a string for a decimal, in silence."""
    if pa.types.is_struct(values.type):
        return any(map(_may_be_changed, values.flatten()))
    if pa.types.is_list(values.type):
        return _may_be_changed(pc.list_flatten(values))
    if pa.types.is_floating(values.type):
        return (pc.max(pc.abs(values)).as_py() or 0) >= LARGEST_EXACT_INTEGER
    return pa.types.is_decimal(values.type)


def _is_one_document(lines: list[dict[str, Any] | None]) -> bool:
    """Tell whether the lines are parts of one object, or the only one holds just collections."""
    if lines[0] is None:
        return lines[-1] is None and 2 * lines.count(None) > len(lines)
    return len(lines) == 1 and all(isinstance(value, dict | list) for value in lines[0].values())
