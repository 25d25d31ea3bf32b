"""A run record says what was run, on what, and where every row went."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from sts_lib.counts import counted, counts_of
from sts_lib.errors import StsError
from sts_lib.storage.paths import is_remote
from sts_lib.tables.files import File, Stream
from sts_lib.tables.sources import InputTable

VERSION = 1


def require_all_rows(rows_in: int, rows_out: int) -> None:
    if rows_in != rows_out:
        raise StsError(
            f"{rows_in:,} rows went in, but {rows_out:,} came out. "
            "If an input changed during the run, run it again."
        )


@dataclass(frozen=True)
class Counts:
    """rows_in = rows_scored + the problems + malformed_lines. An empty line is not a row."""

    rows_in: int
    rows_scored: int
    problems: dict[str, int]
    malformed_lines: int
    empty_lines: int

    @classmethod
    def of(cls, counts: Counter[str], malformed_lines: int) -> Self:
        """Take the counts of a step that counted each row's `problem`."""
        problems = counts_of(counts, "problem")
        require_all_rows(counts["rows"], sum(problems.values()))
        scored, rows_in = problems.pop("", 0), counts["rows"] + malformed_lines
        return cls(rows_in, scored, problems, malformed_lines, counts["empty_lines"])

    def __str__(self) -> str:
        parts = [f"{self.rows_scored:,} scored"]
        parts += [f"{count:,} {problem}" for problem, count in self.problems.items()]
        if self.malformed_lines:
            parts.append(f"{self.malformed_lines:,} malformed")
        empty = f" (and {counted(self.empty_lines, 'empty line')})" if self.empty_lines else ""
        return f"{counted(self.rows_in, 'row')} in{empty}: {', '.join(parts)}"


def describe_job(
    command: str, model: str, engine: str, table: InputTable, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Describe all that decides a job's rows, and its engine, which does not."""
    reading = {"columns": list(table.columns), "limit": table.limit, **asdict(table.overrides)}
    return {
        "version": VERSION,
        "command": command,
        "model": model,
        "engine": engine,
        "options": {**reading, **options},
        "inputs": describe_files(table),
    }


def describe_files(table: InputTable) -> list[dict[str, Any]]:
    return list(map(_described, table.files))


def _described(file: File | Stream) -> dict[str, Any]:
    if isinstance(file, Stream):
        return {"path": file.name, "bytes": None, "modified": None}
    if not file.table:
        return {"path": str(file.path.resolve()), "bytes": file.size, "modified": file.modified}
    folder = file.table.address.folder
    return {"path": str(folder.resolve()) if folder else file.name, "version": file.table.version}


def _state(file: Mapping[str, Any]) -> Any:
    """Give a table's version, or a file's size and time, which a store keeps only to the second."""
    if "version" in file:
        return file["version"]
    return file["bytes"], int(file["modified"]) if is_remote(file["path"]) else file["modified"]


def difference(earlier: Mapping[str, Any], job: Mapping[str, Any]) -> str | None:
    """Name the first way in which a job is not an earlier one, which bars resuming it."""
    for key in ("version", "command", "model"):
        if earlier.get(key) != job[key]:
            return f"the {key} was {earlier.get(key)} and is now {job[key]}"
    for key, value in job["options"].items():
        if (was := earlier["options"].get(key)) != value:
            return f"the option {key} was {was!r} and is now {value!r}"
    before, now = ({file["path"]: _state(file) for file in run["inputs"]} for run in (earlier, job))
    for path in before | now:
        if before.get(path) != now.get(path):
            change = "is new" if path not in before else "changed" if path in now else "is gone"
            return f"the input {path} {change}"
    return None if list(before) == list(now) else "the inputs are in another order"
