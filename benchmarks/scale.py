"""Millions of pairs from one Parquet file to Parquet, on two cores, and what failures cost them."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import click
import pyarrow.parquet as pq

import sts_lib
from benchmarks.child import HEADER, STS, Cost, cost_of
from benchmarks.data import data_argument, recombined
from benchmarks.markdown import print_table
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.tables.paths import remove
from tests.cluster.files import splits_done
from tests.cluster.server import Server, kill, wait_for

SPARK, IN_PROCESS = ("--master", "local[2]"), ("--threads", 2)
RULES = ("--min-score", 3, "--no-conflicts", "--drop-duplicates", "--best", 500_000)
RIVALS = (sys.executable, "-m", "benchmarks.spark_rivals")


def write_input(data: Path, count: int, path: Path) -> None:
    blocks = recombined(data, count)
    first = next(blocks)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for block in blocks:
            writer.write_table(block)


def scoring_alone(path: Path) -> float:
    """Seconds on two threads, without start-up, reading or writing."""
    model, spent = sts_lib.load(), 0.0
    model.annotate(["warm"], ["up"], details=False)
    for batch in pq.ParquetFile(path).iter_batches(1_000_000):
        start = time.perf_counter()
        model.annotate(batch["sentence1"], batch["sentence2"], details=False, threads=2)
        spent += time.perf_counter() - start
    return spent


def speed(data: Path, count: int, work: Path) -> None:
    small, big, out = work / "small.parquet", work / "big.parquet", work / "out"
    sizes = {small: count // 10, big: count}
    for path, size in sizes.items():
        write_input(data, size, path)
    costs: dict[tuple[str, Path], Cost] = {}

    def measure(name: str, path: Path, *command: object) -> None:
        costs[name, path] = cost_of(*command)
        print(name, sizes[path], costs[name, path], file=sys.stderr)
        remove(out)

    cost_of(*STS, "filter", small, "--limit", 9, "-o", out, *RULES)  # which compiles the kernels
    remove(out)
    for job, options in (("score", ()), ("filter", RULES)):
        for place, engine in (("in process", IN_PROCESS), ("on Spark", SPARK)):
            for path in sizes:
                measure(f"`{job}` {place}", path, *STS, job, path, "-o", out, *options, *engine)
        if job == "score":
            measure("A UDF that does nothing", big, *RIVALS, "nothing", big, out)
            alone = scoring_alone(big)
    measure("WordLlama in a pandas UDF", big, *RIVALS, "wordllama", big, out)

    rows = ([name, f"{sizes[path]:,}", *cost.cells()] for (name, path), cost in costs.items())
    print_table(["", "Pairs", *HEADER], rows)
    seconds = {name: cost.seconds for (name, path), cost in costs.items() if path == big}
    ours = seconds["`score` on Spark"]
    print(f"Scoring alone: {alone:.1f} s")
    print(f"Over the sum of its parts: {ours / (seconds['A UDF that does nothing'] + alone):.2f}")
    print(f"Faster than WordLlama: {seconds['WordLlama in a pandas UDF'] / ours:.1f}")
    for name in (name for name, path in costs if path == small):
        print(f"Ten times the pairs, {name}: {seconds[name] / costs[name, small].seconds:.1f}")


def failures(data: Path, count: int, work: Path) -> None:
    """An executor is killed as it writes, and then the driver. The run is resumed."""
    (table,), inputs, log = recombined(data, min(count, 1_000_000)), work / "in", work / "log"
    inputs.mkdir()
    for number, batch in enumerate(table.to_batches(len(table) // 4 + 1)):
        pq.write_table(table.from_batches([batch]), inputs / f"{number}.parquet")
    job = [*STS, "score", inputs, "--master", "local-cluster[2,1,1024]", "-o"]
    unbroken, unfinished = cost_of(*job, work / "unbroken"), work / "_broken.partial"
    start = time.perf_counter()
    variables = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}
    with Server([*job, work / "broken"], log, "", **variables) as driver:
        done = wait_for(lambda: splits_done(unfinished), driver.process, log)
        kill(driver.descendants(lambda each: "--executor-id" in each.cmdline())[0])
        wait_for(lambda: splits_done(unfinished) > done + 2, driver.process, log)
    cost_of(*job, work / "broken", "--resume")
    print(f"Unbroken: {unbroken.seconds:.0f} s. Broken: {time.perf_counter() - start:.0f} s")
    outputs = work / "unbroken", work / "broken"
    first, second = (pq.read_table(path).sort_by("id") for path in outputs)
    counts = [json.loads((path / "_run.json").read_text())["counts"] for path in outputs]
    print(f"Lost tasks: {log.read_text().count('Lost task')}. Rows: {len(second):,}")
    print(f"The same rows: {first.equals(second)}. The same counts: {counts[0] == counts[1]}")


def memory(data: Path, count: int, work: Path) -> None:
    """`score` in process alone, with each softalign model. It needs no Spark and no peer."""
    write_input(data, count, pairs := work / "pairs.parquet")
    rows = []
    for model in (DEFAULT_MODEL, "softalign-1"):
        job = [*STS, "score", pairs, "--model", model, "-o", work / "out", "--overwrite"]
        cost_of(*job, "--limit", 10_000)  # which compiles the kernels
        rows.append([model, *cost_of(*job, *IN_PROCESS).cells()])
    print_table([f"{count:,} pairs in process", *HEADER], rows)


PARTS = {part.__name__: part for part in (speed, failures, memory)}


@click.command(help=__doc__)
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--pairs", "count", type=click.IntRange(100), default=10_000_000, show_default=True)
def main(data: Path, parts: tuple[str, ...], count: int) -> None:
    for name in parts or ("speed", "failures"):
        with tempfile.TemporaryDirectory() as work:
            PARTS[name](data.resolve(), count, Path(work))


if __name__ == "__main__":
    main()
