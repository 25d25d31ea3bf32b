"""Stopping a job at a chosen point."""

import itertools
from contextlib import contextmanager
from unittest import mock

from sts_lib.engine import stages


@contextmanager
def ctrl_c_at_split(count):
    """Ctrl-C comes as this many splits, of any stage, are done. Yields the splits' counter."""
    write, calls = stages._write_split, itertools.count()

    def write_or_stop(*arguments):
        if next(calls) == count:
            raise KeyboardInterrupt
        return write(*arguments)

    with mock.patch.object(stages, "_write_split", write_or_stop):
        yield calls
