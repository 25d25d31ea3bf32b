"""Read CSV, TSV and their kin.

Arrow parses every block that is provably well formed. Given anything else it would guess in
silence, so such a block is taken a record at a time, where a stray quote or a ragged row costs
its own line and no other.
"""

import codecs
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sts_lib.counts import counted
from sts_lib.tables.formats import dialect
from sts_lib.tables.formats.dialect import BLANKS, Dialect, is_empty
from sts_lib.tables.formats.lines import Lines, count_lines, skipped
from sts_lib.tables.layout import EMPTY, NOTICE, Block, Skipped

MANY_LINES = 50
"""A record of more lines than this may be rows between two stray quotes."""


@dataclass(frozen=True)
class Delimited:
    """Every field is text, so that `007` and `NA` stay as written."""

    lines: Lines
    dialect: Dialect
    names: tuple[str, ...]
    fewest_fields: int
    skip: int
    notes: tuple[str, ...]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(name, pa.string()) for name in self.names])

    def fits(self, fields: list[str]) -> bool:
        return len(fields) >= self.fewest_fields and is_empty(fields[len(self.names) :])

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        above, left = self.skip, b""
        for data in itertools.chain(self.lines.blocks(streams[0], self.skip), [b""]):
            if not (left := left + data):
                return
            if block := self._at_once(left):
                left = b""
            else:
                block, left = self._by_record(left, final=not data)
            yield block.below(above)
            above = 0

    def _at_once(self, data: bytes) -> Block | None:
        if data.startswith(codecs.BOM_UTF8) or not self.dialect.is_plain(data):
            return None
        is_quoted = self.dialect.quoting and b'"' in data
        try:
            rows = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=self.names, use_threads=False, block_size=len(data) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.delimiter,
                    quote_char=is_quoted and '"',
                    newlines_in_values=is_quoted,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(column_types=self.schema),
            )
        except pa.ArrowInvalid:
            return None
        lines = count_lines(data)
        if lines != len(rows):  # Arrow also ends a row at a lone carriage return.
            is_short = len(data) <= dialect.LONGEST_RECORD_BYTES
            if not (is_quoted and is_short and _most_line_breaks(rows) < MANY_LINES):
                return None
        return None if _has_empty_row(rows) else Block(rows, lines)

    def _by_record(self, data: bytes, *, final: bool) -> tuple[Block, bytes]:
        """Give the records that are complete, and the bytes after them."""
        text, width, line, used = self.lines.decode(data), len(self.names), 1, 0
        rows: list[list[str]] = []
        left_out: list[tuple[int, Skipped]] = []
        for record, fields in self.dialect.records(text, self.fits, final=final):
            lines = record.count("\n")
            if fault := self._fault(line, record, fields):
                left_out.append((len(rows), fault))
            else:
                if lines > MANY_LINES:
                    reason = (
                        f"{NOTICE}starts a row of {lines:,} lines, joined by quotes. "
                        "If a quote is stray, mend it or add --no-quoting."
                    )
                    left_out.append((len(rows), Skipped(line, reason, "")))
                rows.append(fields[:width])
            line += lines
            used += len(record)
        columns = [list(column[1:]) for column in itertools.zip_longest(self.names, *rows)]
        block = Block(pa.table(columns, schema=self.schema), line - 1, left_out)
        return block, self.lines.encode(text[used:])

    def _fault(self, line: int, record: str, fields: list[str]) -> Skipped | None:
        if is_empty(fields):
            return skipped(line, EMPTY, record)
        if (undecodable := self.lines.undecodable(line, record)) or self.fits(fields):
            return undecodable
        reason = f"{counted(len(fields), 'field')}, not {len(self.names)}"
        if len(fields) < self.fewest_fields:
            reason += "; if a line break cut it, the next line may be its tail"
        return skipped(line, reason, record)


def _most_line_breaks(rows: pa.Table) -> int:
    by_column = (pc.count_substring(column, "\n") for column in rows.columns)
    return pc.max(functools.reduce(pc.add, by_column)).as_py()


def _has_empty_row(rows: pa.Table) -> bool:
    for position in range(rows.num_columns):
        blank = pc.equal(pc.utf8_ltrim(rows[position], BLANKS), pa.scalar("", pa.string()))
        if not pc.any(blank).as_py():
            return False
        rows = rows.filter(blank)
    return True
