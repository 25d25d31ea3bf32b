"""Telling a file's format and encoding from its head."""

import codecs
import io
import re
from collections.abc import Sequence

import chardet

from sts_lib.errors import StsError
from sts_lib.tables.aligned import Aligned
from sts_lib.tables.delimited import Delimited
from sts_lib.tables.files import File, Stream, reading
from sts_lib.tables.jsonlines import JsonLines
from sts_lib.tables.layout import Overrides
from sts_lib.tables.lines import Lines
from sts_lib.tables.parquet import Parquet
from sts_lib.tables.sniffing import sniff
from sts_lib.tables.sources import Source

# English text has too few accents to tell the legacy code pages apart, so Windows' is the only one.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_NOT_READ = {
    b"PK\x03\x04": "a zip file or a workbook",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"BZh91AY": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"ARROW1": "an Arrow file",
    b"\xff\xff\xff\xff": "an Arrow stream",
}


def describe(
    file: File | Stream, overrides: Overrides, wanted: Sequence[str], head_bytes: int
) -> Source | None:
    """A file is known by its content, since names mislead. An empty one is no source."""
    with reading(file.name):
        head = file.head(1 << 16)
        if not head.removeprefix(b"\xef\xbb\xbf").strip():
            return None
        is_plain = isinstance(file, File) and not file.is_gzipped()
        if head.startswith(b"PAR1"):
            if isinstance(file, Stream):
                raise StsError("Parquet cannot be read from a pipe. Name the file instead.")
            with file.open() as stream:
                return Source((file,), Parquet.inspect(stream), first_cut=0 if is_plain else None)
        lines = _lines(head, overrides)
        layout: JsonLines | Delimited
        if overrides.delimiter is None and _is_json(file.name, head, lines):
            layout = JsonLines.infer(file.head(head_bytes), lines, overrides.skip_lines)
        else:
            layout = sniff(file.head(min(head_bytes, 1 << 20)), lines, overrides, wanted)
        above = re.match(rb"(?:[^\n]*\n){%d}" % layout.skip, head)
        can_be_cut = is_plain and lines.can_be_cut
        return Source((file,), layout, first_cut=above.end() if above and can_be_cut else None)


def describe_aligned(files: Sequence[File | Stream], overrides: Overrides) -> Source:
    if len(files) != 2:
        raise StsError(f"--aligned takes two files, and the inputs name {len(files)}.")
    sides = []
    for file in files:
        with reading(file.name):
            sides.append(_lines(file.head(1 << 16), overrides))
    layout = Aligned(tuple(sides), overrides.skip_lines)
    source = Source(tuple(files), layout)
    if all(isinstance(file, File) for file in files):
        with source.open() as streams:
            layout.check(*streams)
    return source


def _lines(head: bytes, overrides: Overrides) -> Lines:
    for magic, kind in _NOT_READ.items():
        if head.startswith(magic):
            raise StsError(f"it is {kind}. Save it as Parquet, CSV, TSV or JSON Lines, or gzip.")
    name = overrides.encoding or chardet.detect(
        head, include_encodings=_ENCODINGS, compat_names=False
    ).get("encoding")
    encoding = codecs.lookup(name or "ascii").name
    text = head.decode(encoding, "replace")
    return Lines(
        encoding="utf-8" if encoding in ("ascii", "utf-8-sig") else encoding,
        carriage_returns=text.count("\r") > 2 * text.count("\n"),
    )


def _is_json(name: str, head: bytes, lines: Lines) -> bool:
    first = next(lines.texts(io.BytesIO(head)), "").lstrip()
    return bool(
        re.search(r"\.(jsonl?|ndjson)(\.gz)?$", name, re.IGNORECASE)
        or re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:', first)
    )
