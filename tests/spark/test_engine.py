import csv
import gzip
import io
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_lib.runs.engine import Step
from sts_lib.runs.in_process import InProcess
from sts_lib.spark.engine import SparkEngine
from sts_lib.tables.inputs import open_pairs
from tests.command import EXAMPLES, record, refusal, rows, score, write_files
from tests.runs.corpus import corpus
from tests.tables.file_cases import CASES, TSV, check, every_case, parquet


@every_case
def test_file(case, on_spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check(case, tmp_path, *on_spark)


@pytest.mark.parametrize(
    "name",
    ["malformed lines", "gzip under a plain name", "partition folders", "aligned files"],
)
def test_file_on_a_hadoop_file_system(name, on_spark, hadoop, tmp_path):
    check(CASES[name], tmp_path, *on_spark, address=hadoop)


def test_big_text_files_on_hadoop_reach_tasks_whole_and_replace_an_output(
    on_spark, hadoop, tmp_path
):
    text = "n,sentence1,sentence2\n" + "".join(f'{n},"a\nb {n}",c\n' for n in range(20_000))
    write_files(tmp_path, {"in/a 1.csv": text, "in/b.csv.gz": gzip.compress(TSV.encode())})
    write_files(tmp_path, {"out.jsonl": "earlier"})
    score(hadoop("in/*"), "-o", hadoop("out.jsonl"), "--overwrite", *on_spark)
    score("in", "-o", "expected.jsonl")
    found, expected = (
        (tmp_path / f"{n}.jsonl").read_text().splitlines() for n in ("out", "expected")
    )
    texts = [Counter(line.partition('"score"')[0] for line in lines) for lines in (found, expected)]
    assert len(found) == 20_002
    assert texts[0] == texts[1]


def test_a_pipe_to_standard_output_gives_the_rows_of_the_other_engine(on_spark):
    here, there = (
        list(csv.reader(io.StringIO(score("-", "--details", *options, input=TSV + "x\n").stdout)))
        for options in ([], on_spark)
    )
    assert len(here) == 3
    assert sorted(here) == sorted(there)


def test_one_row_group_is_spread_over_the_cores(on_spark, tmp_path):
    pq.write_table(corpus(40_000), tmp_path / "in.parquet")
    score(tmp_path / "in.parquet", "-o", tmp_path / "out", *on_spark)
    sizes = [pq.read_metadata(part).num_rows for part in (tmp_path / "out").glob("part-*")]
    assert sizes == pytest.approx([20_000, 20_000], abs=10)


def test_invalid_utf8_in_parquet_costs_only_its_row(on_spark, tmp_path):
    texts = pa.array([b"a \xff", b"a dog"]).view(pa.string())
    write_files(tmp_path, {"in": parquet(s1=texts, s2=["a", "a dog"])})
    score(tmp_path / "in", "-o", tmp_path / "out", *on_spark)
    assert record(tmp_path / "out")["counts"]["problems"] == {"invalid_utf8": 1}
    kept = pq.read_table(tmp_path / "out")["s1"].cast(pa.binary())
    assert sorted(kept.to_pylist()) == [b"a dog", b"a \xff"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(TSV.encode() + b"a b\tc d\n" * 400_000)[:-20], "Cannot read"),
        (parquet(s1=["a"], s2=["b"], at=pa.array([1], pa.timestamp("ns"))), "'at' without loss"),
    ],
    ids=["cut short", "nanoseconds"],
)
def test_a_fault_in_a_task_is_one_message_and_spares_the_output(
    on_spark, tmp_path, content, message
):
    score(EXAMPLES, "-o", tmp_path / "out")
    before = rows(tmp_path / "out")
    write_files(tmp_path, {"in": content})
    assert message in refusal(
        "score", tmp_path / "in", "-o", tmp_path / "out", "--overwrite", *on_spark
    )
    assert rows(tmp_path / "out") == before


def test_any_step_can_be_collected_with_a_label(on_spark):
    def compute(factor, a, b):
        lengths = [[factor * len(text.as_py()) for text in pair] for pair in zip(a, b, strict=True)]
        return pa.table([lengths], schema=schema)

    schema = pa.schema([("lengths", pa.list_(pa.float32()))])
    pairs, step = open_pairs([str(EXAMPLES)]), Step(2, compute, schema)
    here, there = (
        pa.concat_tables(engine.collect(pairs, step, ["id"], list)).sort_by("id").to_pylist()
        for engine in (InProcess(), SparkEngine("local[2]"))
    )
    assert here[0] == {"id": "1", "lengths": [76, 84]}
    assert here == there
