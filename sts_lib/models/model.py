"""The object that scores."""

from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.features.alignment.aligner import Aligns
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.batches import Pool, map_rows, map_slices
from sts_lib.features.feature_set import Extractor
from sts_lib.features.featurizer import Featurizer
from sts_lib.leaks.in_memory import LeakMethods
from sts_lib.mining.in_memory import MiningMethods
from sts_lib.models.explain.costs import costed_groups
from sts_lib.models.explain.explanation import Explanation, explained_words
from sts_lib.models.fitted_features import FittedFeatures
from sts_lib.models.scorer import Scorer
from sts_lib.models.storage import StoredModel, find_model
from sts_lib.models.transformers.library import split_name
from sts_lib.pair_model import LACKING, annotation_schema, flags_among, lacks, require
from sts_lib.text.pairs import PROBLEMS, Pairs, checked_texts, text_column, text_columns
from sts_lib.text.tokenizer import Texts
from sts_lib.text.vocabulary import Tokens, same_words

DEFAULT_MODEL = "softalign-3"
MULTILINGUAL_MODEL = "multilingual-1"
_SIDED = ("a_in_b", "b_in_a")


class Model(MiningMethods, LeakMethods):
    """A fitted recipe. Get one from `sts_lib.load`; threads can share it."""

    def __init__(self, stored: StoredModel) -> None:
        self._stored, self._scorer = stored, Scorer(stored)
        features = stored.recipe.features
        self._own_details = getattr(features, "details", ())
        self._columns = (*self._scorer.columns, *self._own_details)
        extractors = FittedFeatures(stored.recipe, stored.arrays).prepare(stored.parts)
        self._extractors = Pool(partial(extractors, self._columns))

    @property
    def name(self) -> str:
        return self._stored.recipe.name

    @property
    def signature(self) -> str:
        """The name, and a hash of all that decides a score."""
        return self._stored.signature

    @property
    def details(self) -> tuple[str, ...]:
        """The columns that `annotate` adds to `score` and `problem`."""
        return self._own_details or AlignmentFeatures().details

    @checked
    def score(self, a: Any, b: Any, *, threads: int = 1) -> np.ndarray:
        """A float32 from 0 to 5 for each pair (a[i], b[i]), or NaN where there is no score.

        `a` and `b` are lists, NumPy arrays, pandas Series or Arrow arrays of texts. A lone string
        pairs with each text of the other side.
        """
        slices = map_slices(lambda pairs: self._compute(pairs, False), *text_columns(a, b), threads)
        return np.concatenate(slices)[:, 0]

    @checked
    def annotate(self, a: Any, b: Any, *, details: bool = True, threads: int = 1) -> pa.Table:
        """A row a pair: `score`, or else the `problem`; and the columns of `details`."""
        schema = annotation_schema(self.details if details else ())

        def annotate(pairs: Pairs) -> pa.Table:
            scores, *rest = (
                pa.array(column, mask=pairs.problems > 0)
                for column in self._compute(pairs, details).T
            )
            problems = pa.array(PROBLEMS).take(pairs.problems)
            return pa.table([scores, problems, *rest], schema.names).cast(schema)

        return pa.concat_tables(map_slices(annotate, *text_columns(a, b), threads))

    @checked
    def embed(self, texts: Any, *, threads: int = 1) -> np.ndarray:
        """A unit float32 row a text, whose dot products shortlist the pairs that may score high.

        A text that has a problem, or no word, gets zeros.
        """
        column = text_column(texts)
        slices = map_rows(lambda rows: self._embed(column[rows]), len(column), threads)
        return np.concatenate(slices)

    def least_cosine(self, score: float) -> float:
        """Give the cosine that nearly all pairs with at least this score exceed."""
        floors = getattr(self._stored.recipe.features, "least_cosines", None)
        if floors is None:
            return super().least_cosine(score)
        return float(np.interp(score, list(floors), list(floors.values())))

    def explain(self, a: str, b: str) -> Explanation:
        """One pair's score, with the features, links and costs that it came from."""
        if not all(text is None or isinstance(text, str) for text in (a, b)):
            raise StsError("explain takes one pair, as two strings.")
        pairs = Pairs.of(*text_columns([a], [b]))
        if problem := PROBLEMS[pairs.problems[0]]:
            return Explanation(a, b, self.signature, problem=problem)
        score, *details = self._compute(pairs, True)[0].tolist()
        found = dict(zip(self.details, details, strict=True))
        with self._extractors.borrow() as extractor:
            tokens = extractor.vocabulary.tokenize(pairs.texts)
            rows = extractor.extract(tokens)
            words = self._explained_words(extractor, tokens, bool(pairs.swapped[0]))
        learned = score if same_words(tokens)[0] else float(self._scorer.learned(rows)[0])
        flags = [flag for flag in flags_among(self.details) if found.pop(flag)]
        return Explanation(
            a,
            b,
            self.signature,
            score=score,
            score_before_conflicts=learned,
            conflicts=tuple(flag.removesuffix("_conflict") for flag in flags),
            features=dict(zip(self._stored.features, rows[0].tolist(), strict=False)),
            **found,
            **words,
        )

    @checked
    def save(self, folder: str | Path, *, with_lexicon: bool = False) -> None:
        """Write the model to a new folder; `with_lexicon` adds the parts that it uses."""
        self._stored.save(Path(folder), with_lexicon)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._stored,)

    def __repr__(self) -> str:
        return f"<sts_lib.Model {self.signature}>"

    def _embed(self, column: pa.ChunkedArray) -> np.ndarray:
        (data, starts, ends), problems = checked_texts(column)
        with self._extractors.borrow() as extractor:
            if not isinstance(extractor, Aligns):
                raise StsError(lacks(self, "embed"))
            texts = Texts(data, starts, np.where(problems > 0, starts, ends))
            sums = extractor.embed(extractor.vocabulary.tokenize(texts))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-30)

    def _explained_words(
        self, extractor: Extractor, tokens: Tokens, swapped: bool
    ) -> dict[str, Any]:
        if not isinstance(extractor, Aligns):
            return {}

        def score(edited: Tokens) -> np.ndarray:
            return self._scorer(extractor.extract(edited), same_words(edited))

        alignment = extractor.align(tokens)
        groups = costed_groups(tokens, alignment, score) if alignment.notes is not None else ()
        return explained_words(alignment, extractor.vocabulary, groups, swapped)

    @cached_property
    def _borrowed_details(self) -> Featurizer:
        """Computes the details for a model that aligns no words itself."""
        return Featurizer(AlignmentFeatures(), self._stored.parts, self.details)

    def _compute(self, pairs: Pairs, details: bool) -> np.ndarray:
        """Give each input row its score, and then its details if they are asked for."""
        blocks = []
        for texts in pairs.blocks():
            with self._extractors.borrow() as extractor:
                tokens = extractor.vocabulary.tokenize(texts)
                rows = extractor.extract(tokens)
            scores = self._scorer(rows, same_words(tokens))[:, None]
            own_details = rows[:, len(self._scorer.columns) :]
            blocks.append(np.hstack([scores, own_details]) if details else scores)
        computed = np.concatenate(blocks)
        if details and self.details[-2:] == _SIDED:  # Each pair was put in byte order.
            sided = computed[:, -len(_SIDED) :]
            sided[pairs.swapped] = np.fliplr(sided[pairs.swapped])
        computed = pairs.by_input_row(computed)
        if details and not self._own_details:
            return np.hstack([computed, self._borrowed_details.of_pairs(pairs)])
        return computed


def stored_model(model: Model) -> StoredModel:
    """What a model is made of. It is no method, since it is not part of the public interface."""
    return require(model, "save")._stored


def load_fitted(model: str | Path | None = None, *, lexicon: str | Path | None = None) -> Model:
    """A shipped model by its name, a trained one by its folder, or else the default model.

    `lexicon` is the folder of the parts that a model was trained with, if those were not shipped.
    """
    if split_name(model)[0]:
        raise StsError(f"{model} {LACKING['save']}")
    folder = find_model(DEFAULT_MODEL if model is None else model)
    return Model(StoredModel.open(folder, None if lexicon is None else Path(lexicon)))
