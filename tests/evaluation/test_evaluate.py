from pathlib import Path

import numpy as np
import pytest
from scipy.stats import pearsonr

import sts_lib
from sts_lib.evaluation.datasets import LabelledSet
from sts_lib.models.recipe import load_recipe
from sts_lib.training.protocols import PROTOCOLS, Experiment
from sts_lib.training.search import Choice, search
from sts_lib.training.trainer import Trainer
from tests.command import refusal, sts
from tests.evaluation.labelled import evaluation, labelled_rows, write_semeval, write_table

QUICK = ("--model", "jimenez-run3", "--resamples", 20)


def as_set(name, rows):
    a, b, labels = zip(*rows, strict=True)
    return LabelledSet(name, list(a), list(b), np.array(labels, float))


def scores_of(rows):
    pairs = as_set("", rows)
    return sts_lib.load("jimenez-run3").score(pairs.a, pairs.b)


def test_every_pair_is_in_a_figure_or_counted_as_left_out():
    rows = labelled_rows(30)
    write_table("t.csv", [*rows, ("a b", "c d", ""), ("", "c d", 3), ("a", "b", 1, "extra")])
    (found,) = evaluation("t.csv", *QUICK)["sets"]
    assert (found["pairs"], found["unlabelled"], found["unscored"]) == (30, 1, 1)
    (pearson,) = found["pearson"]["models"]
    assert pearson["value"] == pytest.approx(
        pearsonr(scores_of(rows), [x[2] for x in rows])[0], 1e-5
    )
    assert pearson["low"] < pearson["value"] < pearson["high"]
    shown = sts("evaluate", "t.csv", *QUICK)
    assert f"{pearson['value']:.4f} [" in shown.stdout
    assert "1 pair with no label" in shown.stdout
    assert "1 pair that could not be scored" in shown.stdout
    assert "1 malformed line." in shown.stderr


def test_two_models_are_compared_and_their_training_pairs_counted():
    rows = labelled_rows(60)
    sts("train", write_table("train.csv", rows[:40]), "--recipe", "sagan-run1", "-o", "mine")
    tests = [(b.upper(), f"{a}!", label) for a, b, label in rows[30:]] + [(rows[0][0], "new", 0)]
    found = evaluation(write_table("test.csv", tests), *QUICK, "--against", "./mine")
    assert found["sets"][0]["seen_in_training"] == [
        {"pairs": 0, "pairs_with_a_sentence": 0},
        {"pairs": 10, "pairs_with_a_sentence": 11},
    ]
    first, second = (each["value"] for each in found["overall"]["Mean"]["models"])
    assert found["overall"]["Mean"]["difference"]["value"] == pytest.approx(
        first - second, abs=2e-6
    )
    assert "Difference" in sts("evaluate", "test.csv", *QUICK, "--against", "./mine").stdout


def test_difficulty_weighs_spearman():
    write_semeval("y", "easy", labelled_rows(20))
    write_semeval("y", "hard", [(a, b, 5 - x) for a, b, x in labelled_rows(10, seed=1)])
    found = evaluation("y", *QUICK, "--difficulty", "hard=6")
    easy, hard = (each["spearman"]["models"][0]["value"] for each in found["sets"])
    weighted = found["overall"]["Spearman"]["models"][0]["value"]
    assert weighted == pytest.approx((20 * easy + 60 * hard) / 80, abs=2e-6)
    assert "y/easy, y/hard" in refusal("evaluate", "y", "--difficulty", "other=2")
    assert "over 0" in refusal("evaluate", "y", "--difficulty", "hard=nan")


def test_answers_have_a_line_for_each_input_line_and_need_no_gold():
    rows = [*labelled_rows(7), ("", "x", 0)]
    write_semeval("y", "surprise.x", rows, gold=False)
    assert "at least 3 labelled pairs" in refusal("evaluate", "y", *QUICK)
    assert "1 unscored" in sts("evaluate", "y", *QUICK, "--answers", "out").stderr
    answers = np.loadtxt("out/STS.output.surprise.x.txt")
    assert answers == pytest.approx(np.nan_to_num(scores_of(rows)), abs=1e-5)
    assert "--overwrite" in refusal("evaluate", "y", "--answers", "out")
    write_semeval("z", "surprise.x", rows)
    assert "one year at a time" in refusal("evaluate", "y", "z", "--answers", "both")


