"""Printing an output that a job must write whole before its first row is known."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sts_lib.outputs.destination import Destination
from sts_lib.outputs.output import writing


@contextmanager
def address_or_printed(to: Destination) -> Iterator[str]:
    """Give the output's address, or else that of a CSV file, which is printed afterwards."""
    if to.address is not None:
        yield to.address
        return
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        path = Path(folder, "rows.csv")
        yield str(path)
        with path.open("rb") as rows, writing("to standard output"):
            shutil.copyfileobj(rows, sys.stdout.buffer)
            sys.stdout.buffer.flush()
