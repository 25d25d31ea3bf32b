"""Read a JSON array of objects, as JSON Lines whose line n is its item n."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from sts_lib.errors import StsError
from sts_lib.tables.files import stream_of
from sts_lib.tables.formats.jsonlines import JsonLines
from sts_lib.tables.formats.lines import Lines
from sts_lib.tables.layout import Block


@dataclass(frozen=True)
class JsonArray(JsonLines):
    """The whole array is held in memory. `stored` describes the file, and `lines` its items."""

    stored: Lines

    @classmethod
    def inspect(cls, content: bytes, stored: Lines) -> "JsonArray":
        lines = b"".join(_item_lines(io.BytesIO(content), stored))
        items = JsonLines.infer(lines, Lines("utf-8", False), 0)
        return cls(items.lines, items.inferred, 0, stored.notes, stored)

    def read(self, *streams: BinaryIO) -> Iterator[Block]:
        return super().read(stream_of(_item_lines(streams[0], self.stored)))


def _item_lines(stream: BinaryIO, lines: Lines) -> Iterator[bytes]:
    try:
        items = json.loads(stream.read().decode(lines.encoding, "sts-mark").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise StsError(
            f"it is a JSON array that is broken, or too long for a pipe ({error}). "
            "Mend it, or save it with an object a line."
        ) from error
    texts = (json.dumps(item, ensure_ascii=False) for item in items)
    return (text.encode(errors="backslashreplace") + b"\n" for text in texts)
