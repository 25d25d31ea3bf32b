"""No result depends on what `np.empty` happens to hand out."""

from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_lib
from tests.contradictions import CONFLICTS, NO_CONFLICT

MODELS = ["softalign-1", "softalign-2", "jimenez-run1", "jimenez-run3", "sagan-run3"]
PHRASES = [
    ("How do I stop thinking of something?", "How could I stop thinking about something?"),
    ("How does a circuit breaker work?", "What are circuit breakers? How do they work?"),
]
"""A word that differs is linked to one that has an equal."""


def small_numbers(array, random):
    """As the positions that an earlier batch left."""
    numbers = np.frombuffer(random.randbytes(array.size), np.uint8)
    array[...] = numbers.reshape(array.shape) % 16


def all_bits(array, _random):
    """Negative numbers, and NaN."""
    array.reshape(-1).view(np.uint8)[:] = 255


def assert_unmoved(monkeypatch, name, fill, batches):
    def results():
        model = sts_lib.load(name)
        return pa.concat_tables(model.annotate(a, b) for a, b in batches)

    def filled(make):
        def made(*arguments, **options):
            array = make(*arguments, **options)
            if array.dtype != object:
                fill(array, random)
            return array

        return made

    expected, random = results(), Random(0)
    for maker in ("empty", "empty_like"):
        monkeypatch.setattr(np, maker, filled(getattr(np, maker)))
    assert results() == expected


@pytest.mark.parametrize("fill", [small_numbers, all_bits])
@pytest.mark.parametrize("name", MODELS)
def test_lone_pairs(monkeypatch, name, fill):
    pairs = [*PHRASES * 30, *NO_CONFLICT, *(x for kind in CONFLICTS.values() for x in kind)]
    assert_unmoved(monkeypatch, name, fill, [([a], [b]) for a, b in pairs])


@pytest.mark.parametrize("fill", [small_numbers, all_bits])
@pytest.mark.parametrize("name", MODELS)
def test_real_pairs(monkeypatch, sts_data, name, fill):
    pairs = pq.read_table(sts_data / "pairs.parquet", filters=[("id", "<", 2000)])
    batches = [(x["sentence1"], x["sentence2"]) for x in pairs.to_batches(100)]
    assert_unmoved(monkeypatch, name, fill, batches)
