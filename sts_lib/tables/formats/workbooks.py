"""Read the first visible sheet of a workbook, as the CSV file that it would be saved as."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

from sts_lib.errors import StsError
from sts_lib.tables.formats.delimited import Delimited
from sts_lib.tables.formats.lines import Lines
from sts_lib.tables.formats.sniffing import sniff
from sts_lib.tables.layout import Block, Overrides


@dataclass(frozen=True)
class Workbook(Delimited):
    @classmethod
    def inspect(cls, stream: BinaryIO, overrides: Overrides, named: Sequence[str]) -> "Workbook":
        (name, cells), *others = _filled_sheets(stream).items()
        overrides = replace(overrides, delimiter=",", quoting=True)
        sheet = sniff(_as_csv(cells), Lines("utf-8", False), overrides, named)
        left_out = (f"has several sheets, of which only {name!r} is read",) if others else ()
        return cls(**vars(replace(sheet, notes=sheet.notes + left_out)))

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        cells, *_ = _filled_sheets(streams[0]).values()
        return super().read(io.BytesIO(_as_csv(cells)))


def _filled_sheets(stream: BinaryIO) -> dict[str, list[list[Any]]]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        visible = calamine.SheetVisibleEnum.Visible
        sheets = (
            book.get_sheet_by_name(x.name) for x in book.sheets_metadata if x.visible == visible
        )
        filled = {s.name: s.to_python(skip_empty_area=False) for s in sheets if s.height}
    except calamine.CalamineError as error:
        raise StsError(
            "it is an archive of several files, or a workbook that is locked or damaged. "
            "Unpack it, or save it as CSV."
        ) from error
    if not filled:
        raise StsError("it is a workbook with no cells in a visible sheet. Check the file.")
    return filled


def _as_csv(cells: list[list[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_shown, row) for row in cells)
    return text.getvalue().encode()


def _as_shown(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53
    return int(cell) if is_whole else cell
