"""The scoring step."""

import logging
from collections.abc import Sequence
from functools import partial

import pyarrow.compute as pc

from sts_lib.models import Model
from sts_lib.models.model import annotation_schema
from sts_lib.runs.engine import Step
from sts_lib.tables.columns import choose_prefix
from sts_lib.tables.sources import PairTable

log = logging.getLogger(__name__)

ENGLISH_COVERAGE = 0.75
"""A column of English has about 0.95, even if it is scientific, and one of Spanish about 0.55."""


def scoring_step(model: Model, beside: Sequence[str], *, details: bool, prefix: str | None) -> Step:
    """`beside` names the input's columns, which the new ones must not replace."""
    schema = annotation_schema(details)
    compute = partial(Model.annotate, details=details)
    return Step(model, compute, schema, choose_prefix(schema.names, beside, prefix))


def warn_unless_english(model: Model, pairs: PairTable) -> None:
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
