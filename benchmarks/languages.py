"""multilingual-1 on rated pairs, on held-out translations, on crawled pairs, and its speed."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import sts_lib
from benchmarks.child import cost_of
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from benchmarks.peers import MULTILINGUAL_ENCODER, MULTILINGUAL_MINILM, model2vec
from sts_lib.evaluation.metrics import interval
from sts_lib.pair_model import flags_among

MODEL = "multilingual-1"
CANDIDATES, SHORTLIST, RESAMPLES = 1000, 8, 500
CRAWLED_SAMPLE = 300
"""The encoder is slow, so it gets this many good pairs and this many misaligned ones."""
TIMED_PAIRS, ROUNDS = 8000, 3


def read(data: Path, name: str) -> pd.DataFrame:
    return pd.read_parquet(data / f"languages/{name}.parquet")


def with_interval(figure: Callable[[np.ndarray], float], count: int) -> str:
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    low, high = interval(np.array(list(map(figure, draws))))
    return f"{figure(np.arange(count)):.3f} ({low:.3f} to {high:.3f})"


def rated(data: Path) -> None:
    """These are test sets, so run this only on a frozen model."""
    pairs = read(data, "rated").query("split == 'test' or set == 'jsts'")
    pairs["found"] = sts_lib.load(MODEL).score(pairs.sentence1, pairs.sentence2)
    rows = []
    for name, tracks in pairs.groupby("set"):
        sides = {
            "-".join(languages): track[["found", "score"]].to_numpy()
            for languages, track in tracks.groupby(["language1", "language2"])
        }

        def mean(draw: np.ndarray, sides: dict[str, np.ndarray] = sides) -> float:
            return float(np.mean([spearmanr(track[draw])[0] for track in sides.values()]))

        each = ", ".join(f"{key} {spearmanr(track)[0]:.3f}" for key, track in sides.items())
        rows.append(
            [name, f"{len(tracks):,}", with_interval(mean, len(tracks) // len(sides)), each]
        )
    print_table(["Set", "Pairs", "Mean of Spearman's ρ", "Tracks"], rows)


def finding(data: Path) -> None:
    """Look for each FLORES sentence's English among 1,000, as `mine --top 1` would."""
    model, rows = sts_lib.load(MODEL), []
    for language, pairs in read(data, "parallel").query("source == 'flores'").groupby("language"):
        texts, english = (pairs[side].to_numpy()[:CANDIDATES] for side in ("text", "english"))
        nearest = np.argsort(-model.embed(texts) @ model.embed(english).T)[:, :SHORTLIST]
        scores = model.score(texts.repeat(SHORTLIST), english[nearest.ravel()])
        places = np.arange(len(texts))
        best = nearest[places, scores.reshape(-1, SHORTLIST).argmax(axis=1)]
        own = model.annotate(texts, english).to_pandas()
        flagged = own[list(flags_among(model.details))].any(axis=1)
        shares = (nearest[:, 0] == places, best == places, own.score >= 3, flagged)
        rows.append([language, *(float(np.mean(share)) for share in shares)])
    rows.append(["Mean", *np.mean([row[1:] for row in rows], axis=0)])
    print_table(
        ["Language", "Found by cosine", "Found by score", "Scores 3 or more", "Flagged"],
        ([name, *(f"{share:.1%}" for share in shares)] for name, *shares in rows),
    )


def crawled(data: Path) -> None:
    every = read(data, "noisy").query("set == 'paracrawl-v7'")
    pairs = every[every.label.isin(["V", "F", "A"])]
    sample = pairs.groupby("good").sample(CRAWLED_SAMPLE, random_state=0)
    rows = []
    for name, some in ((MODEL, pairs), (MODEL, sample), (MULTILINGUAL_ENCODER, sample)):
        scores = np.nan_to_num(sts_lib.load(name).score(some.english, some.text))
        both = np.column_stack([some.good, scores])
        auc = with_interval(lambda draw, both=both: roc_auc_score(*both[draw].T), len(some))
        rows.append([name, f"{len(some):,}", auc])
    print_table(["ParaCrawl 7", "Pairs", "AUC of V and F against A"], rows)
    found = sts_lib.load(MODEL).annotate(every.english, every.text).to_pandas()
    kept = ((found.score >= 3) & (found.overlap <= 0.6)).groupby(every.label.to_numpy())
    print_table(
        ["Label", "Pairs", "Kept by the manual's recipe"],
        ([label, f"{len(x):,}", f"{x.mean():.0%}"] for label, x in kept),
    )


def speed(data: Path) -> None:
    """Each round loads our model anew, so that it has met none of the words."""
    pairs = read(data, "parallel").sample(TIMED_PAIRS, random_state=0)
    a, b, peer = pairs.english.tolist(), pairs.text.tolist(), model2vec(MULTILINGUAL_MINILM)
    ours, theirs = [], []
    for number in range(ROUNDS * len(peer.batch_sizes)):
        peer.batch_size = peer.batch_sizes[number % len(peer.batch_sizes)]
        for times, score in ((ours, sts_lib.load(MODEL).score), (theirs, peer)):
            score(a[:1], b[:1])
            start = time.process_time()
            score(a, b)
            times.append(time.process_time() - start)
    rates = [f"{TIMED_PAIRS / min(times):,.0f}" for times in (ours, theirs)]
    row = ["Pairs a CPU second", *rates, f"{min(theirs) / min(ours):.1f}"]
    print_table(["", MODEL, "model2vec", "Ratio"], [row])


def memory(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        job = ("score", data / "languages/parallel.parquet", "--columns", "english", "text")
        options = ("--model", MODEL, "--threads", 2, "-o", Path(folder, "scored"))
        peak = cost_of(sys.executable, "-m", "sts_lib", *job, *options).peak_bytes
    print_table(["Job", "Peak memory"], [["All the translations", f"{peak / 1e6:.0f} MB"]])


PARTS = {part.__name__: part for part in (rated, finding, crawled, speed, memory)}


@click.command(help=__doc__)
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        PARTS[name](data)


if __name__ == "__main__":
    main()
