"""Define what every file format provides, and what a user can say about a file."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, Protocol

import pyarrow as pa

from sts_lib.errors import StsError

BATCH_ROWS = 8192
BATCH_BYTES = 16 << 20
EMPTY = "empty"
NOTICE = "notice: "
AS_WRITTEN = "\x01the row as it was written"
"""A column of this name holds a row's own JSON, which a JSON writer writes in place of a row."""


@dataclass(frozen=True)
class Overrides:
    """The user states these facts about text files. What is None is told from each file's head."""

    encoding: str | None = None
    delimiter: str | None = None
    quoting: bool | None = None
    header: bool | None = None
    skip_lines: int = 0
    aligned: bool = False

    def __post_init__(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise StsError(
                f"--encoding {self.encoding} is unknown. Try utf-8, utf-16 or cp1252."
            ) from None
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise StsError(f"--delimiter takes one ASCII character or 'tab', not {mark!r}.")


class Skipped(NamedTuple):
    """This line is reported. It is malformed unless `reason` is EMPTY, and counts from 1.

    A `reason` that starts with NOTICE is a warning about a line that did give a row.
    """

    line: int
    reason: str
    text: str
    file: str = ""

    @property
    def is_malformed(self) -> bool:
        return self.reason != EMPTY and not self.reason.startswith(NOTICE)


class Block(NamedTuple):
    """A layout makes this of some `lines` of its file. Its source turns that into a batch."""

    rows: pa.Table
    lines: int = 0
    skipped: Sequence[tuple[int, Skipped]] = ()
    """Each entry has the number of rows before a line, and that line, counted in the block."""

    def below(self, lines: int) -> "Block":
        """Give the same rows, in a block that starts this many lines earlier."""
        skipped = [(row, each._replace(line=each.line + lines)) for row, each in self.skipped]
        return Block(self.rows, self.lines + lines, skipped)

    def first(self, count: int) -> "Block":
        """Keep at most this many rows, and no skipped line that follows them."""
        skipped = [(row, each) for row, each in self.skipped if row < count]
        return Block(self.rows[:count], self.lines, skipped)


class Batch(NamedTuple):
    """A batch has consecutive rows of `file`, and the lines among them that gave no row."""

    rows: pa.Table
    skipped: list[Skipped]
    """Their lines count from the batch's first. `LineNumbers` makes them the file's."""
    lines: int = 0
    """The batch used up this many of the file's lines."""
    file: str = ""


def joined(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join small tables up to the size of a batch."""
    held: list[pa.Table] = []
    rows = size = 0
    for piece in pieces:
        if held and rows + len(piece) > BATCH_ROWS:
            yield pa.concat_tables(held)
            held, rows, size = [], 0, 0
        held.append(piece)
        rows, size = rows + len(piece), size + piece.nbytes
        if rows >= BATCH_ROWS or size >= BATCH_BYTES // 2:
            yield pa.concat_tables(held)
            held, rows, size = [], 0, 0
    if held:
        yield pa.concat_tables(held)


class LineNumbers:
    """This finds the true line numbers of batches or whole splits that come in their order."""

    def __init__(self) -> None:
        self.passed: Counter[str] = Counter()

    def place(self, skipped: Iterable[Skipped], lines: Mapping[str, int]) -> list[Skipped]:
        """Number the skipped lines, and then move past `lines` of each file."""
        placed = [each._replace(line=each.line + self.passed[each.file]) for each in skipped]
        self.passed.update(lines)
        return placed


class Layout(Protocol):
    """A layout turns a source's bytes into rows. It is small, and pickles for Spark."""

    @property
    def schema(self) -> pa.Schema: ...

    @property
    def notes(self) -> tuple[str, ...]:
        """List the guesses that a user should know of. Each completes "FILE ..."."""

    def read(self, *streams: BinaryIO) -> Iterator[Block]: ...
