"""Jobs ask a model only for what the protocol offers, and take its details as they come."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.command import ROOT, record, refusal, rows, sts
from tests.jobs.filter.filter_cases import SHARES, check
from tests.stand_in import FIRST_DETAILS, LATER_DETAILS

pytestmark = pytest.mark.usefixtures("in_a_new_folder", "stand_in")

MODEL = ("--model", "stand-in")
TEXTS = {"sentence1": ["the red car", "the car"], "sentence2": ["the blue car", "the old red car"]}


def write(more=()):
    pq.write_table(pa.table(TEXTS | {name: ["x", "y"] for name in more}), "in.parquet")


@pytest.mark.parametrize("job", [["score"], ["filter", "--min-score", 0]])
@pytest.mark.parametrize(
    ("theirs", "options", "prefix", "ours"),
    [
        ([], [], "", "a_in_b"),
        (["A_in_B"], [], "", "sts_a_in_b"),
        (["a_in_b", "sts_a_in_b"], [], "", "sts_sts_a_in_b"),
        (["a_in_b"], ["--prefix", ""], "", "sts_a_in_b"),
        (["x_a_in_b"], ["--prefix", "x_"], "x_", "x_sts_a_in_b"),
        (["score", "a_in_b"], [], "sts_", "sts_a_in_b"),
        (["score", "sts_a_in_b"], [], "sts_", "sts_sts_a_in_b"),
    ],
)
def test_a_later_column_never_moves_the_first_ones(job, theirs, options, prefix, ours):
    write(theirs)
    sts(*job, "in.parquet", "-o", "out", "--details", *MODEL, *options)
    table, said = pq.read_table("out"), ("score", "problem", *FIRST_DETAILS, *LATER_DETAILS)
    names = {name: prefix + name for name in said} | {"a_in_b": ours}
    assert table.column_names == [*TEXTS, *theirs, *names.values()]
    assert table.select([*TEXTS, *theirs]) == pq.read_table("in.parquet")
    assert table[ours].to_pylist() == pytest.approx([2 / 3, 1])
    assert record("out")["annotations"] == names


def test_no_conflicts_covers_every_flag_of_the_model():
    write()
    sts("filter", "in.parquet", "-o", "out", "--rejected", "rest", "--no-conflicts", *MODEL)
    assert [row["reason"] for row in rows("rest")] == ["detail_conflict"]
    assert record("out")["rejected"] == {"detail_conflict": 1}


def test_floors_on_what_each_side_says_of_the_other(tmp_path):
    check(SHARES, tmp_path)


@pytest.mark.parametrize("scored", ["scored", "scored.csv"])
def test_reused_shares_swap_with_the_columns_down_a_chain(scored, stand_in):
    def kept(source, output, *options):
        sts("filter", source, "-o", output, *MODEL, *options)
        return [row["sentence1"] for row in rows(output)]

    write(["a_in_b"])
    sts("score", "in.parquet", "-o", scored, "--details", *MODEL)
    swapped, stand_in.pairs_seen = ("--columns", "sentence2", "sentence1"), 0
    assert kept(scored, "1", "--min-a-in-b", 0.9) == ["the car"]
    assert kept(scored, "2", "--min-a-in-b", 0.6, *swapped) == ["the red car"]
    assert kept(scored, "3", "--min-b-in-a", 0.9, *swapped) == ["the car"]
    assert kept("3", "4", "--min-b-in-a", 0.9, *swapped) == ["the car"]
    assert kept("3", "5", "--min-a-in-b", 0.9) == ["the car"]
    assert stand_in.pairs_seen == 0


def test_inputs_that_were_scored_in_opposite_orders_are_scored_again():
    write()
    sts("score", "in.parquet", "-o", "one", "--details", *MODEL)
    sts("score", "in.parquet", "-o", "other", "--details", *MODEL, "--columns", 2, 1)
    told = sts("filter", "one", "other", "-o", "out", "--min-a-in-b", 0.9, *MODEL).stderr
    assert "not reused" in told
    assert [row["sentence1"] for row in rows("out")] == ["the car"] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--min-a-in-b", 0], "gives no a_in_b. Leave out --min-a-in-b, or name another model"),
        (["--min-a-in-b", 1, "--min-b-in-a", 1], "gives no a_in_b or b_in_a."),
        (["--min-b-in-a", 80], "not in the range"),
        (["--min-b-in-a", "nan"], "--min-b-in-a takes a number"),
    ],
)
def test_a_floor_that_cannot_be_applied_is_one_message(options, message):
    write()
    job = ("filter", "in.parquet", "-o", "out", "--model", "softalign-1")
    assert message in refusal(*job, *options)
    assert not Path("out").exists()


def test_a_model_with_no_details_scores_and_has_no_conflicts_to_drop(stand_in):
    write()
    stand_in.details = ()
    sts("score", "in.parquet", "-o", "scored", "--details", *MODEL)
    assert list(rows("scored")[0]) == [*TEXTS, "score", "problem"]
    assert "no conflict flags" in refusal("filter", "scored", "-o", "out", "--no-conflicts", *MODEL)


def test_the_report_counts_every_flag_of_the_model():
    def counts(model):
        sts("report", "in.parquet", "--overwrite", "--model", model)
        page = Path("report.html").read_text("utf-8")
        return dict(re.findall(r"(?s)<code>(\w+)_conflict</code>.*?<b>(\d+)", page))

    write()
    first = counts("softalign-1")
    assert list(first) == ["negation", "antonym", "number", "swap"]
    assert counts("stand-in") == first | {"detail": "1"}


def test_a_model_that_was_not_trained_here_is_calibrated_and_evaluated():
    corpus = ROOT / "examples/corpus.tsv"
    calibrate = ("calibrate", corpus, "--precision", 0.7)
    assert sts(*calibrate, *MODEL).stdout == sts(*calibrate, "--model", "softalign-1").stdout
    assert "stand-in:" in sts("evaluate", corpus, "--resamples", 0, *MODEL).stdout
    sts("report", corpus, "--label", "label", *MODEL)
    assert "Scores against gold" in Path("report.html").read_text("utf-8")
