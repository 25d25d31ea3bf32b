"""Undo a file's compression, which is known by its first bytes."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from sts_lib.errors import StsError

DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
"""The libraries raise these for a damaged file, besides OSError."""


def _only_member(stream: Any) -> Any:
    """A zip of several files stays as it is: it may be a workbook."""
    if not stream.seekable():
        raise StsError("a zip file or a workbook cannot be read from a pipe. Name the file.")
    archive = zipfile.ZipFile(stream)
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        stream.seek(0)
        return stream
    try:
        return archive.open(members[0].filename)
    except RuntimeError as error:  # a password, or a method that zipfile lacks
        raise StsError(f"{error}. Unpack it first.") from error


def _zstd(stream: Any) -> Any:
    return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"))


_CODECS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _zstd,  # pzstd starts with a skippable frame.
    rb"PK\x03\x04": _only_member,
}


def decompressed(stream: Any) -> Any:
    """Give a buffered stream's content. That is the stream itself if it is not compressed."""
    start = stream.peek(10)
    codec = next((codec for magic, codec in _CODECS.items() if re.match(magic, start)), None)
    return codec(stream) if codec else stream
