"""Training on either engine, which holds each pair's features and at most a sample of the text."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_lib.engine.in_process import InProcess
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import LabelledSet, MalformedLines, SetSource, decoded
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.measuring import measure
from sts_lib.evaluation.overlap import pair_hashes
from sts_lib.features.feature_set import FeatureSet
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.fitted_features import FittedFeatures
from sts_lib.models.storage import StoredModel
from sts_lib.tables.files import File
from sts_lib.training.reader import MOST_READER_PAIRS
from sts_lib.training.trainer import Featurized, Trainer
from sts_lib.training.tuning import MOST_PAIRS

log = logging.getLogger(__name__)


def train(engine: Engine, trainer: Trainer, sources: Sequence[SetSource]) -> StoredModel:
    """Tuning and the reader learn from text, so they first read a sample in this process."""
    recipe, features_of = trainer.recipe, partial(_features, engine, trainer, sources)
    if not (recipe.tuning or recipe.reader):
        return trainer.fit(Featurized(features_of(recipe.features), {}))
    sample = _sample(sources, MOST_READER_PAIRS if recipe.reader else MOST_PAIRS)
    first = trainer.featurize(sample.sets, engine.threads if isinstance(engine, InProcess) else 1)
    if sample.is_whole or not first.arrays:
        return trainer.fit(first)
    fitted = "The vectors were tuned" + (", and the reader fitted," if recipe.reader else "")
    log.info("%s on a sample of %d pairs.", fitted, sum(map(len, sample.sets)))
    sets = features_of(FittedFeatures(recipe, ArrayFile.of(first.arrays)))
    for every, sampled in zip(sets, first.sets, strict=True):
        _take_cross_fitted(every, sampled.where(sampled.has_label & sampled.has_values))
    return trainer.fit(Featurized(sets, first.arrays))


def _features(
    engine: Engine, trainer: Trainer, sources: Sequence[SetSource], features: FeatureSet
) -> list[MeasuredSet]:
    names = trainer.recipe.candidates()
    featurizer = Featurizer(features, trainer.parts, names)
    return [measure(engine, source, featurizer, len(names)) for source in sources]


def _take_cross_fitted(every: MeasuredSet, sampled: MeasuredSet) -> None:
    """The tuned vectors have seen the sample's labels, so its pairs keep their own features."""
    keys, first = np.unique(sampled.hashes.sum(axis=1), return_index=True)
    wanted = every.hashes.sum(axis=1)
    rows = np.isin(wanted, keys) & every.has_values
    every.values[rows] = sampled.values[first[np.searchsorted(keys, wanted[rows])]]


class _Sample(NamedTuple):
    sets: list[LabelledSet]
    is_whole: bool


def _sample(sources: Sequence[SetSource], most: int) -> _Sample:
    """The pairs with the lowest hashes, so that repeats go in or out together."""
    held: list[tuple[SetSource, pa.Table, np.ndarray]] = []
    limit, malformed = None, {source.name: MalformedLines() for source in sources}
    for source in sources:
        for rows, skipped, *_ in source.pairs.read():
            malformed[source.name](skipped)
            texts = [decoded(rows[name]) for name in source.pairs.columns]
            held.append((source, rows, pair_hashes(*texts).sum(axis=1)))
            keys = np.concatenate([keys for _, _, keys in held])
            if len(keys) > most:
                limit = min(np.partition(keys, most)[most], limit or np.iinfo(np.uint64).max)
            if limit is not None:
                held = [
                    (of, rows.filter(keys < limit), keys[keys < limit]) for of, rows, keys in held
                ]
    files = (file for each in sources for file in each.pairs.files)
    if limit is not None and not all(isinstance(file, File) for file in files):
        raise StsError(
            f"Over {most:,} pairs are read twice by this recipe, so name files, not a pipe."
        )
    for name, lines in malformed.items() if limit is None else ():
        lines.tell(name)
    sets = [each.of_rows([rows for of, rows, _ in held if of is each]) for each in sources]
    return _Sample(sets, limit is None)
