"""Warn of text that is not English."""

import logging
from collections.abc import Sequence
from typing import Any

import pyarrow.compute as pc

from sts_lib.english.translation import Translator
from sts_lib.models.transformers.composite import describer_of
from sts_lib.pair_model import PairModel
from sts_lib.tables.columns import texts_of
from sts_lib.tables.sources import InputTable

log = logging.getLogger(__name__)

ENGLISH_COVERAGE = 0.75
"""A column of English has about 0.95, even if it is scientific, and one of Spanish about 0.55."""
MULTILINGUAL_ENCODER = "encoder:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def warn_unless_english(model: PairModel, pairs: InputTable, translator: Translator | None) -> None:
    """Judge the first rows, as the model will be given them."""
    if "coverage" not in model.details:  # which only a model of English has
        return
    sides: Sequence[Any] = texts_of(pairs.first_rows, pairs.columns)
    if translator:
        sides = translator.in_english(*(side[:100] for side in sides))
    for name, texts in dict(zip(pairs.columns, sides, strict=True)).items():
        coverage = pc.mean(describer_of(model).annotate(texts, texts)["coverage"]).as_py()
        if coverage is not None and coverage < ENGLISH_COVERAGE:
            log.warning(
                "The model reads English, and knows only %.0f%% of the words in the first rows of "
                "%r, so its scores may mean little. %s For many languages there is --model %s.",
                100 * coverage,
                name,
                "--translate is for Spanish alone."
                if translator
                else "For Spanish there is --translate.",
                MULTILINGUAL_ENCODER,
            )
