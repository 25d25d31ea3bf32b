"""Resume a run whose work folder has format version 1.

That kept whole input files in shards, each with a note, its parts and its malformed lines. A
finished shard becomes a split whose rows already have the model's columns, which steps then reuse.
"""

import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from sts_lib.engine.parts import read_part
from sts_lib.errors import StsError
from sts_lib.storage.json_files import read_json
from sts_lib.storage.paths import AnyPath, file_sizes
from sts_lib.tables.layout import EMPTY, Batch, Skipped
from sts_lib.tables.schemas import conform
from sts_lib.tables.sources import InputTable
from sts_lib.tables.splits import Split, splits_of


def sharded_job(work: AnyPath) -> dict[str, Any] | None:
    """Give the description of such a run, if it has finished a shard."""
    has_shard = (work / "shards" / "0.json").is_file()
    return read_json(work / "shards" / "job.json") if has_shard else None


def splits_after_shards(work: AnyPath, table: InputTable) -> list[Split]:
    """List the finished shards, if there are any, and then the splits of the other files."""
    if (job := sharded_job(work)) is None:
        return splits_of(table)
    options, folder = job["options"], work / "shards"
    if job["engine"] == "spark" and (options.get("drop_duplicates") or options.get("best")):
        raise StsError(
            f"An earlier version of sts left the unfinished run in {work}, with its rows out of "
            "order. Resume it with that version, or start again with --overwrite for --resume."
        )
    present, shards = file_sizes(folder / "parts"), []
    for number in itertools.count():
        note = read_json(folder / f"{number}.json")
        if note is None or not present.keys() >= set(note["parts"]):
            break
        size = sum(present[name] for name in note["parts"])
        shards.append(_Shard(folder, number, note, table.schema, size))
    rest = table.sources[sum(shard.note["sources"] for shard in shards) :]
    return [*shards, *(splits_of(replace(table, sources=rest)) if rest else ())]


@dataclass(frozen=True)
class _Shard:
    folder: AnyPath
    number: int
    note: Mapping[str, Any]
    schema: pa.Schema
    size: int
    is_portable = True

    def read(self) -> Iterator[Batch]:
        skipped = [Skipped(0, EMPTY, "")] * self.note["counts"]["empty_lines"]
        if self.note["counts"]["malformed_lines"]:
            with (self.folder / f"{self.number}.malformed").open("rb") as stream:
                skipped += [Skipped(**json.loads(line)) for line in stream]
        yield Batch(self.schema.empty_table(), skipped)
        for name in self.note["parts"]:
            for rows in read_part(self.folder / "parts" / name):
                added = (field for field in rows.schema if field.name not in self.schema.names)
                yield Batch(conform(rows, pa.schema([*self.schema, *added])), [])
