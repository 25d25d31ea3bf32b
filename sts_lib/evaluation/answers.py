"""Scores in SemEval's answer format: a file for each input file, and a score for each line."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import SetSource
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.storage.paths import require_room_for_file, write_whole

log = logging.getLogger(__name__)


def answer_files(sources: Sequence[SetSource], folder: Path, overwrite: bool) -> dict[str, Path]:
    """By set. STS.input.NAME.txt is answered in STS.output.NAME.txt."""
    files: dict[str, Path] = {}
    for source in sources:
        if not source.is_public:
            raise StsError(f"--answers is for SemEval's files. Use `sts score` for {source.name}.")
        name = Path(source.pairs.sources[0].files[0].name).name
        answered = ".input." in name
        path = folder / (name.replace(".input.", ".output.", 1) if answered else f"{name}.txt")
        if path in files.values():
            raise StsError(f"Two sets would be answered in {path}. Evaluate one year at a time.")
        require_room_for_file(path, overwrite)
        files[source.name] = path
    return files


def write_answers(scored: MeasuredSet, path: Path) -> None:
    if unscored := np.count_nonzero(~scored.has_values):
        log.warning("%s: the format needs a number, so %d unscored pairs have 0.", path, unscored)
    lines = (f"{score:.6f}\n" for score in np.nan_to_num(scored.values[:, 0]))
    write_whole(path, "".join(lines).encode())
