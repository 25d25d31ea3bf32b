import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sts_lib
from sts_lib.engine.in_process import InProcess
from sts_lib.jobs.filter.queries import ranks
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.outputs.publishing import Publisher
from tests.command import EXAMPLES, record, refusal, rows, sts
from tests.corpus import repetitive_corpus, survivors
from tests.jobs.filter.filter_cases import check, every_case, write_pairs

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@every_case
def test_rules(case, tmp_path):
    check(case, tmp_path)


@pytest.mark.parametrize("best", [1, 700, 1234, 10**6])
def test_many_splits_give_what_a_plain_loop_gives(best, small_splits):
    table = repetitive_corpus(20_000)
    pq.write_table(table[:9000], "1.parquet", row_group_size=777)
    pq.write_table(table[9000:], "2.parquet")
    rules = ("--score-column", "mine", "--drop-duplicates", "--best", best)
    sts("filter", "1.parquet", "2.parquet", "-o", "out", *rules)
    assert pq.read_table("out")["id"].to_pylist() == survivors(table, best)


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2))
def test_ranks_fall_as_scores_rise(scores):
    first, second = ranks(np.array(scores))
    assert (first < second, first == second) == (scores[0] > scores[1], scores[0] == scores[1])


@pytest.mark.parametrize("name", ["in.parquet", "in.csv"])
def test_a_users_scores_keep_all_their_digits(name):
    table = pa.table({"s1": ["a", "b"], "s2": ["c", "d"], "p": [0.99999998, 0.999999999]})
    (pq.write_table if name == "in.parquet" else pyarrow.csv.write_csv)(table, name)
    for rule in (("--best", 1), ("--min-score", 0.99999999)):
        sts("filter", name, "-o", "out", "--overwrite", "--score-column", "p", *rule)
        assert [row["s1"] for row in rows("out")] == ["b"]


def test_no_candidate_is_left_for_the_queries():
    rules = ("--min-words", 99, "--drop-duplicates", "--best", 1)
    sts("filter", EXAMPLES, "-o", "out", "--rejected", "rest", *rules)
    assert (len(rows("out")), len(rows("rest"))) == (0, 10)
    assert "score" in pq.read_table("out").column_names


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


@pytest.mark.parametrize("stage", ["query", "publish"])
def test_a_stopped_filter_resumes_without_scoring_again(stage, tmp_path, monkeypatch, scored_pairs):
    def publish_only_the_rejected(publisher, *rest):
        return publish(publisher, *rest) if publisher.output.path.name == "rest" else stop()

    def stop(*_):
        raise KeyboardInterrupt

    job = ["filter", *write_pairs(tmp_path), "--drop-duplicates", "--best", 4]
    sts(*job, "-o", "unbroken", "--rejected", "unbroken rest")
    job += ["-o", "out", "--rejected", "rest"]
    publish = Publisher.publish
    with monkeypatch.context() as patch:
        patch.setattr(Publisher, "publish", publish_only_the_rejected)
        if stage == "query":
            patch.setattr(InProcess, "query", stop)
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
        (["-o", "out", "--calibration", "nowhere.json"], "Cannot read nowhere.json: No such file"),
        (["-o", "out", "--calibration", "earlier.csv"], "not a calibration"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_nothing(options, message):
    Path("earlier.csv").write_text(json.dumps({"version": 1}))
    assert message in refusal("filter", EXAMPLES, *options)
    assert [path.name for path in Path().iterdir()] == ["earlier.csv"]
