"""What a release stored still opens, and what it offered still works."""

import json
import shutil
from pathlib import Path

import pytest
from pyarrow import csv

import sts_lib
from sts_lib.models.model import stored_model
from sts_lib.models.recipe import load_recipe
from tests.command import commands, options_of, refusal, rows, sts
from tests.released.unfinished import copy_unfinished_runs

V1 = Path(__file__).with_name("v1")
RELEASE = json.loads((V1 / "release.json").read_text())
PAIRS = csv.read_csv(V1 / "scores.csv")[:9]

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.mark.parametrize(("signature", "scores"), RELEASE["scores"].items())
def test_a_model_gives_the_same_scores(signature, scores):
    name = signature.partition(":")[0]
    folder, lexicon = (V1 / "model", V1 / "lexicon") if name == "small" else (name, None)
    model = sts_lib.load(folder, lexicon=lexicon)
    found = model.score(PAIRS["sentence1"], PAIRS["sentence2"])
    assert model.signature == signature
    # The stored scores are rounded, and another CPU adds floats in another order.
    assert found.tolist() == pytest.approx(list(map(float, scores.split())), abs=5e-4)


def test_a_model_and_a_recipe_of_format_2_keep_their_meaning():
    folder = V1.with_name("v2")
    model, stored = sts_lib.load(folder / "model"), (folder / "model/model.json").read_text()
    released = [4.4941, 4.4161, 0.6007, 0.0, 0.1262, 0.0052, 5.0, 2.9243, 0.0]
    assert model.signature == "softalign-2:290f78a5fd87"
    found = model.score(PAIRS["sentence1"], PAIRS["sentence2"])
    assert found.tolist() == pytest.approx(released, abs=5e-4)
    assert load_recipe(folder / "recipe.toml").table == json.loads(stored)["recipe"]


def test_a_recipe_of_format_3_means_what_its_model_stored(softalign_3):
    recipe = load_recipe(V1.with_name("v4") / "recipe.toml")
    assert recipe == stored_model(softalign_3).recipe


def test_an_adapted_model_of_format_3_keeps_its_scores():
    model = sts_lib.load(V1.with_name("v3") / "model", lexicon=V1 / "lexicon")
    released = [2.7926, 3.9774, 0.0894, 2.9897, 3.0648, 3.5022, 1.8001, 2.2074, 0.0]
    assert model.signature == "small-adapted:373aa297fb1e"
    found = model.score(PAIRS["sentence1"], PAIRS["sentence2"])
    assert found.tolist() == pytest.approx(released, abs=5e-4)


@pytest.mark.parametrize(
    ("output", "command", "options"),
    [
        ("best", "filter", ["--drop-duplicates", "--best", 4]),
        ("mined", "mine", ["--column", "sentence1", "--top", 1]),
    ],
)
def test_a_work_folder_of_format_2_resumes(output, command, options, scored_pairs):
    copy_unfinished_runs("v2")
    job = (command, "1.tsv", "2.tsv", *options, "-o")
    sts(*job, output, "--resume")
    resumed = sum(scored_pairs)
    sts(*job, "unbroken", "--model", "softalign-2")
    assert resumed < sum(scored_pairs) - resumed
    assert rows(output) == [pytest.approx(row, abs=1e-4) for row in rows("unbroken")] != []


def test_the_shipped_parts_are_still_there(shipped_parts):
    assert {name: shipped_parts[name].hash for name in RELEASE["parts"]} == RELEASE["parts"]


def test_a_recipe_means_what_its_model_stored():
    stored = json.loads((V1 / "model/model.json").read_text())
    assert load_recipe(V1 / "recipe.toml").table == stored["recipe"]


def test_a_run_record_and_a_calibration_feed_the_filter():
    run = sts("filter", V1 / "scores.csv", "--calibration", V1 / "calibration.json", "-o", "k.csv")
    assert "Reusing the scores" in run.stderr
    assert csv.read_csv("k.csv")["id"].to_pylist() == [1, 2, 3, 5, 6, 8, 10]


@pytest.mark.parametrize("file", ["calibration.json", "model/model.json", "recipe.toml"])
def test_a_later_version_is_refused_by_name(file):
    shutil.copytree(V1, "later")
    text = Path("later", file).read_text()
    text = text.replace('"version": 1', '"version": 99', 1).replace("version = 1", "version = 99")
    Path("later", file).write_text(text)
    job, option = {
        "calibration.json": ("filter", ["--calibration", "later/calibration.json"]),
        "model/model.json": ("score", ["--model", "later/model"]),
        "recipe.toml": ("featurize", ["--recipe", "later/recipe.toml"]),
    }[file]
    assert "format version 99" in refusal(job, V1 / "scores.csv", "-o", "out", *option)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_the_commands_keep_their_options(version):
    release = json.loads((V1.with_name(version) / "release.json").read_text())
    for name, options in release["options"].items():
        assert set(options.split()) <= options_of(commands()[name]), name
