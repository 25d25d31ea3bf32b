import os
from pathlib import Path

import psutil
import pyarrow as pa
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.sql.functions import col, lit, substring

import sts_lib
from sts_lib import StsError
from sts_lib import spark as sts_spark
from sts_lib.jobs.scoring.new_columns import NewColumns
from sts_lib.models.model import stored_model
from sts_lib.spark.functions import with_new_columns
from tests.command import ROOT
from tests.contradictions import CONFLICTS
from tests.corpus import corpus

PAIRS = corpus(30)
SCHEMA = "id long, sentence1 string, sentence2 string"


@pytest.fixture(scope="module")
def pairs(spark):
    return spark.createDataFrame(PAIRS.to_pylist(), SCHEMA)


def expected(model=None):
    table = (model or sts_lib.load()).annotate(PAIRS["sentence1"], PAIRS["sentence2"])
    return pytest.approx(table["score"].to_pylist(), abs=1e-4)


def scores(df, name="score"):
    return [row[name] for row in sorted(df.collect(), key=lambda row: row.id)]


def test_seven_partitions_give_what_the_model_gives(pairs):
    scored = sts_spark.score(pairs.repartition(7), "sentence1", "sentence2", details=True)
    table = sts_lib.load().annotate(PAIRS["sentence1"], PAIRS["sentence2"])
    assert [row.asDict() for row in sorted(scored.collect())] == [
        pytest.approx(pair | new, abs=1e-4)
        for pair, new in zip(PAIRS.to_pylist(), table.to_pylist(), strict=True)
    ]


def test_softalign_2_gives_its_nine_details_as_it_does_in_process(spark, softalign_2):
    texts = [
        *(pairs[0] for pairs in CONFLICTS.values()),
        ("The kiln is lit on Monday.", "The kiln is lit on Friday."),
        ("Ida glazed the bowl and sold it.", "Ida glazed the bowl."),
        ("Add 2 kg of clay &amp; stir 👍", "Add 2,000 g of clay & stir 👎"),
        ("", "No pair"),
    ]
    texts += [(b, a) for a, b in texts]
    df = spark.createDataFrame([(row, *pair) for row, pair in enumerate(texts)], SCHEMA)
    scored = sts_spark.score(df, "sentence1", "sentence2", model=softalign_2, details=True)
    table = softalign_2.annotate(*zip(*texts, strict=True))
    assert len(softalign_2.details) == 9
    assert scored.columns[3:] == ["score", "problem", *softalign_2.details]
    assert all(any(table[name].to_pylist()) for name in softalign_2.details)
    assert [row[3:] for row in sorted(scored.collect())] == [
        tuple(row.values()) for row in table.to_pylist()
    ]


def test_columns_are_checked_and_never_replaced(pairs):
    gold = pairs.selectExpr("id as Score", "sentence1 as `a.b`", "sentence2")
    scored = sts_spark.score(gold, "a.b", "sentence2")
    assert scored.columns == ["Score", "a.b", "sentence2", "sts_score", "sts_problem"]
    with pytest.raises(StsError, match="no column 'x'"):
        sts_spark.score(gold, "x", "sentence2")
    with pytest.raises(StsError, match="'Score' holds bigint"):
        sts_spark.score(gold, "Score", "sentence2")


def test_sql(spark, pairs):
    sts_spark.register(spark)
    pairs.createOrReplaceTempView("pairs")
    assert (
        scores(spark.sql("SELECT id, sts_score(sentence1, sentence2) score FROM pairs"))
        == expected()
    )
    query = "SELECT sts_score('a', 'a'), sts_score(NULL, 'a'), sts_score(x'ff', 'a')"
    assert tuple(spark.sql(query).first()) == (5, None, None)


