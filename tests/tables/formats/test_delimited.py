import csv
import io
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_lib.tables.formats.delimited import Delimited
from sts_lib.tables.formats.dialect import Dialect, is_empty
from sts_lib.tables.formats.lines import Lines
from sts_lib.tables.layout import LineNumbers

awkward = st.text('ab ,;\t"\n\r\\é\0\u2028', max_size=6)
delimiters = st.sampled_from(",;\t")


def read(text, delimiter, quoting=True, block=1 << 20):
    layout = Delimited(Lines("utf-8", False), Dialect(delimiter, quoting), ("a", "b"), 2, 0, ())
    with mock.patch("sts_lib.tables.formats.lines.BLOCK_BYTES", block):
        batches = list(layout.read(io.BytesIO(text.encode())))
    rows = [tuple(row.values()) for batch in batches for row in batch.rows.to_pylist()]
    numbers = LineNumbers()
    placed = (numbers.place((line for _, line in b.skipped), {"": b.lines}) for b in batches)
    return rows, [line for lines in placed for line in lines]


@given(
    st.lists(st.tuples(awkward, awkward).filter(lambda row: not is_empty(row)), max_size=8),
    st.sampled_from(",;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 40),
)
def test_what_a_csv_writer_wrote_is_read_back_wherever_blocks_end(rows, delimiter, style, block):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=style).writerows(rows)
    assert read(text.getvalue(), delimiter, block=block) == (rows, [])


@given(st.lists(awkward, max_size=10), delimiters, st.booleans(), st.integers(1, 20))
def test_any_text_reads_the_same_with_arrow_and_without(cells, delimiter, quoting, block):
    text = "".join(cell + (delimiter, "\n")[i % 2] for i, cell in enumerate(cells))
    with mock.patch.object(Dialect, "is_plain", return_value=False):
        expected = read(text, delimiter, quoting)
    assert read(text, delimiter, quoting, block) == expected


@given(st.text('ab\t"\n ', max_size=40))
def test_without_quoting_every_line_is_a_row_or_is_set_aside(text):
    rows, skipped = read(text + "\n", "\t", quoting=False, block=7)
    assert len(rows) + len(skipped) == text.count("\n") + 1


@pytest.mark.parametrize(
    ("text", "delimiter", "expected"),
    [
        ('"open,b\nc,d\n', ",", [('"open', "b"), ("c", "d")]),
        ('"Hi" she said,b\n', ",", [('"Hi" she said', "b")]),
        ('a 5" nail,"b, c"\n', ",", [('a 5" nail', "b, c")]),
        ('"open\tb\nshut"\td\n', "\t", [('"open', "b"), ('shut"', "d")]),
        ('"open\tshut"\n', "\t", [('"open', 'shut"')]),
    ],
)
def test_a_stray_quote_is_text(text, delimiter, expected):
    assert read(text, delimiter) == (expected, [])
