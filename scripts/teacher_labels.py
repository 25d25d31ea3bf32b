"""softalign-2's training pairs, other than SemEval's: model-labelled ones, and edited ones."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from edited_pairs import Labelled, edited_pairs, paragraphs
from near_pairs import Pair, cluster_mates, neighbours, replacements
from public_data import TRAINING_YEARS, PublicData, Row, sentences

from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.folder import open_part, part_files
from sts_lib.lexicon_builders.cross_encoder import CrossEncoder
from sts_lib.lexicon_builders.wordnet import open_wordnet
from sts_lib.text.plain import sentence_key

SIMILARITY = CrossEncoder("cross-encoder/stsb-roberta-base", int8=True)
INFERENCE = CrossEncoder("cross-encoder/nli-deberta-v3-xsmall")
"""Its first output is the chance of a contradiction, which the other teacher often forgives."""

SHIFTS = {"entailment": 0.3, "contradiction": -0.3}
QUORA_PULL, DUPLICATE, DIFFERENT = 0.45, 4.9, 1.5
"""People's label takes a Quora pair's score that share of the way to one of the two."""
CONTRADICTION_PULL, CONTRADICTION = 0.7, 2.2
OMISSION_COST, USUAL_OMISSION = 1.5, 0.56
"""The teacher forgives what one side leaves unsaid more than people do. So at a score of 4 a pair
loses the first, times what its `missing_weight_high` has over the second."""
IMBALANCE_COST, BALANCED = 2.5, 0.8
"""Likewise, for what a good pair's `weight_ratio` has under the second: a clause is left out."""
FLOOR, FLOOR_UP_TO = 0.8, 3.5
"""And it is harsher than they are on texts that share only a topic. A 0 is raised to the first."""
SURE_PARAPHRASE = 4.2


class TrainingSets:
    def __init__(self, data: PublicData) -> None:
        self._data = data

    def write(self) -> list[Path]:
        corpus, near = self._corpus_pairs(), _by_both_teachers(self._near_pairs())
        sets = {
            "corpora": as_people_judge(corpus),
            "neighbours": as_people_judge(near),
            "replaced-words": _by_both_teachers(self._replaced_words()),
            "edits": self._edited([pair for pair in corpus + near if pair[2] >= SURE_PARAPHRASE]),
        }
        return [self._file(f"softalign-2-{name}", pairs) for name, pairs in sets.items()]

    def write_barred(self) -> Path:
        """SemEval's pairs that share a sentence with a judged set."""
        gold = joined(read_sets(self._data.semeval(*TRAINING_YEARS))).labelled()
        pairs = zip(gold.a, gold.b, gold.labels, strict=True)
        barred = (x for x in pairs if not self._data.judged.isdisjoint(map(sentence_key, x[:2])))
        return self._file("sharing-a-judged-sentence", barred)

    def _file(self, name: str, pairs: Iterable[Labelled]) -> Path:
        return write_pairs(self._data.work / f"{name}.parquet", pairs)

    @cached_property
    def _corpus(self) -> list[Row]:
        data = self._data
        return [row for row in data.usable_rows if data.may_learn_from(*sentences([row]))]

    @cached_property
    def _tatoeba(self) -> list[Row]:
        rows = self._data.table("tatoeba")
        return [row for row in rows if self._data.may_learn_from(row["text"])]

    def _texts(self, *sources: str) -> list[str]:
        rows = (row for row in self._corpus if row["source"] in sources)
        tatoeba = [row["text"] for row in self._tatoeba] if "tatoeba" in sources else []
        return list(dict.fromkeys([*sentences(rows), *tatoeba]))

    def _corpus_pairs(self) -> list[Labelled]:
        """The sample that the teacher has labelled, and all of Quora's other pairs."""
        rows = self._data.table("model-labelled")
        rows = [row for row in rows if self._data.may_learn_from(*sentences([row]))]
        sampled = set(map(_pair, rows))
        more = [x for x in self._corpus if x["source"] == "quora" and _pair(x) not in sampled]
        scores = [row["teacher_score"] for row in rows]
        scores += (5 * SIMILARITY.predict(list(map(_pair, more)))[:, 0]).tolist()
        return [
            (*_pair(row), with_label(score, row["label"]))
            for row, score in zip(rows + more, scores, strict=True)
        ]

    def _near_pairs(self) -> list[Pair]:
        texts = [text for text in self._texts("tatoeba") if len(text) > 20]
        return neighbours(texts, 12_000) + cluster_mates(self._tatoeba, 6_000)

    def _replaced_words(self) -> list[Pair]:
        texts = self._texts("tatoeba", "quora", "snli", "mnli", "paranmt")
        with open_wordnet(self._data.wordnet) as wordnet:
            return replacements([text for text in texts if 24 < len(text) < 90], wordnet, 16_000)

    def _edited(self, paraphrases: Sequence[Labelled]) -> list[Labelled]:
        texts = self._texts("tatoeba")[::4]
        texts += self._texts("quora", "snli", "mnli", "paranmt", "wikisplit", "parasci")
        texts = [text for text in texts if 20 < len(text) < 220]
        with open_wordnet(self._data.wordnet) as wordnet:
            pairs = list(edited_pairs(texts, paraphrases, wordnet, 40_000))
        pairs = [pair for pair in pairs if self._data.may_learn_from(*pair[:2])]
        whole = [pair for pair in pairs if pair[0][-1] in ".?" and pair[1][-1] in ".?"]
        return [*pairs, *paragraphs(whole, 3_000)]


def write_pairs(path: Path, pairs: Iterable[Labelled]) -> Path:
    a, b, scores = zip(*pairs, strict=True)
    scores = np.clip(scores, 0, 5).round(2)
    pq.write_table(pa.table({"sentence1": a, "sentence2": b, "score": scores}), path)
    return path


def _pair(row: Row) -> Pair:
    return row["sentence1"], row["sentence2"]


def with_label(score: float, label: str | None) -> float:
    if label == "duplicate":
        return score + QUORA_PULL * (DUPLICATE - score)
    if label == "different":
        return score - QUORA_PULL * max(score - DIFFERENT, 0)
    return score + SHIFTS.get(label or "", 0)


def _by_both_teachers(pairs: Sequence[Pair]) -> list[Labelled]:
    scores, contradictions = 5 * SIMILARITY.predict(pairs)[:, 0], INFERENCE.predict(pairs)[:, 0]
    scores -= CONTRADICTION_PULL * contradictions * np.maximum(scores - CONTRADICTION, 0)
    return [(*pair, score) for pair, score in zip(pairs, scores.tolist(), strict=True)]


def as_people_judge(pairs: Sequence[Labelled]) -> list[Labelled]:
    features, files = AlignmentFeatures(version=2), part_files()
    parts = {name: open_part(name, files) for name in features.part_names()}
    a, b, scores = map(list, zip(*pairs, strict=True))
    measured = Featurizer(features, parts, ["missing_weight_high", "weight_ratio"])(a, b)
    missing, ratios = np.nan_to_num(measured).T
    raised = scores + FLOOR * np.maximum(1 - np.array(scores) / FLOOR_UP_TO, 0)
    costs = OMISSION_COST * (missing - USUAL_OMISSION)
    costs += IMBALANCE_COST * np.maximum(BALANCED - ratios, 0) * (raised > FLOOR_UP_TO)
    costs *= raised / 4
    return list(zip(a, b, (raised - costs).tolist(), strict=True))
