"""A summary as a page."""

import base64
import hashlib
import json
import zlib
from collections.abc import Sequence
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from sts_lib.counts import counted
from sts_lib.english.translation import Translator
from sts_lib.evaluation.labels import GOOD
from sts_lib.jobs.report import tables
from sts_lib.jobs.report.agreement import Gold
from sts_lib.jobs.report.command import Command
from sts_lib.jobs.report.examples import examples_of
from sts_lib.jobs.report.mined import Mined
from sts_lib.jobs.report.sliders import Slider
from sts_lib.jobs.report.summary import UNKNOWN_WORDS, Summary
from sts_lib.jobs.scoring.language import ENGLISH_COVERAGE
from sts_lib.models.explain import markup
from sts_lib.models.model import Model, stored_model
from sts_lib.models.naming import is_transformer
from sts_lib.models.transformers.composite import describer_of
from sts_lib.pair_model import PairModel, flags_among, name_in

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("counting.js", "charts.js", "examples.js", "inputs.js", "controls.js")
"""They run as one module, in this order."""
_FOREIGN_SHARE = 0.15
"""Of pairs with a low coverage. English corpora have up to a twentieth."""


class Subject(NamedTuple):
    """What the page is about."""

    inputs: Sequence[str]
    columns: Sequence[str]
    score_column: str | None
    limit: int | None
    golds: Sequence[Gold]
    mined: Mined | None
    command: Command
    malformed_lines: int


def render(
    summary: Summary,
    subject: Subject,
    sliders: tuple[Slider, ...],
    model: PairModel,
    translator: Translator | None,
) -> str:
    grid, samples = summary.grid, examples_of(summary.samples, sliders, model, translator)
    examples = list({x.row["key"]: x for sample in samples.values() for x in sample}.values())
    explained = [each.explanation for each in examples if each.explanation]
    words = max((len(each.words_a) + len(each.words_b) for each in explained), default=0)
    overall = reduce(add, summary.agreements.values()) if summary.agreements else None
    floor = _mined_floor(subject, model)

    environment = _environment()
    environment.globals |= {
        "summary": summary,
        "subject": subject,
        "sliders": sliders,
        "model": model,
        "translator": translator,
        "scored": grid.total,
        "flags": flags_among(model.details),
        "english_coverage": ENGLISH_COVERAGE,
    }
    card = vars(environment.get_template("example.html").module)["card"]
    cards = [{"levels": each.row["levels"], "html": card(each)} for each in examples]
    script = "\n".join((_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS)
    return environment.get_template("page.html").render(
        samples=samples,
        bands=tables.bands_of(grid, sliders[0], samples.get("bands", [])),
        score_by_overlap=tables.score_by_overlap(grid, sliders),
        with_a_conflict=tables.with_a_conflict(grid),
        conflicts_lower=any(each.lowered_from for each in examples),
        is_foreign=summary.pairs_with[UNKNOWN_WORDS] > _FOREIGN_SHARE * grid.total,
        has_words=words > 0,
        has_costs=any(each.differences for each in explained),
        overall=overall if overall and overall.pairs else None,
        good=GOOD,
        is_a_transformer=is_transformer(model.signature),
        **_reading_of(model, subject),
        floor=floor,
        first_stop=_first_stop(sliders[0], floor),
        key=Markup(markup.KEY),
        style=Markup(markup.style(words)),
        script=Markup(script),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        settings={"shape": grid.shape, "sliders": list(map(_settings, sliders))},
        packed_grid=_base64(grid.packed()),
        packed_cards=_base64(zlib.compress(json.dumps(cards).encode())),
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "counted": counted,
        "number": "{:.12g}".format,
        "name": name_in,
        "of": _percent,
        "paragraph": lambda text: Markup(markup.paragraph(text)),
    }
    return environment


def _percent(part: int, whole: int) -> str:
    """Only none is 0%, and only all is 100%. counting.js does the same."""
    share = 100 * part / (whole or 1)
    return "<0.1%" if 0 < share < 0.1 else ">99.9%" if 99.9 < share < 100 else f"{share:.1f}%"


def _reading_of(model: PairModel, subject: Subject) -> dict[str, bool]:
    """Say what the scores mean. A model that was adapted from another has the same recipe."""
    first = describer_of(model)
    is_own = subject.score_column is None and not is_transformer(model.signature)
    recipe = stored_model(first).recipe.table if is_own and isinstance(first, Model) else {}
    return {
        "gives_verdicts": recipe.get("learner", {}).get("method") == "verdicts",
        "skips_shared": recipe.get("features") == {"set": "alignment", "version": 3},
    }


def _mined_floor(subject: Subject, model: PairModel) -> float | None:
    """The score under which pairs are absent, if that is on the page's scale."""
    mined = subject.mined
    if mined and mined.models == (model.signature,) and subject.score_column is None:
        return mined.min_score
    return None


def _first_stop(score: Slider, floor: float | None) -> int:
    """At 4 out of 5, or where the mined pairs start."""
    under = sum(stop <= floor for stop in score.stops) - 1 if floor else 0
    return max(score.steps * 4 // 5, under)


def _settings(slider: Slider) -> dict[str, Any]:
    return {**vars(slider), "digits": slider.digits}


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
