"""Tables that need no other jar. real_tables.py has Delta and Iceberg."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_lib import StsError
from sts_lib import spark as sts_spark
from sts_lib.spark.workspace import Workspace
from tests.command import EXAMPLES, record, refusal, rows, score, sts, write_files
from tests.spark.table_rows import as_text, check_leaks, said, table_record, typed_rows

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.fixture(scope="module")
def source(spark, tmp_path_factory):
    """The same rows as `table:source`, in files."""
    more = ["INTERVAL '3' MONTH AS `a.b c`", "INTERVAL '1' DAY AS span"]
    more += ["parse_json('[1]') AS any"] if spark.version >= "4" else []
    typed_rows(spark).selectExpr("*", *more).write.saveAsTable("source")
    folder = tmp_path_factory.mktemp("source") / "files"
    typed_rows(spark).write.parquet(str(folder))
    return folder


@pytest.fixture
def nothing_is_copied(monkeypatch):
    monkeypatch.setattr(Workspace, "write", lambda *_: pytest.fail("the rows were copied"))


@pytest.mark.usefixtures("nothing_is_copied")
def test_a_table_is_scored_and_filtered_as_files_are(spark, on_spark, source):
    score("table:source", "-o", "table:scored", *on_spark)
    score(source, "-o", "scored")
    scored, theirs = spark.table("scored"), spark.table("source")
    assert as_text(scored.drop("score", "problem")) == as_text(theirs)
    assert said(scored, "n", "score", "problem") == said("scored", "n", "score", "problem")
    assert table_record(spark, "scored")["counts"] == record("scored")["counts"]

    rules = ("--min-score", 3, "--no-conflicts")
    there = sts(
        "filter", "table:scored", "-o", "table:kept", "--rejected", "table:rest", *rules, *on_spark
    )
    here = sts("filter", "scored", "-o", "kept", "--rejected", "rest", *rules)
    assert "Reusing" in there.stderr
    assert there.stderr == here.stderr
    assert spark.table("kept").columns[-3:] == pq.read_table("kept").column_names[-3:]
    assert said(spark.table("kept"), "n", "score") == said("kept", "n", "score") != []
    assert said(spark.table("rest"), "n", "reason") == said("rest", "n", "reason") != []


@pytest.mark.usefixtures("nothing_is_copied")
@pytest.mark.parametrize("rejected", [(), ("--rejected", "table:once_rejected")])
@pytest.mark.slow
def test_filter_scores_each_pair_once(spark, on_spark, rejected):
    """The translator sees what is scored. Only the last row is Spanish, and is in no sample."""
    text = "IF(id = 599, 'El perro corre por el parque con los niños.', 'A dog runs.')"
    spark.sql(
        f"CREATE OR REPLACE TEMP VIEW many AS SELECT {text} a, 'A dog' b FROM range(0, 600, 1, 1)"
    )
    job = ("filter", "table:many", "--columns", "a", "b", "--min-score", 2, "--overwrite")
    sts(
        *job,
        "-o",
        "table:once",
        *rejected,
        "--translate",
        f"command:tee -a {Path.cwd()}/seen",
        *on_spark,
    )
    assert Path("seen").read_text().count("perro") == 1


@pytest.mark.usefixtures("nothing_is_copied")
def test_every_text_of_a_table_is_searched_for_leaks(spark, on_spark, source):
    check_leaks(spark, on_spark, "source", "clean")
    assert said("matches", "row") == [(5,)]


@pytest.mark.slow
def test_records_are_de_duplicated_and_mined(spark, on_spark, source):
    job = ("dedup", "--column", "sentence1", "--within", "part", "--prefer", "amount", "--mark")
    sts(*job, "table:source", "-o", "table:marked", *on_spark)
    sts(*job, source, "-o", "marked")
    marked = spark.table("marked")
    assert said(marked, "n", "duplicate") == said("marked", "n", "duplicate")
    assert as_text(marked.drop("group", "duplicate", "score")) == as_text(spark.table("source"))
    sts("mine", "table:source", "--column", "sentence1", "-o", "table:mined", *on_spark)
    assert said(spark.table("mined"), "file1", "row1", "row2") == [("table:source", 1, 2)]


def test_rows_that_are_compared_find_their_own_columns_again(spark, on_spark, source):
    sts("filter", "table:source", "-o", "table:best", "--drop-duplicates", "--best", 2, *on_spark)
    assert as_text(spark.table("best").drop("score", "problem")) == as_text(
        spark.table("source").where("n IN (0, 4)")
    )


def test_a_table_is_copied_for_files_and_the_run_is_resumed_from_the_copy(
    on_spark, source, monkeypatch
):
    score(source, "-o", "here")
    with monkeypatch.context() as patch:
        patch.setattr("sts_lib.outputs.publishing.Publisher.prepare", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            score("table:source", "-o", "there", *on_spark)
    assert "Copying" not in score("table:source", "-o", "there", "--resume", *on_spark).stderr
    here = pq.read_table("here")
    assert pq.read_table("there").select(here.column_names).to_pylist() == here.to_pylist()
    assert not Path("_there.partial").exists()


def test_files_go_into_a_table_and_their_malformed_lines_are_shown(spark, on_spark):
    at = pa.array([1000], pa.timestamp("ns", "UTC"))
    pq.write_table(pa.table({"s1": ["a dog"], "s2": ["a dog"], "at": at}), "in.parquet")
    write_files(Path(), {"in.tsv": "s1\ts2\na dog\ta car\nstray\n"})
    job = ("filter", "in.parquet", "in.tsv", "--min-score", 4, *on_spark)
    sts(*job, "-o", "table:from_files", "--rejected", "rest.csv")
    assert spark.sql("SELECT s1, unix_micros(at) FROM from_files").collect() == [("a dog", 1)]
    assert "a dog,a car" in Path("rest.csv").read_text()
    assert "in.tsv:3 is malformed" in sts(*job, "-o", "table:from_files", "--overwrite").stderr
    assert table_record(spark, "from_files")["counts"]["malformed_lines"] == 1
    assert not [each for each in spark.catalog.listTables() if "_sts_" in each.name]


def test_an_empty_table_gives_an_empty_table(spark, on_spark, source):
    spark.sql("CREATE TEMP VIEW no_rows AS SELECT * FROM source WHERE false")
    assert "0 rows in" in score("table:no_rows", "-o", "table:empty", *on_spark).stderr
    assert spark.table("empty").select("score").collect() == []


def test_orc_is_read_with_its_partitions(spark, on_spark, source):
    typed_rows(spark).write.partitionBy("part").orc(str(Path("in").absolute()))
    score("in", "-o", "there", *on_spark)
    score(source, "-o", "here")
    assert rows("there", "n") == rows("here", "n")
    assert "needs Spark. Add --master" in refusal("score", "in")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table:source", "-o", "table:default.SOURCE", "--overwrite"], "is, or holds, the input"),
        (["table:a_view", "-o", "table:source", "--overwrite"], "is, or holds, the input"),
        ([EXAMPLES, "-o", "table:source"], "exists. Add --overwrite"),
        ([EXAMPLES, "-o", "table:a_view", "--overwrite"], "is never replaced"),
        ([EXAMPLES, "-o", "table:new", "--resume"], "cannot be resumed"),
        ([EXAMPLES, "-o", "table:nowhere.new"], "There is no database"),
        (["table:source; DROP TABLE source"], "does not exist"),
        (["table:source` LIMIT 1 --"], "is not a table's name"),
        (["table:`source`` LIMIT 1 --`"], "does not exist"),
        (["table:${name}"], "Spark cannot name"),
        (["table:no.such.catalog"], "Set spark.sql.catalog.no"),
    ],
)
def test_mistakes(spark, on_spark, source, arguments, message):
    spark.sql("CREATE VIEW IF NOT EXISTS a_view AS SELECT sentence1, sentence2 FROM source")
    assert message in refusal("score", *arguments, *on_spark)
    assert spark.catalog.tableExists("source")


def test_files_never_replace_a_table_or_go_inside_it(spark, on_spark, source):
    folder = Path(spark.table("source").inputFiles()[0].removeprefix("file:")).parent
    assert "is inside" in refusal("score", "table:source", "-o", folder / "out.csv", *on_spark)
    assert "holds, the input" in refusal(
        "score", folder, "-o", "table:source", "--overwrite", *on_spark
    )


@pytest.mark.parametrize("table_format", ["delta", "iceberg"])
def test_a_missing_jar_is_named(spark, on_spark, table_format):
    if "Delta" in spark.conf.get("spark.sql.extensions", ""):
        pytest.skip("this session has the jars")
    message = refusal("score", EXAMPLES, "-o", "out", "--table-format", table_format, *on_spark)
    assert f"./spark-submit.sh --packages {'io' if table_format == 'delta' else 'org'}." in message
    assert not Path("out").exists()


def test_a_data_frame_is_filtered_by_the_commands_rules(spark, source):
    df = typed_rows(spark)
    sts("filter", source, "-o", "kept", "--rejected", "rest", "--min-score", 3, "--no-conflicts")
    kept = sts_spark.filter(df, "sentence1", df.sentence2, min_score=3, no_conflicts=True)
    assert kept.columns == pq.read_table("kept").column_names
    assert said(kept, "n", "score") == said("kept", "n", "score")
    assert kept._jdf.queryExecution().executedPlan().toString().count("ArrowEvalPython") == 1

    rules = {"score_column": "n", "min_score": 1, "drop_duplicates": True, "best": 2}
    judged = sts_spark.filter(df, "sentence1", "sentence2", **rules, reasons=True)
    reasons = ["low_score", "not_best", "not_best", None, None, "missing"]
    assert said(judged, "n", "reason") == list(enumerate(reasons))
    assert as_text(judged.drop("reason")) == as_text(df)
    with pytest.raises(StsError, match="at least one rule"):
        sts_spark.filter(df, "sentence1", "sentence2")
    with pytest.raises(StsError, match="best takes a number from 1"):
        sts_spark.filter(df, "sentence1", "sentence2", best=0)
