import csv
import io
import json
import random
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_lib import StsError
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.writing import TEXT_WRITERS


def written(table, suffix, guard=True):
    stream = io.BytesIO()
    writer = TEXT_WRITERS[suffix](stream, guard)
    writer.write_header(table.column_names)
    writer.write(table)
    return stream.getvalue().decode(), writer.guarded_cells


texts = st.text('a ,\t"\n\r=é\0', max_size=5)


@given(st.lists(st.tuples(texts, texts), min_size=1), st.sampled_from([".csv", ".tsv"]))
def test_without_the_guard_text_is_exact(rows, suffix):
    table = pa.table(list(map(list, zip(*rows, strict=True))), names=["a", "b"])
    text, _ = written(table, suffix, guard=False)
    read = csv.reader(io.StringIO(text, newline=""), delimiter="," if suffix == ".csv" else "\t")
    assert list(map(tuple, read)) == [("a", "b"), *rows]


@pytest.mark.parametrize("suffix", [*TEXT_WRITERS, ".parquet"])
def test_what_we_wrote_is_read_back(suffix, tmp_path):
    chance, path = random.Random(0), tmp_path / "out"
    pieces = [*'ab,;|"\r\0\\ é\u2028\ufeff{', "\t", "\t\t\t", "\n", "\n\t", "\r" * 9, "\r\n", '"a"']
    for _ in range(100):
        count = chance.randint(1, 5)
        a, b = (
            ["".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(count)]
            for _ in "ab"
        )
        table = pa.table({"x": a, "y": b, "score": ["1.5"] * count, "problem": [""] * count})
        if suffix == ".parquet":
            pq.write_table(table, path)
        else:
            path.write_bytes(written(table, suffix, guard=False)[0].encode())
        (batch,) = open_pairs([str(path)], ("1", "2")).read()
        assert (batch.rows.to_pylist(), batch.skipped) == (table.to_pylist(), [])


def test_json_is_valid_with_nan_at_any_depth_and_keeps_big_integers():
    table = pa.table({"l": [[{"n": float("nan")}, {"n": 1.5}]], "id": [Decimal(2**70)]})
    assert json.loads(written(table, ".jsonl")[0]) == {"l": [{"n": None}, {"n": 1.5}], "id": 2**70}


@pytest.mark.parametrize("suffix", TEXT_WRITERS)
@pytest.mark.parametrize(
    "inner",
    [pa.array([10**12], pa.timestamp("s")), pa.array([b"\xff"]).view(pa.string())],
    ids=["time", "text"],
)
def test_a_nested_value_that_is_no_text_is_refused_by_its_column(suffix, inner):
    with pytest.raises(StsError, match=r"column 'l'.*Parquet"):
        written(pa.table({"l": pa.ListArray.from_arrays([0, 1], inner)}), suffix)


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
