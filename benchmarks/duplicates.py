"""Which texts `dedup` takes for duplicates, beside a cosine: on Quora and on planted errors.

Our pairs are those that `mine` finds in the whole list, less the flagged ones. A peer has the exact
cosine of its vectors, which is what SemHash approximates.
"""

from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import sts_lib
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from benchmarks.peers import minilm
from benchmarks.verdicts import FULL_PARAPHRASES, planted_pairs, read_judged
from sts_lib.mining.search import DUPLICATE_SCORE
from sts_lib.pair_model import flags_among

THRESHOLDS = sorted({4, 4.25, 4.5, 4.75, DUPLICATE_SCORE})
SEMHASH_THRESHOLD = 0.9
OURS = "`dedup`"


class Judged(NamedTuple):
    """Pairs, with each method's similarity."""

    similarities: dict[str, np.ndarray]
    good: np.ndarray

    def figures(self, method: str, threshold: float) -> list[str]:
        merged = self.similarities[method] >= np.float32(threshold)
        hits = self.good[merged].sum()
        return [f"{hits / max(merged.sum(), 1):.1%}", f"{hits / self.good.sum():.1%}"]

    def at_our_recall(self, method: str) -> float:
        hits = (self.similarities[OURS][self.good] >= np.float32(DUPLICATE_SCORE)).sum()
        return float(np.sort(self.similarities[method][self.good])[-hits])


class Methods:
    def __init__(self) -> None:
        self.model, peer = sts_lib.load(), minilm()
        self.peers = {
            "SemHash, with our vectors": self.model.embed,
            "all-MiniLM-L6-v2": lambda texts: peer.embed(texts, 16),
        }

    def mined(self, texts: list[str]) -> dict[tuple[int, int], float]:
        found = self.model.mine(texts, min_score=THRESHOLDS[0]).to_pylist()
        flags = flags_among(self.model.details)
        return {
            (row["index1"], row["index2"]): row["score"]
            for row in found
            if not any(row[flag] for flag in flags)
        }

    def vectors(self, texts: list[str]) -> dict[str, np.ndarray]:
        found = {name: embed(texts) for name, embed in self.peers.items()}
        return {
            k: v / np.linalg.norm(v, axis=1, keepdims=True).clip(1e-9) for k, v in found.items()
        }

    def of_pairs(self, pairs: list[tuple[str, str]], good: np.ndarray) -> Judged:
        texts = sorted({text for pair in pairs for text in pair})
        place = {text: number for number, text in enumerate(texts)}
        rows = [tuple(sorted((place[a], place[b]))) for a, b in pairs]
        mined, (a, b) = self.mined(texts), np.array(rows).T
        ours = np.array([5 if x == y else mined.get((x, y), 0) for x, y in rows], np.float32)
        cosines = {k: np.einsum("ij,ij->i", x[a], x[b]) for k, x in self.vectors(texts).items()}
        return Judged({OURS: ours, **cosines}, good)


def show(title: str, judged: Judged, methods: Methods) -> None:
    print(f"{title}: {judged.good.sum():,} good pairs\n")
    rows = [(OURS, threshold) for threshold in THRESHOLDS]
    rows += [(x, t) for x in methods.peers for t in (SEMHASH_THRESHOLD, judged.at_our_recall(x))]
    cells = ([method, f"{at:.3g}", *judged.figures(method, at)] for method, at in rows)
    print_table(["", "Threshold", "Precision", "Recall"], cells)


@click.command(help=__doc__)
@data_argument
@click.option("--half", type=click.Choice(["choose", "report"]), default="report")
def main(data: Path, half: str) -> None:
    """The `choose` half is for the default threshold, and has Quora alone."""
    methods, rows = Methods(), read_judged(data, "quora", half)
    pairs = list(zip(rows["sentence1"], rows["sentence2"], strict=True))
    quora = methods.of_pairs(pairs, rows["good"])
    show(f"Quora, {len(pairs):,} labelled pairs", quora, methods)
    if half == "choose":
        return
    planted = [x for name in FULL_PARAPHRASES for x in planted_pairs(data, half)[name]]
    pairs = [(x.a, x.wrong_a) if x.a != x.wrong_a else (x.b, x.wrong_b) for x in planted]
    wrong = methods.of_pairs(pairs, np.ones(len(pairs), bool))
    print(f"{len(pairs):,} planted errors, at the thresholds that give one recall on Quora\n")
    thresholds = {OURS: DUPLICATE_SCORE} | {x: quora.at_our_recall(x) for x in methods.peers}
    cells = ([x, f"{at:.3g}", wrong.figures(x, at)[1]] for x, at in thresholds.items())
    print_table(["", "Threshold", "Merged with their source"], cells)


if __name__ == "__main__":
    main()
