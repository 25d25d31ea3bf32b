"""`featurize`, `train`, `evaluate` and translation give on Spark what they give in process."""

import shlex
import sys

import pyarrow.parquet as pq
import pytest

from sts_lib.spark.engine import SparkEngine
from tests.command import refusal, sts
from tests.evaluation.labelled import (
    description,
    evaluation,
    labelled_rows,
    write_semeval,
    write_table,
)


@pytest.fixture
def inputs(tmp_path):
    write_semeval(tmp_path / "year", "x", [*labelled_rows(40), ("a", "b", ""), ("", "b", 1)])
    return tmp_path / "year", write_table(tmp_path / "t.csv", labelled_rows(50, seed=1))


@pytest.mark.parametrize("method", [("--recipe", "jimenez-run1"), ("--from", "softalign-2")])
def test_training_collects_no_text_and_gives_the_same_model(
    method, inputs, on_spark, tmp_path, monkeypatch
):
    run, kept = SparkEngine.map, []

    def watched(engine, step, splits):
        for result in run(engine, step, splits):
            kept.extend(result.value[0].column_names)
            yield result

    monkeypatch.setattr(SparkEngine, "map", watched)
    for name, engine in (("here", []), ("spark", on_spark)):
        sts("train", *inputs, *method, "-o", tmp_path / name, *engine)
    assert description(tmp_path / "spark") == description(tmp_path / "here")
    assert set(kept) == {"label"}


def test_evaluation_is_the_same(inputs, on_spark):
    options = ("--model", "sagan-run3", "--against", "jimenez-run3", "--resamples", 20)
    assert evaluation(*inputs, *options, *on_spark) == evaluation(*inputs, *options)


def test_features_of_translated_pairs_are_the_same(on_spark, tmp_path):
    rows = [
        ("El perro corre por la calle.", "The dog runs.", 1),
        ("A cat.", "", 2),
        ("a b", "b", 3),
    ]
    job = ["featurize", write_table(tmp_path / "t.csv", rows), "--recipe", "jimenez-run3"]
    program = "import sys; [print('The dog runs.') for _ in sys.stdin]"
    translator = ["--translate", "command:" + shlex.join([sys.executable, "-c", program])]
    sts(*job, *translator, "-o", tmp_path / "here")
    sts(*job, *translator, "-o", tmp_path / "spark", *on_spark)
    here, there = (pq.read_table(tmp_path / x).sort_by("label") for x in ("here", "spark"))
    assert there.to_pylist() == here.to_pylist()
    assert there["S1:f3/f8"][0].as_py() == 0
    assert "gave back 0" in refusal(*job, "--translate", "command:true", *on_spark)
