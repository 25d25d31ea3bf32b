"""Compute new columns from a row's two texts: a model's, or a recipe's features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from sts_lib.features.featurizer import Featurizer
from sts_lib.jobs.scoring.naming import name_columns
from sts_lib.pair_model import PairModel, annotation_schema, details_given
from sts_lib.tables.columns import choose_prefix
from sts_lib.text.pairs import PROBLEMS, Pairs, text_columns


@dataclass(frozen=True)
class NewColumns:
    """`compute(model, a, b)` is given the texts as Arrow arrays of bytes, and gives `schema`."""

    model: Any
    compute: Callable[[Any, Any, Any], pa.Table]
    schema: pa.Schema
    prefix: str = ""

    @property
    def names(self) -> list[str]:
        return [self.prefix + name for name in self.schema.names]

    def after(self, columns: pa.Schema) -> pa.Schema:
        """Give the schema of these columns followed by the new ones."""
        return pa.schema([*columns, *zip(self.names, self.schema.types, strict=True)])


def score_columns(
    model: PairModel, beside: Sequence[str], *, details: bool, prefix: str | None
) -> NewColumns:
    """`beside` names the input's columns, which the new ones must not replace."""
    said = annotation_schema(details_given(model, details))
    prefix, names = name_columns(said.names, beside, prefix)
    schema = pa.schema(zip(names, said.types, strict=True))
    return NewColumns(model, partial(_annotate, details, names), schema, prefix)


def _annotate(details: bool, names: list[str], model: PairModel, a: Any, b: Any) -> pa.Table:
    return model.annotate(a, b, details=details).rename_columns(names)


def feature_columns(
    featurizer: Featurizer, beside: Sequence[str], prefix: str | None
) -> NewColumns:
    features = [(name, pa.float32()) for name in featurizer.names]
    schema = pa.schema([*features, ("problem", pa.string())])
    prefix = choose_prefix(schema.names, beside, prefix)
    return NewColumns(featurizer, partial(_featurize, schema), schema, prefix)


def _featurize(schema: pa.Schema, featurizer: Featurizer, a: Any, b: Any) -> pa.Table:
    pairs = Pairs.of(*text_columns(a, b))
    columns = [pa.array(column, mask=pairs.problems > 0) for column in featurizer.of_pairs(pairs).T]
    return pa.table([*columns, pa.array(PROBLEMS).take(pairs.problems)], schema=schema)
