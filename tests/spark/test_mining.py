"""`mine` and `dedup` give on Spark what they give in process."""

from pathlib import Path

import pytest

from sts_lib import spark as sts_spark
from tests.command import record, rows, sts
from tests.mining.lists import QUESTIONS, families, in_cells  # noqa: F401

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


def test_data_frames_are_mined_against_a_reference(spark, softalign_2):
    df = spark.createDataFrame([*enumerate(LINES), (99, None)], "id int, `the.text` string")
    other = spark.createDataFrame([(LINES[2], 7), (LINES[11], 8)], ["question", "key"])
    found = sts_spark.mine(df, "the.text", reference=other, reference_column="question").collect()
    expected = softalign_2.mine(LINES, [LINES[2], LINES[11]]).to_pylist()
    assert sorted((x.row1.id, x.row2.key, x.score) for x in found) == sorted(
        (x["index1"], 7 + x["index2"], x["score"]) for x in expected
    )


def test_a_data_frame_is_de_duplicated_in_its_order(spark, softalign_2, tmp_path):
    spark.range(1).createOrReplaceTempView("copies")
    df = spark.createDataFrame(list(enumerate(LINES)), ["row", "text"])
    found = sorted(sts_spark.dedup(df, "text", work_folder=tmp_path).collect())
    expected = softalign_2.dedup(LINES)
    assert [x.text for x in found] == LINES
    repeated = [x.duplicate_of and x.duplicate_of.row for x in found]
    assert repeated == expected["duplicate_of"].to_pylist()
    assert [x.score for x in found] == expected["score"].to_pylist()
    assert spark.table("copies").columns == ["id"]
