"""What every file format provides, and what a user can say about a file."""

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


@dataclass(frozen=True)
class Overrides:
    """Facts about text files that the user states. What is None is told from each file's head."""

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
    """A line to tell of, counted from 1. It is malformed, or `reason` is EMPTY.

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
    """What a layout makes of some `lines` of its file. Its source turns that into a batch."""

    rows: pa.Table
    lines: int = 0
    skipped: Sequence[tuple[int, Skipped]] = ()
    """Each line, numbered from the block's first, after the number of rows that precede it."""

    def below(self, lines: int) -> "Block":
        """The same rows, in a block that starts this many lines earlier."""
        skipped = [(row, each._replace(line=each.line + lines)) for row, each in self.skipped]
        return Block(self.rows, self.lines + lines, skipped)

    def first(self, count: int) -> "Block":
        """At most this many rows, and no skipped line that follows them."""
        skipped = [(row, each) for row, each in self.skipped if row < count]
        return Block(self.rows[:count], self.lines, skipped)


class Batch(NamedTuple):
    """Rows that follow each other in `file`, and the lines among them that gave no row."""

    rows: pa.Table
    skipped: list[Skipped]
    """Their lines count from the batch's first. `LineNumbers` makes them the file's."""
    lines: int = 0
    """How many of the file's lines the batch used up."""
    file: str = ""


def joined(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Small tables, joined up to the size of a batch."""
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
    """True line numbers, for a reader that is given batches or whole splits in their order."""

    def __init__(self) -> None:
        self.passed: Counter[str] = Counter()

    def place(self, skipped: Iterable[Skipped], lines: Mapping[str, int]) -> list[Skipped]:
        """Number the skipped lines, and then move past `lines` of each file."""
        placed = [each._replace(line=each.line + self.passed[each.file]) for each in skipped]
        self.passed.update(lines)
        return placed


class Layout(Protocol):
    """How a source's bytes become rows. It is small and picklable, and drives both engines."""

    @property
    def schema(self) -> pa.Schema: ...

    @property
    def notes(self) -> tuple[str, ...]:
        """The guesses that a user should know of, each completing "FILE ..."."""

    def read(self, *streams: BinaryIO) -> Iterator[Block]: ...
