"""Tell a file's format from its head."""

import io
import re
from collections.abc import Callable, Sequence
from typing import BinaryIO

from sts_lib.errors import StsError
from sts_lib.tables.compression import decompressed
from sts_lib.tables.files import File, Stream, read_head, reading
from sts_lib.tables.finding import ORC_HEAD
from sts_lib.tables.formats.aligned import Aligned
from sts_lib.tables.formats.arrow import Arrow
from sts_lib.tables.formats.delimited import Delimited
from sts_lib.tables.formats.encodings import lines_of
from sts_lib.tables.formats.jsonarrays import JsonArray
from sts_lib.tables.formats.jsonlines import JsonLines
from sts_lib.tables.formats.lines import MAX_LINE_CHARACTERS
from sts_lib.tables.formats.parquet import Parquet
from sts_lib.tables.formats.plain_text import PlainText
from sts_lib.tables.formats.sniffing import sniff
from sts_lib.tables.formats.text_lists import sniff_list
from sts_lib.tables.formats.workbooks import Workbook
from sts_lib.tables.layout import Layout, Overrides
from sts_lib.tables.sources import Source

_BINARY_FORMATS: dict[bytes, Callable[[BinaryIO, Overrides, Sequence[str]], Layout]] = {
    b"PAR1": lambda stream, *_: Parquet.inspect(stream),
    b"ARROW1": lambda stream, *_: Arrow.inspect(stream, is_stream=False),
    b"\xff\xff\xff\xff": lambda stream, *_: Arrow.inspect(stream, is_stream=True),
    b"PK\x03\x04": Workbook.inspect,
    b"\xd0\xcf\x11\xe0": Workbook.inspect,
}
_NOT_READ = {
    r"(?s).{0,257}ustar[\0 ][ 0][\0 0]": "a tar archive. Unpack it, and name the tables in it",
    r"(?s)\s*(<\?xml.{0,500})?<tmx\b": "TMX. Export its two languages as TSV or as aligned files",
    r"\s*<\?xml\s": "XML. Save it as Parquet, CSV, TSV or JSON Lines",
    r"(?i)\s*<!doctype html": "a web page, as a failed download leaves. Download the file itself",
    r"version https://git-lfs\b": "a Git LFS pointer. Fetch the file itself with `git lfs pull`",
    r'(#.*\n|\s*\n)*+msg(ctxt|id) "': "a gettext catalogue. Convert it to CSV, as po2csv does",
    ORC_HEAD: "ORC. Save it under a name that ends in .orc, and add --master 'local[*]'",
    r"Obj\x01": "Avro. Convert it to Parquet",
    r"SQLite format 3\0": "an SQLite database. Export the table as CSV",
    r"7z\xbc\xaf|Rar!\x1a|\x04\x22M\x18": "packed by 7-Zip, RAR or LZ4. Unpack it first",
}
_FIRST_BYTES = 1 << 16
_SNIFFED_BYTES = 1 << 20


def describe(
    file: File | Stream, overrides: Overrides, named: Sequence[str], head_bytes: int, is_list: bool
) -> Source | None:
    """A file is known by its content, since names mislead. An empty one is no source.

    A list has one text a row, and so may be plain text.
    """
    with reading(file.name), file.open_for_a_look() as stored:
        stream = decompressed(stored) if isinstance(file, File) else stored
        is_stored_plain = isinstance(file, File) and stream is stored
        head = read_head(stream, _FIRST_BYTES)
        if not head:
            return None
        for magic, inspect in _BINARY_FORMATS.items():
            if head.startswith(magic):
                if isinstance(file, Stream):
                    raise StsError(
                        "Parquet, Arrow and workbooks cannot be read from a pipe. Name the file."
                    )
                if is_stored_plain:
                    stream.seek(0)
                    layout = inspect(stream, overrides, named)
                else:
                    with file.open() as again:
                        layout = inspect(again, overrides, named)
                can_be_cut = is_stored_plain and isinstance(layout, Parquet)
                return Source((file,), layout, first_cut=0 if can_be_cut else None)
        layout, first_cut = _text_layout(
            file.name, head, stream, overrides, named, head_bytes, is_list
        )
        return Source((file,), layout, first_cut=first_cut if is_stored_plain else None)


def describe_aligned(files: Sequence[File | Stream], overrides: Overrides) -> Source:
    if len(files) != 2:
        raise StsError(f"--aligned takes two files, and the inputs name {len(files)}.")
    sides = []
    for file in files:
        with reading(file.name):
            head = file.head(_FIRST_BYTES)
            if head.startswith(tuple(_BINARY_FORMATS)):
                raise StsError("it is not text. --aligned takes files of a sentence a line.")
            sides.append(lines_of(head, overrides.encoding))
            _refuse_other_formats(head, sides[-1].encoding)
    layout = Aligned(tuple(sides), overrides.skip_lines)
    source = Source(tuple(files), layout)
    if all(isinstance(file, File) for file in files):
        with source.open() as streams:
            layout.check(*streams)
    return source


def _text_layout(
    name: str,
    start: bytes,
    rest: BinaryIO,
    overrides: Overrides,
    named: Sequence[str],
    head_bytes: int,
    is_list: bool,
) -> tuple[Layout, int | None]:
    """Find the layout, and the byte after which the file can be cut, if it can."""
    head = start + rest.read(max(min(head_bytes, _SNIFFED_BYTES) - _FIRST_BYTES, 0))
    lines = lines_of(head, overrides.encoding)
    text = start.decode(lines.encoding, "replace").removeprefix("\ufeff").lstrip()
    _refuse_other_formats(start, lines.encoding)
    layout: Delimited | JsonLines | PlainText
    if overrides.delimiter is None and re.match(r'\[\s*\{\s*"[^"\n]*"\s*:', text):
        return JsonArray.inspect(head + rest.read(), lines), None
    if overrides.delimiter is None and (
        re.search(r"\.(jsonl?|ndjson)(\.(gz|bz2|xz|zstd?|zip))?$", name, re.IGNORECASE)
        or re.match(r'\{\s*"[^"\n]*"\s*:', text)
    ):
        head += rest.read(max(head_bytes - len(head), 0)) + rest.readline(MAX_LINE_CHARACTERS)
        layout = JsonLines.infer(head, lines, overrides.skip_lines)
    elif is_list:
        layout = sniff_list(name, head, lines, overrides, named)
    else:
        layout = sniff(head, lines, overrides, named)
    above = io.BytesIO(head)
    is_in_head = all(above.readline().endswith(b"\n") for _ in range(layout.skip))
    return layout, above.tell() if is_in_head and lines.can_be_cut else None


def _refuse_other_formats(head: bytes, encoding: str) -> None:
    text = head.decode(encoding, "replace").removeprefix("\ufeff")
    for pattern, kind_and_remedy in _NOT_READ.items():
        if re.match(pattern, text) or re.match(pattern.encode(), head):
            raise StsError(f"it is {kind_and_remedy}.")
