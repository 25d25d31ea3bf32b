"""Claim the work folder beside an output, which one run at a time may hold."""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from sts_lib.errors import StsError
from sts_lib.outputs.output import Output
from sts_lib.outputs.publishing import restore_earlier
from sts_lib.storage.paths import remove
from sts_lib.tables.finding import TABLE_SUFFIXES
from sts_lib.tables.writing import TEXT_WRITERS

log = logging.getLogger(__name__)

_LOCK = "lock"


@contextmanager
def claim(output: Output) -> Iterator[None]:
    """Hold the work folder. It is removed afterwards if it holds nothing."""
    if not output.is_text and re.search(rf"(?i)\.({TABLE_SUFFIXES}|gz|zip)$", output.path.name):
        log.warning(
            "%s will be a folder of Parquet files. For one text file, end its name in one of %s. "
            "For one JSON array, add --output-format json.",
            output.shown,
            ", ".join(TEXT_WRITERS),
        )
    work = output.work
    work.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        lock = filelock.FileLock(work / _LOCK, timeout=0) if isinstance(work, Path) else None
        try:
            if lock:
                lock.acquire()
        except filelock.Timeout:
            raise StsError(
                f"Another run is writing {output.shown}. Wait for it, or name another output."
            ) from None
        # After the lock is closed: NFS keeps a deleted file for as long as it is open.
        stack.callback(_remove_if_empty, output)
        if lock:
            stack.callback(lock.release)
        restore_earlier(output)
        try:
            yield
        finally:
            with suppress(OSError):  # The next run tries again.
                restore_earlier(output)


def clear_work(output: Output) -> None:
    """Remove all that runs have left, and first the description, without which nothing counts."""
    remove(output.work / "job.json")
    for child in list(output.work.iterdir()) if output.work.is_dir() else ():
        if child.name != _LOCK:
            remove(child)


def _remove_if_empty(output: Output) -> None:
    with suppress(OSError):
        if all(child.name == _LOCK for child in output.work.iterdir()):
            remove(output.work)
