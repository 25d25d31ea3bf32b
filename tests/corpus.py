"""Generated pairs, for tests that need many."""

import random

import pyarrow as pa

from tests.command import EXAMPLES


def corpus(count, first_id=0):
    """Every hundredth pair lacks a text."""
    words, chance = EXAMPLES.read_text(encoding="utf-8").split(), random.Random(first_id)
    ids = range(first_id, first_id + count)
    a, b = ([" ".join(chance.choices(words, k=12)) for _ in ids] for _ in range(2))
    a[::100] = [None] * len(a[::100])
    return pa.table({"id": ids, "sentence1": a, "sentence2": b})


def repetitive_corpus(count):
    """Pairs that repeat in other orders and cases, with a column of scores that often tie."""
    chance, rows = random.Random(0), []
    for number in range(count):
        a, b = f"item {chance.randrange(count // 200)}", f"thing {chance.randrange(30)}"
        a, b = chance.sample([a.upper(), f"{b}!"] if number % 2 else [a, b], 2)
        rows.append({"id": number, "s1": a, "s2": b, "mine": chance.randrange(-5, 15) / 3})
    return pa.Table.from_pylist(rows)


def survivors(table, best):
    """The ids that --drop-duplicates and --best keep of such a corpus."""
    firsts = {}
    for row in table.to_pylist():
        firsts.setdefault(frozenset(row[side].lower().strip("!") for side in ("s1", "s2")), row)
    return sorted(row["id"] for row in sorted(firsts.values(), key=lambda x: -x["mine"])[:best])
