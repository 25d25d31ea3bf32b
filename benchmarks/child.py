"""The time and memory that a command takes, in a process of its own."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.release import ROOT

STS = (sys.executable, "-P", "-c", "from sts_lib.cli import main; main()")
POLL_SECONDS = 0.25


class Cost(NamedTuple):
    seconds: float
    busy_cores: float
    """On the whole machine, which should be doing nothing else."""
    peak_bytes: int
    """Of the Python process that has the most. On Spark that is a worker."""
    cpu_seconds: float
    """Of the command and all that it starts. Other work on the machine hardly changes it."""

    def cells(self) -> list[str]:
        return [f"{self.seconds:.1f}", f"{self.busy_cores:.2f}", f"{self.peak_bytes / 1e6:,.0f}"]


HEADER = ("Seconds", "Busy cores", "Peak MB")


def cost_of(*command: object, code: Path = ROOT) -> Cost:
    """`code` is the folder whose `sts_lib` the command and Spark's workers import."""
    environment = os.environ | {"PYTHONPATH": str(code)}
    start, peak, cpu = time.perf_counter(), 0, {}
    psutil.cpu_percent()
    with psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=environment, cwd=code
    ) as child:
        while child.poll() is None:
            with suppress(psutil.Error, OSError):
                family = [child, *child.children(recursive=True)]
                cpu.update((each.pid, sum(each.cpu_times()[:2])) for each in family)
                peak = max(peak, *(_peak_bytes(each) for each in family if each.name() != "java"))
            with suppress(psutil.TimeoutExpired):
                child.wait(POLL_SECONDS)
    if child.returncode:
        sys.exit(f"This failed: {command}")
    busy = psutil.cpu_percent() / 100 * psutil.cpu_count()
    return Cost(time.perf_counter() - start, busy, peak, sum(cpu.values()))


def _peak_bytes(process: psutil.Process) -> int:
    """Linux keeps the highest resident size, so no peak falls between two looks."""
    if sys.platform != "linux":
        return process.memory_info().rss
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0]) if "VmHWM:" in status else 0
