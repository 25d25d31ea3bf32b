"""Passing JSON rows on as they were written, so that an output has its input's shape.

A table gives every object every key, and one type for each. Written back from a table, a chat
would gain null keys, and a message whose content is a list might become a string.
"""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from sts_lib.outputs.job import Job, earlier_run
from sts_lib.storage.paths import is_table_name
from sts_lib.tables.formats.jsonlines import JsonLines
from sts_lib.tables.layout import AS_WRITTEN
from sts_lib.tables.sources import Source


def passing_rows_on(job: Job, addresses: Sequence[str]) -> tuple[Job, list[pa.Schema]]:
    """Give the job to run, and the columns of its table that each output is to start with."""
    table = job.table
    outputs = [
        job.to.output(job.engine.locate(address), is_main=index == 0)
        if not is_table_name(address)
        else None
        for index, address in enumerate(addresses)
    ]
    is_json = [output is not None and output.suffix in (".jsonl", ".json") for output in outputs]
    sources = tuple(filter(None, map(_keeping_lines, table.sources)))
    # An unfinished run of an older release has read its rows without their lines.
    earlier = earlier_run(outputs[0]) if job.to.resume and outputs[0] else None
    lacks_lines = earlier is not None and AS_WRITTEN not in earlier.get("columns", [AS_WRITTEN])
    if len(sources) < len(table.sources) or not any(is_json) or lacks_lines:
        return job, [table.schema] * len(outputs)
    line = pa.field(AS_WRITTEN, pa.large_binary())
    folders = dict.fromkeys(name for source in sources for name in source.partitions)
    as_written = pa.schema([line, *map(table.schema.field, folders)])
    job = replace(job, table=replace(table, sources=sources, schema=table.schema.append(line)))
    return job, [as_written if each else table.schema for each in is_json]


def _keeping_lines(source: Source) -> Source | None:
    layout = source.layout
    if isinstance(layout, JsonLines):
        return replace(source, layout=replace(layout, keeps_lines=True))
    return None
