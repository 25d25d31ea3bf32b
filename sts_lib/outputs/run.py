"""A command's stages are given a run, to which they hand their rows and counts."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from typing import Any

from sts_lib.counts import counted, tell_model_counts
from sts_lib.engine.parts import Parts
from sts_lib.engine.protocol import Step
from sts_lib.engine.stages import Stages, WriteStage, Written
from sts_lib.errors import StsError
from sts_lib.outputs.publishing import Contents
from sts_lib.outputs.record import Counts, require_all_rows
from sts_lib.storage.paths import writing_whole
from sts_lib.tables.files import File
from sts_lib.tables.layout import NOTICE, Skipped
from sts_lib.tables.sources import InputTable
from sts_lib.tables.splits import Split

log = logging.getLogger(__name__)

_NOTICES_SHOWN = 5
_CHECKED_FROM_BYTES = 1 << 20
"""A smaller file is read by one task, so a change cannot leave it half old and half new."""


@dataclass(frozen=True)
class Run:
    """A run is one attempt at a job. Its last stage writes the outputs' parts to `targets`."""

    stages: Stages
    table: InputTable
    splits: Mapping[int, Split]
    targets: Sequence[Parts]
    description: Mapping[str, Any]
    tells_lines: bool = False
    """A table has no place for the malformed lines of its input, so they are shown."""

    MALFORMED = "malformed.jsonl"

    def read_input(
        self,
        name: str,
        step: Step,
        targets: Sequence[Parts],
        *,
        read_as: Callable[[Split], Split] = lambda split: split,
        holds_rows: bool = False,
    ) -> tuple[WriteStage, dict[str, Any]]:
        """Run the first stage, whose step counts each row's `problem`, and give a record too.

        A stage that `holds_rows` leaves it to a later one to pass them on to the outputs.
        """
        step = replace(step, first_rows=self.table.first_rows)
        splits = {number: read_as(split) for number, split in self.splits.items()}
        stage = self.stages.write(name, step, splits, targets)
        return stage, self.record_of(stage)

    def record_of(self, stage: WriteStage) -> dict[str, Any]:
        """Check that the stage which read the input has all of it, and count its rows."""
        require_same_files(self.table)
        require_all_rows(self.table.known_rows or stage.counts["rows"], stage.counts["rows"])
        counts = Counts.of(stage.counts, self._save_malformed(stage))
        told = tell_translated(stage.counts) | tell_model_counts(stage.counts)
        return {**self.description, "counts": asdict(counts), **told}

    def _save_malformed(self, stage: WriteStage) -> int:
        malformed, notices, stream = 0, 0, None
        with ExitStack() as stack:
            for line in stage.skipped():
                if not line.is_malformed:
                    if (notices := notices + 1) <= _NOTICES_SHOWN:
                        tell_skipped(line)
                    continue
                if self.tells_lines:
                    tell_skipped(line)
                path = self.stages.folder / self.MALFORMED
                stream = stream or stack.enter_context(writing_whole(path))
                malformed += 1
                entry = {key: getattr(line, key) for key in ("file", "line", "reason", "text")}
                text = json.dumps(entry, ensure_ascii=False) + "\n"
                stream.write(text.encode(errors="backslashreplace"))
        if notices > _NOTICES_SHOWN:
            log.warning("The same goes for %s.", counted(notices - _NOTICES_SHOWN, "more line"))
        return malformed


def require_same_files(table: InputTable) -> None:
    for file in table.files:
        if isinstance(file, File) and file.size >= _CHECKED_FROM_BYTES:
            now = File.at(file.path.parent / file.path.name)  # and not the listing's status
            if now.size != file.size or abs(now.modified - file.modified) >= 1:
                raise StsError(f"{file.name} changed during the run. Run it with --overwrite.")


def contents_of(written: Written, record: Mapping[str, Any]) -> Contents:
    parts = written.parts
    sizes = {parts.name(number): size for number, size in written.sizes.items()}
    record = {**record, "guarded_cells": written.guarded_cells}
    return Contents(record, sizes, parts.schema.names, parts.formula_guard)


def tell_skipped(line: Skipped) -> None:
    if line.is_malformed:
        log.warning("%s:%d is malformed (%s): %r", line.file, line.line, line.reason, line.text)
    else:
        log.warning("%s:%d %s", line.file, line.line, line.reason.removeprefix(NOTICE))


def tell_translated(counts: Counter[str]) -> dict[str, Any]:
    """Log how many texts went to the translator, and give that for the record."""
    if not (texts := counts["texts"]):
        return {}
    sent = counts["translated_texts"]
    log.info(
        "%s of %s were taken for Spanish, and translated.", f"{sent:,}", counted(texts, "text")
    )
    return {"translated": {"texts": texts, "sent": sent}}


def tell_guarded(cells: int) -> None:
    if cells:
        log.warning(
            "Put ' before %s that a spreadsheet would run (--no-formula-guard turns this off).",
            counted(cells, "cell"),
        )
