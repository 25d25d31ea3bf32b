"""The cache of a teacher's labels, with a stand-in for the transformer."""

import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit, softmax

from sts_lib import StsError
from sts_lib.lexicon_builders import cross_encoder
from sts_lib.lexicon_builders.cross_encoder import CrossEncoder

PAIRS = [("a" * (7 * row % 11), "b" * (row % 4)) for row in range(25)]


class Logits(np.ndarray):
    def sigmoid(self):
        return expit(self)

    def softmax(self, axis):
        return softmax(self, axis)


class Transformer:
    """Its logits are the lengths of the two sides."""

    def __init__(self):
        self.asked, self.classes, self.stops_after = [], 2, None

    def tokenize(self, pairs, **options):
        return {"pairs": pairs} if options else {"input_ids": [a + b for a, b in pairs]}

    def __call__(self, pairs):
        if self.stops_after is not None and len(self.asked) >= self.stops_after:
            raise TimeoutError
        self.asked += pairs
        return SimpleNamespace(logits=lengths(pairs)[:, : self.classes].view(Logits))


def lengths(pairs):
    return np.array([(len(a), len(b)) for a, b in pairs], float)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cross_encoder, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(cross_encoder, "PAIRS_PER_SHARD", 10)


@pytest.fixture
def transformer(monkeypatch):
    model, torch = Transformer(), SimpleNamespace(inference_mode=nullcontext)
    monkeypatch.setattr(CrossEncoder, "_loaded", (torch, model.tokenize, model))
    return model


def test_each_pair_is_asked_once_and_answered_in_its_place(transformer):
    for pairs in (PAIRS[:5] * 2, PAIRS, [(b, a) for a, b in PAIRS[:3]] + PAIRS[::-1]):
        found = CrossEncoder("ours/teacher").predict(pairs)
        np.testing.assert_allclose(found, softmax(lengths(pairs), 1), rtol=1e-6)
    assert sorted(transformer.asked) == sorted(set(pairs))


def test_one_logit_is_one_probability(transformer):
    transformer.classes = 1
    found = CrossEncoder("teacher").predict(PAIRS)
    np.testing.assert_allclose(found, expit(lengths(PAIRS)[:, :1]), rtol=1e-6)


def test_a_stopped_run_goes_on_from_its_last_whole_shard(transformer, tmp_path):
    transformer.stops_after = 15
    with pytest.raises(TimeoutError):
        CrossEncoder("teacher").predict(PAIRS)
    (tmp_path / "teachers/teacher/cut.tmp").write_bytes(b"PAR1")
    transformer.asked, transformer.stops_after = [], None
    assert len(CrossEncoder("teacher").predict(PAIRS)) == len(PAIRS)
    assert sorted(transformer.asked) == sorted(PAIRS[10:])


def test_each_teacher_and_precision_has_its_own_labels(transformer):
    for teacher in (CrossEncoder("a/x"), CrossEncoder("b/x"), CrossEncoder("a/x", int8=True)):
        teacher.predict(PAIRS[:1])
    assert transformer.asked == PAIRS[:1] * 3


def test_only_new_pairs_need_torch(monkeypatch):
    model, torch = Transformer(), SimpleNamespace(inference_mode=nullcontext)
    first = CrossEncoder("teacher")
    first._loaded = torch, model.tokenize, model
    labels = first.predict(PAIRS)
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    np.testing.assert_array_equal(CrossEncoder("teacher").predict(PAIRS), labels)
    with pytest.raises(StsError, match="needs PyTorch"):
        CrossEncoder("teacher").predict([("new", "pair")])
