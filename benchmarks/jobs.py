"""What a job adds to scoring: formats, filters, Spark, a kill, many files, wide rows and tables."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import click
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.child import HEADER, STS, Cost, cost_of
from benchmarks.data import data_argument, recombined
from benchmarks.markdown import print_table
from benchmarks.release import ROOT, exported
from sts_lib.engine.parts import read_part
from sts_lib.storage.paths import remove
from sts_lib.tables.writing import TEXT_WRITERS
from tests.cluster.installation import with_table_formats
from tests.cluster.server import kill

ENGINES = {"in process": ("--threads", 2), "on Spark": ("--master", "local[2]")}
COMPARING = ("--drop-duplicates", "--best", 500_000)


@dataclass
class Bench:
    data: Path
    count: int
    work: Path
    release: Path
    costs: dict[str, Cost] = field(default_factory=dict)
    ratios: list[tuple[str, str]] = field(default_factory=list)

    def input(self, suffix: str) -> Path:
        """The pairs as one file, which is written when it is first asked for."""
        if not (path := self.work / f"pairs{suffix}").exists():
            write(recombined(self.data, self.count), path)
        return path

    def measure(self, name: str, *arguments: object, code: Path = ROOT, out: str = "out") -> str:
        if name not in self.costs:
            remove(self.work / out)
            self.costs[name] = cost_of(*STS, *arguments, "-o", self.work / out, code=code)
            print(name, self.costs[name], file=sys.stderr)
        return name

    def score(self, engine: str, suffix: str = ".parquet") -> str:
        name, out = f"`score` {engine}, from {suffix}", f"{engine}{suffix}.out"
        return self.measure(name, "score", self.input(suffix), *ENGINES[engine], out=out)

    def compare(self, first: str, second: str) -> None:
        one, other = self.costs[first], self.costs[second]
        wall, cpu = one.seconds / other.seconds, one.cpu_seconds / other.cpu_seconds
        self.ratios.append((f"{first} ÷ {second}", f"{wall:.2f}, or {cpu:.2f} in CPU time"))


def write(blocks: Iterable[pa.Table], path: Path, **parquet_options: int) -> None:
    with path.open("wb") as stream:
        writer = None
        for block in blocks:
            if path.suffix == ".parquet":
                writer = writer or pq.ParquetWriter(stream, block.schema, **parquet_options)
                writer.write_table(block)
                continue
            if writer is None:
                writer = TEXT_WRITERS[path.suffix](stream, False)
                writer.write_header(block.column_names)
            writer.write(block)
        if isinstance(writer, pq.ParquetWriter):
            writer.close()


def formats(bench: Bench) -> None:
    for engine in ENGINES:
        parquet = bench.score(engine)
        bench.compare(bench.score(engine, ".tsv"), parquet)
    bench.compare(bench.score("on Spark"), bench.score("in process"))


def filters(bench: Bench) -> None:
    job = ("filter", bench.input(".parquet"))
    bound = bench.measure("`filter --min-score`", *job, "--min-score", 3, *ENGINES["in process"])
    bench.compare(bound, bench.score("in process"))


def comparing(bench: Bench) -> None:
    job = ("filter", bench.input(".parquet"))
    for engine, options in ENGINES.items():
        name = f"`filter --drop-duplicates --best` {engine}"
        now = bench.measure(name, *job, *COMPARING, *options)
        then = bench.measure(
            f"The release's, {engine}", *job, *COMPARING, *options, code=bench.release
        )
        bench.compare(now, then)


def resuming(bench: Bench) -> None:
    """What is done again is the splits that have a file, whole or not, and no receipt."""
    unbroken, out = bench.score("in process", ".tsv"), bench.work / "broken"
    job = [*STS, "score", bench.input(".tsv"), "-o", out, *ENGINES["in process"]]
    with subprocess.Popen(list(map(str, job)), stderr=subprocess.DEVNULL) as child:
        try:
            child.wait(bench.costs[unbroken].seconds / 2)
        except subprocess.TimeoutExpired:
            child.kill()
    done = len(list(bench.work.glob("_broken.partial/*/scored/*.json")))
    begun = len(list(bench.work.glob("_broken.partial/*/output/*")))
    share = 1 / 2 + cost_of(*job, "--resume").seconds / bench.costs[unbroken].seconds
    parts = [sorted(x.glob("part-*")) for x in (out, bench.work / "in process.tsv.out")]
    same = all(
        pa.concat_tables(read_part(x)) == pa.concat_tables(read_part(y))
        for x, y in zip(*parts, strict=True)
    )
    bench.ratios.append(("Killed half-way: splits kept", f"{done} of {len(parts[0])}"))
    bench.ratios.append(("Splits that were begun, and done again", str(begun - done)))
    bench.ratios.append(("Both halves' time ÷ an unbroken run's", f"{share:.2f}"))
    bench.ratios.append(("The resumed run has an unbroken run's rows", str(same)))


def growth(bench: Bench) -> None:
    """Ten pairs a file; and 8,192 rows with a column that does not compress."""
    (table,) = recombined(bench.data, 100_000)
    names = []
    for count in (1000, 10_000):
        (folder := bench.work / f"{count} files").mkdir()
        for number in range(count):
            write([table.slice(10 * number, 10)], folder / f"{number}.tsv")
        names.append(bench.measure(f"{count:,} files", "score", folder, *ENGINES["in process"]))
    bench.compare(*reversed(names))
    names = []
    for width in (15_000, 150_000):
        write(_widened(table[:8192], width), path := bench.work / "wide.parquet")
        name = f"Rows of {width // 1000} KB"
        names.append(bench.measure(name, "score", path, *ENGINES["in process"]))
    bench.compare(*reversed(names))
    write(_widened(table[:8192], width), path, write_batch_size=16)
    bench.measure(f"{name}, in pages of 16 rows", "score", path, *ENGINES["in process"])


def _widened(table: pa.Table, width: int) -> Iterator[pa.Table]:
    """One block, and so one row group."""
    random = np.random.default_rng(0)
    cells = pa.array([random.bytes(width) for _ in range(len(table))])
    yield table.append_column("document", cells)


def tables(bench: Bench) -> None:
    """Delta and Iceberg are measured on Spark 3.5, with the jars of the test cluster."""
    options = ["--conf", f"spark.sql.warehouse.dir={bench.work}/warehouse"]
    options += ["--driver-java-options", f"-Dderby.system.home={bench.work}"]
    names = {"parquet": "plain"}
    if version("pyspark").startswith("3.5"):
        options += with_table_formats(bench.work / "lake")
        names |= {"delta": "in_delta", "iceberg": "lake.db.pairs"}
    job = ("--model", "softalign-2", *ENGINES["on Spark"])  # The release has it too.
    on_files = ("score", bench.input(".parquet"), *job)
    files = bench.measure("`score` on Spark, from files to files", *on_files)
    with mock.patch.dict(os.environ, PYSPARK_SUBMIT_ARGS=shlex.join([*options, "pyspark-shell"])):
        cost_of(sys.executable, "-c", _MAKE_TABLES, bench.input(".parquet"), json.dumps(names))
        for kind, table in names.items():
            command = [*STS, "score", f"table:{table}", "-o", f"table:{table}_scores", *job]
            bench.costs[name := f"From a table to a table, {kind}"] = cost_of(
                *command, "--table-format", kind
            )
            print(name, bench.costs[name], file=sys.stderr)
            bench.compare(name, files)
            if kind == "delta":
                folder = bench.work / f"warehouse/{table}_scores"
                kept = _a_kill_keeps_the_log([*command, "--overwrite"], folder)
                bench.ratios.append(
                    ("Killed while it writes: the Delta log is as it was", str(kept))
                )
    bench.compare(files, bench.measure("The release's", *on_files, code=bench.release))


_MAKE_TABLES = """
import json, sys
from sts_lib.spark.session import start

