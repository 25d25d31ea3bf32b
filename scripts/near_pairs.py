"""Pairs that nearly say the same, for teachers to label: real ones, and with a word replaced."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sts_lib.english.piece_counts import piece_counts
from sts_lib.lexicon.folder import open_part, part_files
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists

Pair = tuple[str, str]
WORD = re.compile(r"(?<![\w'’-])[a-z]{2,}(?![\w'’-])")
NEAREST_TEXTS, NEAREST_WORDS = 3, 12
FEWEST_USES = 8
"""A word that is rarer in the texts is neither replaced nor a replacement."""


def _unit_vectors(texts: Sequence[str]) -> np.ndarray:
    vectors = Vectors.from_part(open_part("vectors", part_files()))
    sums = piece_counts(texts, vectors) @ (vectors.rows * vectors.scales[:, None])
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6)


def _nearest(vectors: np.ndarray, rows: Sequence[int], count: int) -> Iterator[list[int]]:
    """For each of the rows, the others that are nearest to it, in order."""
    for start in range(0, len(rows), 500):
        block = rows[start : start + 500]
        for row, cosines in zip(block, vectors[block] @ vectors.T, strict=True):
            cosines[row] = -1
            best = np.argpartition(-cosines, count)[:count]
            yield best[np.argsort(-cosines[best])].tolist()


def neighbours(texts: Sequence[str], count: int) -> list[Pair]:
    """Random texts, each with one of its nearest others."""
    chance = random.Random(0)
    rows = chance.sample(range(len(texts)), count)
    nearest = _nearest(_unit_vectors(texts), rows, NEAREST_TEXTS)
    return [
        (texts[row], texts[chance.choice(near)]) for row, near in zip(rows, nearest, strict=True)
    ]


def cluster_mates(rows: Sequence[dict[str, Any]], count: int) -> list[Pair]:
    """Two of Tatoeba's sentences that share a translation, from each of some clusters."""
    clusters, chance = defaultdict(list), random.Random(0)
    for row in rows:
        clusters[row["cluster"]].append(row["text"])
    mates = (chance.sample(texts, 2) for texts in clusters.values() if len(texts) > 1)
    # Most differ by a contraction alone, which teaches nothing.
    pairs = [(a, b) for a, b in mates if len(set(WORD.findall(a)) ^ set(WORD.findall(b))) > 3]
    return chance.sample(pairs, min(count, len(pairs)))


def replacements(texts: Sequence[str], wordnet: Any, count: int) -> list[Pair]:
    """Texts, each against itself with one word replaced by a synonym or by a word near it.

    Words are drawn evenly, not by their frequency, so that the teachers judge many.
    """
    stop = set(WordLists.from_part(open_part("word_lists", part_files())).stop)
    uses = Counter(word for text in texts for word in WORD.findall(text))
    words = sorted(word for word, n in uses.items() if n >= FEWEST_USES and word not in stop)
    nearest = _nearest(_unit_vectors(words), list(range(len(words))), NEAREST_WORDS)
    near = {word: [words[n] for n in row] for word, row in zip(words, nearest, strict=True)}
    holders, chance = defaultdict(list), random.Random(0)
    for text in texts:
        for word in WORD.findall(text):
            holders[word].append(text)
    pairs: dict[Pair, None] = {}
    for word in chance.choices(words, [uses[word] ** 0.4 for word in words], k=2 * count):
        synonyms = [
            name.replace("_", " ")
            for synset in wordnet.synsets(word)[:2]
            if word in synset.lemma_names()
            for name in synset.lemma_names()
            if all(uses[part] for part in name.split("_"))
        ]
        pool = synonyms if synonyms and chance.random() < 0.4 else near[word]
        if others := [other for other in pool if other[:4] != word[:4]]:
            text = min(chance.choices(holders[word], k=3), key=len)
            pairs[text, re.sub(rf"\b{word}\b", chance.choice(others), text, count=1)] = None
    return list(pairs)[:count]
