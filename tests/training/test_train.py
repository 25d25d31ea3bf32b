import csv
import io
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import pearsonr

import sts_lib
from sts_lib.evaluation.datasets import read_sets
from sts_lib.features.featurizer import Featurizer
from sts_lib.models.recipe import SHIPPED_RECIPES, load_recipe
from sts_lib.models.stages import STAGES
from sts_lib.training.trainer import Trainer, recipe_parts
from tests.command import refusal, sts
from tests.evaluation.labelled import description, labelled_rows, write_semeval, write_table

QUICK = ("--recipe", "jimenez-run3")


def skill(folder):
    a, b, labels = zip(*labelled_rows(60, seed=9), strict=True)
    return pearsonr(sts_lib.load(Path(folder)).score(list(a), list(b)), labels)[0]


@pytest.mark.parametrize(
    "recipe", ["jimenez-run1", "jimenez-run3", "sagan-run1", "softalign-1", "softalign-2"]
)
def test_every_kind_of_recipe_learns_from_a_table(recipe):
    sts("train", write_table("t.csv", labelled_rows(150)), "--recipe", recipe, "-o", "m")
    assert skill("m") > 0.9
    assert "| t.csv | 150 |" in Path("m/README.md").read_text()


def test_an_edited_recipe_votes_for_its_features():
    text = (SHIPPED_RECIPES / "jimenez-run3.toml").read_text().partition("[selection]")[0]
    tail = '[selection]\nmethod = "k_best"\nk = 1\nrounds = 1\n[learner]\nmethod = "linear"'
    Path("r.toml").write_text(text + tail)
    sts("train", write_table("t.csv", labelled_rows(90)), "--recipe", "r.toml", "-o", "m")
    groups = [name.partition(":")[0] for name in description("m")["features"]]
    assert groups == ["S1", "S2", "S3", "S4", "N300", "N50"]
    assert skill("m") > 0.9


def test_the_scale_of_the_labels_and_the_order_of_the_rows_change_nothing():
    rows = labelled_rows(60)
    sts("train", write_table("a.csv", rows), *QUICK, "-o", "a")
    write_table("b.tsv", [(a, b, 1 + 2 * x) for a, b, x in rows[::-1]], "text1,text2,mark", "\t")
    sts("train", "b.tsv", *QUICK, "-o", "b", "--label", "mark", "--scale", 1, 11)
    assert description("a")["signature"] == description("b")["signature"]


@pytest.mark.parametrize("recipe", ["jimenez-run3", "softalign-1", "softalign-2"])
def test_what_is_left_out_is_counted_and_has_no_effect(recipe):
    rows, tests = labelled_rows(40), labelled_rows(5, seed=1)
    leaks = [(b.upper(), f"{a}.", x) for a, b, x in tests[:3]]
    write_table("test.csv", [row[:2] for row in tests], "sentence1,sentence2")
    write_semeval(
        "dirty", "x", [("a", "b", ""), *rows, *leaks, ("", "b", 1), ("a " * 3000, "b", 1)]
    )
    write_semeval("clean", "x", rows)
    told = sts("train", "dirty", "--exclude", "test.csv", "--recipe", recipe, "-o", "a").stderr
    sts("train", "clean", "--recipe", recipe, "-o", "b")
    assert description("a")["signature"] == description("b")["signature"]
    for note in ("1 pair with no label", "2 pairs with a missing", "3 pairs in the excl"):
        assert note in told
        assert note in Path("a/README.md").read_text()


@pytest.mark.parametrize("recipe", ["softalign-1", "softalign-2"])
def test_tuning_takes_a_sample_whose_pairs_keep_cross_fitted_features(monkeypatch, recipe):
    for stage in STAGES.values():
        monkeypatch.setattr(stage, "most_text_pairs", 60)
    featurize, fit, seen = Trainer.featurize, Trainer.fit, {}
    monkeypatch.setattr(Trainer, "featurize", lambda *x: seen.setdefault("sample", featurize(*x)))
    monkeypatch.setattr(Trainer, "fit", lambda self, x: fit(self, seen.setdefault("all", x)))
    write_table("t.csv", labelled_rows(200))
    told = sts("train", "t.csv", "--recipe", recipe, "-o", "m").stderr
    assert "fitted on a sample of 60 pairs" in told
    (sample,), (every,) = seen["sample"].sets, seen["all"].sets
    assert (len(sample), len(every)) == (60, 200)
    assert {row.tobytes() for row in sample.values} < {row.tobytes() for row in every.values}
    assert skill("m") > 0.9


def test_a_pipe_gives_the_model_and_the_figure_of_its_file(monkeypatch):
    monkeypatch.setattr("sts_lib.tables.finding.PIPE_HEAD_BYTES", 1000)
    write_table("t.csv", [*((a, b, x / 5) for a, b, x in labelled_rows(100)), ("a", "b", 1, 1)])
    told = sts("train", "-", *QUICK, "-o", "piped", input=Path("t.csv").read_bytes()).stderr
    sts("train", "t.csv", *QUICK, "-o", "m")
    piped, stored = description("piped"), description("m")
    assert piped["signature"] == stored["signature"]
    assert piped["training"]["notes"] == stored["training"]["notes"]
    assert told.count("is malformed") == told.count("No label is above 1") == 1


