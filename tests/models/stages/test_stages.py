"""A new stage is one class, and one line in STAGES."""

from dataclasses import dataclass

import numpy as np
import pytest

import sts_lib
from sts_lib.models.recipe import SHIPPED_RECIPES
from sts_lib.models.stages import STAGES, Stage
from tests.command import sts
from tests.evaluation.labelled import labelled_rows, write_table


@dataclass(frozen=True)
class Shift(Stage):
    """It adds a constant to every label, and stores the labels' mean."""

    by: float = 0

    def fit(self, training):
        arrays = {**training.arrays, "mean": training.labels.mean(keepdims=True).astype(np.float32)}
        return training._replace(labels=training.labels + self.by, arrays=arrays)

    def apply(self, scoring, file):
        APPLIED.append(file.array("mean", np.float32, 1)[0])
        return scoring


APPLIED = []


def test_a_new_stage_is_read_fitted_stored_and_applied(in_a_new_folder, monkeypatch, tmp_path):
    monkeypatch.setitem(STAGES, "shift", Shift)
    rows = [(a, b, 2 + label / 5) for a, b, label in labelled_rows(60)]
    a, b, labels = map(list, zip(*rows, strict=True))
    recipe = (SHIPPED_RECIPES / "jimenez-run3.toml").read_text()
    (tmp_path / "r.toml").write_text(recipe + "\n[shift]\nby = -1\n")
    sts("train", write_table("t.csv", rows), "--recipe", "r.toml", "--scale", "0", "5", "-o", "m")
    scores = sts_lib.load("m").score(a, b)
    assert APPLIED[-1] == pytest.approx(np.mean(labels), abs=0.01)
    assert np.median(scores) == pytest.approx(np.median(labels) - 1, abs=0.25)
