"""Mining and de-duplicating a list that is in memory, by the stages that the commands run."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.mining.fields import FIRST_ROWS, FieldNames, Fields, Names, names_of
from sts_lib.mining.python_rows import table_of
from sts_lib.mining.records import text_of
from sts_lib.mining.search import (
    DUPLICATE_SCORE,
    MINING_SCORE,
    Lists,
    Search,
    TextList,
    usual_floor,
)
from sts_lib.pair_model import TRUNCATED, Embedder, annotation_schema, flags_among, require
from sts_lib.tables.columns import is_text
from sts_lib.tables.splits import HeldRows
from sts_lib.text.pairs import PROBLEMS

if TYPE_CHECKING:
    from sts_lib.engine.stages import Stages, WriteStage
    from sts_lib.mining.candidates import Found


def mining_search(model: Any, min_score: float | None, top: int | None) -> Search:
    """Describe a search for pairs. With `top` alone there is no least score."""
    if min_score is None:
        min_score = MINING_SCORE if top is None else 0.0
    annotations = annotation_schema(_embedder(model).details)
    return Search(annotations, min_score, model.least_cosine(min_score), top)


def duplicate_search(model: Any, min_score: float | None) -> Search:
    least, details = DUPLICATE_SCORE if min_score is None else min_score, _embedder(model).details
    floor, flags = model.least_cosine(least), flags_among(details)
    if TRUNCATED in details:  # Two texts may differ in what the network did not read.
        flags = (*flags, TRUNCATED)
    return Search(annotation_schema(details), least, floor, for_duplicates=True, flags=flags)


def _embedder(model: Any) -> Embedder:
    """Raise if this model cannot embed. The papers' models tell so only when they are asked."""
    require(model, "embed").embed([])
    return model


class MiningMethods:
    """This base class gives `mine` and `dedup` to an `Embedder`."""

    def least_cosine(self, score: float) -> float:
        return usual_floor(score)

    @checked
    def mine(
        self,
        texts: Any,
        reference: Any = None,
        *,
        columns: Names = None,
        reference_columns: Names = None,
        role: Names = None,
        within: str | None = None,
        min_score: float | None = None,
        top: int | None = None,
        threads: int = 1,
    ) -> pa.Table:
        """Find the pairs that score `min_score` or more, or each text's best `top`, or both.

        With neither, `min_score` is 4. `index1` and `index2` are the texts' places, from 0. With a
        `reference`, the second text of each pair is from there. `texts` may also be chats, dicts,
        a DataFrame or an Arrow table, whose fields the other keywords name as `sts mine` does.
        """
        from sts_lib.engine.parts import Parts  # Most programs never need an engine.
        from sts_lib.mining.pairs import mined_schema, write_pairs

        search = mining_search(self, min_score, top)
        names = _field_names(columns, reference_columns, role, within)
        lists, _rows = _lists(names, texts, reference)
        with _searched(self, search, lists, threads) as (stages, found):
            target = Parts(stages.folder / "output", mined_schema(search))
            pairs = _rows_of(write_pairs(stages, search, lists, found, target))
        pairs = pairs.drop(["file1", "file2", "problem"])
        for side in "12":
            place = pairs.column_names.index(f"row{side}")
            pairs = pairs.set_column(place, f"index{side}", pc.subtract(pairs[f"row{side}"], 1))
        return pairs

    @checked
    def dedup(
        self,
        texts: Any,
        reference: Any = None,
        *,
        columns: Names = None,
        reference_columns: Names = None,
        role: Names = None,
        within: str | None = None,
        prefer: str | None = None,
        prefer_longest: bool = False,
        mark: bool = False,
        min_score: float | None = None,
        threads: int = 1,
    ) -> pa.Table:
        """Give each text a row. `duplicate_of` is the place, from 0, of the kept text it repeats.

        That is null for a text to keep. With a `reference`, it is a place there. `texts` may be
        what `mine` takes, and `mark` adds `group` and `duplicate`.
        """
        from sts_lib.engine.parts import Parts
        from sts_lib.mining.duplicates import VERDICT, all_verdicts, write_verdicts

        search = duplicate_search(self, min_score)
        names = _field_names(columns, reference_columns, role, within, prefer, prefer_longest)
        lists, rows = _lists(names, texts, reference)
        with _searched(self, search, lists, threads) as (stages, found):
            target = Parts(stages.folder / "output", VERDICT)
            verdicts = _rows_of(write_verdicts(stages, lists, found, all_verdicts, [target]))
        shown, problems = _texts_and_problems(lists.texts.fields, rows)
        result = {
            "text": shown,
            "duplicate_of": pc.subtract(verdicts["duplicate_of"], 1),
            "duplicate_of_text": text_of(verdicts["duplicate_of_record"]).cast(pa.string()),
            "score": verdicts["score"],
            "problem": problems,
        }
        if mark:
            result |= {"group": verdicts["group"], "duplicate": verdicts["score"].is_valid()}
        return pa.table(result)


def _field_names(columns: Names, reference_columns: Names, role: Names, *others: Any) -> FieldNames:
    keywords = {"column": "columns", "reference-column": "reference_columns"}
    names = FieldNames(names_of(columns), names_of(reference_columns), names_of(role), *others)
    return replace(names, keywords=keywords)


def _lists(names: FieldNames, texts: Any, reference: Any) -> tuple[Lists, pa.Table]:
    """Give the lists, and the input's rows."""
    rows = table_of(texts, [*names.columns, *filter(None, [names.within, names.prefer])])
    fields = names.of_input(rows[:FIRST_ROWS], reference is not None)
    rows = rows.select(fields.columns)
    ours = TextList([HeldRows(rows)], rows.schema, fields)
    if reference is None:
        return Lists(ours), rows
    within = [fields.within.name] if fields.within else []
    others = table_of(reference, [*(names.reference_columns or fields.names), *within])
    theirs = TextList(
        [HeldRows(others)], others.schema, names.of_reference(others[:FIRST_ROWS], fields)
    )
    return Lists(ours, theirs), rows


def _texts_and_problems(fields: Fields, rows: pa.Table) -> tuple[pa.ChunkedArray, pa.Array]:
    """A plain column's texts are given back as they came, apart from those that are not UTF-8."""
    records, codes = fields.records(rows)
    problems = pa.array(PROBLEMS).take(codes)
    cells = fields.compared[0].cells(rows)
    if len(fields.compared) > 1 or not is_text(cells.type):
        return text_of(records), problems
    readable = pc.if_else(pc.is_in(problems, pa.array(["invalid_utf8"])), None, cells)
    return readable.cast(pa.large_string(), safe=False), problems


@contextmanager
def _searched(
    model: Any, search: Search, lists: Lists, threads: int
) -> Iterator[tuple["Stages", "Found"]]:
    from sts_lib.engine.in_process import InProcess
    from sts_lib.engine.stages import Stages
    from sts_lib.mining.candidates import find_pairs

    if threads < 1:
        raise StsError(f"threads must be at least 1, not {threads}.")
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        stages = Stages(InProcess(threads), Path(folder))
        yield stages, find_pairs(stages, model, search, lists)


def _rows_of(stage: "WriteStage") -> pa.Table:
    (written,) = stage.written
    batches = (batch for part in written.splits().values() for batch in part.read())
    return pa.concat_tables([written.parts.schema.empty_table(), *(x.rows for x in batches)])
