"""Every kernel runs through `numba.njit`. `.ci/any-numba` runs this, as it compiles for minutes."""

import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest

import sts_lib
from sts_lib.compiled.cache import kernels_in_use
from tests.command import ROOT
from tests.released.pins import PINS, changed_rows, pinned_pairs

SCORE = """
import sys, pathlib, sts_lib
from tests.released.pins import pinned_pairs

pairs = pinned_pairs(pathlib.Path(sys.argv[1]).parents[1])
scores = sts_lib.load(pathlib.Path(sys.argv[1]).stem).score(pairs["a"], pairs["b"])
sys.stdout.buffer.write(scores.tobytes())
"""


@pytest.mark.parametrize("path", PINS, ids=lambda path: path.stem)
def test_a_model_keeps_its_pins_and_the_scores_of_our_own_compiler(path):
    pairs = pinned_pairs(path.parents[1])
    found = sts_lib.load(path.stem).annotate(pairs["a"], pairs["b"])
    assert len(changed_rows(pq.read_table(path), found)) == 0
    ours = subprocess.check_output([sys.executable, "-c", SCORE, path], cwd=ROOT)
    np.testing.assert_allclose(found["score"], np.frombuffer(ours, np.float32), rtol=0, atol=1e-4)


def test_texts_are_mined_and_explained():
    model, texts = sts_lib.load(), ["A dog runs.", "Taxes rise.", "A dog is running.", "a dog runs"]
    assert model.dedup(texts)["duplicate_of"].to_pylist() == [None, None, 0, 0]
    assert model.explain("It is red.", "It is not red.").conflicts == ("negation",)


def test_our_own_compiler_was_never_imported():
    assert kernels_in_use().code
    assert "sts_lib.compiled.stock" in sys.modules
    assert "sts_lib.compiled.compiler" not in sys.modules
