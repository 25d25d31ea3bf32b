"""The run record: what was run, on what, and where every row went."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from sts_lib.counting import counted
from sts_lib.errors import StsError
from sts_lib.tables.files import File
from sts_lib.tables.layout import EMPTY, Skipped
from sts_lib.tables.paths import AnyPath
from sts_lib.tables.sources import InputTable

VERSION = 1


@dataclass
class Counts:
    """rows_in = rows_scored + the problems + malformed_lines. An empty line is not a row."""

    rows_in: int = 0
    rows_scored: int = 0
    problems: dict[str, int] = field(default_factory=dict)
    malformed_lines: int = 0
    empty_lines: int = 0

    def add(self, other: "Counts") -> None:
        self.rows_in += other.rows_in
        self.rows_scored += other.rows_scored
        self.problems = dict(sorted((Counter(self.problems) + Counter(other.problems)).items()))
        self.malformed_lines += other.malformed_lines
        self.empty_lines += other.empty_lines

    def add_rows(self, rows_read: int, by_problem: Mapping[str | None, int]) -> None:
        """What was read and what came out are counted apart, and must agree."""
        if rows_read != (rows_out := sum(by_problem.values())):
            raise StsError(
                f"{rows_read:,} rows went in, but {rows_out:,} came out. "
                "If an input changed during the run, run it again."
            )
        problems = {problem: count for problem, count in by_problem.items() if problem}
        self.add(Counts(rows_read, by_problem.get(None, 0), problems))

    def add_skipped(self, lines: list[Skipped]) -> list[Skipped]:
        """Count the lines, and return the malformed ones."""
        malformed = [line for line in lines if line.reason != EMPTY]
        self.add(Counts(len(malformed), 0, {}, len(malformed), len(lines) - len(malformed)))
        return malformed

    def __str__(self) -> str:
        parts = [f"{self.rows_scored:,} scored"]
        parts += [f"{count:,} {problem}" for problem, count in self.problems.items()]
        if self.malformed_lines:
            parts.append(f"{self.malformed_lines:,} malformed")
        empty = f" (and {counted(self.empty_lines, 'empty line')})" if self.empty_lines else ""
        return f"{counted(self.rows_in, 'row')} in{empty}: {', '.join(parts)}"


def describe_job(
    command: str, model: str, engine: str, pairs: InputTable, options: Mapping[str, Any]
) -> dict[str, Any]:
    """All that decides a job's rows. A run is resumed only while this stays the same."""
    inputs = [
        {"path": str(file.path.resolve()), "bytes": file.size, "modified": file.modified}
        if isinstance(file, File)
        else {"path": file.name, "bytes": None, "modified": None}
        for source in pairs.sources
        for file in source.files
    ]
    reading = {"columns": list(pairs.columns), "limit": pairs.limit, **asdict(pairs.overrides)}
    return {
        "version": VERSION,
        "command": command,
        "model": model,
        "engine": engine,
        "options": {**reading, **options},
        "inputs": inputs,
    }


def difference(earlier: Mapping[str, Any], job: Mapping[str, Any]) -> str | None:
    """The first way in which a job is not an earlier one."""
    for key in ("version", "command", "model", "engine"):
        if earlier.get(key) != job[key]:
            return f"the {key} was {earlier.get(key)} and is now {job[key]}"
    for key, value in job["options"].items():
        if (was := earlier["options"].get(key)) != value:
            return f"the option {key} was {was!r} and is now {value!r}"
    before, now = ({file["path"]: file for file in run["inputs"]} for run in (earlier, job))
    for path in before | now:
        if before.get(path) != now.get(path):
            change = "is new" if path not in before else "changed" if path in now else "is gone"
            return f"the input {path} {change}"
    return None if list(before) == list(now) else "the inputs are in another order"


def write_json(path: AnyPath, content: Mapping[str, Any]) -> None:
    with path.open("wb") as stream:
        stream.write(json.dumps(content, indent=2).encode() + b"\n")


def read_json(path: AnyPath) -> dict[str, Any] | None:
    """None for a file that is missing, or was cut short by a kill."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        try:
            content = json.load(stream)
        except ValueError:
            return None
    return content if isinstance(content, dict) else None
