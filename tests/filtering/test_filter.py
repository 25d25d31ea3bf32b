import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sts_lib
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.engine.in_process import InProcess
from sts_lib.outputs.output import Output
from sts_lib.runs.sieve import ranks
from tests.command import EXAMPLES, record, refusal, rows, sts
from tests.runs.corpus import repetitive_corpus, survivors
from tests.runs.filter_cases import check, every_case, write_pairs

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.fixture
def scored_pairs(monkeypatch):
    """How many pairs each call of the model has had, but for its look at the first rows."""
    annotate, counts = sts_lib.Model.annotate, []

    def counted(model, a, b, **options):
        counts.append(len(a) * (a is not b))
        return annotate(model, a, b, **options)

    monkeypatch.setattr(sts_lib.Model, "annotate", counted)
    return counts


@every_case
def test_rules(case, tmp_path):
    check(case, tmp_path)


@pytest.mark.parametrize("best", [1, 700, 1234, 10**6])
def test_many_buckets_and_files_give_what_a_plain_loop_gives(best, monkeypatch):
    monkeypatch.setattr("sts_lib.runs.sifting.BUCKET_ROWS", 1000)
    monkeypatch.setattr("sts_lib.runs.sifting.BATCH_BYTES", 1)
    table = repetitive_corpus(20_000)
    pq.write_table(table[:9000], "1.parquet", row_group_size=777)
    pq.write_table(table[9000:], "2.parquet")
    rules = ("--score-column", "mine", "--drop-duplicates", "--best", best)
    sts("filter", "1.parquet", "2.parquet", "-o", "out", *rules)
    assert pq.read_table("out")["id"].to_pylist() == survivors(table, best)


@given(st.lists(st.floats(allow_nan=False, width=32), min_size=2, max_size=2))
def test_ranks_fall_as_scores_rise(scores):
    first, second = ranks(np.array(scores, np.float32))
    assert (first < second, first == second) == (scores[0] > scores[1], scores[0] == scores[1])
    assert 0 <= first < 2**32


def test_each_pair_is_scored_once(scored_pairs):
    rules = ("--no-conflicts", "--drop-duplicates", "--best", 2)
    sts("filter", EXAMPLES, "-o", "out", "--rejected", "rest", *rules)
    assert sum(scored_pairs) == 10


@pytest.mark.parametrize("scores", ["scores", "scores.csv", "scores.jsonl.gz"])
def test_the_same_models_scores_are_reused_down_a_chain(scores, scored_pairs):
    rules = ("--min-score", 3, "--no-conflicts", "--max-overlap", 0.8)
    sts("filter", EXAMPLES, "-o", "expected", *rules)
    sts("score", EXAMPLES, "-o", scores, "--details", "--prefix", "x_")
    scored_pairs.clear()
    assert "Reusing the scores in 'x_score'" in sts("filter", scores, "-o", "first", *rules).stderr
    sts("filter", "first", "-o", "second", *rules)
    assert sum(scored_pairs) == 0
    assert [row["id"] for row in rows("second")] == [row["id"] for row in rows("expected")] != []
    assert list(rows("second")[0])[3:5] == ["x_score", "x_problem"]


def test_details_are_added_to_reused_scores():
    sts("score", EXAMPLES, "-o", "scores")
    sts("filter", "scores", "-o", "out", "--no-conflicts")
    sts("filter", EXAMPLES, "-o", "expected", "--no-conflicts")
    assert rows("out") == rows("expected")


@pytest.mark.parametrize(
    ("scoring", "filtering", "message"),
    [
        (
            ["--model", "sagan-run1"],
            ["scores.csv", "--model", DEFAULT_MODEL],
            "they are from sagan-run1:",
        ),
        (["--columns", 2, 2], ["scores.csv"], "other --columns"),
        ([], ["scores.csv", EXAMPLES], "not every input has them"),
    ],
)
def test_other_scores_are_not_reused(scoring, filtering, message):
    sts("score", EXAMPLES, "-o", "scores.csv", *scoring)
    assert message in sts("filter", *filtering, "-o", "out", "--min-score", 0).stderr
    table = pq.read_table("out")
    assert table["sts_score"].to_pylist() == list(sts_lib.load().score(table[1], table[2]))


