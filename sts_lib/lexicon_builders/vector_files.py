"""A `vectors` part of whole words, from word2vec's binary and text files and from GloVe's.

Rows are rounded to a byte a dimension as they are read, so the floats are never all in memory.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.vectors import MAX_WIDTH, quantize, vectors_part
from sts_lib.lexicon_builders.streams import LONGEST_LINE, numbered_lines, open_resource

BLOCK_ROWS = 4096
LARGEST_VALUE = 1e12
"""Beyond it, a sentence's squared length would not fit a float32."""

_HEADER = re.compile(rb"\s*(\d{1,12})\s+(\d{1,12})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_TEXT_ROW = re.compile(rb"\s*[^\n]*?[ \t][-+.\deE]+[ \t]+[-+.\deE \t]+\r?(\n|\Z)")
_LONGEST_WORD = 4096

Row = tuple[bytes, np.ndarray]


def build_vectors(path: Path, credit: Credit) -> Part:
    words: list[str] = []
    blocks = []
    with open_resource(path) as stream, np.errstate(all="ignore"):
        stated, rows = _open_rows(stream)
        while block := list(islice(rows, BLOCK_ROWS)):
            vectors = np.array([vector for _, vector in block], np.float32)
            for row in np.flatnonzero(~(np.abs(vectors) < LARGEST_VALUE).all(axis=1)):
                raise StsError(f"vector {len(words) + row + 1:,} is not finite, or is huge.")
            # word2vec cuts long words at a byte, which can be inside a character.
            words += [word.decode(errors="replace") for word, _ in block]
            blocks.append(quantize(vectors))
        if stated not in (None, len(words)):
            raise StsError(f"its header promises {stated:,} vectors, and it has {len(words):,}.")
        if not words:
            raise StsError("it holds no vectors.")
    table, scales = map(np.concatenate, zip(*blocks, strict=True))
    return vectors_part(words, table, scales, credit, by_pieces=False)


def _open_rows(stream: BinaryIO) -> tuple[int | None, Iterator[Row]]:
    """The number of rows, if a header states it, and the rows."""
    lines = numbered_lines(stream)
    number, first = next(lines, (0, b""))
    header = _HEADER.fullmatch(first)
    width = int(header[2]) if header else _width_of(first)
    if not 1 < width <= MAX_WIDTH:
        raise StsError(
            f"it does not start like word2vec's or GloVe's vectors of 2 to {MAX_WIDTH} numbers."
        )
    if not header:
        return None, _text_rows(chain([(number, first)], lines), width)
    head = stream.read(LONGEST_LINE)
    if not _TEXT_ROW.match(head):
        return int(header[1]), _binary_rows(head, stream, width)
    start = list(numbered_lines(io.BytesIO(head + stream.readline(LONGEST_LINE)), number + 1))
    return int(header[1]), _text_rows(chain(start, numbered_lines(stream, start[-1][0] + 1)), width)


def _width_of(line: bytes) -> int:
    return sum(1 for field in line.split()[1:] if _NUMBER.fullmatch(field))


def _text_rows(lines: Iterable[tuple[int, bytes]], width: int) -> Iterator[Row]:
    """A word may hold spaces, as some of glove.840B's do, or be one."""
    for number, line in lines:
        fields = line.split()
        word, numbers = fields[:-width], fields[-width:]
        try:
            too_few = len(fields) < width + (not line[:1].isspace())
            if too_few or (len(word) > 1 and _NUMBER.fullmatch(word[-1])):
                raise ValueError
            vector = np.array(numbers, np.float32)
        except ValueError:
            raise StsError(f"line {number:,} is not a word and {width} numbers.") from None
        yield b" ".join(word), vector


def _binary_rows(data: bytes, stream: BinaryIO, width: int) -> Iterator[Row]:
    """A word, a space and little-endian floats; then, from some writers, a line feed."""
    start, size = 0, 4 * width
    while True:
        if len(data) - start < _LONGEST_WORD + size:
            start, data = 0, data[start:] + stream.read(1 << 20)
        space = data.find(b" ", start, start + _LONGEST_WORD)
        if space < 0 or space + size >= len(data):
            if data[start:].strip():
                raise StsError(f"it is cut short, or is not word2vec's format, {width} wide.")
            return
        yield data[start:space].lstrip(b"\r\n"), np.frombuffer(data, "<f4", width, space + 1)
        start = space + 1 + size
