"""Scoring as a stage of a pyspark.ml Pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyspark.ml import Transformer
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import require_version
from sts_lib.models import PairModel, load
from sts_lib.models.loading import doubt_for
from sts_lib.models.transformers.composite import as_recorded
from sts_lib.spark.functions import score

VERSION = 2
"""A stage with no second opinion is saved as version 1, which earlier releases open."""


def _text_param(name: str, doc: str) -> Param[str]:
    return Param(Params._dummy(), name, doc, TypeConverters.toString)


class SimilarityScorer(Transformer, DefaultParamsReadable, DefaultParamsWritable):
    """`sts_lib.spark.score` as a Transformer.

    A saved stage holds its model's name or folder and signature, not its arrays. Once loaded, it
    refuses to score with a model that has changed.
    """

    inputCols: Param[list[str]] = Param(
        Params._dummy(), "inputCols", "the two text columns", TypeConverters.toListString
    )
    details: Param[bool] = Param(
        Params._dummy(), "details", "whether to add the detail columns", TypeConverters.toBoolean
    )
    prefix = _text_param("prefix", "what the new columns' names start with")
    model = _text_param("model", "a model's name or folder, as for sts_lib.load")
    secondOpinion = _text_param("secondOpinion", "the model to ask about the pairs in doubt")
    doubt: Param[list[float]] = Param(
        Params._dummy(), "doubt", "the first scores that are in doubt", TypeConverters.toListFloat
    )
    lexicon = _text_param("lexicon", "the folder of the model's lexicon, if that is not shipped")
    signature = _text_param("signature", "the signature that the model must have")
    formatVersion: Param[int] = Param(
        Params._dummy(), "formatVersion", "of a saved stage", TypeConverters.toInt
    )

    @checked
    def __init__(
        self,
        *,
        inputCols: list[str] | None = None,
        model: str | Path | None = None,
        lexicon: str | Path | None = None,
        details: bool = False,
        prefix: str | None = None,
        secondOpinion: str | Path | None = None,
        doubt: Sequence[float] | None = None,
    ) -> None:
        super().__init__()
        self._setDefault(inputCols=["sentence1", "sentence2"])
        given = {
            "inputCols": inputCols,
            "model": model and str(model),
            "lexicon": lexicon and str(lexicon),
            "details": details,
            "prefix": prefix,
            "secondOpinion": secondOpinion and str(secondOpinion),
            "doubt": None if doubt is None else list(doubt_for(secondOpinion, doubt)),
        }
        try:
            self._set(**{name: value for name, value in given.items() if value is not None})
        except TypeError as error:
            raise StsError(f"{error}.") from error

    def _given(self, param: Param[Any]) -> Any:
        return self.getOrDefault(param) if self.isDefined(param) else None

    def _model(self) -> PairModel:
        if self.isDefined(self.formatVersion):
            require_version("The saved stage", self.getOrDefault(self.formatVersion), VERSION)
        model = load(
            self._given(self.model),
            self._given(self.secondOpinion),
            self._given(self.doubt),
            lexicon=self._given(self.lexicon),
        )
        expected = self._given(self.signature)
        model = as_recorded(model, [expected])
        if expected not in (None, model.signature):
            raise StsError(
                f"This stage was saved with the model {expected}, but finds {model.signature}. "
                "Restore that model, or build the stage again."
            )
        return model

    def write(self) -> Any:
        model, pinned = self._model(), self.copy()
        # By name, so that a later release's default model does not change a saved pipeline.
        name = self._given(self.model) or load().name
        pinned._set(model=name, signature=model.signature, formatVersion=1)
        if second := self._given(self.secondOpinion):
            pinned._set(doubt=doubt_for(second, self._given(self.doubt)), formatVersion=VERSION)
        return DefaultParamsWritable.write(pinned)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        columns = self.getOrDefault(self.inputCols)
        if len(columns) != 2:
            raise StsError(f"inputCols takes two columns, not {columns}.")
        details, prefix = self.getOrDefault(self.details), self._given(self.prefix)
        return score(dataset, *columns, model=self._model(), details=details, prefix=prefix)
