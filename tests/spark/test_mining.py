"""`mine` and `dedup` give on Spark what they give in process."""

import json
from pathlib import Path

import pytest
from pyspark.sql import functions as sql

from sts_lib import spark as sts_spark
from tests.command import record, rows, sts
from tests.mining.lists import (  # noqa: F401
    QUESTIONS,
    RECORD_KEYWORDS,
    RECORD_OPTIONS,
    families,
    in_cells,
    labelled_records,
)

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

LINES = QUESTIONS.read_text().splitlines()


@pytest.mark.usefixtures("in_cells")
def test_a_search_in_cells(on_spark):
    Path("in.txt").write_text("\n".join(families(300)))
    job = ("mine", "in.txt", "--top", 2, "--min-score", 3, "-o")
    sts(*job, "here")
    sts(*job, "there", *on_spark)
    assert rows("there") == rows("here") != []
    assert record("there")["search"] == record("here")["search"]


def test_data_frames_are_mined_against_a_reference(spark, softalign_3):
    df = spark.createDataFrame([*enumerate(LINES), (99, None)], "id int, `the.text` string")
    other = spark.createDataFrame([(LINES[2], 7), (LINES[11], 8)], ["question", "key"])
    found = sts_spark.mine(df, "the.text", reference=other, reference_column="question").collect()
    expected = softalign_3.mine(LINES, [LINES[2], LINES[11]]).to_pylist()
    assert sorted((x.row1.id, x.row2.key, x.score) for x in found) == sorted(
        (x["index1"], 7 + x["index2"], x["score"]) for x in expected
    )


def test_a_data_frame_is_de_duplicated_in_its_order(spark, softalign_3, tmp_path):
    spark.range(1).createOrReplaceTempView("copies")
    df = spark.createDataFrame(list(enumerate(LINES)), ["row", "text"])
    found = sorted(sts_spark.dedup(df, sql.trim("text"), work_folder=tmp_path).collect())
    expected = softalign_3.dedup(LINES)
    assert [x.text for x in found] == LINES
    repeated = [x.duplicate_of and x.duplicate_of.row for x in found]
    assert repeated == expected["duplicate_of"].to_pylist()
    assert [x.score for x in found] == expected["score"].to_pylist()
    assert spark.table("copies").columns == ["id"]


def test_records_are_de_duplicated_alike_everywhere(spark, on_spark, softalign_2):
    given, columns = labelled_records(20), ["chat", "meta.note"]
    expected = softalign_2.dedup(given, columns=columns, mark=True, **RECORD_KEYWORDS)
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in given))
    job = ("dedup", "in.jsonl", *RECORD_OPTIONS, "--model", "softalign-2", "--mark")
    sts(*job, "-o", "out", *on_spark)
    assert [row["group"] - 1 for row in rows("out")] == expected["group"].to_pylist()
    df = spark.read.json(str(Path("in.jsonl").resolve()))
    marked = sts_spark.dedup(df, columns, mark=True, model=softalign_2, **RECORD_KEYWORDS)
    found = marked.selectExpr("id", "duplicate_of.id AS kept", "group", "duplicate", "score")
    expected = expected.select(["duplicate_of", "group", "duplicate", "score"]).to_pylist()
    assert [row[1:] for row in sorted(found.collect())] == [tuple(x.values()) for x in expected]
