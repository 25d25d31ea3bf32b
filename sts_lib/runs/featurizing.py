"""The step that adds features."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from sts_lib.features.featurizer import Featurizer
from sts_lib.runs.engine import Step
from sts_lib.tables.columns import choose_prefix
from sts_lib.text.pairs import PROBLEMS, Pairs, text_columns


def featurizing_step(featurizer: Featurizer, beside: Sequence[str], prefix: str | None) -> Step:
    """`beside` names the input's columns, which the new ones must not replace."""
    schema = pa.schema(
        [*((name, pa.float32()) for name in featurizer.names), ("problem", "string")]
    )
    compute = partial(_compute, schema)
    return Step(featurizer, compute, schema, choose_prefix(schema.names, beside, prefix))


def _compute(schema: pa.Schema, featurizer: Featurizer, a: Any, b: Any) -> pa.Table:
    pairs = Pairs.of(*text_columns(a, b))
    columns = [pa.array(column, mask=pairs.problems > 0) for column in featurizer.of_pairs(pairs).T]
    return pa.table([*columns, pa.array(PROBLEMS).take(pairs.problems)], schema=schema)
