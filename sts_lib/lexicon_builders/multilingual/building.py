"""From translations, a pretrained vocabulary and English vectors to the part."""

from typing import Any

import numpy as np
from scipy import sparse

from sts_lib.english.piece_counts import piece_counts
from sts_lib.lexicon.multilingual import (
    ENGLISH,
    MOST_GLOSSES,
    Uses,
    multilingual_part,
)
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon_builders.multilingual import uses
from sts_lib.lexicon_builders.multilingual.entries import Counted, Pieces, choose_entries, pieces_of
from sts_lib.lexicon_builders.multilingual.translations import Translations
from sts_lib.lexicon_builders.multilingual.vectors import descend, starting_vectors
from sts_lib.models.model import load_fitted, stored_model
from sts_lib.models.stages.tuning import tuned_parts

ENGLISH_MODEL = "softalign-2"
"""The other languages follow its tuned vectors."""


def build_multilingual(
    translations: Translations, pieces: Pieces, credit: Credit, most_entries: int
) -> Part:
    model = stored_model(load_fitted(ENGLISH_MODEL))
    english = Vectors.from_part(tuned_parts(model.parts, model.arrays)["vectors"])
    lists = WordLists.from_part(model.parts["word_lists"])
    table = english.rows * english.scales[:, None]
    known = zip(english.entries.texts(), table, strict=True)
    english_words = {word: row for word, row in known if word.isascii() and word.isalpha()}
    pieces, words = choose_entries(pieces, translations.texts, list(english_words), most_entries)
    entries = [*pieces.entries, *words]
    counted = Counted.of(translations.texts, entries)

    # A whole word is fitted as its pieces and a row of its own, so it teaches its pieces too.
    made_of = sparse.block_array(
        [
            [sparse.eye_array(len(pieces.entries)), None],
            [pieces_of(words, pieces.entries), sparse.eye_array(len(words))],
        ],
        format="csr",
        dtype=np.float32,
    )
    texts = counted.text_words @ counted.word_entries
    texts = sparse.vstack([texts, pieces_of(list(english_words), entries)], "csr") @ made_of
    sentences = piece_counts(translations.english, english) @ table
    targets = np.vstack([sentences, *english_words.values()], dtype=np.float32)
    target_of = np.concatenate([translations.english_of, np.arange(len(sentences), len(targets))])
    rows = np.pad(starting_vectors(pieces, english_words), ((0, len(words)), (0, 0)))
    descend(texts, targets, target_of, rows)
    vectors = made_of @ rows
    found, priors, glosses = _uses(translations, counted, entries, made_of, vectors, lists)
    return multilingual_part(entries, vectors, found, priors, glosses, credit)


def _uses(
    translations: Translations,
    counted: Counted,
    entries: list[str],
    made_of: Any,
    vectors: np.ndarray,
    lists: WordLists,
) -> tuple[Uses, dict[str, float], dict[str, bool]]:
    """Return the uses, each language's prior of negation, and which glosses are names."""
    is_one_entry = np.diff(counted.word_entries.indptr) == 1
    whole_words = (counted.text_words @ (counted.word_entries * is_one_entry[:, None])).sign()
    in_english = whole_words[-len(translations.english) :]
    often = in_english.sum(axis=0) * [entry.isalpha() for entry in entries]
    gloss_entries = np.argsort(-often, kind="stable")[: min(MOST_GLOSSES - 1, (often > 0).sum())]
    # The first gloss stands for none, so it gets an empty column.
    with_glosses = sparse.hstack([in_english[:, :1] * 0, in_english[:, gloss_entries]], "csr")
    gloss_vectors = vectors[[0, *gloss_entries]]
    verdicts, usages, priors = uses.denials(translations.english, lists), [], {}
    for language in dict.fromkeys([ENGLISH, *sorted(set(translations.languages.tolist()))]):
        rows = np.flatnonzero(translations.languages == language)
        texts = counted.text_words[rows] @ counted.word_entries
        english_of = translations.english_of[rows]
        weights, priors[language] = uses.negation_weights(texts @ made_of, verdicts[english_of])
        if language == ENGLISH:
            glosses = np.zeros(len(entries), np.uint16)
            glosses[gloss_entries] = 1 + np.arange(len(gloss_entries))
        else:
            glosses = uses.best_glosses(
                whole_words[rows], with_glosses[english_of], vectors, gloss_vectors
            )
        usages.append(uses.Usage(texts.sum(axis=0), made_of @ weights, glosses))
    names = uses.names_in(translations.english)
    is_name = {"": False} | {entries[entry]: entries[entry] in names for entry in gloss_entries}
    return uses.stored_uses(usages), priors, is_name
