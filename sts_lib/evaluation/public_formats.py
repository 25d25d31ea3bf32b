"""The layouts of the public labelled sets, which both engines read as they read any table.

Each file is small, and gives one batch. `line` keeps its order, which Spark does not.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import BinaryIO
from xml.etree import ElementTree

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.evaluation.labels import SEMEVAL_SCALE, to_labels
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.files import File, reading
from sts_lib.tables.layout import Block
from sts_lib.tables.sources import Source

_SEMEVAL_INPUT = re.compile(r"STS\d*\.input\..+\.txt")
_BENCHMARK_START = re.compile(rb"(\xef\xbb\xbf)?main-\w+\t[^\t\n]*\t[^\t\n]*\t\d+\t[\d.]+\t")

# Sagan §4.1, under the spellings of all the RTE challenges.
_ENTAILMENT = {
    **dict.fromkeys(("YES", "TRUE", "ENTAILMENT"), "3"),
    **dict.fromkeys(("NO", "FALSE", "UNKNOWN", "CONTRADICTION"), "2"),
}
_Rows = list[tuple[str, str, str]]
"""A row has the two texts, and the label as it is written."""


@dataclass(frozen=True)
class PublicLayout:
    rows: Callable[..., _Rows]
    schema = pa.schema(
        {"line": pa.int64(), "a": pa.string(), "b": pa.string(), "label": pa.float64()}
    )
    notes = ()

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        rows = self.rows(*streams)
        if not rows:
            raise StsError("it holds no pairs.")
        a, b, gold = zip(*rows, strict=True)
        labels = pa.array(to_labels(pa.array(gold), SEMEVAL_SCALE), from_pandas=True)
        yield Block(pa.table([range(1, len(a) + 1), a, b, labels], schema=self.schema))


def _semeval_rows(texts: BinaryIO, labels: BinaryIO | None = None) -> _Rows:
    """Read an input file, and its gold file if there is one. A blank gold line is no label."""
    pairs = _fields(texts, 2)
    gold = _lines(labels) if labels else [""] * len(pairs)
    if len(gold) < len(pairs) or "".join(gold[len(pairs) :]).strip():
        raise StsError(f"they have {len(pairs):,} and {len(gold):,} lines, which must be equal.")
    return [(a, b, label) for (a, b, *_), label in zip(pairs, gold, strict=False)]


def _benchmark_rows(stream: BinaryIO) -> _Rows:
    """Read the STS benchmark. Some rows go on after the texts, with their sources."""
    return [(a, b, label) for _genre, _file, _year, _id, label, a, b, *_ in _fields(stream, 7)]


def _rte_rows(stream: BinaryIO) -> _Rows:
    """Read an RTE challenge's XML file, or a zip of them."""
    documents = [content := stream.read()]
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                names = sorted(name for name in archive.namelist() if name.endswith(".xml"))
                documents = [archive.read(name) for name in names]
        pairs = [pair for xml in documents for pair in ElementTree.XML(xml).iter("pair")]
    except (ElementTree.ParseError, zipfile.BadZipFile, LookupError, RuntimeError) as error:
        raise StsError(f"it is not RTE's XML ({error}).") from error
    verdicts = (pair.get("entailment") or pair.get("value") or "" for pair in pairs)
    return [
        (pair.findtext("t", ""), pair.findtext("h", ""), _ENTAILMENT.get(said.upper(), said))
        for pair, said in zip(pairs, verdicts, strict=True)
    ]


def public_sources(path: AnyPath) -> dict[str, Source]:
    """The sets at a path, by name; none if it is not in a public format."""
    with reading(str(path)):
        files = sorted(path.iterdir(), key=lambda file: file.name) if path.is_dir() else [path]
        if sets := [_semeval(file) for file in files if _SEMEVAL_INPUT.fullmatch(file.name)]:
            return dict(sets)
        if not path.is_file():
            return {}
        file, name = File.at(path), PurePath(path.name.removesuffix(".gz")).stem
        head = file.head(4096)
        if _BENCHMARK_START.match(head):
            return {name: Source((file,), PublicLayout(_benchmark_rows))}
        if re.match(rb"(?s).{0,3}\s*<.*entailment-corpus", head) or re.fullmatch(
            r"rte.*\.zip", path.name.lower()
        ):
            return {name: Source((file,), PublicLayout(_rte_rows))}
    return {}


def _semeval(path: AnyPath) -> tuple[str, Source]:
    gold = path.parent / path.name.replace(".input.", ".gs.", 1)
    files = (File.at(path), File.at(gold)) if gold.exists() else (File.at(path),)
    name = path.name.partition(".input.")[2].removesuffix(".txt").removeprefix("surprise.")
    return f"{path.parent.resolve().name}/{name}", Source(files, PublicLayout(_semeval_rows))


def _lines(stream: BinaryIO) -> list[str]:
    return re.split(r"\r?\n", re.sub(r"\r?\n\Z", "", stream.read().decode("utf-8-sig")))


def _fields(stream: BinaryIO, count: int) -> list[list[str]]:
    """The organisers' files are split at tabs, and quote nothing."""
    rows = [line.split("\t") for line in _lines(stream)]
    while rows and rows[-1] == [""]:
        rows.pop()
    for number, row in enumerate(rows, 1):
        if len(row) < count:
            raise StsError(
                f"line {number} has {len(row)} tab-separated fields, where {count} are needed."
            )
    return rows
