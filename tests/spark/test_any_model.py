"""A model that only fulfils the protocol works on Spark as it does in process."""

import pytest
from pyspark.ml import Pipeline, PipelineModel

import sts_lib
from sts_lib import spark as sts_spark
from tests.jobs.filter.filter_cases import SHARES, check
from tests.languages import all_pairs
from tests.stand_in import FIRST_DETAILS

pytestmark = pytest.mark.usefixtures("in_a_new_folder", "workers_know_the_stand_in")


@pytest.mark.usefixtures("stand_in")
def test_floors_on_what_each_side_says_of_the_other(on_spark, tmp_path):
    check(SHARES, tmp_path, *on_spark)


def test_a_later_column_never_moves_the_first_ones(spark, stand_in, tmp_path, monkeypatch):
    theirs = ["sentence1", "sentence2", "a_in_b"]
    df = spark.createDataFrame([("the car", "the old red car", "mine")], theirs)
    monkeypatch.setattr("sts_lib.spark.transformer.load", lambda *_, **__: stand_in)
    stage = sts_spark.SimilarityScorer(model="stand-in", details=True)
    Pipeline(stages=[stage]).fit(df).save(str(tmp_path / "saved"))
    for scored in (
        sts_spark.score(df, "sentence1", "sentence2", model=stand_in, details=True),
        PipelineModel.load(str(tmp_path / "saved")).transform(df),
    ):
        later = ["detail_conflict", "sts_a_in_b", "b_in_a"]
        assert scored.columns == [*theirs, "score", "problem", *FIRST_DETAILS, *later]
        assert tuple(scored.select("a_in_b", *later).first()) == ("mine", False, 1, 0.5)


def test_the_multilingual_model_scores_alike_on_both_engines(spark):
    pairs = all_pairs()[:60]
    df = spark.createDataFrame(pairs, ["a", "b"]).coalesce(1)
    found = [row.score for row in sts_spark.score(df, "a", "b", model="multilingual-1").collect()]
    assert found == sts_lib.load("multilingual-1").score(*zip(*pairs, strict=True)).tolist()
