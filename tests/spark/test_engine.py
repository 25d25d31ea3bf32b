import gzip
import json

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from pyspark import TaskContext

from sts_lib.engine.collecting import collect
from sts_lib.engine.protocol import Step
from sts_lib.spark.engine import SparkEngine
from sts_lib.tables.inputs import open_pairs
from tests.command import EXAMPLES, record, refusal, rows, score, write_files
from tests.corpus import corpus
from tests.stopping import ctrl_c_at_split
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


def test_big_text_files_on_hadoop_are_split_and_replace_an_output(
    on_spark, hadoop, tmp_path, small_splits
):
    text = "n,sentence1,sentence2\n" + "".join(f'{n},"a\nb {n}",c\n' for n in range(5000))
    write_files(tmp_path, {"in/a 1.csv": text, "in/b.csv.gz": gzip.compress(TSV.encode())})
    write_files(tmp_path, {"out.jsonl": "earlier"})
    score(hadoop("in/*"), "-o", hadoop("out.jsonl"), "--overwrite", *on_spark)
    score("in", "-o", "expected.jsonl")
    found, expected = ((tmp_path / f"{n}.jsonl").read_text() for n in ("out", "expected"))
    assert found.count("\n") == 5002
    assert found == expected
    score(hadoop("in/*"), "-o", hadoop("out.json"), "--output-format", "json", *on_spark)
    array = json.loads((tmp_path / "out.json").read_text())
    assert array == list(map(json.loads, expected.splitlines()))


def test_a_pipe_to_standard_output_gives_the_rows_of_the_other_engine(on_spark):
    here, there = (score("-", "--details", *how, input=TSV + "x\n") for how in ([], on_spark))
    assert here.stdout.count("\n") == 3
    assert here.stdout == there.stdout
    assert "standard input:4 is malformed" in there.stderr


@pytest.mark.parametrize("name", ["one row group", "gzip"])
def test_one_file_is_spread_over_the_cores(name, on_spark, tmp_path, monkeypatch, small_splits):
    def compute(_model, rows, _position, _counts):
        return TaskContext.get() and (TaskContext.get().taskAttemptId(), rows["id"].to_pylist())

    monkeypatch.setattr("sts_lib.spark.engine._SPREAD_FROM_BYTES", 0)
    path, table = tmp_path / "in", corpus(20_000)
    if name == "gzip":
        with gzip.open(path, "wb", 1) as stream:
            pyarrow.csv.write_csv(table, stream)
    else:
        pq.write_table(table, path)
    found = list(collect(SparkEngine("local[2]"), open_pairs([str(path)]), Step(0, compute), list))
    assert len({task for task, _ in found}) >= 2
    assert [int(n) for _, ids in found for n in ids] == list(range(20_000))


def test_a_run_goes_on_with_another_engine(on_spark, tmp_path, monkeypatch, small_splits):
    monkeypatch.chdir(tmp_path)
    pq.write_table(corpus(2000), "in.parquet", row_group_size=400)
    with ctrl_c_at_split(2):
        score("in.parquet", "-o", "out", status=1)
    relative = f"../{tmp_path.name}/in.parquet"
    assert "Resuming after 2" in score(relative, "-o", "out", "--resume", *on_spark).stderr
    score("in.parquet", "-o", "unbroken")
    assert rows("out") == rows("unbroken")


@pytest.mark.parametrize("codec", ["gzip", "brotli"])
def test_types_and_codecs_that_spark_lacks_are_kept(codec, on_spark, tmp_path):
    foreign = {"at": pa.array([1], pa.timestamp("ns")), "id": pa.array([2**63], pa.uint64())}
    table = pa.table({"s1": ["a"], "s2": ["b"], **foreign})
    pq.write_table(table, tmp_path / "in", compression=codec)
    score(tmp_path / "in", "-o", tmp_path / "out", *on_spark)
    assert pq.read_table(tmp_path / "out").select(table.column_names) == table


def test_invalid_utf8_in_parquet_costs_only_its_row(on_spark, tmp_path):
    texts = pa.array([b"a \xff", b"a dog"]).view(pa.string())
    write_files(tmp_path, {"in": parquet(s1=texts, s2=["a", "a dog"])})
    score(tmp_path / "in", "-o", tmp_path / "out", *on_spark)
    assert record(tmp_path / "out")["counts"]["problems"] == {"invalid_utf8": 1}
    kept = pq.read_table(tmp_path / "out")["s1"].cast(pa.binary())
    assert sorted(kept.to_pylist()) == [b"a dog", b"a \xff"]


def test_a_fault_in_a_task_is_one_message_and_spares_the_output(on_spark, tmp_path):
    content, message = gzip.compress(TSV.encode() + b"a b\tc d\n" * 400_000)[:-20], "Cannot read"
    score(EXAMPLES, "-o", tmp_path / "out")
    before = rows(tmp_path / "out")
    write_files(tmp_path, {"in": content})
    assert message in refusal(
        "score", tmp_path / "in", "-o", tmp_path / "out", "--overwrite", *on_spark
    )
    assert rows(tmp_path / "out") == before
