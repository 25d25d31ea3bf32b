"""Reading JSON Lines: an object a line, whose keys are the columns."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.json

from sts_lib.errors import StsError
from sts_lib.tables.layout import EMPTY, Block, Skipped
from sts_lib.tables.lines import Lines, count_lines, one_row_a_line, skipped
from sts_lib.tables.schemas import map_leaves


def _parse_object(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@dataclass(frozen=True)
class JsonLines:
    lines: Lines
    schema: pa.Schema
    skip: int
    notes: tuple[str, ...]

    @classmethod
    def infer(cls, head: bytes, lines: Lines, skip: int) -> "JsonLines":
        values = defaultdict(list)
        for block in lines.texts(io.BytesIO(head), skip):
            for record in filter(None, map(_parse_object, block.split("\n"))):
                for key, value in record.items():
                    values[key.encode(errors="replace").decode()].append(value)
        if not values:
            raise StsError(
                "no line of it is a JSON object. Save it with an object a line, "
                "as `jq -c '.[]'` does for an array."
            )
        schema = pa.schema([(key, _column_type(column)) for key, column in values.items()])
        return cls(lines, schema, skip, lines.notes)

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        above = self.skip
        for data in self.lines.blocks(streams[0], self.skip):
            yield (self._at_once(data) or self._by_line(self.lines.decode(data))).below(above)
            above = 0

    def _parse(self, data: bytes) -> pa.Table:
        return pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(
                explicit_schema=self.schema, unexpected_field_behavior="error"
            ),
        )

    def _at_once(self, data: bytes) -> Block | None:
        # Arrow also takes a bare null, and objects that share or span lines.
        count = count_lines(data)
        if not data.startswith(b"{") or data.count(b"\n{") != count - 1:
            return None
        try:
            rows = self._parse(data)
            rows.validate(full=True)
        except pa.ArrowInvalid:
            return None
        return Block(rows, count) if len(rows) == count else None

    def _by_line(self, block: str) -> Block:
        texts = {field.name for field in self.schema if field.type == pa.string()}
        objects: list[tuple[int, str, str]] = []
        left_out: list[Skipped] = []
        for line, text in enumerate(block[:-1].split("\n"), 1):
            if not text.strip():
                left_out.append(skipped(line, EMPTY, text))
            elif undecodable := self.lines.undecodable(line, text):
                left_out.append(undecodable)
            elif (record := _parse_object(text)) is None:
                left_out.append(skipped(line, "not a JSON object", text))
            else:
                for key in texts.intersection(record):
                    if not isinstance(record[key], str | None):
                        record[key] = json.dumps(record[key], ensure_ascii=False)
                objects.append((line, text, json.dumps(record, ensure_ascii=False)))
        tables = [self.schema.empty_table(), *self._bisect(objects, left_out)]
        rows = pa.concat_tables(tables).combine_chunks()
        return Block(rows, block.count("\n"), one_row_a_line(left_out))

    def _bisect(
        self, objects: list[tuple[int, str, str]], left_out: list[Skipped]
    ) -> Iterator[pa.Table]:
        """Parse the objects that fit the schema, and set aside each that does not."""
        try:
            if objects:
                yield self._parse("\n".join(mended for _, _, mended in objects).encode())
        except (pa.ArrowInvalid, UnicodeEncodeError) as error:
            if len(objects) > 1:
                yield from self._bisect(objects[: len(objects) // 2], left_out)
                yield from self._bisect(objects[len(objects) // 2 :], left_out)
                return
            line, text, _ = objects[0]
            unlike = isinstance(error, pa.ArrowInvalid)
            reason = "keys or types unlike the first lines'" if unlike else "a lone surrogate"
            left_out.append(skipped(line, reason, text))


def _column_type(values: list[Any]) -> pa.DataType:
    """Values with no common type are kept as their JSON text. A string never becomes a date."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) > 1 and kinds != {int, float}:
        return pa.string()
    try:
        kind = pa.array(values).type
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        return pa.string()
    if "struct<>" in str(kind):  # Parquet cannot hold an object without keys
        return pa.string()
    return map_leaves(kind, lambda leaf: pa.string() if pa.types.is_null(leaf) else leaf)
