"""Tell a table that has a column of texts from plain text, whose commas part no fields."""

import io
import re
from collections.abc import Iterable, Sequence

from sts_lib.tables.columns import USUAL_TEXT_NAMES, is_header
from sts_lib.tables.formats.delimited import Delimited
from sts_lib.tables.formats.dialect import Dialect
from sts_lib.tables.formats.lines import Lines
from sts_lib.tables.formats.plain_text import PlainText
from sts_lib.tables.formats.sniffing import MAX_TITLE_ROWS, sniff
from sts_lib.tables.layout import Overrides

_TABLE_NAME = re.compile(r"\.(csv|tsv|tab)(\.(gz|bz2|xz|zstd?|zip))?$", re.IGNORECASE)
# In prose a space follows a comma or a semicolon, unless it is in a number. "7, " starts no prose.
_SEPARATOR = r"\S\t+\S|\||;(?! )|(?<!\d),(?! )|,(?! |\d{3}\b)|^\d+[,;]"
_AS_CSV_IS_WRITTEN = re.compile(r'"(?:[^"]|"")*"\r?\n|[^"]*')
_ONE_COLUMN = Dialect("\x1f", quoting=True)
"""Its delimiter is one that no text holds, so a comma that was left unquoted cuts no text."""


def sniff_list(
    name: str, head: bytes, lines: Lines, overrides: Overrides, wanted: Sequence[str]
) -> Delimited | PlainText:
    """`wanted` holds the column that the user named, if any."""
    text = "".join(lines.texts(io.BytesIO(head), overrides.skip_lines))
    rows = {n: row for n, row in enumerate(text.split("\n", 1000)[:1000], 1) if row.strip()}
    may_be_a_table = bool(_TABLE_NAME.search(name) or wanted)
    found = _header(rows, wanted, may_be_a_table) if overrides.header is not False else None
    line, column = found or (0, "")
    if found or (overrides.header and may_be_a_table and rows):
        has_fields = len(_cells(rows[line or min(rows)])) > 1
    else:
        separator = _SEPARATOR if may_be_a_table else r"\S\t+\S"
        has_fields = bool(rows) and _mostly(re.search(separator, row) for row in rows.values())
        has_fields |= any(each.isdecimal() and int(each) > 1 for each in wanted)
    if has_fields or overrides.delimiter:
        return sniff(head, lines, overrides, [column] if found else wanted, fewest_columns=1)

    line = line or (min(rows, default=0) if overrides.header else 0)
    column = rows.get(line, "").strip(' "\r') or USUAL_TEXT_NAMES[0]
    notes, skip = lines.notes, overrides.skip_lines + line
    if line and not overrides.header:
        notes += (f"has a header on line {skip} (or --no-header)",)
    elif _TABLE_NAME.search(name) and overrides.header is None:
        notes += ("is read as one column with no header (see --delimiter and --header)",)
    is_quoted = overrides.quoting
    if is_quoted is None and _TABLE_NAME.search(name):
        records = [record for record, _ in _ONE_COLUMN.records(text, final=False)]
        is_quoted = all(map(_AS_CSV_IS_WRITTEN.fullmatch, records[:-1] or records))
    if is_quoted:
        return Delimited(lines, _ONE_COLUMN, (column,), 1, skip, notes)
    return PlainText(lines, column, skip, notes)


def _header(
    rows: dict[int, str], wanted: Sequence[str], may_have_a_title: bool
) -> tuple[int, str] | None:
    """Find the header's line and the texts' column. A text such as "Question" is no header."""
    named = [each for each in wanted if not each.isdecimal()]
    top = list(rows)[: MAX_TITLE_ROWS + 1 if may_have_a_title else 1]
    for place, line in enumerate(top):
        cells = _cells(rows[line])
        if not (columns := [x for x in named or USUAL_TEXT_NAMES if is_header(cells, [x])]):
            continue
        if len(cells) > 1:
            below = (_cells(row) for number, row in rows.items() if number > line)
            is_prose = any(cell.endswith((".", "?", "!")) for cell in cells)
            fits = not is_prose and _mostly(len(each) >= len(cells) for each in below)
        else:
            fits = place == 0 or bool(named) or (place == 1 and line - 1 not in rows)
        if fits:
            return line, columns[0]
    return None


def _mostly(findings: Iterable[object]) -> bool:
    """Tell whether over half are true. That holds if there are none."""
    found = list(map(bool, findings))
    return 2 * sum(found) > len(found) or not found


def _cells(row: str) -> list[str]:
    return [cell.strip(' "\r') for cell in re.split("[\t,;|]", row)]
