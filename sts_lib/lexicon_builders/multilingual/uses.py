"""Learns from translations how a language uses each entry: how often, to deny, and for what."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sts_lib.english.sentences import IMPLIED_NEGATOR, NEGATOR, Tagger
from sts_lib.english.words import ALIASES
from sts_lib.lexicon.multilingual import NEGATION_STEPS, NO_GLOSS, WHOLE_SHARE, Uses
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.text.plain import as_texts
from sts_lib.text.vocabulary import Vocabulary

LEAST_SHARE, FEWEST_USES = 0.05, 3
"""A use is stored if it has this share, or is this frequent and differs from the commonest use."""
GLOSS_SHARE, GLOSS_AGREEMENT, GLOSS_TEXTS = 0.2, 0.5, 2
"""A gloss is in this share and this many of a word's translations, and has a vector this near."""
NEGATION_FREEDOM = 1.0
"""The inverse of the L1 penalty. Under it, few entries get any weight."""
NEVER = -10.0
AFFIRMS, DENIES, UNCLEAR = 0, 1, -1
_INNER_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z]{2,}\b")


class Usage(NamedTuple):
    """One language's use of the entries. Each array has an item for each entry."""

    counts: np.ndarray
    negations: np.ndarray
    glosses: np.ndarray


def denials(english: Sequence[str], lists: WordLists) -> np.ndarray:
    """Say of each text whether it denies. One with a word such as `fail` or `only` is unclear."""
    vocabulary = Vocabulary(split_compounds=True, aliases=ALIASES)
    tagger = Tagger(vocabulary, lists)
    sentences = tagger.tag(vocabulary.tokenize(as_texts(english)))
    offsets, words = sentences.tokens.offsets, sentences.tokens.words

    def has(flags: np.ndarray) -> np.ndarray:
        return np.diff(np.concatenate([[0], np.cumsum(flags != 0)])[offsets]) > 0

    unclear = has(tagger.classes.take(words, mode="clip") & (IMPLIED_NEGATOR | NEGATOR))
    return np.where(has(sentences.roles & NEGATOR), DENIES, np.where(unclear, UNCLEAR, AFFIRMS))


def negation_weights(texts: Any, verdicts: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit the log odds that a text's translation denies. Return the weights and the intercept."""
    from sklearn.linear_model import LogisticRegression

    clear, weights = np.flatnonzero(verdicts != UNCLEAR), np.zeros(texts.shape[1], np.float32)
    if len(set(verdicts[clear])) < 2:
        return weights, NEVER
    used = np.unique(texts.indices)
    texts = texts[clear][:, used]
    texts.indices, texts.indptr = texts.indices.astype(np.int32), texts.indptr.astype(np.int32)
    fitted = LogisticRegression(
        C=NEGATION_FREEDOM, l1_ratio=1, solver="liblinear", intercept_scaling=10, random_state=0
    ).fit(texts, verdicts[clear])
    weights[used] = fitted.coef_[0]
    return weights, float(fitted.intercept_[0])


def best_glosses(
    texts: Any, translations: Any, vectors: np.ndarray, gloss_vectors: np.ndarray
) -> np.ndarray:
    """Return each entry's gloss. The matrices say which entries and glosses each text has.

    Two vectors agree in length as well as in direction, or a verb's gloss would be its pronoun.
    """
    together = (texts.T @ translations).tocoo()
    shares = together.data / texts.sum(axis=0)[together.row]
    often = (shares >= GLOSS_SHARE) & (together.data >= GLOSS_TEXTS)
    entries, glosses = together.row[often], together.col[often]
    x, y = vectors[entries], gloss_vectors[glosses]
    agreements = 2 * (x * y).sum(axis=1) / ((x * x + y * y).sum(axis=1) + 1e-9)
    order = np.argsort(shares[often] * agreements**2, kind="stable")
    order = order[agreements[order] >= GLOSS_AGREEMENT]
    best = np.full(len(vectors), NO_GLOSS, np.uint16)
    best[entries[order]] = glosses[order]  # The last one stays.
    return best


def names_in(english: Sequence[str]) -> set[str]:
    """Return the words that mostly have a capital inside a sentence, in lower case."""
    cased = (text for text in english if not text.islower())
    counts = Counter(word for text in cased for word in _INNER_WORD.findall(text))
    return {x.lower() for x, count in counts.items() if count > 3 * counts[x.lower()]}


def stored_uses(usages: Sequence[Usage]) -> Uses:
    counts, negations, glosses = (np.stack(arrays, axis=1) for arrays in zip(*usages, strict=True))
    negations = np.rint(NEGATION_STEPS * negations).clip(-127, 127).astype(np.int8)
    rates, seen = counts / counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
    shares = rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-30)
    commonest = np.arange(len(shares))[:, None], shares.argmax(axis=1)[:, None]
    differs = (glosses != glosses[commonest]) | (negations != negations[commonest])
    is_stored = (shares >= LEAST_SHARE) | (differs & (counts >= FEWEST_USES))
    is_stored[commonest] = seen > 0
    entries, languages = np.nonzero(is_stored)
    order = np.lexsort((-shares[entries, languages], entries))
    kept = entries[order], languages[order]
    sure = shares[kept] * (seen / (seen + 1))[kept[0], 0]  # One sighting proves little.
    return Uses(
        np.concatenate([[0], np.cumsum(is_stored.sum(axis=1))]),
        kept[1].astype(np.uint8),
        np.rint(WHOLE_SHARE * sure).astype(np.uint8),
        negations[kept],
        glosses[kept],
    )