def test_the_figure_is_a_trial_models_and_the_saved_one_learns_from_every_pair(softalign_3):
    rows = labelled_rows(100)
    told = sts("train", write_table("t.csv", rows), *QUICK, "-o", "all").stderr
    without = sts("train", "t.csv", *QUICK, "-o", "most", "--hold-out", 0.2).stderr
    (figure,) = re.findall("On .* held-out .*", without)
    held = int(figure.split()[1])
    assert f"before, with {softalign_3.signature}" in figure
    assert f"{figure} That is for a trial model, fitted on {100 - held} of" in told
    counts = [description(x)["training"]["sets"][0]["pairs"] for x in ("all", "most")]
    assert counts == [100, 100 - held]
    assert "trained on all 100" in refusal(
        "calibrate", "t.csv", "--precision", 0.5, "--model", "all"
    )


def test_there_is_no_figure_from_before_on_pairs_that_the_default_has_seen(sts_data):
    pairs = sts_data / "semeval/2013/STS.input.FNWN.txt"
    told = sts("train", pairs, *QUICK, "-o", "m").stderr
    assert re.search(r"held-out pairs, Pearson's r is 0\.\d+ \(95%.* too many of them", told)
    told = sts("train", pairs, "--from", "softalign-2", "-o", "adapted").stderr
    assert "no held-out figure" in told


def test_the_figure_counts_the_held_out_pairs_that_it_cannot_use():
    rows, parent = labelled_rows(200), ("--from", "parent")
    sts("train", write_table("few.csv", rows[:60]), *QUICK, "-o", "parent")
    told = sts("train", write_table("all.csv", rows), *parent, "-o", "child").stderr
    patterns = (
        r"Left out: (\d+) pairs to measure",
        r"On (\d+) held",
        r"leaves out (\d+) pairs seen",
    )
    held, measured, seen = (int(re.search(pattern, told)[1]) for pattern in patterns)
    assert held == measured + seen


@pytest.mark.parametrize("recipe", ["jimenez-run3", "softalign-1", "softalign-2"])
@pytest.mark.parametrize(
    "rows",
    [[], labelled_rows(5), [(a, b, 3) for a, b, _ in labelled_rows(30)]],
    ids=["none", "few", "one label"],
)
def test_too_little_to_learn_from_is_refused(rows, recipe):
    write_table("t.csv", rows)
    assert "at least 20" in refusal("train", "t.csv", "--recipe", recipe, "-o", "m")
    assert not Path("m").exists()


def test_a_reader_is_trained_on_pairs_that_differ_in_no_word():
    rows = [(a, " ".join(a.split()[::-1]), x) for a, _, x in labelled_rows(30)]
    sts("train", write_table("t.csv", rows), "--recipe", "softalign-2", "-o", "m")
    assert 0 <= sts_lib.load(Path("m")).score(["a red kiln"], ["the blue oven"])[0] <= 5


def test_the_heavier_of_two_sets_that_disagree_has_its_way():
    rows = labelled_rows(90)
    write_table("right.csv", rows)
    write_table("wrong.csv", [(a, b, 5 - x) for a, b, x in rows])
    text = (SHIPPED_RECIPES / "jimenez-run3.toml").read_text()
    for name in ("right", "wrong"):
        Path("r.toml").write_text(f'{text}\n[weights]\n"{name}.*" = 10')
        sts("train", "right.csv", "wrong.csv", "--recipe", "r.toml", "-o", name)
    assert skill("right") > 0.5 > -0.5 > skill("wrong")


def test_an_earlier_model_and_other_files_are_safe():
    sts("train", write_table("t.csv", labelled_rows(30)), *QUICK, "-o", "m")
    before = description("m")
    assert "--overwrite" in refusal("train", "t.csv", *QUICK, "-o", "m")
    assert "holds more than a model" in refusal("train", "t.csv", *QUICK, "-o", ".", "--overwrite")
    write_table("bad.csv", [*labelled_rows(600), ("a b", "c d", 77)])
    assert "bad.csv: The label 77" in refusal("train", "bad.csv", *QUICK, "-o", "m", "--overwrite")
    assert description("m") == before


def test_featurize_adds_the_features_that_training_sees():
    write_table("t.csv", [*labelled_rows(4), ("", "x", 1)])
    *rows, last = csv.DictReader(io.StringIO(sts("featurize", "t.csv", *QUICK).stdout))
    recipe, (pairs,) = load_recipe("jimenez-run3"), read_sets(["t.csv"])
    names = recipe.selection.features
    expected = Featurizer(recipe.features, recipe_parts(recipe), names)(pairs.a, pairs.b)
    assert list(last) == ["sentence1", "sentence2", "label", *names, "problem"]
    assert np.array([[row[x] for x in names] for row in rows], float) == pytest.approx(expected[:4])
    assert (last[names[0]], last["problem"]) == ("", "missing")
    header = sts("featurize", "t.csv", *QUICK, "--all").stdout.partition("\n")[0]
    assert header.count(":") == 660