rows = start("local[2]", with_metastore=True).read.parquet(sys.argv[1])
for kind, name in json.loads(sys.argv[2]).items():
    rows.writeTo(name).using(kind).create()
"""


def _a_kill_keeps_the_log(command: list[object], folder: Path) -> bool:
    files, log = set(folder.glob("*.parquet")), set(folder.glob("_delta_log/*.json"))
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as child:
        while child.poll() is None and set(folder.glob("*.parquet")) == files:
            time.sleep(0.2)
        kill(child)
    return child.returncode < 0 and set(folder.glob("_delta_log/*.json")) == log


PARTS = {part.__name__: part for part in (formats, filters, comparing, resuming, growth, tables)}


@click.command(help=__doc__)
@data_argument
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--release", required=True, help="The git revision to compare with.")
@click.option("--pairs", "count", type=click.IntRange(100), default=10_000_000, show_default=True)
def main(data: Path, parts: tuple[str, ...], release: str, count: int) -> None:
    with exported(release) as code, tempfile.TemporaryDirectory() as work:
        bench = Bench(data.resolve(), count, Path(work), code)
        for each in (ROOT, code):  # This compiles the kernels.
            job = ("filter", ROOT / "examples/pairs.tsv", *COMPARING, "--overwrite")
            cost_of(*STS, *job, "-o", bench.work / "warm.csv", code=each)
        for name in parts or PARTS:
            PARTS[name](bench)
    print(f"{count:,} pairs, on {os.cpu_count()} cores\n")
    print_table(["", *HEADER], ([name, *cost.cells()] for name, cost in bench.costs.items()))
    print_table(["", ""], map(list, bench.ratios))


if __name__ == "__main__":
    main()