def test_sql_takes_the_score_in_an_aggregate_and_in_a_join(spark, pairs):
    sts_spark.register(spark)
    pairs.createOrReplaceTempView("pairs")
    wanted = sts_lib.load().annotate(PAIRS["sentence1"], PAIRS["sentence2"])["score"].to_pylist()
    best = "SELECT id % 2 odd, max(sts_score(sentence1, sentence2)) FROM pairs GROUP BY odd"
    assert dict(spark.sql(best).collect()) == {0: max(wanted[2::2]), 1: max(wanted[1::2])}
    same = "FROM pairs a JOIN pairs b ON sts_score(a.sentence2, b.sentence2) = 5"
    assert sorted(spark.sql(f"SELECT a.id, b.id {same}").collect()) == [(n, n) for n in range(30)]


def test_columns_are_taken_as_well_as_names(pairs):
    padded = pairs.selectExpr("id", "concat('no ', sentence1) a", "sentence2")
    scored = sts_spark.score(padded, substring("a", 4, 999), col("sentence2"))
    assert scored.columns == ["id", "a", "sentence2", "score", "problem"]
    assert scores(scored) == expected()
    for wrong, message in ((lit(1), "holds int"), (1, "a takes Column or str")):
        with pytest.raises(StsError, match=message):
            sts_spark.score(pairs, wrong, "sentence2")


def test_a_filter_on_the_score_scores_each_pair_once(spark, pairs):
    sts_spark.register(spark)
    for kept in (
        sts_spark.score(pairs, "sentence1", "sentence2", details=True).where("score > 4"),
        pairs.where("sts_score(sentence1, sentence2) > 4"),
    ):
        plan = kept._jdf.queryExecution().optimizedPlan().toString()
        assert plan.count("ArrowEvalPython") == 1
        assert plan.count("run(") + plan.count("sts_score(") == 1


@pytest.mark.parametrize("as_file", [False, True])
def test_a_worker_loads_a_model_once_and_starts_no_process(spark, as_file, monkeypatch):
    earlier = set(psutil.pids())

    class Probe:
        def __reduce__(self):
            return os.urandom, (8 + as_file,)  # another value each time it is loaded

    def compute(load, a, b):
        worker = psutil.Process()
        # An earlier job on a Hadoop address leaves its JVM with the worker.
        children = [child for child in worker.children() if child.pid not in earlier]
        return pa.Table.from_pylist(
            [{"pid": worker.pid, "load": load.hex(), "children": len(children)}] * len(a)
        )

    if as_file:
        monkeypatch.setattr("sts_lib.spark.shipping.MAX_BROADCAST_BYTES", 0)
    schema = pa.schema([("pid", pa.int64()), ("load", pa.string()), ("children", pa.int64())])
    tiny = spark.range(50, numPartitions=50).selectExpr("string(id) text")
    rows = with_new_columns(tiny, NewColumns(Probe(), compute, schema), ("text", "text")).collect()
    assert len({row.load for row in rows}) == len({row.pid for row in rows}) < 10
    assert {row.children for row in rows} == {0}


def test_a_big_model_is_mapped_from_a_shipped_file(spark, pairs, monkeypatch):
    def compute(model, a, b):
        files = [str(path) for path in stored_model(model).files().values()]
        return model.annotate(a, b).select(["score"]).append_column("files", [[files] * len(a)])

    monkeypatch.setattr("sts_lib.spark.shipping.MAX_BROADCAST_BYTES", 0)
    monkeypatch.setattr("sts_lib.models.storage.StoredModel.signature", "not shipped before")
    schema = pa.schema([("score", pa.float32()), ("files", pa.list_(pa.string()))])
    scored = with_new_columns(
        pairs, NewColumns(sts_lib.load(), compute, schema), ("sentence1", "sentence2")
    )
    assert scores(scored) == expected()
    assert all(".tar/" in file and Path(file).exists() for file in scored.first().files)


def test_two_models_in_one_session_give_their_own_scores(pairs):
    first, second = sts_lib.load("jimenez-run1"), sts_lib.load("softalign-1")
    scored = sts_spark.score(pairs, "sentence1", "sentence2", model=first)
    scored = sts_spark.score(scored, "sentence1", "sentence2", model=second, prefix="second_")
    assert scores(scored) == expected(first)
    assert scores(scored, "second_score") == expected(second)
    assert scores(scored) != expected(second)


