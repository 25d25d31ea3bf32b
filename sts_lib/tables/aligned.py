"""Reading two line-aligned files, where line n of one pairs with line n of the other."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.tables.layout import BATCH_ROWS, Batch
from sts_lib.tables.lines import Lines


@dataclass(frozen=True)
class Aligned:
    """A blank line is a missing sentence, never skipped: that would shift every later pair."""

    sides: tuple[Lines, ...]
    skip: int
    schema = pa.schema([("sentence1", pa.string()), ("sentence2", pa.string())])

    @property
    def notes(self) -> tuple[str, ...]:
        return self.sides[0].notes or self.sides[1].notes

    def check(self, *streams: BinaryIO) -> None:
        """Count the lines first, since reading would show a mismatch only at the very end."""
        a, b = (
            sum(block.count("\n") for block in side.blocks(stream))
            for side, stream in zip(self.sides, streams, strict=True)
        )
        if a != b:
            raise _mismatch(a, b)

    def first_rows(self, *heads: BinaryIO) -> pa.Table:
        a, b = (list(self._sentences(*side)) for side in zip(self.sides, heads, strict=True))
        count = min(len(a), len(b), 500)
        return self._batch(a[:count], b[:count], 1).rows

    def read(self, *streams: BinaryIO) -> Iterator[Batch]:
        first, second = map(self._sentences, self.sides, streams)
        done = self.skip
        while True:
            a, b = (list(itertools.islice(side, BATCH_ROWS)) for side in (first, second))
            if len(a) != len(b):
                rests = (
                    sum(1 for _ in itertools.chain(*side)) for side in ((a, first), (b, second))
                )
                raise _mismatch(*(done + rest for rest in rests))
            if not a:
                return
            yield self._batch(a, b, done + 1)
            done += len(a)

    def _sentences(self, side: Lines, stream: BinaryIO) -> Iterator[str]:
        for block in side.blocks(stream, self.skip):
            yield from block.replace("\r\n", "\n")[:-1].split("\n")

    def _batch(self, a: list[str], b: list[str], first_line: int) -> Batch:
        try:
            return Batch(pa.table([a, b], schema=self.schema), [])
        except UnicodeEncodeError:
            faults = [
                self.sides[0].undecodable(line, "\t".join(pair))
                for line, pair in enumerate(zip(a, b, strict=True), first_line)
            ]
        sound = [fault is None for fault in faults]
        columns = [list(itertools.compress(side, sound)) for side in (a, b)]
        return Batch(pa.table(columns, schema=self.schema), list(filter(None, faults)))


def _mismatch(a: int, b: int) -> StsError:
    return StsError(f"they have {a:,} and {b:,} lines. Aligned files must have the same number.")
