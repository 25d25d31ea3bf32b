"""Warns of an encoder that gives even unrelated texts a high score."""

import logging
from collections import Counter

import numpy as np

from sts_lib.counts import counting_into
from sts_lib.models.transformers.scoring import Encoder
from sts_lib.pair_model import PairModel
from sts_lib.tables.columns import texts_of
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)

USUAL_THRESHOLD, NEAR, LEAST_HIGH_SCORE = 3.5, 1, 2.5
FEWEST_PAIRS, MOST_PAIRS = 4, 16


def warn_of_high_baseline(model: PairModel, table: InputTable, threshold: float | None) -> None:
    """Score each of some first rows against a distant one, which is most likely unrelated."""
    texts = texts_of(table.first_rows, table.columns)[0]
    half = len(texts) // 2
    if not isinstance(model, Encoder) or half < FEWEST_PAIRS:
        return
    rows = np.linspace(0, half - 1, min(half, MOST_PAIRS), dtype=int)
    with counting_into(Counter()):
        scores = model.score(texts.take(rows), texts.take(rows + half))
    threshold, typical = threshold or USUAL_THRESHOLD, np.median(np.nan_to_num(scores))
    if typical >= max(threshold - NEAR, LEAST_HIGH_SCORE):
        log.warning(
            "%s gives unrelated texts of the first rows about %.1f, so a threshold of %g says "
            "little. Find one for this model with `sts calibrate`.",
            model.name,
            typical,
            threshold,
        )
