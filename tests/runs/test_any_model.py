"""Jobs ask a model only for what the protocol offers, and take its details as they come."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.command import ROOT, record, rows, sts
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


def test_the_report_counts_every_flag_of_the_model():
    def counts(model):
        sts("report", "in.parquet", "--overwrite", "--model", model)
        page = Path("report.html").read_text("utf-8")
        return dict(re.findall(r"<code>(\w+)_conflict</code></td><td>(\d+)", page))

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
