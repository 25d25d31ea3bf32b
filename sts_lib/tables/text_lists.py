"""Telling a table that has a column of texts from plain text, whose commas part no fields."""

import io
import re
from collections.abc import Sequence

from sts_lib.tables.columns import USUAL_TEXT_NAMES, is_header
from sts_lib.tables.delimited import Delimited
from sts_lib.tables.dialect import Dialect
from sts_lib.tables.layout import Overrides
from sts_lib.tables.lines import Lines
from sts_lib.tables.plain_text import PlainText
from sts_lib.tables.sniffing import MAX_TITLE_ROWS, sniff

_TABLE_NAME = re.compile(r"\.(csv|tsv|tab)(\.(gz|bz2|xz|zstd?|zip))?$", re.IGNORECASE)
# In prose, a space follows a comma, unless that is in a number.
_SEPARATOR = r"\S\t+\S|[;|]\S|,(?!\d{3}\b)\S"
_AS_CSV_IS_WRITTEN = re.compile(r'"(?:[^"]|"")*"\r?\n|[^"]*')
_ONE_COLUMN = Dialect("\x1f", quoting=True)
"""Its delimiter is one that no text holds, so a comma that was left unquoted cuts no text."""


def sniff_list(
    name: str, head: bytes, lines: Lines, overrides: Overrides, wanted: Sequence[str]
) -> Delimited | PlainText:
    """`wanted` holds the column that the user named, if any."""
    text = "".join(lines.texts(io.BytesIO(head), overrides.skip_lines))
    rows = [(n, row) for n, row in enumerate(text.split("\n", 1000)[:1000], 1) if row.strip()]
    may_be_a_table = bool(_TABLE_NAME.search(name) or wanted)
    top = rows[: MAX_TITLE_ROWS + 1 if may_be_a_table else 1] * (overrides.header is not False)
    names = [each for each in wanted if not each.isdecimal()] or USUAL_TEXT_NAMES
    headers = ((n, row, x) for n, row in top for x in names if is_header(_cells(row), [x]))
    line, header, column = next(headers, (0, "", ""))
    if header:
        has_fields = len(_cells(header)) > 1
    else:
        separator = _SEPARATOR if may_be_a_table else r"\S\t+\S"
        has_fields = 2 * sum(bool(re.search(separator, row)) for _, row in rows) > len(rows)
    if has_fields or overrides.delimiter:
        return sniff(head, lines, overrides, [column] if header else wanted, fewest_columns=1)

    if overrides.header and rows and not header:
        line, header = rows[0]
    column, skip = header.strip(' "\r') or USUAL_TEXT_NAMES[0], overrides.skip_lines + line
    notes = (*lines.notes, *[f"has a header on line {skip} (or --no-header)"] * bool(header))
    is_quoted = overrides.quoting
    if is_quoted is None and _TABLE_NAME.search(name):
        records = [record for record, _ in _ONE_COLUMN.records(text, final=False)]
        is_quoted = all(map(_AS_CSV_IS_WRITTEN.fullmatch, records[:-1] or records))
    if is_quoted:
        return Delimited(lines, _ONE_COLUMN, (column,), 1, skip, notes)
    return PlainText(lines, column, skip, notes)


def _cells(row: str) -> list[str]:
    return [cell.strip(' "\r') for cell in re.split("[\t,;|]", row)]
