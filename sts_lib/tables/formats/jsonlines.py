"""Reading JSON Lines: an object a line, whose keys are the columns."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.json

from sts_lib.errors import StsError
from sts_lib.tables.formats.jsontypes import infer_schema
from sts_lib.tables.formats.lines import Lines, count_lines, one_row_a_line, skipped
from sts_lib.tables.layout import EMPTY, Block, Skipped

_PARSED_FROM_TEXT = (pa.string(), pa.decimal128(38, 0))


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
        texts = (line for text in lines.texts(io.BytesIO(head), skip) for line in text.split("\n"))
        parsed = [_parse_object(line) for line in texts if line.strip()]
        records = list(filter(None, parsed))
        if not records or _is_one_document(parsed):
            raise StsError(
                "it is one JSON document, and neither an array of objects nor an object a line. "
                "Save it as one of those, as `jq -c '.[]'` does for an object of records."
            )
        return cls(lines, infer_schema(records), skip, lines.notes)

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
        texts = {field.name for field in self.schema if field.type in _PARSED_FROM_TEXT}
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


def _is_one_document(lines: list[dict[str, Any] | None]) -> bool:
    """Whether the lines are parts of one object, or the only line holds nothing but collections."""
    if lines[0] is None:
        return lines[-1] is None and 2 * lines.count(None) > len(lines)
    return len(lines) == 1 and all(isinstance(value, dict | list) for value in lines[0].values())
