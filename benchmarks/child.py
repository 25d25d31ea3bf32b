"""The time and memory that an `sts` command takes, in a process of its own."""

import os
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s | {self.cpu_seconds:.0f} s | {self.peak_bytes / 1e9:.2f} GB"


def cost_of_sts(*arguments: object) -> Cost:
    """Linux reports a child's peak as at least its parent's, so callers keep their own small."""
    command = [sys.executable, "-c", "from sts_lib.cli import main; main()", *map(str, arguments)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit(f"sts {arguments[0]} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)
