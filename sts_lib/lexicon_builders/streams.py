"""A big resource as a stream of bytes, gzipped or not, with a progress bar."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tqdm import tqdm

from sts_lib.errors import StsError
from sts_lib.tables.files import reading

LONGEST_LINE = 1 << 20


class _WatchedFile(io.FileIO):
    progress: tqdm

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self.progress.update(count)
        return count


@contextmanager
def open_resource(path: Path) -> Iterator[BinaryIO]:
    """Whatever goes wrong while it is read becomes one message that names the file."""
    with reading(str(path)), _WatchedFile(path) as file:
        bar = {"unit": "B", "unit_scale": True, "delay": 2, "mininterval": 1, "leave": False}
        with tqdm(desc=path.name, total=path.stat().st_size, **bar) as file.progress:
            stream: Any = io.BufferedReader(file, 1 << 20)
            if stream.peek(4).startswith(b"PK\x03\x04"):
                raise StsError("it is a zip file. Unpack it, and name the file that you want.")
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = io.BufferedReader(gzip.GzipFile(fileobj=stream), 1 << 20)
            yield stream


def numbered_lines(stream: BinaryIO, first: int = 1) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. Only a line feed ends one: U+0085 is a word in GloVe."""
    for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE), b""), first):
        if len(line) == LONGEST_LINE:
            raise StsError(f"line {number:,} is over {LONGEST_LINE:,} bytes long.")
        if not line.isspace():
            yield number, line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line
