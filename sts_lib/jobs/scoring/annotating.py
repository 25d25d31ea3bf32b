"""Take scores and details from the input if they can be trusted, and compute the rest."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.english.translation import Translator
from sts_lib.errors import StsError
from sts_lib.jobs.scoring.forecast import tell_forecast
from sts_lib.jobs.scoring.language import warn_of_language
from sts_lib.models.transformers.composite import describer_of
from sts_lib.outputs.output import records_of
from sts_lib.pair_model import MARKS, PairModel, annotation_schema, details_given
from sts_lib.tables.columns import find_column, is_text
from sts_lib.tables.files import File
from sts_lib.tables.sources import InputTable
from sts_lib.text.pairs import PROBLEMS, Pairs, text_columns

log = logging.getLogger(__name__)

NO_SCORE = "no_score"
"""A pair has this problem if its texts are sound, but the input's score is not a number."""
_MIRRORED = {"a_in_b": "b_in_a", "b_in_a": "a_in_b"}
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"


@dataclass(frozen=True)
class Annotator:
    """This does a model's `annotate`, less what the input already has."""

    given: Mapping[str, str]
    """These columns of the input are read, by our names for them."""
    details: tuple[str, ...]
    """These are all of the model's details, or its marks alone."""
    translator: Translator | None
    is_users_score: bool = False

    @classmethod
    def of(
        cls,
        pairs: InputTable,
        model: PairModel,
        translator: Translator | None,
        score_column: str | None,
        *,
        details: bool,
    ) -> Self:
        recorded = _recorded(pairs, model, translator, quietly=score_column is not None)
        wanted = details_given(model, details)
        given = {name: recorded[name] for name in ("score", *wanted) if name in recorded}
        if score_column is not None:
            given["score"] = _score_column(pairs, score_column)
        if "score" in given:  # Marks come only from scoring.
            wanted = tuple(name for name in wanted if name in given or name not in MARKS)
        annotator = cls(given, wanted, translator, given.get("score") != recorded.get("score"))
        if "score" in given and score_column is None:
            log.info("Reusing the scores in %r, which %s made.", given["score"], model.signature)
        if annotator.computed:
            warn_of_language(model, pairs, translator)
        if "score" not in given:
            tell_forecast(model, pairs)
        return annotator

    @property
    def computed(self) -> list[str]:
        """List the columns that the input lacks. `problem` goes with `score`."""
        had = {*self.given, "problem"} if "score" in self.given else set(self.given)
        return [name for name in annotation_schema(self.details).names if name not in had]

    @property
    def computed_types(self) -> list[pa.DataType]:
        return [annotation_schema(self.details).field(name).type for name in self.computed]

    def needed(self, model: PairModel) -> PairModel:
        """Where the input has the scores, no transformer is run or sent to the executors."""
        return describer_of(model) if "score" in self.given else model

    def recorded(self, written: Sequence[str]) -> dict[str, str]:
        """Name, for a run record, the columns that hold what the model said.

        `written` has the output's names for the computed columns.
        """
        columns = {**self.given, **dict(zip(self.computed, written, strict=True))}
        return {k: v for k, v in columns.items() if not (k == "score" and self.is_users_score)}

    def __call__(
        self, model: PairModel, a: Any, b: Any, rows: pa.Table, counts: Counter[str]
    ) -> pa.Table:
        """Give the columns of `annotation_schema` for `rows`, whose texts are `a` and `b`."""
        schema = annotation_schema(self.details)
        if self.computed:
            a, b = self.translator.in_english(a, b, counts) if self.translator else (a, b)
            found = self.needed(model).annotate(a, b, details=not set(self.details) <= set(MARKS))
            columns = dict(zip(found.column_names, found.columns, strict=True))
        else:
            columns = {"problem": pa.array(PROBLEMS).take(Pairs.of(*text_columns(a, b)).problems)}
        for name, theirs in self.given.items():
            columns[name] = to_numbers(rows[theirs])
            # A user's score keeps all its digits. The model's was float32 before it was written.
            if not (name == "score" and self.is_users_score):
                columns[name] = columns[name].cast(schema.field(name).type, safe=False)
            unread = pc.if_else(columns[name].is_null(), NO_SCORE, None)
            columns["problem"] = pc.coalesce(columns["problem"], unread)
        return pa.table(columns).select(schema.names)


def to_numbers(values: Any) -> Any:
    """Give floats or nulls. A text file spells numbers and booleans as a spreadsheet does."""
    if is_text(values.type):
        text = pc.ascii_trim_whitespace(pc.ascii_lower(values.cast(pa.string())))
        for written, meant in ((",", "."), ("^true$", "1"), ("^false$", "0")):
            text = pc.replace_substring_regex(text, written, meant)
        values = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)
    if values.type != pa.float32():
        values = values.cast(pa.float64(), safe=False)
    return pc.if_else(pc.is_nan(values), None, values)


def _score_column(pairs: InputTable, wanted: str) -> str:
    name = find_column(pairs.schema.names, wanted, "--score-column")
    first = pairs.first_rows[name]
    try:
        if to_numbers(first).null_count < len(first) or first.null_count == len(first):
            return name
    except pa.ArrowException:
        pass
    raise StsError(f"The column {name!r} holds no numbers. Name another with --score-column.")


def _recorded(
    pairs: InputTable, model: PairModel, translator: Translator | None, *, quietly: bool
) -> dict[str, str]:
    """Find the columns that the records of all the inputs give to this model, on these texts."""
    files = pairs.files
    records = records_of([file for file in files if isinstance(file, File)])
    scored = [record for record in records if record and record.get("annotations")]
    if not scored:
        return {}
    wanted = (sorted(pairs.columns), translator and translator.spec)
    columns = _in_order(scored[0], pairs)
    if other := {record["model"] for record in scored} - {model.signature}:
        cause = f"they are from {min(other)}, and not {model.signature} (see --model)"
    elif any(
        (sorted(r["options"]["columns"]), r["options"]["translate"]) != wanted for r in scored
    ):
        cause = "they are for other --columns, or another --translate"
    elif len(scored) < len(files) or any(_in_order(each, pairs) != columns for each in scored):
        cause = "not every input has them in the same columns"
    else:
        return {ours: name for ours, name in columns.items() if name in pairs.schema.names}
    if not quietly:
        log.warning("The input's scores are not reused: %s. --score-column takes any.", cause)
    return {}


def _in_order(record: Mapping[str, Any], pairs: InputTable) -> dict[str, str]:
    """Name a record's columns by what they mean now, as the texts may have changed places."""
    if record["options"]["columns"] == list(pairs.columns):
        return record["annotations"]
    return {_MIRRORED.get(ours, ours): name for ours, name in record["annotations"].items()}
