"""The scoring step."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.models.protocol import PairModel, annotation_schema
from sts_lib.runs.engine import Step
from sts_lib.runs.naming import name_columns
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)

ENGLISH_COVERAGE = 0.75
"""A column of English has about 0.95, even if it is scientific, and one of Spanish about 0.55."""


def scoring_step(
    model: PairModel, beside: Sequence[str], *, details: bool, prefix: str | None
) -> Step:
    """`beside` names the input's columns, which the new ones must not replace."""
    said = annotation_schema(model.details if details else ())
    prefix, names = name_columns(said.names, beside, prefix)
    schema = pa.schema(zip(names, said.types, strict=True))
    return Step(model, partial(_annotate, details, names), schema, prefix)


def _annotate(details: bool, names: list[str], model: PairModel, a: Any, b: Any) -> pa.Table:
    return model.annotate(a, b, details=details).rename_columns(names)


def warn_unless_english(model: PairModel, pairs: InputTable) -> None:
    if "coverage" not in model.details:
        return
    for name in dict.fromkeys(pairs.columns):
        texts = pairs.first_rows[name]
        coverage = pc.mean(model.annotate(texts, texts)["coverage"]).as_py()
        if coverage is not None and coverage < ENGLISH_COVERAGE:
            log.warning(
                "The model reads English, and knows only %.0f%% of the words in the first rows of "
                "%r, so its scores may mean little. For Spanish there is --translate.",
                100 * coverage,
                name,
            )
