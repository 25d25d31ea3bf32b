"""How well each model tells the same from the alike: wrong merges, and duplicates found.

The labels are model-labelled. A peer is given the threshold at which it finds as many as we do.
"""

from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

import sts_lib
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from benchmarks.verdicts import HALVES, Columns, judge_rows, read_tsv
from sts_lib.lexicon_builders.cross_encoder import CrossEncoder
from sts_lib.lexicon_builders.teacher import Teacher
from sts_lib.models.model import DEFAULT_MODEL

THRESHOLDS, MERGED_FROM, SAME_FROM = (4, 4.25, 4.5, 4.75), 4.5, 4
UNSEEN = "spider"
EARLIER = "softalign-2"
Scorer = Callable[[Columns], np.ndarray]


def read_rows(data: Path, *filters: tuple[str, str, str]) -> Columns:
    table = pq.read_table(data / "same-meaning.parquet", filters=list(filters))
    return {column: table[column].to_numpy() for column in table.column_names}


def scorer_of(model: sts_lib.Model) -> Scorer:
    return lambda rows: judge_rows(model, rows).scores


def cosines_by(embed: Callable[[list[str]], np.ndarray]) -> Scorer:
    def score(rows: Columns) -> np.ndarray:
        x, y = (embed(list(rows[side])).astype(np.float32) for side in ("sentence1", "sentence2"))
        return (x * y).sum(axis=1) / np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1) + 1e-12)

    return score


def cross_encoded(rows: Columns) -> np.ndarray:
    pairs = list(zip(rows["sentence1"], rows["sentence2"], strict=True))
    return CrossEncoder("cross-encoder/stsb-roberta-base", int8=True).predict(pairs)[:, 0]


def area(rows: Columns, scores: np.ndarray) -> str:
    """Give the AUC of `same` and `nearly` against `different`."""
    return f"{roc_auc_score(rows['label'] != 'different', scores):.3f}"


def wrong(rows: Columns, passed: np.ndarray) -> float:
    return float(np.mean(rows["label"][passed] == "different"))


def found(rows: Columns, passed: np.ndarray) -> float:
    return float(np.mean(passed[rows["label"] == "same"]))


def summary(rows: Columns, scores: np.ndarray) -> list[str]:
    passed = scores >= MERGED_FROM
    return [area(rows, scores), f"{wrong(rows, passed):.1%}", f"{found(rows, passed):.0%}"]


def print_thresholds(rows: Columns, ours: np.ndarray, rivals: dict[str, np.ndarray]) -> None:
    cells = [["AUC", "", *(area(rows, scores) for scores in (ours, *rivals.values()))]]
    for threshold in THRESHOLDS:
        share, is_same = found(rows, ours >= threshold), rows["label"] == "same"
        passing = [ours >= threshold]
        passing += [x >= np.quantile(x[is_same], 1 - share) for x in rivals.values()]
        cells.append(
            [f"{threshold:g}", f"{share:.0%}", *(f"{wrong(rows, x):.1%}" for x in passing)]
        )
    print_table(["Threshold", "Found", "Wrong", *rivals], cells)


def print_hard_pairs(data: Path, scorers: dict[str, Scorer]) -> None:
    rows = read_tsv(data / "sameness.tsv", ["verdict", "kind", "sentence1", "sentence2"])
    right = [(x(rows) >= SAME_FROM) == (rows["verdict"] == "same") for x in scorers.values()]
    kinds = {"All": rows["kind"] != ""} | {x: rows["kind"] == x for x in np.unique(rows["kind"])}
    print_table(
        [f"On the right side of {SAME_FROM}", *scorers],
        ([kind, *(f"{x[own].sum()} of {own.sum()}" for x in right)] for kind, own in kinds.items()),
    )


@click.command(help=__doc__)
@data_argument
@click.option("--half", type=click.Choice(HALVES), default="report", show_default=True)
@click.option("--model", "name", default=DEFAULT_MODEL, metavar="NAME|DIR")
@click.option("--peers/--no-peers", default=True, help="The peers need PyTorch, and some minutes.")
def main(data: Path, half: str, name: str, peers: bool) -> None:
    models = {each: sts_lib.load(each) for each in (name, EARLIER)}
    scorers = {each: scorer_of(model) for each, model in models.items()}
    seen = read_rows(data, ("part", "=", half), ("source", "!=", UNSEEN))
    parts = {f"`{half}`, less Spider": seen}
    if half == "report":
        parts["Spider"] = read_rows(data, ("source", "=", UNSEEN))
        print_hard_pairs(data, scorers)
    cells = (
        [part, f"{len(rows['label']):,}", each, *summary(rows, score(rows))]
        for part, rows in parts.items()
        for each, score in scorers.items()
    )
    print_table(["", "Pairs", "Model", "AUC", f"Wrong at {MERGED_FROM}", "Found"], cells)
    rivals = {EARLIER: scorers[EARLIER], "Static cosine": cosines_by(models[EARLIER].embed)}
    if peers:
        rivals["MiniLM"] = cosines_by(Teacher("sentence-transformers/all-MiniLM-L6-v2").embed)
        rivals["Cross-encoder"] = cross_encoded
    print_thresholds(seen, scorers[name](seen), {x: score(seen) for x, score in rivals.items()})


if __name__ == "__main__":
    main()
