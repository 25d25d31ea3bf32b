"""Read a file of one text a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa

from sts_lib.tables.formats.lines import Lines
from sts_lib.tables.layout import Block


@dataclass(frozen=True)
class PlainText:
    """Every line is a row, even a blank or undecodable one, so a row's number is its line's."""

    lines: Lines
    name: str
    skip: int
    notes: tuple[str, ...]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(self.name, pa.string())])

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        above = self.skip
        for data in self.lines.blocks(streams[0], self.skip):
            texts = pa.array(data.replace(b"\r\n", b"\n")[:-1].split(b"\n"), pa.binary())
            rows = pa.table([texts.view(pa.string())], schema=self.schema)
            yield Block(rows, len(rows)).below(above)
            above = 0
