"""An encoder or a cross-encoder as a model: scores from 0 to 5, with the manual's promises."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.arguments import checked
from sts_lib.counts import count_truncated
from sts_lib.errors import StsError
from sts_lib.features.batches import map_rows
from sts_lib.lexicon.array_file import content_hash
from sts_lib.mining.in_memory import MiningMethods
from sts_lib.models.model import load_fitted
from sts_lib.models.scorer import TOP_SCORE
from sts_lib.models.transformers.composite import Composite
from sts_lib.models.transformers.library import CROSS_ENCODER, ENCODER, NLI
from sts_lib.models.transformers.network import Network
from sts_lib.models.transformers.weights import Weights
from sts_lib.pair_model import TRUNCATED, annotation_schema, details_given
from sts_lib.text.pairs import PROBLEMS, Pairs, checked_texts, text_column, text_columns

VERSION = 1
"""Raise it when the way from a network's output to a score changes. Signatures cover it."""
DESCRIBER = "softalign-2"
ENGLISH_VOCABULARY = 0.5
"""The share of a tokenizer's pieces that are English words, from which it is an English one."""
_PIECES_LOOKED_AT = 2000
_ROUNDING = 0.01
"""Mining holds its vectors as int8, which moves a cosine by less than this."""

Pair = tuple[str, str]


class Transformer(Composite):
    """Its details are softalign's, and change no score.

    Those are rules of English, so a network that reads other languages has only the overlap.
    """

    kind: ClassVar[str]

    def __init__(self, weights: Weights, prompted: bool = True) -> None:
        self._network = Network(self.kind, weights, prompted)
        self.describer = load_fitted(DESCRIBER)
        described = self.describer.details if self._is_english() else ("overlap",)
        self.details = (*described, TRUNCATED)
        # A folder's own name is left out, so that it can be moved.
        self.name = f"{self.kind}:{weights.name}" if weights.name else self.kind
        identity = [VERSION, self.kind, weights.hash, self.describer.signature, self.details]
        self._prompt = self._network.prompt
        if self._prompt:
            identity.append(self._prompt)
        self.signature = f"{self.name}:{content_hash(identity)[:12]}"

    def without_prompts(self) -> Composite:
        return type(self)(self._network.weights, prompted=False) if self._prompt else self

    @checked
    def annotate(self, a: Any, b: Any, *, details: bool = True, threads: int = 1) -> pa.Table:
        """PyTorch chooses its own number of threads, so `threads` is for the details alone."""
        a, b = text_columns(a, b)
        slices = map_rows(lambda rows: self._annotate(a[rows], b[rows]), len(a), 1)
        scores, problems, truncated = map(np.concatenate, zip(*slices, strict=True))
        count_truncated(int(truncated.sum()))
        columns = {
            "score": pa.array(scores, mask=problems > 0),
            "problem": pa.array(PROBLEMS).take(problems),
            TRUNCATED: pa.array(truncated > 0, mask=problems > 0),
        }
        schema = annotation_schema(details_given(self, details))
        if details:
            described = self.describer.annotate(a, b, threads=threads)
            columns |= {name: described[name] for name in schema.names if name not in columns}
        return pa.table(columns, schema=schema)

    @abstractmethod
    def _similarities(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        """From 0 to 1 for each pair, and which of its two texts were truncated."""

    def _annotate(self, a: pa.ChunkedArray, b: pa.ChunkedArray) -> tuple[np.ndarray, ...]:
        """Each row's score, its problem, and the number of its texts that were truncated."""
        problems = Pairs.of(a, b).problems
        rows = np.flatnonzero(problems == 0)
        # In one order, since a cross-encoder's output depends on it.
        sides = zip(_strings(a, rows), _strings(b, rows), strict=True)
        pairs = {row: (min(x, y), max(x, y)) for row, (x, y) in zip(rows, sides, strict=True)}
        pairs = {row: (x, y) for row, (x, y) in pairs.items() if x != y}
        scores, truncated = np.full(len(a), TOP_SCORE, np.float32), np.zeros(len(a), int)
        if pairs:
            distinct, places = _distinct(list(pairs.values()))
            similarities, cut = self._similarities(distinct)
            scores[list(pairs)] = TOP_SCORE * similarities[places]
            truncated[list(pairs)] = cut[places].sum(axis=1)
        return scores, problems, truncated

    def _is_english(self) -> bool:
        pieces = list(filter(str.isalpha, self._network.vocabulary(_PIECES_LOOKED_AT)))
        coverage = pc.mean(self.describer.annotate(pieces, pieces)["coverage"]).as_py()
        return (coverage or 0) >= ENGLISH_VOCABULARY


class Encoder(Transformer, MiningMethods):
    """score = 5 × max(cosine, 0), of the two texts' embeddings."""

    kind = ENCODER

    @checked
    def embed(self, texts: Any, *, threads: int = 1) -> np.ndarray:
        """A unit float32 row a text, or zeros for one that has a problem."""
        column = text_column(texts)
        rows = np.flatnonzero(checked_texts(column)[1] == 0)
        embedded, truncated = self._network.embed(_strings(column, rows))
        count_truncated(int(truncated.sum()))
        vectors = np.zeros((len(column), embedded.shape[1]), np.float32)
        vectors[rows] = embedded
        return vectors

    def least_cosine(self, score: float) -> float:
        return score / TOP_SCORE - _ROUNDING if score > 0 else -1

    def _similarities(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        vectors, truncated = self._network.embed([text for pair in pairs for text in pair])
        cosines = (vectors[0::2] * vectors[1::2]).sum(axis=1)
        return cosines.clip(0, 1), truncated.reshape(-1, 2)


class CrossEncoder(Transformer):
    """score = 5 × sigmoid(output), of the network that reads both texts."""

    kind = CROSS_ENCODER

    def __init__(self, weights: Weights, prompted: bool = True) -> None:
        super().__init__(weights, prompted)
        if self._network.outputs != 1:
            raise StsError(
                f"{weights.name or weights.origin} sorts pairs into {self._network.outputs} "
                "classes, and gives no score. Name a cross-encoder with one output, such as "
                "cross-encoder/stsb-roberta-base."
            )

    def _similarities(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        logits, truncated = self._network.logits(pairs)
        return (1 + np.tanh(logits[:, 0] / 2)) / 2, truncated


class Entailment(Transformer):
    """score = 5 × the lower of the chances that a entails b, and that b entails a."""

    kind = NLI

    def _similarities(self, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
        logits, truncated = self._network.logits([*pairs, *((b, a) for a, b in pairs)])
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances = odds[:, self._network.entailment] / odds.sum(axis=1)
        return chances.reshape(2, -1).min(axis=0), truncated[: len(pairs)]


KINDS: dict[str, type[Transformer]] = {
    ENCODER: Encoder,
    CROSS_ENCODER: CrossEncoder,
    NLI: Entailment,
}


def _strings(column: pa.ChunkedArray, rows: np.ndarray) -> list[str]:
    """As they were written: a network has a normaliser of its own."""
    return [text.decode().strip() for text in column.take(rows).to_pylist()]


def _distinct(values: list[Any]) -> tuple[list[Any], np.ndarray]:
    """Each value once, and the place among those of each of `values`."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(places), np.array([places[value] for value in values], int)
