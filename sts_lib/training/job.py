"""Training on either engine, which holds each pair's features and at most a sample of the text."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from sts_lib.engine.in_process import InProcess
from sts_lib.engine.protocol import Engine
from sts_lib.evaluation.datasets import SetSource
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.measuring import measure
from sts_lib.features.feature_set import FeatureSet
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.fitted_features import FittedFeatures
from sts_lib.models.model import Model
from sts_lib.models.storage import StoredModel
from sts_lib.training.adapting import Adapter
from sts_lib.training.held_out import MOST_MEASURED_PAIRS, held_out_note
from sts_lib.training.text_sample import read_sample, rereadable
from sts_lib.training.trainer import Featurized, Trainer

log = logging.getLogger(__name__)


def train(
    engine: Engine,
    trainer: Trainer | Adapter,
    sources: Sequence[SetSource],
    before: Model | None = None,
) -> StoredModel:
    """The model's last note is its held-out figure, beside that of the model `before`."""
    sources = list(map(rereadable, sources))
    if isinstance(trainer, Adapter):
        model = trainer.fit(_measured(engine, sources, trainer.featurizer()))
    else:
        model = _fit_recipe(engine, trainer, sources)
    with _without_reading_messages():
        sample = read_sample(sources, MOST_MEASURED_PAIRS)
    note = held_out_note(model, before, trainer, sample.sets, _threads(engine))
    return replace(model, training=model.training | {"notes": [*model.training["notes"], note]})


def _fit_recipe(engine: Engine, trainer: Trainer, sources: Sequence[SetSource]) -> StoredModel:
    """The stages that learn from text first read a sample of it in this process."""
    recipe, features_of = trainer.recipe, partial(_features, engine, trainer, sources)
    if not recipe.text_stages:
        return trainer.fit(Featurized(features_of(recipe.features)))
    sample = read_sample(sources, max(stage.most_text_pairs for stage in recipe.text_stages))
    first = trainer.featurize(sample.sets, _threads(engine))
    if sample.is_whole or not first.arrays:
        return trainer.fit(first)
    count = sum(map(len, sample.sets))
    log.info("The stages that learn from text were fitted on a sample of %d pairs.", count)
    sets = features_of(FittedFeatures(recipe, ArrayFile.of(first.arrays)))
    for every, sampled in zip(sets, first.sets, strict=True):
        _take_cross_fitted(every, sampled.where(sampled.has_label & sampled.has_values))
    return trainer.fit(Featurized(sets, first.arrays))


def _features(
    engine: Engine, trainer: Trainer, sources: Sequence[SetSource], features: FeatureSet
) -> list[MeasuredSet]:
    featurizer = Featurizer(features, trainer.parts, trainer.recipe.candidates())
    return _measured(engine, sources, featurizer)


def _measured(
    engine: Engine, sources: Sequence[SetSource], featurizer: Featurizer
) -> list[MeasuredSet]:
    return [measure(engine, source, featurizer, len(featurizer.names)) for source in sources]


def _take_cross_fitted(every: MeasuredSet, sampled: MeasuredSet) -> None:
    """The tuned vectors have seen the sample's labels, so its pairs keep their own features."""
    keys, first = np.unique(sampled.hashes.sum(axis=1), return_index=True)
    wanted = every.hashes.sum(axis=1)
    rows = np.isin(wanted, keys) & every.has_values
    every.values[rows] = sampled.values[first[np.searchsorted(keys, wanted[rows])]]


def _threads(engine: Engine) -> int:
    return engine.threads if isinstance(engine, InProcess) else 1


@contextmanager
def _without_reading_messages() -> Iterator[None]:
    """The first reading has told of the malformed lines and of the labels' scale."""
    logger = logging.getLogger("sts_lib.evaluation")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
