"""Reading CSV, TSV and their kin.

Arrow parses every block that is provably well formed. Given anything else it would guess in
silence, so such a block is taken a record at a time, where a stray quote or a ragged row costs
its own line and no other.
"""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sts_lib.counting import counted
from sts_lib.tables.layout import EMPTY, Batch, Skipped
from sts_lib.tables.lines import BLOCK_CHARACTERS, Lines, skipped


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoting: bool

    @property
    def escaped(self) -> str:
        return f"\\x{ord(self.delimiter):02x}"

    def records(
        self, text: str, fits: Callable[[list[str]], bool] = bool, *, final: bool = True
    ) -> Iterator[tuple[str, list[str]]]:
        """Each record's own text and its fields.

        Quotes are undone where they follow RFC 4180 and the result fits; elsewhere they are text.
        Unless `final`, this stops before a record that the next block may complete.
        """
        mark, opened = self.escaped, r'"(?:[^"]++|"")*+'
        cell = rf'{opened}"|(?!")[^{mark}\n]*?'
        whole = re.compile(rf"((?:(?:{cell}){mark})*+(?:{cell}))\r?\n")
        unfinished = re.compile(rf"(?:(?:{cell}){mark})*+{opened}\Z")
        cells = re.compile(rf"({cell}){mark}")
        start, may_wait_from = 0, len(text) - (0 if final else BLOCK_CHARACTERS)
        while start < len(text):
            record = text[start : text.index("\n", start) + 1]
            fields = record[:-1].removesuffix("\r").split(self.delimiter)
            if self.quoting and '"' in record:
                if match := whole.match(text, start):
                    unquoted = [
                        field[1:-1].replace('""', '"') if field.startswith('"') else field
                        for field in cells.findall(match[1] + self.delimiter)
                    ]
                    if fits(unquoted) and not self._swallows_rows(match[1], len(unquoted)):
                        record, fields = match[0], unquoted
                elif start > may_wait_from and unfinished.match(text, start):
                    return
            yield record, fields
            start += len(record)

    def _swallows_rows(self, record: str, width: int) -> bool:
        """Two stray quotes can look like one field. Sentences hold commas, but hardly tabs."""
        lines = record.split("\n")
        full_rows = all(line.count("\t") == width - 1 for line in lines)
        return self.delimiter == "\t" and len(lines) > 1 and full_rows

    def is_plain(self, text: str) -> bool:
        """Whether Arrow reads these lines as `records` does."""
        mark = self.escaped
        cell = rf"[^{mark}\r\n]*"
        if self.quoting:
            inside = r'[^"\t]' if self.delimiter == "\t" else '[^"]'
            cell = rf'(?:"(?:{inside}|"")*"|[^"{mark}\r\n]{cell})?'
        block = pa.scalar(text)
        well_formed = pc.match_substring_regex(block, rf"^(?:{cell}(?:{mark}{cell})*\r?\n)*$")
        empty_row = pc.match_substring_regex(block, rf'^\x{{feff}}|(?:^|\n)[\s\pZ"{mark}]*\n')
        return well_formed.as_py() and not empty_row.as_py()


def is_empty(fields: list[str]) -> bool:
    return not "".join(fields).strip(" \t\r\n\xa0")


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

    def read(self, *streams: BinaryIO) -> Iterator[Batch]:
        line, text = self.skip + 1, ""
        for block in itertools.chain(self.lines.blocks(streams[0], self.skip), [""]):
            text += block
            if not text:
                return
            batch, used = self._at_once(text) or self._by_record(text, line, final=not block)
            yield batch
            line, text = line + text.count("\n", 0, used), text[used:]

    def _at_once(self, text: str) -> tuple[Batch, int] | None:
        try:
            if not self.dialect.is_plain(text):
                return None
            data = text.encode()
            rows = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=self.names, use_threads=False, block_size=len(data) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.delimiter,
                    quote_char=self.dialect.quoting and '"',
                    newlines_in_values=True,
                ),
                pyarrow.csv.ConvertOptions(column_types=self.schema),
            )
        except (pa.ArrowInvalid, UnicodeEncodeError):
            return None
        return Batch(rows, []), len(text)

    def _by_record(self, text: str, line: int, *, final: bool) -> tuple[Batch, int]:
        width, used = len(self.names), 0
        rows: list[list[str]] = []
        left_out: list[Skipped] = []
        for record, fields in self.dialect.records(text, self.fits, final=final):
            if is_empty(fields):
                left_out.append(skipped(line, EMPTY, record))
            elif undecodable := self.lines.undecodable(line, record):
                left_out.append(undecodable)
            elif self.fits(fields):
                rows.append(fields[:width])
            else:
                reason = f"{counted(len(fields), 'field')}, not {width}"
                left_out.append(skipped(line, reason, record))
            line += record.count("\n")
            used += len(record)
        columns = [list(column[1:]) for column in itertools.zip_longest(self.names, *rows)]
        return Batch(pa.table(columns, schema=self.schema), left_out), used
