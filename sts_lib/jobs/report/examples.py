"""The sampled pairs as the page shows them: with their figures, and explained by the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import accumulate
from typing import Any

import pyarrow as pa
from markupsafe import Markup

from sts_lib.english.translation import Translator
from sts_lib.jobs.report.samples import MOST_BYTES
from sts_lib.jobs.report.sliders import Slider
from sts_lib.jobs.report.spread import Spread
from sts_lib.jobs.report.summary import GOOD_LABEL, LABEL_AXIS
from sts_lib.models.explain.findings import Findings
from sts_lib.models.explain.markup import marked_pair, plain_pair
from sts_lib.pair_model import PairModel

Row = dict[str, Any]

MOST_WORK, FEWEST_EXAMPLES = 4000**2, 64
"""To explain a pair takes about the square of its bytes, up to _LONG. So a corpus of long texts has
fewer examples, and no page takes long."""
_LONG = 1000


@dataclass(frozen=True)
class Example:
    row: Row
    figures: dict[str, str]
    """By slider. Each is rounded away from being kept, so that 3.996 is never shown as 4.00."""
    pair: Markup
    explanation: Findings | None
    originals: tuple[str, ...]
    """The texts, if `pair` has their translations."""
    is_cut: bool

    @property
    def label(self) -> str:
        """As it was written, and then what that means."""
        if math.isnan(label := self.row["label"]):
            return ""
        written = _text(self.row["written_label"]).strip()[:24]
        verdict = "good" if self.row["levels"][LABEL_AXIS] == GOOD_LABEL else "not good"
        is_plain = label in (0, 5) or written.startswith(f"{label:.6g}"[:4])
        return f"{written}: {verdict}" if is_plain else f"{written}, or {label:.3g} of 5: {verdict}"

    @property
    def has_the_models_score(self) -> bool:
        own = self.explanation.score if self.explanation else None
        return own is not None and abs(own - float(self.row["score"])) < 1e-4

    @property
    def lowered_from(self) -> float | None:
        found = self.explanation
        if not found or found.score is None or found.score_before_conflicts is None:
            return None
        is_lowered = self.has_the_models_score and found.score_before_conflicts > found.score + 0.01
        return found.score_before_conflicts if is_lowered else None


def examples_of(
    samples: Mapping[str, Spread],
    sliders: tuple[Slider, ...],
    model: PairModel,
    translator: Translator | None,
) -> dict[str, list[Example]]:
    """By sample. A pair that is in several is one object."""
    drawn = {name: _rows(spread.rows, sliders) for name, spread in sorted(samples.items())}
    explain = getattr(model, "explain", None)
    rows = _affordable(drawn) if explain else [row for rows in drawn.values() for row in rows]
    rows = list({row["key"]: row for row in rows}.values())
    written = [(_text(row["a"]), _text(row["b"])) for row in rows]
    read = _in_english(written, translator) if translator else written
    examples = {}
    for row, originals, texts in zip(rows, written, read, strict=True):
        found = explain(*texts) if explain and not _is_cut(row) else None
        notes = [_origin(row, side) for side in "ab"]
        is_marked = found is not None and (found.words_a or found.words_b)
        pair = marked_pair(found, notes) if found and is_marked else plain_pair(*texts, notes)
        examples[row["key"]] = Example(
            row,
            {slider.column: _rounded(row[slider.column], slider) for slider in sliders},
            Markup(pair),  # which has escaped the texts
            found,
            originals if originals != texts else (),
            _is_cut(row),
        )
    return {
        name: [examples[row["key"]] for row in rows if row["key"] in examples]
        for name, rows in drawn.items()
    }


def _rows(table: pa.Table, sliders: tuple[Slider, ...]) -> list[Row]:
    """A figure becomes its shortest decimal, so that the float32 for 4.2 is not under 4.2."""
    for name in (slider.column for slider in sliders):
        table = table.drop_columns(name).append_column(name, table[name].cast(pa.string()))
    return table.to_pylist()


def _affordable(drawn: Mapping[str, list[Row]]) -> list[Row]:
    """The same share of each sample's first rows."""
    turns = [(n / len(rows), row) for rows in drawn.values() for n, row in enumerate(rows)]
    rows = list({row["key"]: row for _, row in sorted(turns, key=lambda x: x[0])}.values())
    work = accumulate(min(len(row["a"]) + len(row["b"]), _LONG) ** 2 for row in rows)
    return rows[: max(sum(total <= MOST_WORK for total in work), FEWEST_EXAMPLES)]


def _in_english(pairs: list[tuple[str, str]], translator: Translator) -> list[tuple[str, str]]:
    sides = translator.in_english([a for a, _ in pairs], [b for _, b in pairs])
    a, b = ([text.decode(errors="replace") for text in side.to_pylist()] for side in sides)
    return list(zip(a, b, strict=True))


def _is_cut(row: Row) -> bool:
    return max(len(row["a"]), len(row["b"])) > MOST_BYTES


def _text(cell: bytes | None) -> str:
    cell = cell or b""
    return cell[:MOST_BYTES].decode(errors="ignore") + ("…" if len(cell) > MOST_BYTES else "")


def _origin(row: Row, side: str) -> str:
    file, number = (_text(row.get(f"{part}_{side}")) for part in ("file", "row"))
    return ", ".join(filter(None, [file, number and f"row {number}"]))


def _rounded(figure: str | None, slider: Slider) -> str:
    number = Decimal(figure or "NaN")
    if not number.is_finite() or abs(number) >= 10**15:
        return figure or "none"
    step = Decimal(10) ** -slider.digits
    return str(number.quantize(step, ROUND_FLOOR if slider.is_floor else ROUND_CEILING))
