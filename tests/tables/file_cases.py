"""Files as people have them, each with the rows that it must give on every engine."""

import gzip
import io
from dataclasses import dataclass, field
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_lib
from tests.command import malformed, record, rows, score, write_files

A, B, C, D = "A dog runs.", "Well, a café opens.", "It rains, I fear.", "The sky is grey."
TWO = [(A, B), (C, D)]
NAMES = ("sentence1", "sentence2")
UNNAMED = ("column_1", "column_2")
TSV = f"sentence1\tsentence2\n{A}\t{B}\n{C}\t{D}\n"
BODY = TSV.partition("\n")[2]


def parquet(**columns):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue()


@dataclass
class Case:
    files: dict | str | bytes
    rows: list = field(default_factory=lambda: TWO)
    names: tuple = NAMES
    arguments: tuple = ("in.txt",)
    malformed: list = field(default_factory=list)
    pair: slice = field(default_factory=lambda: slice(0, 2))
    says: str = ""


CASES = {
    "semicolons, byte-order mark, Windows line ends": Case(
        "\ufeff" + TSV.replace("\t", ";").replace("\n", "\r\n")
    ),
    "old Mac line ends": Case(TSV.replace("\n", "\r")),
    "UTF-16": Case(TSV.encode("utf-16")),
    "Windows' code page": Case(TSV.encode("cp1252"), says="is read as cp1252"),
    "gzip under a plain name": Case(gzip.compress(TSV.encode())),
    "title, empty rows, another case, trailing separators": Case(
        f"Export of May\n\nSENTENCE1 \tSentence2\t\n{A}\t{B}\t\n \n\t\t\n{C}\t{D}\t\n\n",
        names=("SENTENCE1", "Sentence2"),
        says="a title of 2 lines",
    ),
    "no header": Case(BODY, names=UNNAMED, says="no header"),
    "a header of unusual names": Case("left\tright\n" + BODY, names=("left", "right")),
    "options override the head": Case(
        f'x\nyes|no\n{A}|"{B}"\n'.encode("mac-roman"),
        [("yes", "no"), (A, f'"{B}"')],
        UNNAMED,
        (
            *("in.txt", "--encoding", "mac-roman", "--delimiter", "|"),
            *("--skip-lines", "1", "--no-header", "--no-quoting"),
        ),
    ),
    "a quote that is never closed": Case(
        f'sentence1\tsentence2\n{A}\t{B}\n"{C}\t{D}\n"Stop"\t{A}"\n',
        [(A, B), (f'"{C}', D), ('"Stop"', f'{A}"')],
    ),
    "a properly quoted TSV": Case(
        'sentence1\tsentence2\n"""Go"" she said"\t"a\tb"\n', [('"Go" she said', "a\tb")]
    ),
    "stated quoting, where each line of a row could be a row": Case(
        'n\ts1\ts2\n1\t"Rain\tor\nshine"\t"Wet\tor dry"\n2\t"one\tfield"\n',
        [("1", "Rain\tor\nshine", "Wet\tor dry")],
        ("n", "s1", "s2"),
        ("in.txt", "--quoting"),
        malformed=[(4, '2\t"one\tfield"')],
        pair=slice(1, 3),
    ),
    "a line break, a comma, quotes and a backslash in a CSV": Case(
        'sentence1,sentence2\n"One,\r\n""two"" \\", kept spaces \n',
        [('One,\r\n"two" \\', " kept spaces ")],
    ),
    "rows of 7 and 9 fields": Case(
        {"in.csv": f"a\tb\tc\t1\t2.5\t{A}\t{B}\n" * 2 + f"a\tb\tc\t2\t4\t{C}\t{D}\tx\ty\n"},
        [("a", "b", "c", "1", "2.5", A, B, None, None)] * 2
        + [("a", "b", "c", "2", "4", C, D, "x", "y")],
        tuple(f"column_{position}" for position in range(1, 10)),
        ("in.csv",),
        pair=slice(5, 7),
    ),
    "separators that end no line, and text that looks like values": Case(
        "sentence1\tsentence2\ti.d\na\u2028b\x85c\x1ed\rf\tNA\t007\nnull\t1.50\t\n",
        [("a\u2028b\x85c\x1ed\rf", "NA", "007"), ("null", "1.50", "")],
        (*NAMES, "i.d"),
    ),
    "malformed lines": Case(
        f'sentence1,sentence2\n"x\ny",z\n{A},{B}\nalone\n{A},\n'.encode() + b"bad \xff,byte\n",
        [("x\ny", "z"), (A, "")],
        arguments=("in.txt", "--encoding", "utf-8"),
        malformed=[(4, f"{A},{B}"), (5, "alone"), (7, "bad \\xff,byte")],
    ),
    "JSON Lines": Case(
        f'{{"premise": "{A}", "hypothesis": "2020-01-01", "id": 7, "tags": [{{"n": 1}}]}}\n\n'
        '{"premise": "cut\nnull\n'
        f'{{"id": "x", "hypothesis": null, "premise": "{B}", "big": 9007199254740993}}\n',
        [(A, "2020-01-01", "7", [{"n": 1}], None), (B, None, "x", None, 9007199254740993)],
        ("premise", "hypothesis", "id", "tags", "big"),
        malformed=[(3, '{"premise": "cut'), (4, "null")],
    ),
    "aligned files": Case(
        {"a.txt": f"{A}\r\n\r\n{C}", "b.gz": gzip.compress(f'{B}\nx\n"{D}\t\n'.encode())},
        [(A, B), ("", "x"), (C, f'"{D}\t')],
        arguments=("--aligned", "a.txt", "b.gz"),
    ),
    "a folder whose files differ": Case(
        {
            "in/1.tsv": f"sentence1\tsentence2\n{A}\t{B}\n",
            "in/deep/2.csv.gz": gzip.compress(f'n,SENTENCE2,sentence1\n1,{D},"{C}"\n'.encode()),
            "in/empty.csv": "",
            "in/notes.md": "Notes",
            "in/_SUCCESS": "",
        },
        [(A, B, None), (C, D, "1")],
        (*NAMES, "n"),
        ("in",),
        says="notes.md",
    ),
    "a glob, and names that Spark would pass over or take for one": Case(
        {
            "_x.parquet": parquet(sentence1=[A], sentence2=[B]),
            "y [1] 5%.parquet": parquet(sentence1=[C], sentence2=[D]),
            "z1.tsv": TSV,
        },
        TWO * 2,
        arguments=("_x.parquet", "y [1] 5%.parquet", "z*.tsv"),
    ),
    "partition folders": Case(
        {
            "in/day=007/a.parquet": parquet(sentence1=[A], sentence2=[B]),
            "in/day=a%3Ab/a.parquet": parquet(sentence1=[C], sentence2=[D]),
            "in/day=__HIVE_DEFAULT_PARTITION__/a.tsv": TSV,
        },
        [(A, B, "007"), (C, D, "a:b"), (A, B, None), (C, D, None)],
        (*NAMES, "day"),
        ("in",),
    ),
    "Parquet's other columns": Case(
        parquet(s1=[A, None], s2=[B, D], **{"a.`b": [2**62 + 1, None], "A.`B": [[1.5], None]}),
        [(A, B, 2**62 + 1, [1.5]), (None, D, None, None)],
        ("s1", "s2", "a.`b", "A.`B"),
    ),
    "Parquet with types that Spark lacks": Case(
        parquet(
            s1=pa.array([A]).dictionary_encode(),
            s2=pa.array([B], pa.large_string()),
            at=pa.array([datetime(2020, 1, 2, 3, 4, 5, 6)], pa.timestamp("ns")),
            none=[None],
        ),
        [(A, B, datetime(2020, 1, 2, 3, 4, 5, 6), None)],
        ("s1", "s2", "at", "none"),
    ),
    "a header alone": Case("sentence1,sentence2\n", []),
    "a limit": Case(
        {"1.tsv": TSV, "2.tsv": TSV}, [*TWO, (A, B)], arguments=("1.tsv", "2.tsv", "--limit", "3")
    ),
}

