"""The `sts filter` that keeps what the page counts, less the rules, which the page adds."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from sts_lib.errors import StsError
from sts_lib.jobs.scoring.annotating import Annotator
from sts_lib.outputs.output import Output
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.files import File, Stream
from sts_lib.tables.sources import InputTable

_UNWRITABLE = re.compile("[\0\r\ud800-\udfff]")
"""A page cannot hold these, and so cannot give them back."""


@dataclass(frozen=True)
class Command:
    lines: Sequence[str] = ()
    """What they keep adds up to the page's count. There are none if no command would keep it.

    Each ends with the start of its output's name, which the page completes from the rules.
    """
    note: str = ""


def are_read_alike(tables: Sequence[InputTable], annotators: Sequence[Annotator]) -> bool:
    """Whether one job on all the inputs would read and score the same rows as a job on each."""
    if len(tables) == 1:
        return True
    files = [file for table in tables for file in table.files]
    distinct = {str(file.path.resolve()) for file in files if isinstance(file, File)}
    return (
        len(distinct) == len(files)
        and all(table.limit is None and not table.overrides.aligned for table in tables)
        and all((x.schema, x.columns) == (tables[0].schema, tables[0].columns) for x in tables)
        and all(annotator == annotators[0] for annotator in annotators)
    )


def filter_command(
    program: str,
    groups: Sequence[Sequence[str]],
    options: Sequence[str],
    tables: Sequence[InputTable],
    folder: AnyPath,
) -> Command:
    """A line for each group of inputs. Each has a new output, in `folder` if that can be."""
    pipes = [file for table in tables for file in table.files if isinstance(file, Stream)]
    if any(pipe.name != "standard input" for pipe in pipes):
        return Command(note="An input was a pipe, which cannot be read again. Save it as a file.")
    lines = []
    for inputs, output in zip(groups, _new_outputs(folder, tables, len(groups)), strict=True):
        names = [f"./{name}" if re.match("-.", name) else name for name in inputs]
        lines.append(shlex.join([program, "filter", *names, *options, "-o", output]))
    if any(map(_UNWRITABLE.search, lines)):
        return Command(note="A name has a character that a page cannot hold. Rename it.")
    notes = ["Run it in the folder where the report was made. The output is named after the rules."]
    if program != "sts":
        notes.append("Put the same options of spark-submit before the job's name.")
    if pipes:
        notes.append("Pipe the same rows in.")
    if len(lines) > 1:
        notes.append("The inputs were read one by one, so each has a line. Their counts add up.")
    return Command(lines, " ".join(notes))


def _new_outputs(folder: AnyPath, tables: Sequence[InputTable], number: int) -> list[str]:
    while (above := _above(folder)) and _is_read(folder, tables):
        folder = above
    return list(map(str, islice(_unused_paths(folder), number)))


def _above(folder: AnyPath) -> AnyPath | None:
    if str(folder.resolve().parent) == str(folder.resolve()):
        return None
    return folder / ".." if isinstance(folder, Path) else folder.parent


def _is_read(folder: AnyPath, tables: Sequence[InputTable]) -> bool:
    """Whether it is an input or lies in one, so that it can hold no output."""
    try:
        for table in tables:
            Output(next(_unused_paths(folder))).refuse_inputs(table)
    except StsError:
        return True
    return False


def _unused_paths(folder: AnyPath) -> Iterator[AnyPath]:
    """Yield `kept`, `kept2` and so on, but none with which an output or its work folder starts."""
    names = [child.name for child in folder.iterdir()] if folder.is_dir() else []
    used = {name.removeprefix("_").partition("-")[0] for name in names}
    starts = ("kept" if n == 1 else f"kept{n}" for n in count(1))
    return (folder / start for start in starts if start not in used)
