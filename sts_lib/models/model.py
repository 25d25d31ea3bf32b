"""The object that scores."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sts_lib.features.batches import Pool, map_slices
from sts_lib.models.scaling import Scaling
from sts_lib.models.storage import ARRAYS, DESCRIPTION, LEXICON, StoredModel, find_model
from sts_lib.text.pairs import PROBLEMS, Pairs, text_columns
from sts_lib.text.vocabulary import same_words

DEFAULT_MODEL = "jimenez-run1"
TOP_SCORE = 5


def annotation_schema(details: bool = True) -> pa.Schema:
    return pa.schema([("score", pa.float32()), ("problem", pa.string())])


class Model:
    """A fitted recipe. Get one from `sts_lib.load`; threads can share it."""

    def __init__(self, stored: StoredModel) -> None:
        self._stored = stored
        extractors = stored.recipe.features.prepare(stored.parts)
        self._extractors = Pool(partial(extractors, stored.features))
        self._scaling = Scaling.load(stored.arrays, len(stored.features))
        self._predict = stored.recipe.learner.predictor(stored.arrays, len(stored.features))

    @property
    def name(self) -> str:
        return self._stored.recipe.name

    @property
    def signature(self) -> str:
        """The name, and a hash of all that decides a score."""
        return self._stored.signature

    @property
    def nbytes(self) -> int:
        return sum(file.nbytes for file in (self._stored.arrays, *self._stored.parts.values()))

    def score(self, a: Any, b: Any, *, threads: int = 1) -> np.ndarray:
        """A float32 from 0 to 5 for each pair (a[i], b[i]), or NaN where `annotate` names a problem.

        `a` and `b` are lists, NumPy arrays, pandas Series or Arrow arrays of texts.
        """
        return np.concatenate(map_slices(self._score, *text_columns(a, b), threads))

    def annotate(self, a: Any, b: Any, *, details: bool = True, threads: int = 1) -> pa.Table:
        def annotate(pairs: Pairs) -> pa.Table:
            scores = pa.array(self._score(pairs), mask=pairs.problems > 0)
            return pa.table(
                [scores, pa.array(PROBLEMS).take(pairs.problems)], schema=annotation_schema(details)
            )

        return pa.concat_tables(map_slices(annotate, *text_columns(a, b), threads))

    def save(self, folder: str | Path, *, with_lexicon: bool = False) -> None:
        self._stored.save(Path(folder), with_lexicon)

    def files(self) -> dict[str, Path]:
        arrays = self._stored.arrays.path
        assert arrays
        parts = {
            f"{LEXICON}/{name}.arrow": part.path
            for name, part in self._stored.parts.items()
            if part.path
        }
        return {DESCRIPTION: arrays.with_name(DESCRIPTION), ARRAYS: arrays, **parts}

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._stored,)

    def __repr__(self) -> str:
        return f"<sts_lib.Model {self.signature}>"

    def _score(self, pairs: Pairs) -> np.ndarray:
        blocks = []
        for texts in pairs.blocks():
            with self._extractors.borrow() as extractor:
                tokens = extractor.vocabulary.tokenize(texts)
                features = extractor.extract(tokens)
            scores = self._predict(self._scaling.apply(features)).clip(0, TOP_SCORE)
            scores[same_words(tokens)] = TOP_SCORE
            blocks.append(scores)
        return pairs.by_input_row(np.concatenate(blocks))


def load(model: str | Path | None = None, *, lexicon: str | Path | None = None) -> Model:
    """A shipped model by name, or a trained one by its folder; the default model if none is given.

    `lexicon` is the folder of the parts that a model was trained with, if those were not shipped.
    """
    folder = find_model(DEFAULT_MODEL if model is None else model)
    return Model(StoredModel.open(folder, None if lexicon is None else Path(lexicon)))