every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES.keys())


def check(case, folder, *options, address=lambda name: name):
    """Run in `folder`, which must be the current one. `address` says how to name an input."""
    write_files(folder, case.files if isinstance(case.files, dict) else {"in.txt": case.files})
    arguments = [
        address(text) if "*" in text or (folder / text).exists() else text
        for text in case.arguments
    ]
    messages = score(*arguments, "-o", address("out"), *options).stderr

    assert pq.read_table("out").column_names == [*case.names, "score", "problem"]
    found = [tuple(row.values()) for row in rows("out")]
    assert len(found) == len(case.rows)
    for row in case.rows:
        assert [kept[:-2] for kept in found].count(row) == case.rows.count(row)
    texts = [[row[case.pair][side] for row in found] for side in (0, 1)]
    expected = sts_lib.load().annotate(*texts, details=False).to_pydict()
    assert [row[-2] for row in found] == pytest.approx(expected["score"], abs=1e-4)
    assert [row[-1] for row in found] == expected["problem"]

    lines = malformed("out")
    assert [(line["line"], line["text"]) for line in lines] == case.malformed
    assert all(line["file"] == arguments[0] and line["reason"] for line in lines)
    counts = record("out")["counts"]
    assert counts["rows_in"] == len(case.rows) + len(case.malformed)
    assert counts["rows_scored"] == expected["problem"].count(None)
    assert counts["malformed_lines"] == len(case.malformed)
    assert case.says in messages
