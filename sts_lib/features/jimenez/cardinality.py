"""Defines the feature set of Jimenez (2016): 110 ratios for each of six cardinalities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from sts_lib.english.bags import BagMaker, Bags
from sts_lib.english.simplification import ParaphraseRows, simplify
from sts_lib.errors import StsError
from sts_lib.features.feature_set import Extractors
from sts_lib.features.jimenez import soft_cardinality as soft
from sts_lib.features.jimenez.norm_cardinality import norm_cardinalities
from sts_lib.features.jimenez.ratios import RATIOS, ratio_features
from sts_lib.features.jimenez.stem_similarities import Spread, stem_similarities
from sts_lib.features.senses import SenseRows
from sts_lib.features.stems import stem_rows
from sts_lib.features.word_vectors import VectorRows
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon.wordnet import WordNet
from sts_lib.text.pieces import PieceRows
from sts_lib.text.vocabulary import Tokens, Vocabulary


@dataclass(frozen=True)
class Cardinality:
    """This is soft cardinality under a word similarity, or the L²-norm cardinality (`norm`)."""

    measure: Literal["qgrams", "jaro_winkler", "cosine", "norm"]
    softness: float = 1.0
    wrapped: bool = False
    vectors: str = "vectors"
    dimensions: int | None = None
    unit_sums: bool = True

    def __post_init__(self) -> None:
        if not 0 < self.softness <= 100:
            raise StsError(f"softness must be over 0 and at most 100, not {self.softness}.")
        if self.dimensions is not None and self.dimensions < 1:
            raise StsError(f"dimensions must be at least 1, not {self.dimensions}.")

    @property
    def reads_vectors(self) -> bool:
        return self.measure in ("cosine", "norm")


@dataclass(frozen=True)
class CardinalityFeatures:
    cardinalities: dict[str, Cardinality]
    simplify: bool = True
    opposite: float = -0.2
    negated: float = 0.26

    def __post_init__(self) -> None:
        if not (-1 <= self.opposite <= 1 and -1 <= self.negated <= 1):
            raise StsError("opposite and negated must lie between -1 and 1.")

    def names(self) -> tuple[str, ...]:
        return tuple(f"{name}:{ratio}" for name in self.cardinalities for ratio in RATIOS)

    def part_names(self) -> set[str]:
        return {"word_lists", "wordnet", "paraphrases", *self._vector_parts()}

    def prepare(self, parts: Mapping[str, Part]) -> Extractors:
        tables = _Tables(
            WordLists.from_part(parts["word_lists"]),
            WordNet.from_part(parts["wordnet"]),
            ParaphraseTable.from_part(parts["paraphrases"]),
            {name: Vectors.from_part(parts[name]) for name in self._vector_parts()},
        )
        return partial(CardinalityExtractor, self, tables)

    def _vector_parts(self) -> set[str]:
        return {each.vectors for each in self.cardinalities.values() if each.reads_vectors}


class _Tables(NamedTuple):
    lists: WordLists
    wordnet: WordNet
    paraphrases: ParaphraseTable
    vectors: dict[str, Vectors]


class CardinalityExtractor:
    """Computes only the cardinalities and ratios that `names` asks for."""

    def __init__(
        self, settings: CardinalityFeatures, tables: _Tables, names: Sequence[str]
    ) -> None:
        self.vocabulary = Vocabulary()
        self._settings = settings
        self._names = names
        self._ratios: dict[str, list[str]] = {}
        for cardinality, _, ratio in (name.rpartition(":") for name in names):
            self._ratios.setdefault(cardinality, []).append(ratio)
        self._bag_maker = BagMaker(self.vocabulary, tables.lists)
        self._paraphrases = ParaphraseRows(self.vocabulary, tables.paraphrases)
        self._stems = stem_rows(self.vocabulary)
        self._spread = Spread.empty()
        self._senses = SenseRows(self.vocabulary, tables.wordnet)
        pieces = {name: PieceRows(self.vocabulary, table) for name, table in tables.vectors.items()}
        self._vectors = {
            (each.vectors, each.dimensions): VectorRows(
                pieces[each.vectors], tables.vectors[each.vectors], each.dimensions
            )
            for each in settings.cardinalities.values()
            if each.reads_vectors
        }

    def extract(self, tokens: Tokens) -> np.ndarray:
        if self._settings.simplify:
            tokens = simplify(tokens, self._paraphrases)
        bags = self._bag_maker.bags(tokens)
        runs = soft.Triangles.runs(bags.tokens.offsets)
        return np.concatenate([self._features(bags, triangles) for triangles in runs])

    def _features(self, bags: Bags, triangles: soft.Triangles) -> np.ndarray:
        relations, columns = None, {}
        for name, ratios in self._ratios.items():
            cardinality = self._settings.cardinalities[name]
            if cardinality.measure == "norm":
                rows = self._vectors[cardinality.vectors, cardinality.dimensions]
                sizes = norm_cardinalities(
                    triangles.offsets,
                    rows.pieces.rows_of(bags.tokens),
                    rows.update(),
                    cardinality.unit_sums,
                )
            else:
                cells = self._similarities(cardinality, bags.tokens, triangles)
                if cardinality.wrapped:
                    if relations is None:
                        self._senses.update()
                        relations = soft.wordnet_relations(triangles, bags, self._senses)
                    opposite, negated = self._settings.opposite, self._settings.negated
                    soft.wrap(cells, relations, np.float32(opposite), np.float32(negated))
                sizes = soft.polarized_soft_cardinalities(triangles, cells, cardinality.softness)
            for ratio, column in zip(ratios, ratio_features(sizes, ratios), strict=True):
                columns[f"{name}:{ratio}"] = column
        return np.stack([columns[name] for name in self._names], axis=1, dtype=np.float32)

    def _similarities(
        self, cardinality: Cardinality, tokens: Tokens, triangles: soft.Triangles
    ) -> np.ndarray:
        if cardinality.measure != "cosine":
            by_qgrams = cardinality.measure == "qgrams"
            stems = self._stems.update()
            return stem_similarities(*triangles, tokens.words, stems, by_qgrams, self._spread)
        rows = self._vectors[cardinality.vectors, cardinality.dimensions]
        return soft.vector_similarities(
            triangles, tokens.words, rows.pieces.rows_of(tokens), rows.update()
        )
