import csv
import gzip
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sts_lib
from sts_lib.pair_model import annotation_schema
from tests.command import EXAMPLES, record, refusal, rows, score, write_files
from tests.corpus import corpus
from tests.tables.file_cases import TSV, parquet

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


def printed(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_the_examples_are_scored_and_recorded():
    messages = score(EXAMPLES, "-o", "new/scores", "--details").stderr
    table, model = pq.read_table("new/scores"), sts_lib.load()
    assert table.drop(["id", "sentence1", "sentence2"]).schema == annotation_schema(model.details)
    assert table["score"].to_pylist() == pytest.approx(
        model.score(table["sentence1"], table["sentence2"]), abs=1e-4
    )
    assert messages.endswith(f"10 rows in: 10 scored. Model {model.signature}.\n")
    run = record("new/scores")
    assert (run["version"], run["model"]) == (1, model.signature)
    assert [(file["path"], file["bytes"]) for file in run["inputs"]] == [
        (str(EXAMPLES.resolve()), EXAMPLES.stat().st_size)
    ]
    assert Path("new/scores/_SUCCESS").exists()


def test_threads_keep_the_order():
    pq.write_table(corpus(30_000), "in.parquet")
    score("in.parquet", "-o", "out", "--threads", 4)
    assert pq.read_table("out").select(range(3)) == corpus(30_000)


@pytest.mark.parametrize("name", ["out.csv", "out.TSV", "out.jsonl", "out.csv.gz"])
def test_a_text_output_can_be_scored_again(name):
    score(EXAMPLES, "-o", name)
    assert json.loads(Path(f"{name}.run.json").read_text())["counts"]["rows_scored"] == 10
    again = printed(score(name))
    assert again[7]["sentence1"] == 'She called the café "a second home".'
    assert [float(row["score"]) for row in again] == [float(row["sts_score"]) for row in again]


def test_a_gzipped_pipe_longer_than_its_head_is_read_whole(monkeypatch):
    monkeypatch.setattr("sts_lib.tables.finding.PIPE_HEAD_BYTES", 1000)
    text = "s1,s2\n" + "".join(f"café {n},b\n" for n in range(500)) + "stray\n"
    result = score("-", input=gzip.compress(text.encode()))
    assert [row["s1"] for row in printed(result)] == [f"café {n}" for n in range(500)]
    assert "standard input:502 is malformed (1 field, not 2; " in result.stderr


def test_our_columns_never_replace_the_users():
    write_files(Path(), {"in": "s1,s2,Score\na,b,3\n", "again": "s1,s2,score,STS_score\na,b,3,4\n"})
    result = score("in")
    assert list(printed(result)[0]) == ["s1", "s2", "Score", "sts_score", "sts_problem"]
    assert "'Score', so ours start with 'sts_'" in result.stderr
    assert "--prefix" in refusal("score", "again")
    assert list(printed(score("again", "--prefix", "x."))[0])[-2:] == ["x.score", "x.problem"]


def test_formulas_are_guarded_reported_and_can_be_left():
    write_files(Path(), {"in": "s1,s2\n=1+1,b\n"})
    result = score("in")
    assert printed(result)[0]["s1"] == "'=1+1"
    assert "--no-formula-guard" in result.stderr
    assert printed(score("in", "--no-formula-guard"))[0]["s1"] == "=1+1"
    score("in", "-o", "out")
    assert rows("out")[0]["s1"] == "=1+1"


@pytest.mark.parametrize(
    "text", ["Der Zug nach Hamburg fährt heute leider später ab.", "今天的火车晚点了。"]
)
def test_a_column_that_is_not_english_is_warned_of(text):
    write_files(Path(), {"in": f"s1\ts2\nThe train is late today.\t{text}\n"})
    messages = score("in").stderr
    assert "reads English" in messages
    assert "'s2'" in messages
    assert "'s1'" not in messages


def test_a_model_folder_is_used_and_a_damaged_one_refused():
    sts_lib.load().save("mine")
    assert printed(score(EXAMPLES, "--model", "mine")) == printed(score(EXAMPLES))
    Path("mine/model.json").write_text("{")
    assert "damaged" in refusal("score", EXAMPLES, "--model", "mine")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.tsv"], "nowhere.tsv does not exist"),
        (["no*.tsv", "--master", "local[2]"], "does not exist|spark extra|Java"),
        ([EXAMPLES, "--columns", "a", "b"], "no column 'a'"),
        ([EXAMPLES, "--model", "nothing"], "no model nothing"),
        ([EXAMPLES, "--lexicon", "nowhere"], "nowhere"),
        ([EXAMPLES, "--resume"], "needs the output"),
        ([EXAMPLES, "-o", EXAMPLES / "out"], "Cannot write"),
        ([EXAMPLES, "--master", "local[2]", "--threads", 2], "without Spark"),
        (["hdfs:///pairs"], "not a local path"),
    ],
)
def test_a_mistake_is_one_message(arguments, message):
    assert re.search(message, refusal("score", *arguments))


def test_a_pipe_is_refused_where_a_file_is_needed():
    assert "from a pipe" in refusal("score", "-", input=parquet(s1=["a"], s2=["b"]))
    assert "--resume" in refusal("score", "-", "-o", "out", "--resume", input=TSV)


def test_scoring_imports_no_heavy_library():
    code = (
        "import sys; from sts_lib.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "print({'pyspark', 'sklearn', 'nltk', 'gensim', 'torch'} & set(sys.modules))"
    )
    run = [sys.executable, "-c", code, "score", EXAMPLES, "-o", "out"]
    assert subprocess.check_output(run, text=True) == "set()\n"
