"""Searching documents that are in memory."""

from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.arguments import checked
from sts_lib.features.batches import map_rows
from sts_lib.leaks.items import Items
from sts_lib.leaks.judge import Judge
from sts_lib.pair_model import PairModel
from sts_lib.text.pairs import text_column


class LeakMethods:
    """This base class gives `leaks` to a `PairModel`."""

    @checked
    def leaks(
        self,
        documents: Any,
        items: Any,
        *,
        min_score: float | None = None,
        verbatim: bool = False,
        threads: int = 1,
    ) -> pa.Table:
        """Find the passages of `documents` that copy or reword one of `items`, a row for each.

        `document` and `item` are places, from 0. The passage is the document's characters from
        `start` up to `end`. With `verbatim`, only copies are found.
        """
        from sts_lib.leaks.finder import Finder  # Its tables take a moment to build.

        finder = Finder(
            Items.of(items), Judge.of(None if verbatim else cast(PairModel, self), min_score)
        )
        finder.tell_left_out("The benchmark", range(len(finder.items)))
        column = text_column(documents)

        def search(rows: slice) -> pa.Table:
            found = finder.search(column[rows])
            return found.set_column(0, "document", pc.add(found["document"], rows.start or 0))

        found = pa.concat_tables(map_rows(search, len(column), threads))
        return found.drop(["passage", "item_text"])
