"""softalign-3's training pairs, other than SemEval's.

A verdict is given as a score: 5 for the same, 4 for nearly the same, and 3 for different.
"""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, product
from pathlib import Path
from random import Random

import numpy as np
import pyarrow.parquet as pq
from edited_pairs import Labelled, edited_pairs
from notation_pairs import notation_pairs
from public_data import PublicData, sentences
from teacher_labels import as_people_judge, with_label, write_pairs
from wording_pairs import exchanged_words, questions

import sts_lib
from sts_lib.lexicon_builders.wordnet import open_wordnet
from sts_lib.models.learners.verdicts import DIFFERENT, NEARLY, SAME

FAMILIES = Path(__file__).parent / "labels" / "families.txt"
DOUBTFUL = FAMILIES.with_name("doubtful.parquet")
"""labels/README.md says what these two hold, and how they were made."""
LABELS = {"same": SAME, "nearly": NEARLY, "different": DIFFERENT}
DIFFERENT_A_FAMILY = 6


class VerdictSets:
    def __init__(self, data: PublicData) -> None:
        self._data = data

    def write(self) -> list[Path]:
        makers = {
            "same-meaning": lambda: self._same_meaning,
            "doubtful": self._doubtful,
            "contrasts": self._contrasts,
            "families": families,
            "notations": self._notations,
            "wording": self._wording,
            "paragraphs": self._paragraphs,
            "edits": self._edits,
            "corpora": self._corpora,
            "loose": self._loose,
        }
        return [self.write_set(name, make()) for name, make in makers.items()]

    def write_set(self, name: str, pairs: Iterable[Labelled]) -> Path:
        """Write the pairs that a model may learn from."""
        usable = (pair for pair in pairs if self._data.may_learn_from(*pair[:2]))
        return write_pairs(self._data.work / f"softalign-3-{name}.parquet", usable)

    @cached_property
    def _same_meaning(self) -> list[Labelled]:
        rows = (row for row in self._data.table("same-meaning") if row["part"] == "train")
        pairs = ((*sentences([row]), LABELS[row["label"]]) for row in rows)
        return [pair for pair in pairs if self._data.may_learn_from(*pair[:2])]

    def _doubtful(self) -> Iterator[Labelled]:
        """Give the pairs of DOUBTFUL, whose texts are found in the public data by their hashes."""
        texts = [*sentences(self._data.table("same-meaning")), *sentences(self._data.usable_rows)]
        texts += [row["text"] for row in self._data.table("tatoeba")]
        by_hash = {text_hash(text): text for text in texts}
        for row in pq.read_table(DOUBTFUL).to_pylist():
            if row["hash1"] in by_hash and row["hash2"] in by_hash:
                yield by_hash[row["hash1"]], by_hash[row["hash2"]], LABELS[row["label"]]

    def _contrasts(self) -> Iterator[Labelled]:
        for row in self._data.table("contrasts"):
            yield row["text"], row["same"], SAME
            yield row["text"], row["different"], DIFFERENT
            yield row["same"], row["different"], DIFFERENT

    @cached_property
    def _paraphrases(self) -> list[tuple[str, str]]:
        pairs = [*self._same_meaning, *self._contrasts()]
        return [(a, b) for a, b, label in pairs if label == SAME]

    def _notations(self) -> Iterator[Labelled]:
        return _labelled(notation_pairs(self._paraphrases, 12_000))

    def _wording(self) -> Iterator[Labelled]:
        yield from _labelled(exchanged_words(self._paraphrases, 10_000))
        yield from _labelled(questions([a for a, _ in self._paraphrases], 1_000))

    def _paragraphs(self) -> Iterator[Labelled]:
        """Join two to five pairs. All but one are the same, and that one gives the label."""
        pairs = [*self._same_meaning, *self._contrasts()]
        whole = [x for x in pairs if x[0][-1] in ".?" and x[1][-1] in ".?"]
        same, chance = [x for x in whole if x[2] == SAME], Random(0)
        for _ in range(4_000):
            parts = [chance.choice(whole), *chance.choices(same, k=chance.choice([1, 1, 2, 4]))]
            chance.shuffle(parts)
            a, b, labels = zip(*parts, strict=True)
            yield " ".join(a), " ".join(b), min(labels)

    def _edits(self) -> Iterator[Labelled]:
        texts = [text for text in sentences(self._data.usable_rows) if 20 < len(text) < 160]
        texts = [text for text in dict.fromkeys(texts) if self._data.may_learn_from(text)]
        paraphrases = [pair for pair in self._same_meaning if pair[2] == SAME]
        with open_wordnet(self._data.wordnet) as wordnet:
            yield from edited_pairs(texts[:60_000], paraphrases, wordnet, 20_000)

    def _corpora(self) -> list[Labelled]:
        rows = self._data.table("model-labelled")
        scores = [with_label(row["teacher_score"], row["label"]) for row in rows]
        return as_people_judge([(*sentences([x]), y) for x, y in zip(rows, scores, strict=True)])

    def _loose(self) -> Iterator[Labelled]:
        """Give the corpora's pairs whose mean score, by the two earlier models, is low."""
        texts = sentences(self._data.usable_rows)
        a, b = texts[::2], texts[1::2]
        scores = np.mean([sts_lib.load(f"softalign-{n}").score(a, b) for n in (1, 2)], axis=0)
        return (pair for pair in zip(a, b, scores.tolist(), strict=True) if pair[2] < DIFFERENT)


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6])


def _labelled(pairs: Iterable[tuple[str, str, bool]]) -> Iterator[Labelled]:
    return ((a, b, SAME if is_same else DIFFERENT) for a, b, is_same in pairs)


def families() -> Iterator[Labelled]:
    """Pair the texts of each family: all within a group, and a sample across groups."""
    chance = Random(0)
    for line in FAMILIES.read_text("utf-8").splitlines():
        groups = [group.split(" | ") for group in line.split(" || ")]
        yield from ((a, b, SAME) for group in groups for a, b in combinations(group, 2))
        across = [pair for x, y in combinations(groups, 2) for pair in product(x, y)]
        for a, b in chance.sample(across, min(len(across), DIFFERENT_A_FAMILY)):
            yield a, b, DIFFERENT
