"""Lists of texts with near-duplicates, and what plain loops make of them."""

import itertools
import random

import numpy as np
import pytest

from sts_lib.pair_model import flags_among
from tests.command import ROOT

QUESTIONS = ROOT / "examples/questions.txt"
_WORDS = sorted(
    {x for x in (ROOT / "examples/corpus.tsv").read_text("utf-8").split() if x.isalpha()}
    - {"no", "not", "never"}
)


def families(count, seed=0):
    """Unrelated texts, each with up to three variants: a copy, or one more word each time."""
    chance, texts = random.Random(seed), []
    for _ in range(count):
        words = chance.sample(_WORDS, 9)
        for _ in range(chance.randrange(1, 5)):
            texts.append(" ".join(words))
            words = words + chance.sample(_WORDS, chance.randrange(2))
    chance.shuffle(texts)
    return texts


def all_scores(model, a, b, *, without_conflicts=False):
    """A matrix, with 0 where a pair has a problem, or a conflict if that is asked for."""
    said = model.annotate(*map(list, zip(*itertools.product(a, b), strict=True)))
    scores = said["score"].fill_null(0).to_numpy().copy()
    for flag in flags_among(model.details) if without_conflicts else ():
        scores[said[flag].fill_null(False).to_numpy()] = 0
    return scores.reshape(len(a), len(b))


def keep_the_first(scores, least):
    """For each text, the kept one that it scores best with, or None."""
    kept, verdicts = [], []
    for row, against in enumerate(scores):
        best = max(kept, key=against.__getitem__, default=None)
        verdicts.append(best if best is not None and against[best] >= np.float32(least) else None)
        kept += [row] * (verdicts[-1] is None)
    return verdicts


@pytest.fixture
def in_cells(monkeypatch):
    """Even a short list is searched in cells, and is several splits."""
    monkeypatch.setattr("sts_lib.mining.sharing.EXACT_UP_TO", 100)
    monkeypatch.setattr("sts_lib.mining.cells.TEXTS_PER_CENTRE", 50)
    monkeypatch.setattr("sts_lib.tables.splits.SMALLEST_SPLIT_BYTES", 40_000)
