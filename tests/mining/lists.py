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


def chat(*turns, keys=("role", "content"), roles=("user", "assistant")):
    """The user says each of the turns, and gets an answer that differs from chat to chat."""
    answer = f"There are {len(repr(turns))} answers to that."
    said = [each for turn in turns for each in zip(roles, (turn, answer), strict=True)]
    return [dict(zip(keys, each, strict=True)) for each in said]


def labelled_records(count, seed=0):
    """Rows with a chat, a second field that is often empty, a label and a rating."""
    chance = random.Random(seed)
    notes = ["", None, "The parcel came late.", "The parcel came late!", "Send me a blue one."]
    return [
        {
            "id": number,
            "chat": chat(text, *chance.choice([[], [], ["Thank you."], ["Thank you!"]])),
            "meta": {"note": chance.choice(notes), "label": chance.choice([7, 7, 7, 8, None])},
            "rating": chance.choice([None, -1.5, 2, 2, 10]),
        }
        for number, text in enumerate(families(count, seed) * 2)
    ]


RECORD_OPTIONS = (
    *("--column", "chat", "--column", "meta.note"),
    *("--within", "meta.label", "--prefer", "rating", "--min-score", 4),
)
RECORD_KEYWORDS = {"within": "meta.label", "prefer": "rating", "min_score": 4}


@pytest.fixture
def in_cells(monkeypatch):
    """Even a short list is searched in cells, and is several splits."""
    monkeypatch.setattr("sts_lib.mining.sharing.EXACT_UP_TO", 100)
    monkeypatch.setattr("sts_lib.mining.vectors.SPELLED_UP_TO", 100)
    monkeypatch.setattr("sts_lib.mining.cells.SMALL_SCOPE", 100)
    monkeypatch.setattr("sts_lib.mining.cells.TEXTS_PER_CENTRE", 50)
    monkeypatch.setattr("sts_lib.tables.splits.SMALLEST_SPLIT_BYTES", 40_000)
