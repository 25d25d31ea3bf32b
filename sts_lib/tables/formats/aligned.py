"""Read two line-aligned files, where line n of one pairs with line n of the other."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa

from sts_lib.errors import StsError
from sts_lib.tables.formats.lines import Lines, count_lines, one_row_a_line
from sts_lib.tables.layout import BATCH_BYTES, BATCH_ROWS, Block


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
            sum(map(count_lines, side.blocks(stream)))
            for side, stream in zip(self.sides, streams, strict=True)
        )
        if a != b:
            raise _mismatch(a, b)

    def first_rows(self, *heads: BinaryIO) -> pa.Table:
        a, b = (list(self._sentences(*side)) for side in zip(self.sides, heads, strict=True))
        count = min(len(a), len(b), 500)
        return self._block(a[:count], b[:count]).rows

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        pairs = itertools.zip_longest(*map(self._sentences, self.sides, streams))
        done, above = self.skip, self.skip
        while True:
            a: list[str] = []
            b: list[str] = []
            size = 0
            for first, second in itertools.islice(pairs, BATCH_ROWS):
                if first is None or second is None:
                    shorter = done + len(a)
                    longer = shorter + 1 + sum(1 for _ in pairs)
                    raise _mismatch(*((shorter, longer) if first is None else (longer, shorter)))
                a.append(first)
                b.append(second)
                if (size := size + len(first) + len(second)) > BATCH_BYTES:
                    break
            if not a:
                return
            yield self._block(a, b).below(above)
            done, above = done + len(a), 0

    def _sentences(self, side: Lines, stream: BinaryIO) -> Iterator[str]:
        for text in side.texts(stream, self.skip):
            yield from text.replace("\r\n", "\n")[:-1].split("\n")

    def _block(self, a: list[str], b: list[str]) -> Block:
        try:
            return Block(pa.table([a, b], schema=self.schema), len(a))
        except UnicodeEncodeError:
            faults = [
                self.sides[0].undecodable(line, "\t".join(pair))
                for line, pair in enumerate(zip(a, b, strict=True), 1)
            ]
        sound = [fault is None for fault in faults]
        columns = [list(itertools.compress(side, sound)) for side in (a, b)]
        skipped = one_row_a_line(filter(None, faults))
        return Block(pa.table(columns, schema=self.schema), len(a), skipped)


def _mismatch(a: int, b: int) -> StsError:
    return StsError(f"they have {a:,} and {b:,} lines. Aligned files must have the same number.")