def test_a_saved_pipeline_scores_with_its_model_or_not_at_all(pairs, tmp_path, monkeypatch):
    scorer = sts_spark.SimilarityScorer(inputCols=["sentence2", "sentence1"], prefix="x_")
    Pipeline(stages=[scorer]).fit(pairs).save(str(tmp_path / "saved"))
    loaded = PipelineModel.load(str(tmp_path / "saved"))
    assert scores(loaded.transform(pairs), "x_score") == expected()
    assert loaded.stages[0].getOrDefault("model") == sts_lib.load().name
    monkeypatch.setattr("sts_lib.Model.signature", "retrained")
    with pytest.raises(StsError, match="but finds retrained"):
        loaded.transform(pairs)


def test_a_stage_that_was_saved_with_the_default_keeps_that_model(pairs, tmp_path, request):
    earlier = expected()
    sts_spark.SimilarityScorer().save(str(tmp_path / "saved"))
    later = expected(request.getfixturevalue("new_default"))
    stage = sts_spark.SimilarityScorer.load(str(tmp_path / "saved"))
    assert scores(stage.transform(pairs)) == earlier
    assert scores(sts_spark.SimilarityScorer().transform(pairs)) == later


@pytest.mark.usefixtures("new_default")
def test_a_released_pipeline_still_scores_and_a_later_one_is_refused(pairs):
    loaded = PipelineModel.load(str(ROOT / "tests/released/v1/pipeline"))
    assert scores(loaded.transform(pairs), "x_score") == expected(sts_lib.load("softalign-1"))
    (stage,) = loaded.stages
    with pytest.raises(StsError, match="format version 99"):
        stage.transform(pairs, {stage.formatVersion: 99})


@pytest.mark.usefixtures("new_default")
def test_a_released_pipeline_keeps_its_second_opinion(pairs):
    loaded = PipelineModel.load(str(ROOT / "tests/released/v2/pipeline"))
    model = sts_lib.load("softalign-2", "sagan-run1", (2, 4.5))
    assert scores(loaded.transform(pairs)) == expected(model)


def test_a_stream_is_scored_in_all_three_ways(spark, pairs, tmp_path):
    pairs.coalesce(1).write.parquet(str(tmp_path / "in"))
    sts_spark.register(spark)
    stream = spark.readStream.schema(SCHEMA).parquet(str(tmp_path / "in"))
    stream = sts_spark.score(stream, "sentence1", "sentence2")
    stream = sts_spark.SimilarityScorer(prefix="stage_").transform(stream)
    stream = stream.selectExpr("*", "sts_score(sentence1, sentence2) in_sql")
    sink = stream.writeStream.format("memory").queryName("streamed").trigger(availableNow=True)
    sink.start(checkpointLocation=str(tmp_path / "checkpoint")).awaitTermination()
    for name in ("score", "stage_score", "in_sql"):
        assert scores(spark.table("streamed"), name) == expected()


def test_an_argument_of_a_wrong_type_is_named(spark, pairs):
    frame, texts = PAIRS.to_pandas(), ("sentence1", "sentence2")
    calls = {
        "df takes DataFrame, and not pandas": lambda: sts_spark.score(frame, *texts),
        "prefix takes": lambda: sts_spark.score(pairs, *texts, prefix=1),
        "model takes": lambda: sts_spark.register(spark, model=3),
        "spark takes": lambda: sts_spark.register(pairs),
        "min_score takes": lambda: sts_spark.mine(pairs, texts[0], min_score="4"),
        "reference takes": lambda: sts_spark.dedup(pairs, texts[0], reference=["A bus"]),
        "inputCols": lambda: sts_spark.SimilarityScorer(inputCols="sentence1"),
        "lexicon takes": lambda: sts_spark.SimilarityScorer(lexicon=3),
    }
    for message, call in calls.items():
        with pytest.raises(StsError, match=message):
            call()
