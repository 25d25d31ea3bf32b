"""Whatever records a model goes on using it when the default has become another."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sts_lib
from sts_lib.models.recipe import load_recipe
from tests.command import EXAMPLES, ROOT, record, refusal, rows, sts
from tests.evaluation.labelled import labelled_rows, write_table
from tests.released.unfinished import copy_unfinished_runs
from tests.stand_in import FIRST_DETAILS

V1 = Path(__file__).with_name("v1")
CORPUS = ROOT / "examples/corpus.tsv"
FIRST, OWN = "softalign-1:3d1b5b795b1f", "softalign-1:03fa2eb206f4"
SCORED, CALIBRATION = V1 / "scores.csv", ("--calibration", V1 / "calibration.json")
UNFINISHED = {
    "scored": ("score", "1.tsv", "2.tsv", "--details"),
    "kept": ("filter", "1.tsv", "2.tsv", "--min-score", 3, "--no-conflicts"),
}

pytestmark = pytest.mark.usefixtures("in_a_new_folder", "new_default")


def ids(folder):
    return [int(row["id"]) for row in rows(folder)]


@pytest.fixture
def unfinished():
    copy_unfinished_runs("v1")


@pytest.mark.parametrize("output", UNFINISHED)
def test_an_unfinished_run_goes_on_with_its_model(output, unfinished, scored_pairs):
    job = UNFINISHED[output]
    assert "the model was softalign-1" in refusal(
        *job, "-o", output, "--resume", "--model", "sagan-run1"
    )
    told = sts(*job, "-o", output, "--resume").stderr
    assert "The model is softalign-1, as in the resumed run." in told
    assert sum(scored_pairs) == 5  # those of the second file
    assert "already complete" in sts(*job, "-o", output, "--resume").stderr
    sts(*job, "-o", "unbroken", "--model", "softalign-1")
    assert rows(output) == [pytest.approx(row, abs=1e-4) for row in rows("unbroken")] != []


def test_a_run_that_starts_again_takes_the_default(unfinished, new_default):
    sts(*UNFINISHED["scored"], "-o", "scored", "--overwrite")
    assert record("scored")["model"] == new_default.signature


def test_a_resumed_filter_keeps_its_model_though_its_input_records_another():
    sts("score", EXAMPLES, "-o", "scored", "--model", "sagan-run1")
    job = ("filter", "scored", "-o", "kept", "--min-score", 3)
    sts(*job, "--model", "softalign-1")
    assert "already complete" in sts(*job, "--resume").stderr


@pytest.mark.parametrize("is_scored", [False, True])
def test_a_calibration_brings_its_model_and_meets_no_other_scores(is_scored):
    sts("score", EXAMPLES, "-o", "scored")
    told = sts("filter", "scored" if is_scored else EXAMPLES, *CALIBRATION, "-o", "kept").stderr
    assert ("not reused" in told) == is_scored
    assert (record("kept")["model"], ids("kept")) == (FIRST, [1, 2, 3, 5, 6, 8, 10])


def test_a_calibration_is_refused_for_a_model_that_only_shares_its_name():
    job = ("filter", SCORED, *CALIBRATION, "-o", "kept")
    assert f"was made for {FIRST}" in refusal(*job, "--model", V1 / "own_softalign")


def test_filter_reuses_a_released_output_down_a_chain():
    assert "Reusing" in sts("filter", SCORED, "-o", "first", "--min-score", 3).stderr
    assert "Reusing" in sts("filter", "first", "-o", "second", "--min-score", 4).stderr
    assert (record("second")["model"], ids("second")) == (FIRST, [1, 2, 10])


def test_unscored_inputs_and_missing_details_get_the_recorded_model():
    sts("score", EXAMPLES, "-o", "scored", "--model", "softalign-1")
    sts("filter", "scored", "-o", "detailed", "--no-conflicts")
    sts("filter", SCORED, EXAMPLES, "-o", "mixed", "--min-score", 3)
    assert record("detailed")["model"] == record("mixed")["model"] == FIRST


def test_the_named_model_comes_first():
    sts("filter", SCORED, "-o", "kept", "--min-score", 3, "--model", "sagan-run1")
    assert record("kept")["model"].startswith("sagan-run1:")
    assert record("kept")["annotations"]["score"] == "sts_score"


def test_inputs_of_two_models_are_scored_again_by_the_default(new_default):
    sts("score", EXAMPLES, "-o", "other.csv", "--model", "sagan-run1")
    assert "not reused" in sts("filter", SCORED, "other.csv", "-o", "kept", "--best", 3).stderr
    assert record("kept")["model"] == new_default.signature


def test_score_gives_a_scored_input_the_default(new_default):
    sts("score", SCORED, "-o", "again")
    assert record("again")["model"] == new_default.signature


def test_report_reuses_a_released_output():
    assert "Reusing" in sts("report", SCORED).stderr
    assert f"from <code>{FIRST}</code>." in Path("report.html").read_text("utf-8")


def test_calibrate_takes_the_model_of_a_scored_input():
    sts("score", CORPUS, "-o", "scored", "--model", "softalign-1")
    sts("calibrate", "scored", "--precision", 0.7, "-o", "found.json")
    found, released = (json.loads(Path(x).read_text()) for x in ("found.json", CALIBRATION[1]))
    assert found == released
    assert "--precision P --model softalign-1`" in sts("calibrate", "scored", "--draw", 5).stderr


def test_a_users_own_model_is_never_taken_for_the_shipped_one_of_its_name(new_default):
    own = ("--model", V1 / "own_softalign")
    sts("score", CORPUS, "-o", "scored", *own)
    told = sts("filter", "scored", "-o", "again", "--min-score", 3).stderr
    assert f"they are from {OWN}, and not {new_default.signature} (see --model)" in told
    assert min(row["sts_score"] for row in rows("again")) >= 3
    assert "Reusing" in sts("filter", "scored", "-o", "reused", "--min-score", 3, *own).stderr

    calibrate = ("calibrate", "scored", "--precision", 0.5)
    assert f"scores are from {OWN}" in sts(*calibrate).stderr
    assert "trained on all 119" in refusal(*calibrate, *own)
    write_table("new.csv", [(a, a, "yes") for a, _, _ in labelled_rows(20)])
    sts("calibrate", "new.csv", "--precision", 0.5, "-o", "own.json", *own)
    job = ("filter", "scored", "-o", "kept", "--calibration", "own.json")
    assert "Name that model with --model" in refusal(*job)
    assert "Reusing" in sts(*job, *own).stderr


def test_a_model_that_was_trained_from_the_first_recipe_keeps_its_scores():
    model = sts_lib.load(V1 / "own_softalign")
    sts("score", EXAMPLES, "-o", "scored", "--model", V1 / "own_softalign")
    released = [4.1740, 4.4897, 0.6617, 0.1603, 0, 0, 4.3267, 3.0119, 0.0494]
    assert pq.read_table("scored")["score"].to_pylist()[:9] == pytest.approx(released, abs=5e-4)
    assert (model.signature, model.details) == (OWN, FIRST_DETAILS)
    stored = json.loads((V1 / "own_softalign/model.json").read_text())
    assert load_recipe("softalign-1").table == stored["recipe"]


def test_featurize_keeps_its_columns():
    told = sts("featurize", EXAMPLES, "-o", "features").stderr
    stored = json.loads((V1 / "own_softalign/model.json").read_text())
    assert pq.read_table("features").column_names[3:] == [*stored["features"], "problem"]
    assert "softalign-1:fe29b5e95bf8" in told


def test_a_protocol_keeps_the_default_recipe():
    write_table("t.csv", labelled_rows(60))
    told = sts("evaluate", "t.csv", "--protocol", "k-fold", "--folds", 2, "--resamples", 0).stdout
    assert "softalign-2, k-fold" in told
