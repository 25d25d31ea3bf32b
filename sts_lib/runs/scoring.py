"""The scoring step."""

import logging
from collections.abc import Sequence
from functools import partial

from sts_lib.models import Model
from sts_lib.models.model import annotation_schema
from sts_lib.runs.engine import Step
from sts_lib.tables.columns import choose_prefix

log = logging.getLogger(__name__)


def scoring_step(model: Model, beside: Sequence[str], *, details: bool, prefix: str | None) -> Step:
    """`beside` names the input's columns, which the new ones must not replace."""
    schema = annotation_schema(details)
    compute = partial(Model.annotate, details=details)
    return Step(model, compute, schema, choose_prefix(schema.names, beside, prefix))
