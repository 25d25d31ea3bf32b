"""The file of pairs to label, which must come back from a spreadsheet with the same texts.

A spreadsheet runs a cell such as "=1+1", and saves "3/4" or "007" as a date or a number. So such a
text is written behind an apostrophe, which is taken off again when the labels are read.
"""

import codecs
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.errors import StsError
from sts_lib.evaluation.measuring import Measure
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.formats.delimited import Delimited
from sts_lib.tables.formats.workbooks import Workbook
from sts_lib.tables.sources import InputTable
from sts_lib.tables.writing import TEXT_WRITERS

TEXTS = ("sentence1", "sentence2")
_FORMULA = r"[\t\r]|\s*[=+@#-]"
_VALUE = r"\PL*(?:\d\PL*\pL*|\pL+\PL*\d)\PL*(?:[ap]m)?\s*$"
"""A digit, and at most one word, which may be a month in any language."""
_NOT_TEXT = rf"(?i)'*(?:{_FORMULA}|{_VALUE}|\s*(?:true|false)\s*$)"


@dataclass(frozen=True)
class SampleFile:
    suffix: str
    is_stored: bool

    @classmethod
    def at(cls, path: AnyPath | None) -> Self:
        """None is standard output."""
        suffix = PurePath(path.name.lower()).suffix if path else ".csv"
        if suffix not in TEXT_WRITERS:
            raise StsError(f"A sample is saved as one of {', '.join(TEXT_WRITERS)}. Rename {path}.")
        return cls(suffix, path is not None)

    def content(self, a: Sequence[str], b: Sequence[str]) -> tuple[bytes, int]:
        """Its bytes, and how many cells got an apostrophe."""
        sides, guarded = [pa.array(side, pa.string()) for side in (a, b)], 0
        is_sheet = self.suffix != ".jsonl"
        for number, side in enumerate(sides if is_sheet else ()):
            at_risk = pc.match_substring_regex(side, f"^{_NOT_TEXT}")
            sides[number] = pc.if_else(at_risk, pc.binary_join_element_wise("'", side, ""), side)
            guarded += at_risk.true_count
        names, stream = [*TEXTS, "label"], io.BytesIO()
        writer = TEXT_WRITERS[self.suffix](stream, False)
        writer.write_header(names)
        writer.write(pa.table([*sides, pa.array([""] * len(a), pa.string())], names))
        content = stream.getvalue()
        # Without the mark, Excel reads UTF-8 as a legacy code page.
        needs_mark = is_sheet and self.is_stored and not content.isascii()
        return codecs.BOM_UTF8 + content if needs_mark else content, guarded


def on_drawn_texts(function: Measure, table: InputTable) -> Measure:
    """The function, which first takes off our apostrophes if the table may be such a sheet."""
    are_sheets = all(isinstance(each.layout, Delimited | Workbook) for each in table.sources)
    return partial(_unguarded, function) if are_sheets and table.columns == TEXTS else function


def _unguarded(function: Measure, *sides: Any) -> np.ndarray:
    texts = (side.cast(pa.string()) for side in sides)
    return function(*(pc.replace_substring_regex(x, f"^'({_NOT_TEXT})", r"\1") for x in texts))
