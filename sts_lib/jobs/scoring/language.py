"""Warn of text in a language that the model does not read."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow.compute as pc

from sts_lib.english.translation import Translator
from sts_lib.lexicon.multilingual import languages_among
from sts_lib.models.model import MULTILINGUAL_MODEL, Model, stored_model
from sts_lib.models.transformers.composite import describer_of
from sts_lib.pair_model import PairModel, name_of
from sts_lib.tables.columns import texts_of
from sts_lib.tables.sources import InputTable
from sts_lib.text.pairs import text_column

log = logging.getLogger(__name__)

ENGLISH_COVERAGE = 0.75
"""A column of English has about 0.95, even if it is scientific, and one of Spanish about 0.55."""
MOST_TEXTS, MOST_BYTES, CLEAR_LOG_ODDS = 100, 1000, 5
"""So many texts are judged, by their starts. One counts as foreign only at these odds."""
_SAME_LANGUAGE = {"no": "nb"}


def warn_of_language(model: PairModel, pairs: InputTable, translator: Translator | None) -> None:
    """Judge the first rows, as the model will be given them."""
    describer = describer_of(model)
    parts = stored_model(describer).parts if isinstance(describer, Model) else {}
    languages = languages_among(parts)
    if not languages and "coverage" not in model.details:  # which only a model of English has
        return
    sides: Sequence[Any] = texts_of(pairs.first_rows, pairs.columns)
    if translator:
        sides = translator.in_english(*(side[:MOST_TEXTS] for side in sides))
    columns = dict(zip(pairs.columns, sides, strict=True))
    if languages:
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        identifier = LanguageIdentifier.from_model_file(MODEL_FILE)  # It is big, so it is not kept.
        for name, texts in columns.items():
            _warn_unless_among(languages, describer, name, texts, identifier)
    else:
        for name, texts in columns.items():
            _warn_unless_english(describer, name, texts, translator is not None)


def _warn_unless_english(model: PairModel, column: str, texts: Any, translated: bool) -> None:
    coverage = pc.mean(model.annotate(texts, texts)["coverage"]).as_py()
    if coverage is not None and coverage < ENGLISH_COVERAGE:
        log.warning(
            "The model reads English, and knows only %.0f%% of the words in the first rows of %r, "
            "so its scores may mean little. For many languages there is --model %s. %s",
            100 * coverage,
            column,
            MULTILINGUAL_MODEL,
            "--translate is for Spanish alone."
            if translated
            else "For Spanish there is --translate.",
        )


def _warn_unless_among(
    languages: list[str], model: PairModel, column: str, texts: Any, identifier: Any
) -> None:
    starts = [text[:MOST_BYTES] for text in text_column(texts[:MOST_TEXTS]).to_pylist() if text]
    foreign: Counter[str] = Counter()
    for start in starts:
        ranked = [(_SAME_LANGUAGE.get(code, code), x) for code, x in identifier.rank(start)]
        known = max((x for code, x in ranked if code in languages), default=float("-inf"))
        if ranked[0][1] - known >= CLEAR_LOG_ODDS and ranked[0][0] != "zxx":  # That is no language.
            foreign[ranked[0][0]] += 1
    if 3 * foreign.total() > len(starts):
        log.warning(
            "%s does not know the language of %.0f%% of the first rows of %r, most often %r, so "
            "its scores may mean little. It knows %s. For others, name a multilingual encoder.",
            name_of(model),
            100 * foreign.total() / len(starts),
            column,
            foreign.most_common(1)[0][0],
            ", ".join(languages),
        )
