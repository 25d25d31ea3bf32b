"""Pairs a second on one core, from Python strings to scores, beside the peers and a release."""

import os
import platform
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click
import pyarrow.parquet as pq

import sts_lib
from benchmarks.data import RESERVED, data_argument
from benchmarks.markdown import print_table
from benchmarks.peers import PEERS, Peer
from benchmarks.release import Release, released
from benchmarks.tiers import SECOND_OPINION, TIERS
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
STRIDES = {REFERENCE: 50, **dict.fromkeys(TIERS, 50), SECOND_OPINION: 20}
"""The slowest contenders score one pair in this many."""

Pairs = tuple[list[str], list[str]]
Scorer = Callable[[list[str], list[str]], Any]
Contender = Scorer | Release
Rates = dict[str, float]


def read_pairs(data: Path, first: int, count: int, stride: int = 1) -> Pairs:
    """New strings on each call, since Python keeps a string's UTF-8 once it is asked for."""
    table = pq.read_table(
        data / "pairs.parquet", filters=[("id", ">=", first), ("id", "<", first + count)]
    )
    return table["sentence1"].to_pylist()[::stride], table["sentence2"].to_pylist()[::stride]


def seconds(score: Contender, pairs: Pairs) -> float:
    if isinstance(score, Release):
        return score.seconds(pairs)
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


def measure(data: Path, contenders: Mapping[str, Contender], count: int) -> Rates:
    def stride(name: str) -> int:
        return STRIDES.get(name, 1)

    for name, score in contenders.items():
        warm_up = read_pairs(data, RESERVED, WARM_UP, stride(name))
        seconds(score, warm_up)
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
    return f"{x:,.0f}" if x >= 100 else f"{x:.1f}" if x >= 3 else f"{x:#.3g}"


def print_rates(repeats: Sequence[Rates], rates: Rates, baselines: Sequence[str]) -> None:
    """A ratio is taken within each repeat, where both met the same noise."""

    def cell(name: str, baseline: str) -> str:
        ratios = [each[name] / each[baseline] for each in repeats]
        median = ratio(statistics.median(ratios))
        if len(repeats) == 1 or name == baseline:
            return median
        return f"{median} ({ratio(min(ratios))} to {ratio(max(ratios))})"

    rows = [
        [name, f"{rate:,.0f}", *(cell(name, baseline) for baseline in baselines)]
        for name, rate in sorted(rates.items(), key=lambda item: -item[1])
    ]
    print_table(["", "Pairs a second", *(f"× {baseline}" for baseline in baselines)], rows)


MAKERS: dict[str, Callable[[], Contender]] = {
    **{name: lambda name=name: sts_lib.load(name).score for name in shipped_models()},
    f"{DEFAULT_MODEL}, with details": lambda: sts_lib.load().annotate,
    **{name: lambda name=name: sts_lib.load(*TIERS[name]).score for name in TIERS},
    **PEERS,
    REFERENCE: plain_reference,
}
_NAME = click.Choice(list(MAKERS))


@click.command(help=__doc__)
@data_argument
@click.option(
    "--pairs", "count", type=click.IntRange(ROUNDS, RESERVED), default=RESERVED, show_default=True
)
@click.option(
    "--only",
    type=_NAME,
    multiple=True,
    help="Run this contender, and not the others or the trial of two threads. Repeatable.",
)
@click.option("--skip", type=_NAME, multiple=True, help="Leave out a contender. Repeatable.")
@click.option(
    "--release", "revision", metavar="REV", help="Add the default model of this git revision."
)
@click.option(
    "--repeats",
    "repeat_count",
    type=click.IntRange(1),
    default=1,
    help="Measure this often, with fresh models, and give the medians and the ratios' ranges.",
)
def main(
    data: Path,
    count: int,
    only: tuple[str, ...],
    skip: tuple[str, ...],
    revision: str | None,
    repeat_count: int,
) -> None:
    makers = {name: MAKERS[name] for name in only or MAKERS if name not in skip}
    baselines, repeats = [name for name in PEERS if name in makers], []
    # The release's process starts once this one is pinned, and so shares its core.
    with one_core(), released(revision) if revision else nullcontext() as release:
        if release:
            makers[release.name] = release.fresh
            baselines.insert(0, release.name)
        for _ in range(repeat_count):
            contenders = {name: make() for name, make in makers.items()}
            repeats.append(measure(data, contenders, count))
    rates = {name: statistics.median(each[name] for each in repeats) for name in makers}
    medians = f"; medians of {repeat_count} repeats, with ranges" if repeat_count > 1 else ""
    print(f"{count:,} pairs on one core of {platform.machine()}{medians}\n")
    print_rates(repeats, rates, baselines)
    if sizes := [f"{name} {x.batch_size}" for name, x in contenders.items() if isinstance(x, Peer)]:
        print(f"Batch sizes: {', '.join(sizes)}")
    if not only:
        low, median, high = statistics.quantiles(thread_gains(data, count))
        print(
            f"{DEFAULT_MODEL} on two threads: {median:.2f} times one "
            f"(quartiles {low:.2f}, {high:.2f})"
        )


if __name__ == "__main__":
    main()
