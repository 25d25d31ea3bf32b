"""Tell a delimited file's dialect, header and width from its head."""

import io
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sts_lib.counts import counted
from sts_lib.errors import StsError
from sts_lib.tables.columns import is_header, is_number, unique_names
from sts_lib.tables.formats.delimited import Delimited
from sts_lib.tables.formats.dialect import NEEDS_QUOTES, Dialect, is_empty
from sts_lib.tables.formats.lines import Lines
from sts_lib.tables.layout import Overrides

MAX_TITLE_ROWS = 20
_DELIMITERS = "\t,;|"


class _Row(NamedTuple):
    lines_before: int
    lines_through: int
    fields: list[str]


def sniff(
    head: bytes, lines: Lines, overrides: Overrides, wanted: Sequence[str], fewest_columns: int = 2
) -> Delimited:
    """`wanted` holds the columns that the user named, which mark a header as the usual ones do."""
    text = "".join(lines.texts(io.BytesIO(head), overrides.skip_lines))
    delimiter = overrides.delimiter or _delimiter(text, wanted)
    if overrides.quoting is None and delimiter == "\t":
        dialect = _tab_dialect(text)
    else:
        dialect = Dialect(
            delimiter, overrides.quoting is not False, is_stated=bool(overrides.quoting)
        )

    rows, line = [], overrides.skip_lines
    for record, fields in dialect.records(text):
        before, line = line, line + record.count("\n")
        if not is_empty(fields):
            rows.append(_Row(before, line, fields))
    if not rows:
        raise StsError("it has no rows. Check the file, and --skip-lines.")

    notes = list(lines.notes)
    header = _header(rows, overrides.header, wanted, notes)
    body = [row.fields for row in rows if not header or row.lines_before > header.lines_before]
    widths = Counter(map(len, body))
    if header:
        names, fewest = header.fields, len(header.fields)
    elif delimiter == "\t" and widths.most_common(1)[0][0] > 1:
        # Corpora append optional notes to a row. With commas, a long row is a cut sentence.
        names, fewest = [""] * max(widths), _fewest_fields(list(map(len, body)))
        if fewest < len(names):
            notes.append(f"has rows of {fewest} to {len(names)} fields; short ones are padded")
    else:
        fewest = widths.most_common(1)[0][0]
        names = [""] * fewest
    while len(names) > 2 and all(is_empty(row[len(names) - 1 :][:1]) for row in [names, *body]):
        names = names[:-1]  # left by a separator at the end of every line

    skip = header.lines_through if header else overrides.skip_lines
    layout = Delimited(
        lines, dialect, unique_names(names), min(fewest, len(names)), skip, tuple(notes)
    )
    _check(layout, body, fewest_columns)
    return layout


def _fewest_fields(widths: list[int]) -> int:
    """Find the shortest row's width, leaving out the halves of a row that a line break cut."""
    usual, cut = statistics.mode(widths), set()
    for row, (first, second) in enumerate(itertools.pairwise(widths)):
        if row not in cut and max(first, second) < usual == first + second - 1:
            cut |= {row, row + 1}
    return min(width for row, width in enumerate(widths) if width > 1 and row not in cut)


def _delimiter(text: str, wanted: Sequence[str]) -> str:
    lines = [line[:2000] for line in text.lstrip("\r\n").split("\n", 100)[:100] if line.strip()]
    for mark in _DELIMITERS:
        if lines and mark in lines[0] and is_header(lines[0].replace('"', "").split(mark), wanted):
            return mark
    # Sentences are full of commas, and a few of them outvote the tabs in any sniffer.
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return "\t"
    sample = re.sub("[\0\udc00-\udcff]", "", "\n".join(lines))  # which the sniffer cannot take
    import clevercsv

    found = clevercsv.Sniffer().sniff(sample, list(_DELIMITERS))
    return found.delimiter if found and found.delimiter else ","


def _tab_dialect(text: str) -> Dialect:
    """A TSV writer either quotes every field that holds a quote, or never quotes.

    Until the head shows which, a sentence in quotation marks keeps them.
    """
    quoted = r'"(?:[^"]++|"")*+"'
    cell = rf'(?:{quoted}|[^"\t\n]*+)'
    proper = re.compile(rf"{cell}(?:\t{cell})*+\r?\n")
    records = [record for record, _ in Dialect("\t", True).records(text)] if '"' in text else []
    with_quotes = [record for record in records if '"' in record]
    written = [record for record in with_quotes if proper.fullmatch(record)]
    if 2 * len(written) < len(with_quotes):
        return Dialect("\t", quoting=False)
    fields = re.findall(quoted, "".join(written))
    is_a_habit = 2 * len(written) > len(records)
    guards_commas = 0 < "".join(fields).count(",") == text.count(",")  # as Excel does
    is_shown = is_a_habit or guards_commas or any(map(NEEDS_QUOTES.fullmatch, fields))
    return Dialect("\t", quoting=True, only_where_needed=not is_shown)


def _header(
    rows: list[_Row], stated: bool | None, wanted: Sequence[str], notes: list[str]
) -> _Row | None:
    if stated is not None:
        return rows[0] if stated else None
    top = rows[: MAX_TITLE_ROWS + 1]
    header = next((row for row in top if is_header(row.fields, wanted)), None)
    if header is None:
        width = statistics.mode(len(row.fields) for row in rows)
        full = [row for row in rows[:200] if len(row.fields) == width]
        full = [row for row in full if sum(map(bool, row.fields)) > 1]
        if not full or full[0] not in top or not _stands_out([row.fields for row in full]):
            notes.append("seems to have no header (--header says that it has)")
            return None
        header = full[0]
        notes.append(f"seems to have a header on line {header.lines_before + 1} (or --no-header)")
    if header is not rows[0]:
        notes.append(f"has a title of {counted(header.lines_before, 'line')}, which is left out")
    return header


def _stands_out(rows: list[list[str]]) -> bool:
    """Tell whether the first row is all short names, one of them above numbers or sentences."""
    names, *body = rows
    if any(
        is_number(name) or len(name.split()) > 3 or re.search(r"[.?!]\s*$", name) for name in names
    ):
        return False
    return any(
        all(map(is_number, column))
        or statistics.median(len(cell.split()) for cell in column) > 2 * len(name.split())
        for name, column in zip(names, zip(*body, strict=True), strict=False)
        if name.strip()
    )


def _check(layout: Delimited, body: list[list[str]], fewest_columns: int) -> None:
    misfits = sum(not layout.fits(fields) for fields in body)
    if len(layout.names) < fewest_columns:
        cause = "it has one column"
    elif misfits > max(len(body) / 2, 5) or misfits == len(body) > 0:
        cause = (
            f"split at {layout.dialect.delimiter!r}, {misfits} of its first {len(body)} rows "
            f"do not have {len(layout.names)} fields"
        )
    else:
        return
    aligned = " For two files of a sentence a line, use --aligned." * (fewest_columns == 2)
    raise StsError(f"{cause}. For a table, set --delimiter, --encoding or --skip-lines.{aligned}")
