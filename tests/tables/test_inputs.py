import gzip
import json

import pyarrow as pa
import pytest

from sts_lib import StsError
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import Overrides
from tests.command import write_files
from tests.tables.file_cases import TSV, parquet

LONG = "A small dog runs to the park."


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(tmp_path, files, columns=(), **overrides):
    write_files(tmp_path, files)
    pairs = open_pairs(list(files), columns, Overrides(**overrides))
    batches = list(pairs.read())
    table = pa.concat_tables([pairs.schema.empty_table(), *(batch.rows for batch in batches)])
    return pairs, table, [line for batch in batches for line in batch.skipped]


@pytest.mark.parametrize(
    ("text", "wanted", "columns", "count"),
    [
        ("Question 1,Question 2\na,b\n", (), ("Question 1", "Question 2"), 1),
        (f"id,old text,new text\n1,{LONG},{LONG}\n", (), ("old text", "new text"), 1),
        (f"genre\tx\ty\nnews\t{LONG}\t{LONG}\n", (), ("x", "y"), 1),
        ("cat\tkitten\ncar\tauto\n", (), ("column_1", "column_2"), 2),
        ("Well, yes.\tNo, sir.\nOh, dear\tAh, well\n", (), ("column_1", "column_2"), 2),
        ("My list\nleft|right\ncat|dog\n", ("RIGHT", "left"), ("right", "left"), 1),
        ("sep=;\ns1;s2\nWell, yes;No, sir\nOh, dear;Ah, well\n", (), ("s1", "s2"), 2),
        ("group,,\nid,s1,s2\n1,a,b\n", (), ("s1", "s2"), 1),
        (f"a,a,\n{LONG},{LONG},{LONG}\n", ("2", "3"), ("a_2", "column_3"), 1),
        ("s1,s2\nIt is £5,It is 5 pounds\n".encode("cp1252"), (), ("s1", "s2"), 1),
        ("s1,s2\na,b\n".encode("utf-16-be"), (), ("s1", "s2"), 1),
    ],
)
def test_the_header_and_the_pair_are_found(tmp_path, text, wanted, columns, count):
    pairs, table, skipped = read(tmp_path, {"in": text}, wanted)
    assert (pairs.columns, len(table), skipped) == (columns, count, [])


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"in": ""}, {}, "in is empty"),
        ({"in": "One line.\nAnother line.\n"}, {}, "one column.*--aligned"),
        ({"in": "s1,s2\n" + "1,a,b\n" * 9}, {}, "9 of its first 9 rows do not have 2 fields"),
        ({"in": f"{LONG}\t{LONG}\t{LONG}\n"}, {}, "3 'column_3'.*--columns A B"),
        ({"in": TSV}, {"columns": ("sentence1", "3")}, "no column '3'.*2 'sentence2'"),
        ({"in": parquet(a=["x"], n=[1])}, {"columns": ("a", "n")}, "'n' holds int64, not text"),
        ({"in": parquet(a=["x"], b=["y"])[:-9]}, {}, "Cannot read in"),
        ({"in": gzip.compress(TSV.encode())[:-9]}, {}, "Cannot read in"),
        ({"a": TSV, "b": "sentence1,n\na,1\n"}, {}, "b has no column 'sentence2'"),
        (
            {"a": "s1,s2,n\na,b,1\n", "b": parquet(s1=["a"], s2=["b"], n=[1])},
            {},
            "b does not match",
        ),
        ({"a": "1\n2\n3\n", "b": "1\n2\n"}, {"aligned": True}, "a and b: they have 3 and 2 lines"),
        ({"a": "1\n"}, {"aligned": True}, "two files"),
        ({"in": TSV}, {"encoding": "base64"}, "--encoding base64 is unknown"),
        ({"in": TSV}, {"delimiter": "::"}, "one ASCII character"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, files, options, message):
    with pytest.raises(StsError, match=message):
        read(tmp_path, files, **options)


def test_an_ascii_head_means_utf8_and_a_later_bad_line_names_the_option(tmp_path):
    text = b"s1,s2\n" + b"a,b\n" * 300_000 + "é,x\n".encode() + b"\xe9,y\n"
    _, table, skipped = read(tmp_path, {"in": text})
    assert table["s1"][-1].as_py() == "é"
    assert skipped == [(300_003, "not valid utf-8; see --encoding", "\\xe9,y", "in")]


def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("sts_lib.tables.formats.lines.MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(StsError, match="a line of over 1,000 characters"):
        read(tmp_path, {"in": "s1,s2\na," + "b" * (3 << 20)})


def test_json_past_the_head_is_read_set_aside_or_refused_by_its_column(tmp_path, monkeypatch):
    monkeypatch.setattr("sts_lib.tables.inputs._HEAD_BYTES", 0)
    usual = {"s1": "a", "s2": "b", "n": 1, "more": {"x": 1}}
    head = [usual] * 2000
    lines = [json.dumps(record) for record in [*head, {"s1": "\ud83d"}, usual | {"s1": 1.5}]]
    _, table, skipped = read(tmp_path, {"in": "\n".join(lines)})
    assert table.to_pylist() == [*head, usual | {"s1": "1.5"}]
    assert [(line.line, line.text) for line in skipped] == [(2001, lines[2000])]
    for name, value in {"new": 1, "n": 0.5, "more": {"y": 1}}.items():
        odd = usual | {name: value}
        with pytest.raises(StsError, match=f"column '{name}'.*move this line to the top"):
            read(tmp_path, {"in": "\n".join(map(json.dumps, [*head, odd]))})
        assert len(read(tmp_path, {"in": "\n".join(map(json.dumps, [odd, *head]))})[1]) == 2001


def test_a_file_named_twice_is_read_once(tmp_path, caplog):
    write_files(tmp_path, {"in/a.tsv": TSV})
    assert len(open_pairs(["in", "in/*.tsv", f"file://{tmp_path}/in/a.tsv"]).sources) == 1
    assert "more than once" in caplog.text
