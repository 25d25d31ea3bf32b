"""Pairs a second on one core, from Python strings to scores, beside the peers."""

import json
import os
import platform
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
import pyarrow.parquet as pq

import sts_lib
from benchmarks.data import RESERVED, data_argument
from benchmarks.markdown import print_table
from benchmarks.peers import PEERS, Peer
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.storage import StoredModel, find_model, shipped_models
from tests.reference import jimenez
from tests.reference.lexicon import PlainLexicon

WARM_UP = 2_000
ROUNDS = 6
"""The contenders take turns, so that a noisy moment does not fall on one alone."""
THREAD_TRIALS = 21
"""A trial takes about a second, so that one alone is noisy."""
REFERENCE = "jimenez-run1, plain reference"
REFERENCE_SHARE = 50
"""The reference scores one pair in this many."""

Pairs = tuple[list[str], list[str]]
Scorer = Callable[[list[str], list[str]], Any]


def read_pairs(data: Path, first: int, count: int, stride: int = 1) -> Pairs:
    """New strings on each call, since Python keeps a string's UTF-8 once it is asked for."""
    table = pq.read_table(
        data / "pairs.parquet", filters=[("id", ">=", first), ("id", "<", first + count)]
    )
    return table["sentence1"].to_pylist()[::stride], table["sentence2"].to_pylist()[::stride]


def seconds(score: Scorer, pairs: Pairs) -> float:
    start = time.perf_counter()
    score(*pairs)
    return time.perf_counter() - start


def plain_reference() -> Scorer:
    model = StoredModel.open(find_model("jimenez-run1"))
    lexicon = PlainLexicon(model.parts)
    return lambda a, b: [jimenez.score(x, y, model, lexicon) for x, y in zip(a, b, strict=True)]


def choose_batch_size(peer: Peer, pairs: Pairs) -> None:
    def time_with(size: int) -> float:
        peer.batch_size = size
        return seconds(peer, pairs)

    peer.batch_size = min(peer.batch_sizes * 2, key=time_with)


@contextmanager
def one_core() -> Iterator[None]:
    """Where the system can pin a process, a library's stray threads gain it nothing."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def measure(data: Path, contenders: dict[str, Scorer], count: int) -> dict[str, float]:
    def stride(name: str) -> int:
        return REFERENCE_SHARE if name == REFERENCE else 1

    for name, score in contenders.items():
        warm_up = read_pairs(data, RESERVED, WARM_UP, stride(name))
        score(*warm_up)
        if isinstance(score, Peer):
            choose_batch_size(score, warm_up)
    spent: dict[str, float] = defaultdict(float)
    scored: dict[str, int] = defaultdict(int)
    for first in range(0, count, count // ROUNDS):
        for name, score in contenders.items():
            pairs = read_pairs(data, first, min(count // ROUNDS, count - first), stride(name))
            spent[name] += seconds(score, pairs)
            scored[name] += len(pairs[0])
    return {name: scored[name] / spent[name] for name in contenders}


def thread_gains(data: Path, count: int) -> list[float]:
    """Each trial has fresh models, so that each thread meets new words."""
    gains = []
    for _ in range(THREAD_TRIALS):
        times = []
        for threads in (1, 2):
            score = partial(sts_lib.load().score, threads=threads)
            score(*read_pairs(data, RESERVED, 5 * WARM_UP))
            times.append(seconds(score, read_pairs(data, 0, count)))
        gains.append(times[0] / times[1])
    return gains


def ratio(x: float) -> str:
    return f"{x:,.0f}" if x >= 100 else f"{x:.1f}" if x >= 1 else f"{x:.2g}"


@click.command(help=__doc__)
@data_argument
@click.option(
    "--pairs", "count", type=click.IntRange(ROUNDS, RESERVED), default=RESERVED, show_default=True
)
@click.option("--skip", multiple=True, help="Leave out a contender, by its name in the table.")
@click.option(
    "--json", "output", type=click.Path(dir_okay=False, path_type=Path), help="Also save the rates."
)
def main(data: Path, count: int, skip: tuple[str, ...], output: Path | None) -> None:
    makers: dict[str, Callable[[], Scorer]] = {
        **{name: lambda name=name: sts_lib.load(name).score for name in shipped_models()},
        f"{DEFAULT_MODEL}, with details": lambda: sts_lib.load().annotate,
        **PEERS,
        REFERENCE: plain_reference,
    }
    contenders = {name: make() for name, make in makers.items() if name not in skip}
    with one_core():
        rates = measure(data, contenders, count)
    peers = [name for name in PEERS if name in rates]
    print(f"{count:,} pairs on one core of {platform.machine()}\n")
    rows = [
        [name, f"{rate:,.0f}", *(ratio(rate / rates[peer]) for peer in peers)]
        for name, rate in sorted(rates.items(), key=lambda item: -item[1])
    ]
    print_table(["", "Pairs a second", *(f"× {peer}" for peer in peers)], rows)
    print(
        "Batch sizes: "
        + ", ".join(
            f"{name} {peer.batch_size}"
            for name, peer in contenders.items()
            if isinstance(peer, Peer)
        )
    )
    low, median, high = statistics.quantiles(thread_gains(data, count))
    print(
        f"{DEFAULT_MODEL} on two threads: {median:.2f} times one (quartiles {low:.2f}, {high:.2f})"
    )
    if output:
        output.write_text(json.dumps(rates, indent=2) + "\n")


if __name__ == "__main__":
    main()
