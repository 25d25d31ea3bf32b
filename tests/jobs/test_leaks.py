import csv
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_lib
from sts_lib.leaks.finder import Finder
from tests.command import record, refusal, rows, sts, write_files
from tests.leaks.items import BEFORE, CODE, EXAM, ITEMS, PROBLEM, PROSE, REWORDED, page

JOB = ("leaks", "train.jsonl", "--benchmark", "test.jsonl")


def lines(objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


def chat(*turns):
    return [
        {"role": role, "content": x} for role, x in zip(("user", "assistant"), turns, strict=False)
    ]


TRAINING = [
    {"id": 1, "text": page("Nothing to see.")},
    {"id": 2, "text": page(PROSE), "meta": {"notes": ["Fine.", REWORDED[PROBLEM]]}},
    {"id": 3, "messages": chat("Can you write it?", f"```python\n{CODE}\n```")},
    {"id": 4, "messages": chat("Hello there")},
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    items = [{"question": item, "answer": "42"} for item in [*ITEMS, "Why?"]]
    write_files(tmp_path, {"train.jsonl": lines(TRAINING), "test.jsonl": lines(items)})


def places(folder):
    return [(x["row"], x["column"], x["item"], x["kind"]) for x in rows(folder)]


def test_every_text_of_a_row_is_searched_and_the_rest_are_kept_as_written():
    told = sts(*JOB, "-o", "out", "--clean", "clean.jsonl").stderr
    assert places("out") == [
        (2, "text", 2, "verbatim"),
        (2, "meta.notes.1", 1, "reworded"),
        (3, "messages.1.content", 4, "verbatim"),
    ]
    assert rows("out")[0] == {
        **{"file": "train.jsonl", "row": 2, "column": "text"},
        **{"start": len(BEFORE), "end": len(BEFORE + PROSE), "passage": PROSE},
        **{"benchmark": "test.jsonl", "item": 2, "item_text": PROSE},
        **{"kind": "verbatim", "score": 5},
    }
    assert Path("clean.jsonl").read_text() == lines([TRAINING[0], TRAINING[3]])
    least = record("out")["options"]["min_score"]
    assert f"{sts_lib.load().signature} scores {least:g} or more" in told
    assert "test.jsonl: found 3 of 5 items (60.0%) in 2 rows: 2 verbatim, and 1 only" in told
    assert "test.jsonl has 1 item too short to tell, and not searched for: row 5." in told
    assert record("out")["benchmarks"][0]["too_short"] == ["row 5"]


def test_with_no_output_the_matches_are_printed():
    Path("train.jsonl").write_text(lines(TRAINING) + "{broken\n")
    result = sts(*JOB, "--verbatim")
    assert [x["item"] for x in csv.DictReader(io.StringIO(result.stdout))] == ["2", "4"]
    assert "train.jsonl:5 is malformed" in result.stderr
    assert "5 rows in: 4 searched, 1 malformed." in result.stderr


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        (["text"], ["text"]),
        (["meta", "messages.content"], ["meta.notes.1", "messages.1.content"]),
        (["messages.0.content"], []),
        (["messages.-1"], ["messages.1.content"]),
    ],
)
def test_columns_and_paths_narrow_the_search(columns, found):
    sts(*JOB, "-o", "out", *(f"--column={name}" for name in columns))
    assert [x["column"] for x in rows("out")] == found


def test_any_nesting_of_parquet_is_searched():
    table = {
        "tags": pa.array([None, [("k", "v"), ("quiz", EXAM)]], pa.map_(pa.string(), pa.string())),
        "grid": pa.array([[["a"], None, ["b", EXAM]], None], pa.large_list(pa.list_(pa.string()))),
        "label": pa.array(["x", EXAM]).dictionary_encode(),
    }
    pq.write_table(pa.table(table), "train.parquet")
    sts("leaks", "train.parquet", *JOB[2:], "--verbatim", "-o", "out")
    assert [x[:2] for x in places("out")] == [(1, "grid.2.1"), (2, "tags.1.value"), (2, "label")]


@pytest.mark.usefixtures("small_splits")
def test_rows_and_items_are_numbered_in_their_own_files(tmp_path):
    filler = [f"Line {n} of the diary says little about the weather." for n in range(1500)]
    files = {
        "a.txt": "\n".join([*filler, EXAM]),
        "b.txt": f"{PROSE}\n{EXAM}\n",
        "exam/one.csv": f"id,prompt\n7,{filler[0][::-1]}\n",
        "exam/two.csv": f"id,prompt\n8,{filler[1][::-1]}x\n9,{EXAM}\n",
    }
    write_files(tmp_path, files)
    named = ["--benchmark-column=prompt", "--benchmark-column=question"]
    sts("leaks", "a.txt", "b.txt", "--benchmark=exam", *JOB[2:], *named, "-o", "out")
    assert [(x["file"], x["row"], x["benchmark"], x["item"]) for x in rows("out")] == [
        ("a.txt", 1501, "exam/two.csv", 2),
        ("a.txt", 1501, "test.jsonl", 3),
        ("b.txt", 1, "test.jsonl", 2),
        ("b.txt", 2, "exam/two.csv", 2),
        ("b.txt", 2, "test.jsonl", 3),
    ]
    counts = [(x["name"], x["items"], x["found"], x["rows"]) for x in record("out")["benchmarks"]]
    assert counts == [("exam", 3, 1, 2), ("test.jsonl", 5, 2, 3)]


