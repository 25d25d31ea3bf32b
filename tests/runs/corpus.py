"""Generated pairs, for tests that need many."""

import random

import pyarrow as pa

from tests.runs.command import EXAMPLES


def corpus(count, first_id=0):
    """Every hundredth pair lacks a text."""
    words, chance = EXAMPLES.read_text(encoding="utf-8").split(), random.Random(first_id)
    ids = range(first_id, first_id + count)
    a, b = ([" ".join(chance.choices(words, k=12)) for _ in ids] for _ in range(2))
    a[::100] = [None] * len(a[::100])
    return pa.table({"id": ids, "sentence1": a, "sentence2": b})
