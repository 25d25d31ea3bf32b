"""What every file format provides, and what a user can say about a file."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, Protocol

import pyarrow as pa

from sts_lib.errors import StsError

BATCH_ROWS = 8192
EMPTY = "empty"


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
    """A line that gave no row: it is malformed, or `reason` is EMPTY. `line` counts from 1."""

    line: int
    reason: str
    text: str
    file: str = ""


class Batch(NamedTuple):
    """Rows that follow each other in `file`, and the lines among them that gave no row."""

    rows: pa.Table
    skipped: list[Skipped]
    """Their lines count from the batch's first. `LineNumbers` makes them the file's."""
    lines: int = 0
    """How many of the file's lines the batch used up."""
    file: str = ""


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

    def read(self, *streams: BinaryIO) -> Iterator[Batch]: ...