def test_an_item_is_found_by_a_field_or_by_all_but_not_by_its_choices_alone():
    choices = ["Copper conducts heat", "Rubber conducts heat", "Glass is a metal"]
    items = [{"q": "Which is true?", "c": choices}, {"q": EXAM, "c": ["Liver", "Pancreas"]}]
    texts = [
        "\n".join(["Which is true?", *choices]),
        "Which is true?",
        EXAM,
        f"{EXAM} Liver, pancreas",
    ]
    Path("test.jsonl").write_text(lines(items))
    Path("train.jsonl").write_text(lines({"text": text} for text in texts))
    sts(*JOB, "--benchmark-column=q", "--benchmark-column=c", "-o", "out")
    assert [(x["row"], x["item"]) for x in rows("out")] == [(1, 1), (3, 2), (4, 2)]


@pytest.mark.usefixtures("a_split_for_each_file")
def test_a_stopped_run_is_resumed_unless_the_benchmark_has_changed(monkeypatch):
    Path("next.jsonl").write_text(lines([{"text": "Go on."}]))
    Path("more.jsonl").write_text(lines([{"text": "Stop here."}, {"text": EXAM}]))
    job, search, seen = (
        [*JOB, "next.jsonl", "more.jsonl", "--threads=1", "--column=text"],
        Finder.search,
        [],
    )

    def failing(finder, column):
        seen.extend(column.to_pylist())
        if seen.count(b"Stop here.") == 1 and b"Stop here." in column.to_pylist():
            raise sts_lib.StsError("Stopped.")
        return search(finder, column)

    sts(*job, "-o", "whole", "--clean", "whole.jsonl")
    monkeypatch.setattr(Finder, "search", failing)
    job += ["-o", "out", "--clean", "clean.jsonl"]
    assert "Stopped" in refusal(*job)
    assert "min_score" in refusal(*job, "--resume", "--min-score=4.9")
    assert "is now verbatim" in refusal(*job, "--resume", "--verbatim")
    sts(*job, "--resume")
    assert seen.count(page(PROSE).encode()) == 1
    assert rows("out") == rows("whole") != []
    assert Path("clean.jsonl").read_text() == Path("whole.jsonl").read_text()
    assert "found 2 of 5" in sts(*job, "--resume").stderr
    Path("test.jsonl").write_text(lines([{"question": EXAM}]))
    assert "test.jsonl changed" in refusal(*job, "--resume")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "is empty"),
        (lines([{"question": EXAM}] * 3) + "{broken\n", [], "Line 4 of the benchmark test.jsonl"),
        (lines([{"question": "Why?"}]), [], "no item that is long enough"),
        (lines([{"a": EXAM, "b": PROSE}]), [], "with --benchmark-column"),
        (lines([{"a": EXAM, "b": 1}]), ["--benchmark-column=c"], "no column 'c'"),
        (lines([{"a": EXAM}]), ["--benchmark-column=a", "--benchmark-column=c"], "column 'c'"),
        (lines([{"a": EXAM, "b": 1}]), ["--benchmark-column=b"], "Check its column"),
        (lines([{"question": EXAM}] * 11), [], "up to 10 items"),
    ],
    ids=range(8),
)
def test_a_bad_benchmark_is_refused_before_the_input_is_read(
    content, options, message, monkeypatch
):
    monkeypatch.setattr("sts_lib.leaks.items.MOST_ITEMS", 10)
    Path("test.jsonl").write_text(content)
    assert message in refusal("leaks", "absent.jsonl", *JOB[2:], *options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--column=id"], "'id' leads to no text"),
        (["--column=meta.title"], "'meta.title' leads to no text"),
        (["-o", "test.jsonl", "--overwrite"], "is, or holds, the input test.jsonl"),
        (["--clean", "train.jsonl", "--overwrite"], "is, or holds, the input train.jsonl"),
        (["--clean", "-"], "--clean needs"),
        (["--verbatim", "--model=softalign-1"], "uses no model"),
    ],
)
def test_mistakes(options, message):
    assert message in refusal(*JOB, *options)


def test_dedup_names_this_command_when_the_rows_are_much_longer_than_the_reference():
    Path("test.txt").write_text(f"{EXAM}\n")
    Path("long.jsonl").write_text(lines([{"text": page(EXAM)}]))
    assert "sts leaks" in sts("dedup", "long.jsonl", "--reference=test.txt", "-o", "a").stderr
    assert "sts leaks" not in sts("dedup", "test.txt", "--reference=test.txt", "-o", "b").stderr
