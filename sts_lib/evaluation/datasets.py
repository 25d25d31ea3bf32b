"""Labelled pairs, from the SemEval organisers' folders and from the STS benchmark's files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from sts_lib.errors import StsError

_SEMEVAL_INPUT = re.compile(r"(STS\d*)\.input\.(.+)\.txt")


@dataclass(frozen=True)
class LabelledSet:
    name: str
    a: list[str]
    b: list[str]
    labels: np.ndarray
    """From 0 to 5; NaN for a pair that was not labelled."""

    def __len__(self) -> int:
        return len(self.labels)

    def where(self, keep: np.ndarray) -> Self:
        return replace(
            self,
            a=list(compress(self.a, keep)),
            b=list(compress(self.b, keep)),
            labels=self.labels[keep],
        )

    def labelled(self) -> Self:
        return self.where(~np.isnan(self.labels))


def joined(sets: Sequence[LabelledSet], name: str = "ALL") -> LabelledSet:
    a, b = ([text for each in sets for text in getattr(each, side)] for side in "ab")
    return LabelledSet(name, a, b, np.concatenate([each.labels for each in sets]))


def read_sets(paths: Iterable[Path]) -> list[LabelledSet]:
    """A folder gives each of its SemEval sets. Unlabelled pairs are kept, so that lines stay aligned."""
    sets = []
    for path in paths:
        if path.is_dir():
            files = sorted(file for file in path.iterdir() if _SEMEVAL_INPUT.fullmatch(file.name))
            if not files:
                raise StsError(f"{path} has no file named like STS.input.NAME.txt.")
            sets += map(_read_semeval, files)
        else:
            sets.append(
                _read_semeval(path)
                if _SEMEVAL_INPUT.fullmatch(path.name)
                else _read_benchmark(path)
            )
    return sets


def _read_semeval(path: Path) -> LabelledSet:
    prefix, _, name = path.stem.split(".", 2)
    gold_path = path.with_name(f"{prefix}.gs.{name}.txt")
    rows = _rows(path, 2)
    gold = _lines(gold_path) if gold_path.exists() else [""] * len(rows)
    if len(gold) != len(rows):
        raise StsError(f"{path} has {len(rows)} lines, but {gold_path} has {len(gold)}.")
    name = f"{path.resolve().parent.name}/{name.removeprefix('surprise.')}"
    return LabelledSet(
        name, [row[0] for row in rows], [row[1] for row in rows], _labels(gold, gold_path)
    )


def _read_benchmark(path: Path) -> LabelledSet:
    rows = _rows(path, 7)
    return LabelledSet(
        path.stem,
        [row[5] for row in rows],
        [row[6] for row in rows],
        _labels([row[4] for row in rows], path),
    )


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise StsError(f"Cannot read {path}: {error}.") from error


def _rows(path: Path, fields: int) -> list[list[str]]:
    """The organisers' files are split at tabs, and quote nothing."""
    rows = [line.split("\t") for line in _lines(path)]
    for number, row in enumerate(rows, 1):
        if len(row) < fields:
            raise StsError(
                f"Line {number} of {path} has {len(row)} tab-separated fields, where {fields} are needed."
            )
    return rows


def _labels(texts: Sequence[str], path: Path) -> np.ndarray:
    labels = np.full(len(texts), np.nan)
    for row, text in enumerate(texts):
        if text.strip():
            if not re.fullmatch(r"\s*\d+\.?\d*\s*", text) or float(text) > 5:
                raise StsError(
                    f"Line {row + 1} of {path} has the label {text!r}, which is not from 0 to 5."
                )
            labels[row] = float(text)
    return labels
