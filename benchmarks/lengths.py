"""How the time for a pair grows with its length: texts of 2,000 tokens against texts of 200."""

import time
from pathlib import Path

import click
import numpy as np

import sts_lib
from benchmarks.data import RESERVED, data_argument
from benchmarks.markdown import print_table
from benchmarks.speed import read_pairs
from sts_lib.models.storage import shipped_models

SHORT, LONG, TOKENS, ROUNDS = 200, 2000, 400_000, 5
WORDS_A_TOKEN = 0.75
"""This leaves room for punctuation, so that no text is too long to be scored."""


def texts_of(sentences: list[str], length: int) -> list[str]:
    words, size = " ".join(sentences).split(), int(WORDS_A_TOKEN * length)
    return [" ".join(words[k * size : (k + 1) * size]) for k in range(TOKENS // length)]


def seconds_a_pair(model: sts_lib.Model, a: list[str], b: list[str]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        scores = model.score(a, b)
        times.append(time.process_time() - start)
    return min(times) / np.count_nonzero(~np.isnan(scores))


@click.command(help=__doc__)
@data_argument
def main(data: Path) -> None:
    a, b = read_pairs(data, 0, RESERVED)
    kinds = {"Paraphrases": b, "Unrelated texts": b[::-1]}
    rows = []
    for name in (x for x in shipped_models() if not x.startswith(("jimenez", "sagan"))):
        model, ratios = sts_lib.load(name), []
        for other in kinds.values():
            short, long = (
                seconds_a_pair(model, texts_of(a, length), texts_of(other, length))
                for length in (SHORT, LONG)
            )
            ratios.append(f"{long / short:.0f}")
        rows.append([name, *ratios])
    print_table([f"Time at {LONG:,} tokens, by that at {SHORT}", *kinds], rows)


if __name__ == "__main__":
    main()
