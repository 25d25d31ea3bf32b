"""Bytes to text, in blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from sts_lib.errors import StsError
from sts_lib.tables.layout import EMPTY, Skipped

BLOCK_CHARACTERS = 1 << 20
MAX_LINE_CHARACTERS = 16 << 20

_UNDECODED = re.compile("[\udc00-\udcff]")


def _mark_undecoded(error: Any) -> tuple[str, int]:
    """Like "surrogateescape", which refuses the bytes under 128 that bad UTF-16 holds."""
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("sts-mark", _mark_undecoded)


@dataclass(frozen=True)
class Lines:
    """A text file's encoding and line end. Nothing else ends a line: not U+2028, nor U+0085."""

    encoding: str
    carriage_returns: bool

    @property
    def end_at_byte_10(self) -> bool:
        """Whether a reader that knows nothing of the encoding can find the lines."""
        return self.encoding in ("utf-8", "cp1252") and not self.carriage_returns

    @property
    def notes(self) -> tuple[str, ...]:
        if self.encoding.startswith("utf"):
            return ()
        return (f"is read as {self.encoding}, not UTF-8 (--encoding sets another)",)

    def blocks(self, stream: BinaryIO, skip: int = 0) -> Iterator[str]:
        """The text after the first `skip` lines. Every block ends with a line feed."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        text = io.TextIOWrapper(
            stream, encoding, "sts-mark", newline=None if self.carriage_returns else "\n"
        )
        for _ in range(skip):
            if not _rest_of_line(text):
                return
        while block := text.read(BLOCK_CHARACTERS) + _rest_of_line(text):
            yield block if block.endswith("\n") else block + "\n"

    def undecodable(self, line: int, text: str) -> Skipped | None:
        if text.isascii() or not _UNDECODED.search(text):
            return None
        return skipped(line, f"not valid {self.encoding}; see --encoding", text)


def skipped(line: int, reason: str, text: str) -> Skipped:
    """Keep a line's text, with each byte that could not be decoded as \\xNN."""
    if reason == EMPTY:
        return Skipped(line, EMPTY, "")
    text = _UNDECODED.sub(lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", text)
    return Skipped(line, reason, text.removesuffix("\n").removesuffix("\r"))


def _rest_of_line(text: io.TextIOWrapper) -> str:
    rest = text.readline(MAX_LINE_CHARACTERS)
    if len(rest) == MAX_LINE_CHARACTERS:
        raise StsError(
            f"it has a line of over {MAX_LINE_CHARACTERS:,} characters. Save it with a pair a line."
        )
    return rest
