"""Transformers and second opinions on Spark, with a stand-in for their library."""

import shutil
import zipfile

import pytest
from pyspark.ml import Pipeline, PipelineModel

import sts_lib
from sts_lib import StsError
from sts_lib import spark as sts_spark
from tests import stand_in_library
from tests.command import record, rows, sts
from tests.transformer_promises import CORPUS, A, B

pytestmark = pytest.mark.usefixtures("library", "in_a_new_folder", "workers_have_the_library")


@pytest.fixture(scope="module")
def workers_have_the_library(spark, tmp_path_factory):
    path = tmp_path_factory.mktemp("code") / "stand_in_library.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for package in ("transformers", "transformers/utils"):
            archive.writestr(f"{package}/__init__.py", "")
        for module in ("sentence_transformers", "transformers/utils/logging"):
            archive.write(stand_in_library.__file__, f"{module}.py")
    spark.sparkContext.addPyFile(str(path))


@pytest.fixture
def pairs(spark):
    return spark.createDataFrame(list(zip(A, B, strict=True)), ["sentence1", "sentence2"])


def test_a_job_gives_the_same_rows_and_counts_on_both_engines(on_spark):
    models = (
        "--model",
        "encoder:ours/encoder",
        "--second-opinion",
        "cross-encoder:ours/cross-encoder",
    )
    for output, engine in {"here": [], "there": on_spark}.items():
        sts("score", CORPUS, "-o", output, "--details", *models, *engine)
    assert rows("there") == rows("here")
    assert record("there")["asked_pairs"] == record("here")["asked_pairs"]


def test_workers_get_the_weights_from_the_driver(spark, pairs, library):
    model = sts_lib.load(library.save("mine", "encoder", seed=7))
    sts_spark.register(spark, "encoded", model=model)
    shutil.rmtree("mine")
    found = pairs.selectExpr("encoded(sentence1, sentence2)").collect()
    assert [score for (score,) in found] == model.score(A, B).tolist()


def test_a_saved_stage_keeps_its_second_opinion_and_refuses_other_weights(pairs, library, tmp_path):
    name = library.save(tmp_path / "mine", "cross-encoder")
    stage = sts_spark.SimilarityScorer(secondOpinion=name, doubt=(2, 4))
    Pipeline(stages=[stage]).fit(pairs).save(str(tmp_path / "saved"))
    saved = PipelineModel.load(str(tmp_path / "saved"))
    found = saved.transform(pairs).drop(*pairs.columns).collect()
    expected = sts_lib.load(None, name, (2, 4)).annotate(A, B, details=False)
    assert [row.asDict() for row in found] == expected.to_pylist()
    library.save(tmp_path / "mine", "cross-encoder", seed=1)
    with pytest.raises(StsError, match="was saved with the model"):
        saved.transform(pairs)