def test_a_record_does_not_vouch_for_a_file_that_took_its_outputs_place():
    sts("score", EXAMPLES, "-o", "scores.csv")
    Path("scores.csv").write_text("sentence1,sentence2,score\nA dog runs.,Prices fell.,5\n")
    sts("filter", "scores.csv", "-o", "out", "--min-score", 4)
    assert rows("out") == []


def test_a_users_column_is_never_recorded_as_the_models(tmp_path):
    sts("filter", *write_pairs(tmp_path), "-o", "1", "--score-column", "mine", "--no-conflicts")
    assert "score" not in record("1")["annotations"]
    assert "Reusing" not in sts("filter", "1", "-o", "2", "--min-score", 1).stderr


def test_the_users_columns_keep_their_names():
    names = ["sentence1", "sentence2", "Reason", "_________position", "rank"]
    pq.write_table(pa.table([["a"], [""], ["x"], ["y"], ["z"]], names), "in.parquet")
    sts("filter", "in.parquet", "-o", "kept.csv", "--rejected", "rest.csv", "--best", 1)
    header = ",".join([*names, "sts_score", "sts_problem"])
    assert Path("kept.csv").read_text() == f"{header}\n"
    assert Path("rest.csv").read_text() == f"{header},sts_reason\na,,x,y,z,,missing,missing\n"


@pytest.mark.parametrize("stage", ["sift", "publish"])
def test_a_stopped_filter_resumes_without_scoring_again(stage, tmp_path, monkeypatch, scored_pairs):
    def publish_only_the_rejected(output):
        return publish(output) if output.path.name == "rest" else stop()

    def stop(*_):
        raise KeyboardInterrupt

    job = ["filter", *write_pairs(tmp_path), "--drop-duplicates", "--best", 4]
    sts(*job, "-o", "unbroken", "--rejected", "unbroken rest")
    job += ["-o", "out", "--rejected", "rest"]
    publish = Output.publish
    with monkeypatch.context() as patch:
        patch.setattr(Output, "publish", publish_only_the_rejected)
        if stage == "sift":
            patch.setattr(InProcess, "sift", stop)
        sts(*job, status=1)
    assert not Path("out").exists()
    assert "best was 4" in refusal(*job, "--resume", "--best", 5)
    scored_pairs.clear()
    resumed, again = (sts(*job, "--resume").stderr for _ in range(2))
    assert sum(scored_pairs) == 0
    assert (rows("out"), rows("rest")) == (rows("unbroken"), rows("unbroken rest"))
    assert resumed.partition("rows in")[2] == again.partition("rows in")[2] != ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--min-score", 4], "need a folder or a file"),
        (["-o", "out"], "at least one rule"),
        (["-o", "out", "--min-score", 4, "--max-score", 3], "No pair can pass"),
        (["-o", "out", "--min-score", 80], "scores lie from 0 to 5"),
        (["-o", "out", "--min-score", "nan"], "takes a number"),
        (["-o", "out", "--best", 1, "--rejected", "./out"], "separate places"),
        (["-o", "out", "--best", 1, "--rejected", "out/rest"], "separate places"),
        (["-o", "out", "--best", 1, "--rejected", EXAMPLES, "--overwrite"], "is, or holds, the"),
        (["-o", "out", "--best", 1, "--rejected", "earlier.csv"], "earlier.csv exists"),
        (["-o", "out", "--best", 1, "--score-column", "sentence1"], "holds no numbers"),
        (["-o", "out", "--best", 1, "--score-column", "gold"], "no column 'gold'"),
        (["-o", "out", "--calibration", "nowhere.json"], "Cannot read nowhere.json"),
        (["-o", "out", "--calibration", "earlier.csv"], "not a calibration"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_nothing(options, message):
    Path("earlier.csv").write_text(json.dumps({"version": 1}))
    assert message in refusal("filter", EXAMPLES, *options)
    assert [path.name for path in Path().iterdir()] == ["earlier.csv"]
