"""`leaks` gives on Spark what it gives in process."""

import json
from pathlib import Path

import pytest

import sts_lib
from sts_lib import spark as sts_spark
from tests.command import record, rows, sts
from tests.leaks.items import ITEMS, REWORDED, page

TEXTS = [*map(page, [*ITEMS, *REWORDED.values(), "Nothing."]), None]


@pytest.mark.usefixtures("in_a_new_folder", "small_splits")
def test_the_job(on_spark):
    for name, texts in {"train.jsonl": TEXTS * 15, "test.jsonl": ITEMS}.items():
        Path(name).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    job = ("leaks", "train.jsonl", "--benchmark", "test.jsonl")
    sts(*job, "-o", "here", "--clean", "clean-here")
    sts(*job, "-o", "there", "--clean", "clean-there", *on_spark)
    assert rows("there") == rows("here") != []
    assert rows("clean-there") == rows("clean-here") != []
    assert record("there")["benchmarks"] == record("here")["benchmarks"]


def test_a_data_frame_gets_each_texts_matches(spark):
    df = spark.createDataFrame(list(enumerate(TEXTS)), "id int, `the.text` string")
    found = sorted(sts_spark.leaks(df, "the.text", ITEMS).collect())
    assert [row["the.text"] for row in found] == TEXTS
    expected = sts_lib.load().leaks(TEXTS, ITEMS)
    matches = [{"document": row.id, **x.asDict()} for row in found for x in row.leaks]
    assert [{key: x[key] for key in expected.column_names} for x in matches] == expected.to_pylist()
    assert [x["passage"] for x in matches] == [*ITEMS, *REWORDED.values()]
    with pytest.raises(sts_lib.StsError, match="a list of texts"):
        sts_spark.leaks(df, "the.text", df)
