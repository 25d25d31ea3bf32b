"""Labelled pairs: the SemEval organisers' folders, the STS benchmark, RTE, and any table."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path, PurePath
from typing import Self

import numpy as np
import pyarrow as pa

from sts_lib.counts import counted
from sts_lib.errors import StsError
from sts_lib.evaluation.labels import SEMEVAL_SCALE, Labelling, spanned_scale, to_labels
from sts_lib.evaluation.public_formats import PublicLayout, public_sources
from sts_lib.storage.paths import is_table_name
from sts_lib.tables.catalogs import THIS_MACHINE, Places
from sts_lib.tables.files import reading
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import NOTICE, Overrides, Skipped
from sts_lib.tables.sources import InputTable, Source

log = logging.getLogger(__name__)

_MALFORMED_SHOWN = 5


@dataclass(frozen=True)
class LabelledSet:
    name: str
    a: list[str]
    b: list[str]
    labels: np.ndarray
    """From 0 to 5; NaN for a pair that was not labelled."""

    def __len__(self) -> int:
        return len(self.labels)

    def where(self, keep: np.ndarray) -> Self:
        return replace(
            self,
            a=list(compress(self.a, keep)),
            b=list(compress(self.b, keep)),
            labels=self.labels[keep],
        )

    def labelled(self) -> Self:
        return self.where(~np.isnan(self.labels))


def joined(sets: Sequence[LabelledSet], name: str = "ALL") -> LabelledSet:
    a, b = ([text for each in sets for text in getattr(each, side)] for side in "ab")
    return LabelledSet(name, a, b, np.concatenate([each.labels for each in sets]))


@dataclass(frozen=True)
class SetSource:
    """A set that is found and checked, and not yet read. `label` names a column, if one is read."""

    name: str
    pairs: InputTable
    label: str | None
    labelling: Labelling

    @property
    def is_public(self) -> bool:
        return isinstance(self.pairs.sources[0].layout, PublicLayout)

    def labels(self, rows: pa.Table) -> np.ndarray:
        if self.label is None:
            return np.zeros(len(rows))
        column, scale, label_map = rows[self.label], self.labelling.scale, self.labelling.label_map
        with reading(self.name):
            if self.labelling.any_scale:
                scale = scale or spanned_scale(column, label_map)
            return to_labels(column, scale, label_map)

    def load(self) -> LabelledSet:
        tables, malformed = [], MalformedLines()
        for rows, skipped, *_ in self.pairs.read():
            tables.append(rows)
            malformed(skipped)
        malformed.tell(self.name)
        return self.of_rows(tables)

    def of_rows(self, tables: Sequence[pa.Table]) -> LabelledSet:
        rows = pa.concat_tables(tables or [self.pairs.schema.empty_table()])
        a, b = (decoded(rows[name]) for name in self.pairs.columns)
        return LabelledSet(self.name, a, b, self.labels(rows))


class MalformedLines:
    """Counts the lines of a table that gave no row, and shows the first."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, lines: list[Skipped]) -> None:
        for line in lines:
            if line.reason.startswith(NOTICE):
                log.warning("%s:%d %s", line.file, line.line, line.reason.removeprefix(NOTICE))
            elif line.is_malformed:
                self.count += 1
                if self.count <= _MALFORMED_SHOWN:
                    log.warning("%s:%d is malformed (%s).", line.file, line.line, line.reason)

    def tell(self, name: str) -> None:
        if self.count:
            log.warning("Left out of %s: %s.", name, counted(self.count, "malformed line"))


def decoded(texts: pa.Array | pa.ChunkedArray) -> list[str]:
    """Invalid UTF-8 stays invalid, so that it is still that row's problem."""
    cells = texts.cast(pa.large_binary()).to_pylist()
    return [(cell or b"").decode(errors="surrogateescape") for cell in cells]


@dataclass(frozen=True)
class SetReader:
    """The options, but for `limit`, are about tables. A public format is known by its content."""

    columns: Sequence[str] = ()
    overrides: Overrides | None = None
    labelling: Labelling | None = field(default_factory=Labelling)
    """None reads no labels from tables."""
    limit: int | None = None
    places: Places = THIS_MACHINE

    def open(self, inputs: Iterable[str]) -> list[SetSource]:
        """A SemEval folder gives each of its sets. Any other input is one set."""
        found = [(address, each) for address in inputs for each in self._open(address)]
        uses = Counter(each.name for _, each in found)
        sets = [
            each if uses[each.name] == 1 else replace(each, name=f"{each.name} ({address})")
            for address, each in found
        ]
        for name, count in Counter(each.name for each in sets).items():
            if count > 1:
                raise StsError(f"The set {name} is named more than once.")
        return sets

    def corpus(self, inputs: Sequence[str]) -> InputTable:
        """All the inputs as one table, with no thought of labels."""
        return open_pairs(
            inputs, self.columns, self.overrides, limit=self.limit, places=self.places
        )

    def public_sources(self, address: str) -> dict[str, Source]:
        return {} if is_table_name(address) else public_sources(self.places.locate(address))

    def _open(self, address: str) -> list[SetSource]:
        if public := self.public_sources(address):
            return [self._public_set(name, source) for name, source in public.items()]
        pairs = self.corpus([address])
        name = "standard input" if address == "-" else PurePath(address).name or address
        if self.labelling is None:
            return [SetSource(name, pairs, None, Labelling())]
        with reading(address):
            label = self.labelling.column(pairs.first_rows, pairs.columns)
            scale = self.labelling.scale or SEMEVAL_SCALE
            if not self.labelling.any_scale:
                to_labels(pairs.first_rows[label], scale, self.labelling.label_map)  # fails early
        return [SetSource(name, pairs, label, self.labelling)]

    def _public_set(self, name: str, source: Source) -> SetSource:
        rows = source.first_rows(PublicLayout.schema)
        pairs = InputTable((source,), rows.schema, ("a", "b"), rows, Overrides(), self.limit)
        return SetSource(name, pairs, "label", Labelling("label", SEMEVAL_SCALE))


def read_sets(paths: Iterable[Path]) -> list[LabelledSet]:
    """Unlabelled pairs are kept, so that lines stay aligned."""
    return [source.load() for source in SetReader().open(map(str, paths))]
