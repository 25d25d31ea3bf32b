"""A filter from start to end.

Every row is first judged by itself, in shards that can be resumed. Then the engine sifts those.
"""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Any, Self

from sts_lib.counting import counted
from sts_lib.errors import StsError
from sts_lib.runs.checkpoints import move_parts, new_attempt
from sts_lib.runs.job import Job, tell_of_changes
from sts_lib.runs.output import Output
from sts_lib.runs.record import Counts, read_json
from sts_lib.runs.sieve import Sieve
from sts_lib.tables.paths import AnyPath, remove


@dataclass(frozen=True)
class Outcome:
    """counts.rows_in = kept + the rejected + counts.malformed_lines."""

    counts: Counts
    kept: int
    rejected: dict[str, int]

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(Counts(**record["counts"]), record["kept"], record["rejected"])

    def __str__(self) -> str:
        total = self.counts.rows_in
        malformed = (
            {"malformed": self.counts.malformed_lines} if self.counts.malformed_lines else {}
        )
        lines = {**malformed, **self.rejected, "kept": self.kept}
        width = len(f"{total:,}")
        rows = (f"{n:>{width},}  {n / max(total, 1):6.1%}  {name}" for name, n in lines.items())
        return "\n".join([f"{counted(total, 'row')} in", *rows])


def run_filter(job: Job, sieve: Sieve, kept_address: str, rejected_address: str | None) -> Outcome:
    with ExitStack() as stack:
        kept, checkpoints = stack.enter_context(job.claim(kept_address))
        if earlier := job.already_done(kept, checkpoints):
            return Outcome.from_record(earlier)
        outputs = [(kept, sieve.columns)]
        if rejected_address is not None:
            if kept.overlaps(Output(job.engine.locate(rejected_address))):
                raise StsError("--rejected and -o need separate places, neither inside the other.")
            rejected, _ = stack.enter_context(job.claim(rejected_address))
            outputs.append((rejected, (*sieve.columns, sieve.shown_reason)))
            _require_room(job, rejected)
        counts = job.compute(kept, checkpoints)

        attempts = [new_attempt(output.work) for output, _ in outputs]
        found = job.engine.sift(checkpoints.parts_folder, sieve, *attempts)
        Counts().add_rows(counts.rows_in - counts.malformed_lines, found)
        by_reason = {why: found[why] for why in sieve.reasons if found[why]}
        outcome = Outcome(counts, found[None], by_reason)
        guarded = sum(
            output.stage(
                _gathered(attempt),
                list(names),
                {
                    **job.description,
                    **asdict(outcome),
                    "holds": "kept" if output is kept else "rejected",
                },
                guard=job.to.formula_guard,
                malformed=checkpoints.malformed_files if output is kept else (),
            )
            for (output, names), attempt in zip(outputs, attempts, strict=True)
        )
        kept.require_room(overwrite=job.to.overwrite)  # again, since hours may have passed
        for output, _ in outputs[1:]:
            _require_room(job, output)
        for output, _ in reversed(outputs):  # The kept rows come last, and so mark the end.
            output.publish()
    tell_of_changes(kept, counts, guarded)
    return outcome


def _require_room(job: Job, rejected: Output) -> None:
    """A run that was stopped between its two outputs may replace its own rejected rows."""
    record = read_json(rejected.record) if job.to.resume else None
    if record and not job.to.overwrite:
        job.require_same(record)
    rejected.require_room(overwrite=job.to.overwrite or bool(record))


def _gathered(attempt: AnyPath) -> AnyPath:
    folder = attempt.parent / "sifted"
    remove(folder)
    move_parts(attempt, folder)
    return folder
