"""Read and write small JSON files, such as run records and receipts."""

import json
from collections.abc import Mapping
from typing import Any

from sts_lib.storage.paths import AnyPath, writing_whole


def write_json(path: AnyPath, content: Mapping[str, Any]) -> None:
    with writing_whole(path) as stream:
        stream.write(json.dumps(content, indent=2).encode() + b"\n")


def read_json(path: AnyPath) -> dict[str, Any] | None:
    """Give None for a file that is missing, or holds no JSON object."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        try:
            content = json.load(stream)
        except ValueError:
            return None
    return content if isinstance(content, dict) else None
