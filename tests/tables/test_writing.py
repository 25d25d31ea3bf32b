import csv
import io
import json
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_lib.tables.writing import TEXT_WRITERS


def written(table, suffix, guard=True):
    stream = io.BytesIO()
    writer = TEXT_WRITERS[suffix](stream, table.column_names, guard)
    writer.write(table)
    return stream.getvalue().decode(), writer.guarded_cells


texts = st.text('a ,\t"\n\r=é\0', max_size=5)


@given(st.lists(st.tuples(texts, texts), min_size=1), st.sampled_from([".csv", ".tsv"]))
def test_without_the_guard_text_is_exact(rows, suffix):
    table = pa.table(list(map(list, zip(*rows, strict=True))), names=["a", "b"])
    text, _ = written(table, suffix, guard=False)
    read = csv.reader(io.StringIO(text, newline=""), delimiter="," if suffix == ".csv" else "\t")
    assert list(map(tuple, read)) == [("a", "b"), *rows]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "- a list item", "@SUM(A1)", " =1", "\tx", "-1+1"])
def test_a_formula_is_guarded_in_cells_and_names_but_not_in_json(text):
    table = pa.table({text: [text]})
    assert written(table, ".csv") == (f"'{text}\n'{text}\n", 2)
    assert json.loads(written(table, ".jsonl")[0]) == {text: text}


@pytest.mark.parametrize("value", ["-1.5", "+44", "-1e-05", "a=b", -2])
def test_numbers_and_plain_text_are_not_guarded(value):
    assert written(pa.table({"a": [value]}), ".csv") == (f"a\n{value}\n", 0)


def test_other_types_are_written_as_they_print():
    table = pa.table(
        {
            "f": pa.array([4.2, float("nan")], pa.float32()),
            "on": [date(2020, 1, 2), None],
            "d": [Decimal("1.50"), None],
            "l": [[{"k": "é"}], None],
            "b": [b"ok", None],
            "t": [True, False],
        }
    )
    assert written(table, ".csv")[0].splitlines()[1:] == [
        '4.2,2020-01-02,1.50,"[{""k"": ""é""}]",ok,true',
        "nan,,,,,false",
    ]
    assert list(map(json.loads, written(table, ".jsonl")[0].splitlines())) == [
        {"f": 4.2, "on": "2020-01-02", "d": "1.50", "l": [{"k": "é"}], "b": "ok", "t": True},
        {"f": None, "on": None, "d": None, "l": None, "b": None, "t": False},
    ]
