"""How long a start takes, beside a release: the first, a later one, and a new executor's."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.markdown import print_table
from benchmarks.release import ROOT, exported

PAIRS = ROOT / "examples/pairs.tsv"
EXECUTOR = Path(__file__).with_name("first_batch.py")


class Seconds(NamedTuple):
    wall: float
    cpu: float


@dataclass(frozen=True)
class Revision:
    code: Path
    work: Path

    def first_start(self) -> Seconds:
        return self._score(self._empty_cache())

    def later_start(self) -> Seconds:
        return self._score(self.work / "kept")

    def first_batch(self) -> Seconds:
        """The executor has a cache folder of its own, and the driver the one that is kept."""
        done = self._python([EXECUTOR, PAIRS, self._empty_cache()], self.work / "kept")
        return Seconds(*map(float, done.split()))

    def _empty_cache(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work))

    def _score(self, cache: Path) -> Seconds:
        """Through the entry point that the revision installs as `sts`."""
        project = tomllib.loads((self.code / "pyproject.toml").read_text())["project"]
        module, function = project["scripts"]["sts"].split(":")
        program = f"from {module} import {function}; {function}()"
        start, before = time.perf_counter(), os.times()
        self._python(["-c", program, "score", PAIRS], cache)
        wall, after = time.perf_counter() - start, os.times()
        user = after.children_user - before.children_user
        return Seconds(wall, user + after.children_system - before.children_system)

    def _python(self, arguments: list[str | Path], cache: Path) -> str:
        environment = os.environ | {"PYTHONPATH": str(self.code), "STS_CACHE_DIR": str(cache)}
        command = [sys.executable, "-P", *arguments]
        done = subprocess.run(
            command, env=environment, cwd=self.work, capture_output=True, text=True
        )
        if done.returncode:
            raise click.ClickException(f"The code in {self.code} failed:\n{done.stderr[-2000:]}")
        return done.stdout


def row(
    name: str, measure: Callable[[Revision], Seconds], revisions: list[Revision], rounds: int
) -> list[str]:
    """Medians. The revisions take turns, so that a noisy moment does not fall on one alone."""
    turns = [[measure(revision) for revision in revisions] for _ in range(rounds)]
    ours, theirs = (
        Seconds(*map(statistics.median, zip(*times, strict=True)))
        for times in zip(*turns, strict=True)
    )
    cells = [f"{each.wall:.1f} ({each.cpu:.1f})" for each in (ours, theirs)]
    return [name, *cells, f"{ours.wall / theirs.wall:.2f} ({ours.cpu / theirs.cpu:.2f})"]


@click.command()
@click.option("--release", required=True, help="The git revision to compare with.")
@click.option("--rounds", default=1, type=click.IntRange(1), help="Of each start that compiles.")
def main(release: str, rounds: int) -> None:
    """Print wall seconds, with CPU seconds in brackets. It needs Spark."""
    with exported(release) as code, tempfile.TemporaryDirectory() as work:
        revisions = [Revision(each, Path(tempfile.mkdtemp(dir=work))) for each in (ROOT, code)]
        for revision in revisions:  # This fills the kept cache, and Python's own.
            revision.later_start()
        rows = [
            row("The first `sts score`", Revision.first_start, revisions, rounds),
            row("A later one", Revision.later_start, revisions, 9),
            row("A new executor's first batch", Revision.first_batch, revisions, rounds),
        ]
    print_table(["Seconds (CPU seconds)", "Now", release, "Ratio"], rows)


if __name__ == "__main__":
    main()
