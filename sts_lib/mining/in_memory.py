"""Mining and de-duplicating a list that is in memory, by the stages that the commands run."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.arguments import checked
from sts_lib.errors import StsError
from sts_lib.mining.search import (
    DUPLICATE_SCORE,
    MINING_SCORE,
    Lists,
    Search,
    TextList,
    usual_floor,
)
from sts_lib.pair_model import TRUNCATED, Embedder, annotation_schema, flags_among, require
from sts_lib.tables.splits import HeldRows
from sts_lib.text.pairs import PROBLEMS, checked_texts, text_column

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
        min_score: float | None = None,
        top: int | None = None,
        threads: int = 1,
    ) -> pa.Table:
        """Find the pairs that score `min_score` or more, or each text's best `top`, or both.

        With neither, `min_score` is 4. `index1` and `index2` are the texts' places, from 0. With a
        `reference`, the second text of each pair is from there.
        """
        from sts_lib.engine.parts import Parts  # Most programs never need an engine.
        from sts_lib.mining.pairs import mined_schema, write_pairs

        search = mining_search(self, min_score, top)
        with _searched(self, search, texts, reference, threads) as (stages, lists, found):
            target = Parts(stages.folder / "output", mined_schema(search))
            pairs = _rows_of(write_pairs(stages, search, lists, found, target))
        pairs = pairs.drop(["file1", "file2", "problem"])
        for side in "12":
            place = pairs.column_names.index(f"row{side}")
            pairs = pairs.set_column(place, f"index{side}", pc.subtract(pairs[f"row{side}"], 1))
        return pairs

    @checked
    def dedup(
        self, texts: Any, reference: Any = None, *, min_score: float | None = None, threads: int = 1
    ) -> pa.Table:
        """Give each text a row. `duplicate_of` is the place, from 0, of the kept text it repeats.

        That is null for a text to keep. With a `reference`, it is a place there.
        """
        from sts_lib.engine.parts import Parts
        from sts_lib.mining.duplicates import VERDICT, all_verdicts, write_verdicts

        search, texts = duplicate_search(self, min_score), text_column(texts)
        with _searched(self, search, texts, reference, threads) as (stages, lists, found):
            target = Parts(stages.folder / "output", VERDICT)
            verdicts = _rows_of(write_verdicts(stages, lists, found, all_verdicts, [target]))
        problems = pa.array(PROBLEMS).take(checked_texts(texts)[1])
        readable = pc.if_else(pc.is_in(problems, pa.array(["invalid_utf8"])), None, texts)
        return pa.table(
            {
                "text": readable.cast(pa.large_string(), safe=False),
                "duplicate_of": pc.subtract(verdicts["duplicate_of"], 1),
                "duplicate_of_text": verdicts["duplicate_of_text"],
                "score": verdicts["score"],
                "problem": problems,
            }
        )


@contextmanager
def _searched(
    model: Any, search: Search, texts: Any, reference: Any, threads: int
) -> Iterator[tuple["Stages", Lists, "Found"]]:
    from sts_lib.engine.in_process import InProcess
    from sts_lib.engine.stages import Stages
    from sts_lib.mining.candidates import find_pairs

    if threads < 1:
        raise StsError(f"threads must be at least 1, not {threads}.")
    lists = Lists(_text_list(texts), None if reference is None else _text_list(reference))
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        stages = Stages(InProcess(threads), Path(folder))
        yield stages, lists, find_pairs(stages, model, search, lists)


def _text_list(texts: Any) -> TextList:
    rows = pa.table({"text": text_column(texts)})
    return TextList([HeldRows(rows)], rows.schema, "text")


def _rows_of(stage: "WriteStage") -> pa.Table:
    (written,) = stage.written
    batches = (batch for part in written.splits().values() for batch in part.read())
    return pa.concat_tables([written.parts.schema.empty_table(), *(x.rows for x in batches)])
