"""A summary as a page."""

import base64
import hashlib
from collections.abc import Sequence
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from markupsafe import Markup

from sts_lib.counting import counted
from sts_lib.evaluation.sampling import Drawn
from sts_lib.models import Model
from sts_lib.models.drawing import alignment_picture, colour_key
from sts_lib.models.protocol import flags_among
from sts_lib.report.summary import BANDS, SCORE_EDGES, Summary
from sts_lib.text.translation import Translator

_FILES = Path(__file__).parent


class Subject(NamedTuple):
    """What the page is about. `command` is the `sts filter` that its sliders complete."""

    inputs: Sequence[str]
    scores: str
    command: str
    malformed_lines: int


def render(summary: Summary, subject: Subject, model: Model, translator: Translator | None) -> str:
    def example(row: Drawn) -> dict[str, Any]:
        texts = [row.a, row.b]
        if translator:
            english = translator.in_english([row.a], [row.b])
            texts = [side[0].as_py().decode(errors="replace") for side in english]
        explanation = model.explain(*texts)
        picture = Markup(alignment_picture(explanation))  # which escapes the words itself
        return {"row": row, "conflicts": explanation.conflicts, "picture": picture}

    by_score = summary.grid.sum(axis=(0, 2))
    bands = {
        (low, high): by_score[(low <= SCORE_EDGES) & ((high > SCORE_EDGES) | (high == 5))].sum()
        for low, high in BANDS
    }
    # The first overlap and the last score are single values, and join their neighbours.
    cells = np.add.reduceat(summary.grid.sum(axis=0), range(0, 100, 5))
    cells = np.add.reduceat(cells, [0, *range(3, 21, 2)], axis=1)
    script = (_FILES / "page.js").read_text("utf-8")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FILES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "counted": counted, "example": example}
    return environment.get_template("page.html").render(
        summary=summary,
        subject=subject,
        scored=int(by_score.sum()),
        grid=summary.grid.tolist(),
        histogram=np.add.reduceat(by_score, range(100)).tolist(),
        score_by_overlap=cells.tolist(),
        bands=bands,
        flags=flags_among(model.details),
        overall=reduce(add, summary.agreements.values()) if summary.agreements else None,
        colour_key=colour_key(),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
