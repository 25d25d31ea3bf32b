"""`filter`, `calibrate` and `report` give on Spark what they give in process."""

import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.command import EXAMPLES, rows, sts
from tests.corpus import corpus, repetitive_corpus, survivors
from tests.evaluation.labelled import labelled_rows, write_table
from tests.jobs.filter.filter_cases import CASES, check, write_pairs

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.mark.parametrize(
    "name",
    ["a range of the model's scores", "ties go to the earlier row", "the first duplicate survives"],
)
def test_rules(name, on_spark, tmp_path):
    check(CASES[name], tmp_path, *on_spark)


def test_rules_on_a_hadoop_file_system(on_spark, hadoop, tmp_path):
    case = CASES["the best are taken after duplicates"]
    check(case, tmp_path, *on_spark, address=lambda path: hadoop(path.name))


def test_a_split_corpus_keeps_what_a_plain_loop_keeps(on_spark, small_splits):
    table = repetitive_corpus(20_000)
    pq.write_table(table, "in.parquet", compression="none", use_dictionary=False)
    rules = ("--score-column", "mine", "--drop-duplicates", "--best", 1234)
    sts("filter", "in.parquet", "-o", "out", *rules, *on_spark)
    assert pq.read_table("out")["id"].to_pylist() == survivors(table, 1234)


def test_scores_with_problems_are_reused(on_spark, tmp_path):
    sts("score", *write_pairs(tmp_path), EXAMPLES, "-o", "scores", "--details")
    job = ("filter", "scores", "--no-conflicts", "--max-overlap", 0.8, "--min-score", 3)
    sts(*job, "-o", "here")
    assert "Reusing" in sts(*job, "-o", "there", *on_spark).stderr
    assert rows("there", "sentence1") == rows("here", "sentence1") != []


def test_the_same_sample_is_drawn_and_the_same_threshold_found(on_spark):
    pq.write_table(corpus(20_000), "in.parquet")
    Path("more.csv").write_text("sentence1,sentence2\n" + "A dog runs.,A cat sits.\n" * 2000)
    write_table("sample.csv", labelled_rows(300))
    for job in (("in.parquet", "more.csv", "--draw", 50), ("sample.csv", "--precision", 0.7)):
        assert sts("calibrate", *job, *on_spark).stdout == sts("calibrate", *job).stdout


def test_the_same_page_is_made(on_spark, hadoop):
    write_table("in.csv", [*labelled_rows(12_000), ("", "b", 1), ("a", "b", "")])
    Path("there.html").write_text("earlier")
    sts("report", "in.csv", "--label", "label", "-o", "here.html")
    sts(
        "report", "in.csv", "--label", "label", "-o", hadoop("there.html"), "--overwrite", *on_spark
    )
    here, there = (Path(name).read_text("utf-8") for name in ("here.html", "there.html"))
    # The command keeps the engine, and writes where its executors can.
    there, changes = re.subn(r" <span>--master</span> \S+(.*)viewfs://\S+/(?=kept)", r"\1", there)
    assert (changes, there) == (1, here)
