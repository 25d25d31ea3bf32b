"""Divide delimited text into records and fields."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

LONGEST_RECORD_BYTES = 4 << 20
"""A quote that is not closed within this many bytes joins no lines."""

BLANKS = " \t\r\n\xa0"

NEEDS_QUOTES = re.compile(r'"(?:[^"]*["\t\r\n][\s\S]*)?"')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoting: bool
    only_where_needed: bool = False
    """If so, a record keeps its quotes unless one of its fields could not be written bare."""
    is_stated: bool = False
    """If so, the user said that fields are quoted, and no quote is suspected to be stray."""

    @property
    def escaped(self) -> str:
        return f"\\x{ord(self.delimiter):02x}"

    def records(
        self, text: str, fits: Callable[[list[str]], bool] = bool, *, final: bool = True
    ) -> Iterator[tuple[str, list[str]]]:
        """Yield each record's own text and its fields.

        Quotes are undone where they follow RFC 4180 and the result fits; elsewhere they are text.
        Unless `final`, this stops before a record that the next block may complete.
        """
        mark, opened = self.escaped, r'"(?:[^"]++|"")*+'
        cell = rf'{opened}"|(?!")[^{mark}\n]*?'
        whole = re.compile(rf"((?:(?:{cell}){mark})*+(?:{cell}))\r?\n")
        unfinished = re.compile(rf"(?:(?:{cell}){mark})*+{opened}\Z")
        cells = re.compile(rf"({cell}){mark}")
        start, may_wait_from = 0, len(text) - (0 if final else LONGEST_RECORD_BYTES)
        while start < len(text):
            record = text[start : text.index("\n", start) + 1]
            fields = record[:-1].removesuffix("\r").split(self.delimiter)
            if self.quoting and '"' in record:
                if match := whole.match(text, start):
                    written = cells.findall(match[1] + self.delimiter)
                    unquoted = [
                        field[1:-1].replace('""', '"') if field.startswith('"') else field
                        for field in written
                    ]
                    if (self.is_stated or fits(unquoted)) and self._is_quoted(match[0], written):
                        record, fields = match[0], unquoted
                elif start > may_wait_from and unfinished.match(text, start):
                    return
            yield record, fields
            start += len(record)

    def is_plain(self, block: bytes) -> bool:
        """Tell whether Arrow finds in these lines the quoted fields that `records` finds."""
        if not self.quoting or b'"' not in block:
            return True
        mark = self.escaped
        inside = r'(?:[^"\t]|"")*' if self.delimiter == "\t" else '(?:[^"]|"")*'
        if self.only_where_needed:
            inside = rf'(?:[^"\t\n]*(?:""|\n){inside})?'
        cell = rf'(?:"{inside}"|[^"{mark}\r\n][^{mark}\r\n]*)?'
        pattern = rf"^(?:{cell}(?:{mark}{cell})*\r?\n)*$"
        return pc.match_substring_regex(pa.scalar(block), pattern).as_py()

    def _is_quoted(self, record: str, written: list[str]) -> bool:
        """Tell whether a writer put the quotes there, given that they follow RFC 4180."""
        if self.only_where_needed and not any(map(NEEDS_QUOTES.fullmatch, written)):
            return False
        if record.count("\n") == 1:
            return True
        if len(record.encode(errors="replace")) > LONGEST_RECORD_BYTES:
            return False
        return self.is_stated or self.delimiter != "\t" or not _swallows_rows(record, written)


def _swallows_rows(record: str, written: list[str]) -> bool:
    """Two stray quotes can look like one field. Sentences hold commas, but hardly tabs."""
    if len(written) > 1 and all(field.startswith('"') for field in written):
        return False
    tabs = [line.count("\t") for line in record.split("\n") if line.strip(" \r")]
    full = len(written) - 1
    rows = sum(count >= max(full, 1) for count in tabs)
    return tabs[0] == tabs[-1] == full or rows > max(len(tabs) / 2, 3)


def is_empty(fields: list[str]) -> bool:
    return not "".join(fields).strip(BLANKS)
