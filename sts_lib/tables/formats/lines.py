"""Read a text file's bytes as blocks of whole lines."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, AnyStr, BinaryIO

import numpy as np

from sts_lib.errors import StsError
from sts_lib.tables.layout import BATCH_ROWS, EMPTY, Skipped

BLOCK_BYTES = 2 << 20
MAX_LINE_CHARACTERS = 64 << 20

_UNDECODED = re.compile("[\udc00-\udcff]")


def _mark_undecoded(error: Any) -> tuple[str, int]:
    """Act like "surrogateescape", which refuses the bytes under 128 that bad UTF-16 holds."""
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("sts-mark", _mark_undecoded)


@dataclass(frozen=True)
class Lines:
    """Only a file's own line end ends a line. U+2028 and U+0085 do not."""

    encoding: str
    carriage_returns: bool
    starts_file: bool = True
    """Elsewhere a byte-order mark is text."""

    @property
    def can_be_cut(self) -> bool:
        """Tell whether a line can be found and decoded from any byte of the file."""
        return self.encoding in ("utf-8", "cp1252") and not self.carriage_returns

    @property
    def notes(self) -> tuple[str, ...]:
        if self.encoding.startswith("utf"):
            return ()
        return (f"is read as {self.encoding}, not UTF-8 (--encoding sets another)",)

    def blocks(self, stream: BinaryIO, skip: int = 0) -> Iterator[bytes]:
        """Yield the lines after the first `skip`, as UTF-8, in blocks that end with a line feed.

        A block has at most BATCH_ROWS lines. What could not be decoded is invalid UTF-8 in it.
        """
        for number, chunk in enumerate(self._chunks(stream)):
            if number == 0 and self.starts_file:
                chunk = chunk.removeprefix(codecs.BOM_UTF8)
            if chunk and not chunk.endswith(b"\n"):
                chunk += b"\n"
            starts = np.append(0, np.flatnonzero(np.frombuffer(chunk, np.uint8) == 10) + 1)
            starts, skip = starts[skip:], max(skip - (len(starts) - 1), 0)
            if (count := len(starts) - 1) > 0:
                pieces = -(-count // BATCH_ROWS)
                cuts = [starts[count * piece // pieces] for piece in range(pieces + 1)]
                yield from (chunk[start:stop] for start, stop in itertools.pairwise(cuts))

    def decode(self, block: bytes) -> str:
        """Give a block's text, with a lone surrogate for each byte that could not be decoded."""
        return block.decode(errors=self._errors)

    def encode(self, text: str) -> bytes:
        """Undo `decode`."""
        return text.encode(errors=self._errors)

    def texts(self, stream: BinaryIO, skip: int = 0) -> Iterator[str]:
        return map(self.decode, self.blocks(stream, skip))

    def undecodable(self, line: int, text: str) -> Skipped | None:
        if text.isascii() or not _UNDECODED.search(text):
            return None
        return skipped(line, f"not valid {self.encoding}; see --encoding", text)

    @property
    def _is_stored_as_blocks(self) -> bool:
        return self.encoding == "utf-8" and not self.carriage_returns

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self._is_stored_as_blocks else "surrogatepass"

    def _chunks(self, stream: BinaryIO) -> Iterator[bytes]:
        if self._is_stored_as_blocks:
            return _whole_lines(stream)
        newline = None if self.carriage_returns else "\n"
        text = io.TextIOWrapper(stream, self.encoding, "sts-mark", newline)
        return map(self.encode, _whole_lines(text))


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))


def skipped(line: int, reason: str, text: str) -> Skipped:
    """Keep a line's text, with each byte that could not be decoded as \\xNN."""
    if reason == EMPTY:
        return Skipped(line, EMPTY, "")
    text = _UNDECODED.sub(lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", text)
    return Skipped(line, reason, text.removesuffix("\n").removesuffix("\r"))


def one_row_a_line(lines: Iterable[Skipped]) -> list[tuple[int, Skipped]]:
    """Make a block's `skipped`, given that each of its other lines gave one row."""
    return [(each.line - number, each) for number, each in enumerate(sorted(lines), 1)]


def _whole_lines(stream: IO[AnyStr]) -> Iterator[AnyStr]:
    while chunk := stream.read(BLOCK_BYTES):
        rest = stream.readline(MAX_LINE_CHARACTERS)
        if len(rest) == MAX_LINE_CHARACTERS:
            raise StsError(
                f"it has a line of over {MAX_LINE_CHARACTERS:,} characters. "
                "Save it with a pair a line."
            )
        yield chunk + rest
