"""Fitting the comparer and its learner. `.ci/transformers` runs these, with PyTorch."""

import numpy as np
import pytest
import torch

import sts_lib
from sts_lib.evaluation.datasets import read_sets
from sts_lib.models.recipe import Recipe, load_recipe
from sts_lib.models.stages import comparer_training
from sts_lib.training.trainer import Trainer, recipe_parts
from tests.evaluation.labelled import labelled_rows, write_table

TABLE = {key: x for key, x in load_recipe("softalign-3").table.items() if key != "tuning"}


def trained(table):
    recipe, sets = Recipe.from_table(table), read_sets([write_table("t.csv", labelled_rows(150))])
    return sts_lib.Model(Trainer(recipe, recipe_parts(recipe)).train(sets))


def skill(model):
    a, b, labels = zip(*labelled_rows(60, seed=9), strict=True)
    return np.corrcoef(model.score(a, b), labels)[0, 1]


def test_the_recipe_learns_and_int8_gives_what_training_saw(in_a_new_folder, monkeypatch):
    seen, compare = {}, comparer_training.compare
    rounded = comparer_training.ComparerNetwork.rounded
    monkeypatch.setattr(
        comparer_training.ComparerNetwork, "rounded", lambda x: rounded(seen.setdefault("net", x))
    )
    monkeypatch.setattr(
        comparer_training, "compare", lambda *x: seen.setdefault("int8", compare(*x))
    )
    assert skill(trained(TABLE)) > 0.9
    with torch.no_grad():
        floats = seen["net"].pool(np.arange(len(seen["int8"]))).numpy()
    assert floats.std() > 0.1
    assert np.abs(floats - seen["int8"]).mean() < 0.05 * floats.std()


def test_the_learner_works_by_itself_and_the_same_each_time(in_a_new_folder):
    table = {key: x for key, x in TABLE.items() if key != "comparer"}
    first, second = trained(table), trained(table)
    assert first.signature == second.signature
    assert skill(first) == pytest.approx(1, abs=0.1)
