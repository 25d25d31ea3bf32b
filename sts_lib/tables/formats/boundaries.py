"""Find where a text file can be cut, without reading it from its start.

In a quoted field, quotes come in runs of even length, but for the run that opens the field and the
run that closes it. So a line break lies inside a field only if the last odd run before it can open
one, the first odd run after it can close one, and the two are no further apart than the longest
record. Any other line break ends a record, whatever came before.
"""

import codecs
import re
from typing import BinaryIO

from sts_lib.tables.formats import dialect

_FIRST_LOOK_BYTES = 1 << 14
_QUOTES = re.compile(rb'""*')


def boundary(stream: BinaryIO, offset: int, delimiter: bytes | None) -> int:
    """Find the first byte from `offset` on that is sure to start a record, or the file's end.

    `delimiter` is that of a file with quoted fields, and None if every line is a record.
    """
    if offset == 0:
        return 0
    start = _line_start(stream, offset)
    while delimiter and (closed := _end_of_possible_field(stream, start, delimiter)):
        start = _line_start(stream, closed)
    return start


def _line_start(stream: BinaryIO, offset: int) -> int:
    stream.seek(offset := offset - 1)
    while part := stream.readline(_FIRST_LOOK_BYTES):
        offset += len(part)
        if part.endswith(b"\n"):
            break
    return offset


def _end_of_possible_field(stream: BinaryIO, line_start: int, delimiter: bytes) -> int | None:
    """Find the end of a quoted field that may go on across the start of this line."""
    closing = _nearest_odd_run(stream, line_start, backwards=False)
    if closing is None or not re.match(rb"\r?(\n|\Z)|" + re.escape(delimiter), closing[1]):
        return None
    opening = _nearest_odd_run(stream, line_start, backwards=True)
    if opening is None or closing[0] + opening[0] > dialect.LONGEST_RECORD_BYTES:
        return None
    starts_file = line_start - opening[0] <= len(codecs.BOM_UTF8)
    can_open = starts_file or opening[1].startswith((delimiter, b"\n"))
    return line_start + closing[0] if can_open else None


def _nearest_odd_run(stream: BinaryIO, origin: int, *, backwards: bool) -> tuple[int, bytes] | None:
    """Give the distance to the run's far end and the two bytes beyond, if a record reaches it."""
    reach, size = dialect.LONGEST_RECORD_BYTES + 2, _FIRST_LOOK_BYTES
    while True:
        size = min(size, reach)
        stream.seek(max(origin - size, 0) if backwards else origin)
        data = stream.read(min(size, origin))[::-1] if backwards else stream.read(size)
        runs = _QUOTES.finditer(data) if b'"' in data else ()
        end = next((run.end() for run in runs if len(run[0]) % 2), None)
        if end is not None and (end + 2 <= size or len(data) < size):
            return end, data[end : end + 2]
        if len(data) < size or size == reach:
            return None
        size *= 16
