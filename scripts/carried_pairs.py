"""multilingual-1's training pairs, other than SemEval's. All are model-labelled.

softalign-2 scores two English texts, and the score is carried to their translations. One side of
each such pair was kept from the vectors, so that the learner meets words as it will in use.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from edited_pairs import Labelled, edited_pairs
from parallel_text import FOR_THE_LEARNER, ParallelText
from public_data import Row, sentences

import sts_lib
from sts_lib.lexicon_builders.wordnet import open_wordnet

TEACHER = "softalign-2"
TRANSLATION = 4.9
"""The label of a text and its translation."""
POOLS = (1, 8, 200, 3000)
"""A text meets its nearest among all of its language's texts, or among one in so many."""
ENGLISH_PAIRS, EDITS = 20_000, 12_000
BY_MEANING = {"same": (4.8, 5), "nearly": (4, 4.4), "different": (0, 3.2)}
"""The teacher's score is brought between the two that a pair's label allows."""


class CarriedPairs:
    def __init__(self, parallel: ParallelText) -> None:
        self._parallel, self._data = parallel, parallel.data
        self._teacher, self._chance = sts_lib.load(TEACHER), Random(0)
        self._held = parallel.rows(FOR_THE_LEARNER)

    def write(self) -> list[Path]:
        within, across = self._neighbours()
        sets = {
            "translations": self._translations(),
            "neighbours": within,
            "neighbours-across": across,
            "edits-across": self._edits(),
            "corpora": self._corpora(),
            "same-meaning": self._same_meaning(),
        }
        return [self._file(f"multilingual-1-{name}", pairs) for name, pairs in sets.items()]

    def _file(self, name: str, pairs: Sequence[Labelled]) -> Path:
        a, b, scores = zip(*pairs, strict=True)
        path = self._data.work / f"{name}.parquet"
        pq.write_table(
            pa.table({"sentence1": a, "sentence2": b, "score": np.round(scores, 2)}), path
        )
        return path

    @cached_property
    def _versions(self) -> dict[str, list[str]]:
        """The translations of each English text that was kept from the vectors."""
        versions = defaultdict(list)
        for row in self._held:
            versions[row["english"]].append(row["text"])
        return versions

    def _another_version(self, row: Row) -> str:
        """Draw the English text, or now and then its translation into some other language."""
        others = [text for text in self._versions[row["english"]] if text != row["text"]]
        if others and self._chance.random() < 0.3:
            return self._chance.choice(others)
        return str(row["english"])

    def _translations(self) -> list[Labelled]:
        return [(row["text"], self._another_version(row), TRANSLATION) for row in self._held[::4]]

    def _neighbours(self) -> tuple[list[Labelled], list[Labelled]]:
        """Pair each text with a near one, in its own language or in English, by turns."""
        pairs = list(self._near_rows())
        scores = self._teacher.score(
            *([x["english"] for x in side] for side in zip(*pairs, strict=True))
        )
        scored = list(zip(pairs, scores.tolist(), strict=True))
        within = [(a["text"], b["text"], score) for (a, b), score in scored[::2]]
        return within, [(a["text"], b["english"], score) for (a, b), score in scored[1::2]]

    def _near_rows(self) -> Iterator[tuple[Row, Row]]:
        held, others = defaultdict(list), defaultdict(list)
        for by_language, rows in ((held, self._held), (others, self._parallel.for_the_vectors)):
            for row in rows:
                by_language[row["language"]].append(row)
        for language, rows in held.items():
            ours, theirs = (
                self._teacher.embed([row["english"] for row in side])
                for side in (rows, others[language])
            )
            for row, cosines in zip(rows, ours @ theirs.T, strict=True):
                step = self._chance.choices(POOLS, (5, 2, 1, 1))[0]
                first = self._chance.randrange(step)
                yield row, others[language][first + step * cosines[first::step].argmax()]

    def _edits(self) -> list[Labelled]:
        """Pair a translation with its English text after an edit, which may be harmless."""
        texts = [text for text in self._versions if 20 < len(text) < 220]
        with open_wordnet(self._data.wordnet) as wordnet:
            edited = edited_pairs(texts, [(x, x, 5.0) for x in texts], wordnet, EDITS)
            return [
                (self._chance.choice(self._versions[a]), b, min(score, TRANSLATION))
                for a, b, score in edited
                if a in self._versions
            ]

    def _scored(self, rows: Sequence[Row]) -> list[tuple[Row, float]]:
        rows = self._chance.sample(rows, ENGLISH_PAIRS)
        rows = [row for row in rows if self._parallel.may_learn_from(*sentences([row]))]
        scores = self._teacher.score(sentences(rows)[::2], sentences(rows)[1::2])
        return list(zip(rows, scores.tolist(), strict=True))

    def _corpora(self) -> list[Labelled]:
        scored = self._scored(self._data.usable_rows)
        return [(row["sentence1"], row["sentence2"], score) for row, score in scored]

    def _same_meaning(self) -> list[Labelled]:
        rows = [row for row in self._data.table("same-meaning") if row["part"] == "train"]
        return [
            (row["sentence1"], row["sentence2"], np.clip(score, *BY_MEANING[row["label"]]))
            for row, score in self._scored(rows)
        ]
