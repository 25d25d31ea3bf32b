"""Mining's speed beside SemHash, how much of an exact search it finds, and how it grows."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import sts_lib
from benchmarks.child import HEADER, STS, cost_of
from benchmarks.data import BLOCK, data_argument
from benchmarks.markdown import print_table
from benchmarks.speed import one_core
from sts_lib.mining.embeddings import Embeddings, Nearest, quantised

NEIGHBOURS, GOOD, SAMPLE = 10, 4, 20_000
SEMHASH_SETTINGS = {
    "SemHash, at its defaults": {},
    "SemHash, with a sparse graph": {"connectivity": 4, "expansion_add": 8, "expansion_search": 8},
}


def sentences(data: Path) -> pa.Array:
    pairs = pq.read_table(data / "pairs.parquet")
    return pa.chunked_array([*pairs["sentence1"].chunks, *pairs["sentence2"].chunks]).unique()


def spliced(real: pa.Array, count: int) -> Iterator[pa.Array]:
    """The first half of one real sentence, and the second half of another."""
    words, random = pc.utf8_split_whitespace(real).to_pylist(), np.random.default_rng(0)
    starts = pa.array([" ".join(each[: len(each) // 2]) for each in words])
    ends = pa.array([" ".join(each[len(each) // 2 :]) for each in words])
    for first in range(0, count, BLOCK):
        a, b = random.integers(len(real), size=(2, min(BLOCK, count - first)))
        yield pc.binary_join_element_wise(starts.take(a), ends.take(b), " ")


def recall(model: Any, texts: pa.Array, index1: Any, index2: Any) -> str:
    """Of the good pairs among the nearest neighbours of a sample of the distinct texts."""
    firsts = pc.index_in(texts.unique(), texts).to_numpy().astype(np.int64)
    asked = np.random.default_rng(1).choice(firsts, min(SAMPLE, len(firsts)), replace=False)
    queries = Embeddings.of(quantised(model.embed(texts.take(asked))))
    nearest = Nearest.empty(len(asked), NEIGHBOURS + 1)
    for start in range(0, len(firsts), 4096):
        among = Embeddings.of(quantised(model.embed(texts.take(firsts[start : start + 4096]))))
        nearest.search(queries, np.arange(len(asked)), among, start)
    a, b = np.repeat(asked, NEIGHBOURS + 1), firsts[nearest.ids.ravel()]
    good = (a != b) & (model.score(texts.take(a), texts.take(b)) >= GOOD)
    wanted = np.unique((np.minimum(a, b) * len(texts) + np.maximum(a, b))[good])
    found = np.isin(wanted, np.asarray(index1) * len(texts) + np.asarray(index2))
    return f"{found.mean():.1%} of {len(wanted):,}"


def timed(name: str, work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    print(name, seconds := time.process_time() - start, file=sys.stderr)
    return seconds, result


def speed(data: Path) -> None:
    """From strings to verdicts, but that SemHash is given its vectors."""
    from semhash import SemHash

    model, texts = sts_lib.load(), sentences(data)
    strings, vectors = texts.to_pylist(), model.embed(texts)
    model.dedup(strings[:40_000])  # This compiles the kernels.
    rows = []
    with one_core():
        seconds, found = timed("dedup", lambda: sts_lib.load().dedup(strings))
        rows.append(("`dedup`", seconds, len(found) - found["duplicate_of"].null_count))
        seconds, pairs = timed("mine", lambda: sts_lib.load().mine(strings))
        rows.append(("`mine`", seconds, len(pairs)))
        for name, settings in SEMHASH_SETTINGS.items():

            def semhash(settings: dict[str, int] = settings) -> Any:
                return SemHash.from_embeddings(
                    vectors, strings, None, **settings
                ).self_deduplicate()

            seconds, result = timed(name, semhash)
            rows.append((name, seconds, len(result.filtered)))
    print(f"{len(texts):,} sentences, on one core\n")
    print_table(
        ["", "CPU seconds", "× `dedup`", "Dropped, or pairs"],
        ([name, f"{took:.1f}", f"{took / rows[0][1]:.1f}", f"{n:,}"] for name, took, n in rows),
    )
    found = recall(model, texts, pairs["index1"], pairs["index2"])
    print(f"`mine` finds {found} pairs of an exact search.\n")


def growth(data: Path) -> None:
    model, real, rows = sts_lib.load(), sentences(data), []
    model.mine(real[:40_000])
    lists = {
        f"{n:,} spliced": pa.concat_arrays(list(spliced(real, n))) for n in (500_000, 5 * BLOCK)
    }
    for name, texts in lists.items():
        with tempfile.TemporaryDirectory() as work:
            pq.write_table(pa.table({"text": texts}), f"{work}/in.parquet", row_group_size=100_000)
            cost = cost_of(*STS, "mine", f"{work}/in.parquet", "-o", f"{work}/out", "--threads", 2)
            pairs = pq.read_table(f"{work}/out", columns=["row1", "row2"])
        sides = (pc.subtract(column, 1) for column in pairs.columns)
        rows.append([name, *cost.cells(), f"{len(pairs):,}", recall(model, texts, *sides)])
        print(rows[-1], file=sys.stderr)
    print_table(["`sts mine`", *HEADER, "Pairs", "Found"], rows)


PARTS = {part.__name__: part for part in (speed, growth)}


@click.command(help=__doc__)
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        PARTS[name](data)


if __name__ == "__main__":
    main()
