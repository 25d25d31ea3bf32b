"""Mining's speed beside SemHash, how much of an exact search it finds, and how it grows."""

import gzip
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from types import SimpleNamespace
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
RECORDS = 50_000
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


def dropped_by_us(rows: Any, **options: Any) -> int:
    return len(rows) - sts_lib.load().dedup(rows, **options)["duplicate_of"].null_count


def dropped_by_semhash(vectors: np.ndarray, rows: list[Any], **settings: Any) -> int:
    from semhash import SemHash

    return len(SemHash.from_embeddings(vectors, rows, None, **settings).self_deduplicate().filtered)


def print_times(runs: Mapping[str, Callable[[], int]]) -> None:
    """Run each on one core, and give its time beside that of the first."""
    with one_core():
        results = {name: timed(name, run) for name, run in runs.items()}
    first, _count = next(iter(results.values()))
    print_table(
        ["", "CPU seconds", "× the first", "Rows dropped"],
        ([name, f"{x:.1f}", f"{x / first:.2f}", f"{n:,}"] for name, (x, n) in results.items()),
    )


def speed(data: Path) -> None:
    """From strings to verdicts, but that SemHash is given its vectors."""
    model, texts = sts_lib.load(), sentences(data)
    strings, vectors = texts.to_pylist(), model.embed(texts)
    numbers = np.arange(len(texts))
    labelled = pa.table({"text": texts, "label": numbers % 10 == 0, "customer": numbers // 2})
    model.dedup(labelled[:35_000], within="label")  # This compiles the kernels.
    runs = {
        "`dedup`": partial(dropped_by_us, strings),
        "`dedup --min-score 4`": partial(dropped_by_us, strings, min_score=4),
        "`dedup --within`, one value in nine rows of ten": partial(
            dropped_by_us, labelled, within="label"
        ),
        "`dedup --within`, a value for every two rows": partial(
            dropped_by_us, labelled, within="customer"
        ),
    }
    for name, settings in SEMHASH_SETTINGS.items():
        runs[name] = partial(dropped_by_semhash, vectors, strings, **settings)
    print(f"{len(texts):,} sentences\n")
    print_times(runs)


def finding(data: Path) -> None:
    model, texts = sts_lib.load(), sentences(data)
    pairs = model.mine(texts)
    found = recall(model, texts, pairs["index1"], pairs["index2"])
    print(f"`mine` finds {found} pairs of an exact search.\n")


def fields(data: Path) -> None:
    """SemHash takes no vectors for two columns, so it embeds them by our model."""
    from semhash import SemHash

    model, columns = sts_lib.load(), ["sentence1", "sentence2"]
    pairs = pq.read_table(data / "pairs.parquet", columns=columns)
    rows = pairs.take(np.arange(0, len(pairs), len(pairs) // RECORDS)[:RECORDS]).to_pylist()
    encoder = SimpleNamespace(encode=lambda texts, **_options: model.embed(list(texts)))
    model.dedup(rows[:2000], columns=columns)

    def semhash() -> int:
        index = SemHash.from_records(rows, columns=columns, model=encoder)
        return len(index.self_deduplicate().filtered)

    print(f"{len(rows):,} rows\n")
    print_times(
        {
            "`dedup`, one field": partial(dropped_by_us, rows, columns=columns[0]),
            "`dedup`, two fields": partial(dropped_by_us, rows, columns=columns),
            "SemHash, two `columns`": semhash,
        }
    )


def preambles(data: Path) -> None:
    """Each instruction is some lines about its tools, and then a line with the request."""
    model = sts_lib.load()
    rows = json.loads(gzip.decompress((data / "records/instructions.json.gz").read_bytes()))
    tools, requests = zip(*(row["instruction"].rsplit("\n", 1) for row in rows), strict=True)
    lists = {
        "The requests alone": requests,
        "Behind one preamble": [f"{tools[0]}\n{request}" for request in requests],
        "Behind their own tools": [row["instruction"] for row in rows],
    }
    # Rows with other tools are no duplicates, so no list compares them.
    tables = {name: pa.table({"text": texts, "tools": tools}) for name, texts in lists.items()}
    lines, plain = [], None
    for name, table in tables.items():
        verdicts = model.dedup(table, columns="text", within="tools", mark=True)
        dropped = verdicts["duplicate"].to_numpy()
        plain = dropped if plain is None else plain
        counts = (dropped, dropped & ~plain, plain & ~dropped)
        lines.append([name, *(f"{each.sum():,}" for each in counts)])
    print_table(["", "Dropped", "Of them, kept alone", "Kept, but dropped alone"], lines)


def growth(data: Path) -> None:
    model, real, rows = sts_lib.load(), sentences(data), []
    model.mine(real[:40_000])
    for count in (500_000, 5 * BLOCK):
        texts = pa.concat_arrays(list(spliced(real, count)))
        with tempfile.TemporaryDirectory() as work:
            pq.write_table(pa.table({"text": texts}), f"{work}/in.parquet", row_group_size=100_000)
            cost = cost_of(*STS, "mine", f"{work}/in.parquet", "-o", f"{work}/out", "--threads", 2)
            pairs = pq.read_table(f"{work}/out", columns=["row1", "row2"])
        sides = (pc.subtract(column, 1) for column in pairs.columns)
        rows.append([f"{count:,}", *cost.cells(), f"{len(pairs):,}", recall(model, texts, *sides)])
        print(rows[-1], file=sys.stderr)
    print_table(["`sts mine`", *HEADER, "Pairs", "Found"], rows)


def _seconds_of_children() -> float:
    return os.times().children_user + os.times().children_system


def memory(data: Path) -> None:
    """The command takes five million rows, as one list and in a million groups."""
    texts, rows = pa.concat_arrays(list(spliced(sentences(data), 5 * BLOCK))), []
    table = pa.table({"text": texts, "customer": np.arange(len(texts)) % BLOCK})
    sts_lib.load().dedup(table[:35_000], within="customer", prefer_longest=True)
    with tempfile.TemporaryDirectory() as work:
        pq.write_table(table, f"{work}/in.parquet", row_group_size=100_000)
        job = (*STS, "dedup", f"{work}/in.parquet", "-o", f"{work}/out", "--overwrite")
        for options in ("--within customer --prefer-longest", ""):
            before = _seconds_of_children()
            cost = cost_of(*job, "--threads", 2, *options.split())
            seconds = _seconds_of_children() - before
            rows.append([options, f"{seconds:.0f}", f"{cost.peak_bytes / 1e6:,.0f}"])
            print(rows[-1], file=sys.stderr)
    print_table(["`sts dedup`", "CPU seconds", "Peak MB"], rows)


PARTS = {part.__name__: part for part in (speed, finding, fields, preambles, growth, memory)}


@click.command(help=__doc__)
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        PARTS[name](data)


if __name__ == "__main__":
    main()