@pytest.mark.parametrize(
    ("protocol", "splits"),
    [("held-out", ["TT....", "..T...", "...TTT"]), ("same-data", ["...TTT"])],
)
def test_protocols_split_by_set_and_by_folder(protocol, splits):
    sets = [as_set(x, labelled_rows(n)) for x, n in (("2012/a", 2), ("2012/b", 1), ("2013/a", 3))]
    found = list(PROTOCOLS[protocol](sets, 2))
    assert ["".join(".T"[int(x)] for x in testing) for _, testing in found] == splits
    assert all((training != testing).all() for training, testing in found)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_protocol_scores_a_pair_that_it_trained_on(protocol, monkeypatch):
    rows = labelled_rows(110)
    sets = [as_set("x/a", rows[:40]), as_set("y/a", rows[30:70]), as_set("z/a", rows[60:])]
    fit, checked = Trainer.fit, []

    def watched(trainer, featurized):
        model = fit(trainer, featurized)
        checked.append(
            np.intersect1d(model.arrays.arrays["trained_pairs"], trainer.exclusions._tested.pairs)
        )
        return model

    monkeypatch.setattr(Trainer, "fit", watched)
    scored = Experiment(sets, protocol, folds=3).run(load_recipe("jimenez-run3"))
    assert len(checked) == len(scored) == (2 if protocol == "same-data" else 3)
    assert not any(map(len, checked))
    assert all(pearsonr(each.values[:, 0], each.labels)[0] > 0.9 for each in scored)


def test_a_protocol_takes_recipes_and_needs_something_to_train_on():
    write_table("t.csv", labelled_rows(60))
    found = evaluation(
        "t.csv", *QUICK, "--against", "sagan-run1", "--protocol", "k-fold", "--folds", 2
    )
    assert found["models"] == ["jimenez-run3, k-fold", "sagan-run1, k-fold"]
    assert found["overall"]["pairs"] == 60
    assert "nothing to train on" in refusal("evaluate", "t.csv", "--protocol", "held-out")


@pytest.mark.parametrize(("grid", "trials", "best"), [(False, 5, (0.6, 0.004)), (True, 9, (9, 9))])
def test_only_a_grid_finds_constants_that_must_change_together(grid, trials, best):
    choices = [Choice.parse("learner.C=0.6,3,9"), Choice.parse("learner.gamma=0.004, 3, 9")]

    def judge(recipe):
        return {(0.6, 0.004): 1, (9, 9): 2}.get((recipe.learner.C, recipe.learner.gamma), 0)

    found = list(search(load_recipe("jimenez-run1"), choices, judge, grid))
    learner = max(found, key=lambda trial: trial.figure).recipe.learner
    assert (len(found), (learner.C, learner.gamma)) == (trials, best)


def test_a_search_saves_the_best_recipe():
    write_table("t.csv", labelled_rows(60))
    tries = ["learner.C=0.6,50", "features.opposite=-1", "features.cardinalities.S1.softness=2"]
    command = ["search", "t.csv", "--recipe", "jimenez-run1", "--folds", 2, "-o", "best.toml"]
    lines = sts(*command, *(f"--try={each}" for each in tries)).stdout.splitlines()
    assert load_recipe("best.toml").learner.C == 50
    assert lines[-1].split()[2] == max(line.split()[1] for line in lines[:-1])
    before = Path("best.toml").read_text()
    assert "--overwrite" in refusal(*command, "--try", "learner.C=1")
    for mistake, cause in [
        ("learner.c=1", "no key 'c'"),
        ("learner.C=-1", "over 0"),
        ("learner.C", "TOML values"),
        ("features.S9.softness=1", "no table 'S9'"),
    ]:
        assert cause in refusal(*command, "--overwrite", "--try", mistake)
    assert Path("best.toml").read_text() == before


@pytest.mark.parametrize(
    ("model", "year", "figure", "published"),
    [
        ("jimenez-run2", "2016", "Mean", 0.7262),
        ("jimenez-run3", "2016", "Mean", 0.7222),
        ("sagan-run1", "2012", "Mean", 0.5906),
        ("sagan-run3", "2012", "ALL", 0.6311),
    ],
)
def test_shipped_runs_reach_the_papers_figures(sts_data, model, year, figure, published):
    found = evaluation(sts_data / "semeval" / year, "--model", model, "--resamples", 0)
    assert found["overall"][figure]["models"][0]["value"] >= published
    assert not any(each["seen_in_training"][0]["pairs"] for each in found["sets"])
