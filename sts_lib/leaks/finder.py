"""The whole search of a batch of documents, which every way of running it shares."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.counts import counted
from sts_lib.errors import StsError
from sts_lib.leaks.copies import find_copies
from sts_lib.leaks.items import Items
from sts_lib.leaks.judge import TOP_SCORE, Judge
from sts_lib.leaks.letters import letters_of
from sts_lib.leaks.matches import Matches
from sts_lib.leaks.pieces import blocks_of, ranges
from sts_lib.leaks.rewordings import find_rewordings
from sts_lib.leaks.seeds import FEWEST_LETTERS, seeds_of
from sts_lib.leaks.terms import terms_of
from sts_lib.text.pairs import raw_texts
from sts_lib.text.tokenizer import Texts

log = logging.getLogger(__name__)

VERBATIM, REWORDED = "verbatim", "reworded"
FOUND = pa.schema(
    [
        *((name, pa.int64()) for name in ("document", "item", "start", "end")),
        *((name, pa.string()) for name in ("kind", "passage", "item_text")),
        ("score", pa.float32()),
    ]
)
_CANDIDATES = 3
"""The most items that one passage is scored against."""
_ITEMS_NAMED = 10


class Finder:
    """This searches documents for some items. Threads can share it.

    Without a judge it finds only copies. A document's matches do not depend on its batch.
    """

    def __init__(self, items: Items, judge: Judge | None) -> None:
        self.items, self.judge = items, judge
        encoded = items.texts.dictionary_encode()
        self._distinct, which = encoded.dictionary, encoded.indices.to_numpy()
        # The places in `items.texts` of each distinct text.
        self._places, self._counts = np.argsort(which, kind="stable"), np.bincount(which)
        self._firsts = self._counts.cumsum() - self._counts

        _, texts = raw_texts(pa.chunked_array([self._distinct]))
        letters, numbers = letters_of(texts), items.numbers[self._places[self._firsts]]
        self._seeds, is_telling = seeds_of(letters, self._counts, numbers)
        self._terms = terms_of(letters, self._seeds.is_own, is_telling) if judge else None
        self._margin = 4 * int((texts.ends - texts.starts).max()) + 4096
        self.too_short = ~items.having(is_telling[which])
        """For each item: whether it is left out, since a match would be no evidence."""
        self.too_long = np.zeros(len(items), bool)
        """For each item: whether only its copies are searched for, though there is a model."""
        if self._terms:
            self.too_long = ~items.having(self._terms.is_readable[which])

    def __reduce__(self) -> tuple[Any, ...]:
        """The index is much bigger than the items, and quick to build."""
        return Finder, (self.items, self.judge)

    def tell_left_out(self, name: str, among: range, label: Callable[[int], str] = str) -> None:
        """Warn of those of some items that are not searched for in full, and refuse if none is."""
        short, long = (
            np.flatnonzero(x[among]) + among.start for x in (self.too_short, self.too_long)
        )
        if len(short) == len(among):
            raise StsError(
                f"{name} has no item that is long enough to tell: one needs {FEWEST_LETTERS} "
                "letters or digits, and wording that few others share. Check its column, or name "
                "more of its columns."
            )
        for items, fate in (
            (short, "too short to tell, and not searched for"),
            (long, "too long for the model, and searched for only word for word"),
        ):
            if len(items):
                named = ", ".join(map(label, items[:_ITEMS_NAMED].tolist()))
                more = ", ..." if len(items) > _ITEMS_NAMED else "."
                log.warning(
                    "%s has %s %s: %s%s", name, counted(len(items), "item"), fate, named, more
                )

    def search(self, column: pa.ChunkedArray) -> pa.Table:
        """Give the matches in a `text_column`, in its order and in the columns of `FOUND`."""
        _, documents = raw_texts(column)
        copies, candidates = self._scan(documents)
        found = copies._replace(ranks=TOP_SCORE + copies.ranks)
        if self.judge and self._terms and len(candidates.items):
            asked = candidates.take(candidates.best(_CANDIDATES, candidates.items))
            texts = _strings(self._distinct.take(asked.items))
            caution = self._terms.caution[asked.items]
            scores = self.judge.scores(asked.passages(documents), texts, caution)
            found = Matches.joined([found, asked._replace(ranks=scores).take(~np.isnan(scores))])
        found = self._for_each_place(found)
        found = found.take(found.best(1, self.items.numbers[found.items]))

        passages = pa.array(found.passages(documents), pa.string())
        starts = found.starts_in_characters(documents)
        columns = [
            *(found.documents, self.items.numbers[found.items]),
            *(starts, starts + pc.utf8_length(passages).to_numpy()),
            *(np.where(found.ranks > TOP_SCORE, VERBATIM, REWORDED), passages),
            _strings(self.items.texts.take(found.items)),
            np.minimum(found.ranks, TOP_SCORE),
        ]
        return pa.table(columns, schema=FOUND)

    def warm_up(self) -> None:
        """Run every kernel, so that an engine can send them to its workers."""
        self.search(pa.chunked_array([self._distinct.take(self._seeds.items[:1])]))

    def _for_each_place(self, found: Matches) -> Matches:
        """Repeat each distinct text's matches for all the places that it has in `items.texts`."""
        counts = self._counts[found.items]
        found = found.take(np.repeat(np.arange(len(counts)), counts))
        return found._replace(items=self._places[self._firsts[found.items] + ranges(counts)])

    def _scan(self, documents: Texts) -> tuple[Matches, Matches]:
        """Give the copies, and the passages that may be rewordings."""
        copies: list[Matches] = []
        candidates: list[Matches] = []
        for pieces in blocks_of(documents, self._margin):
            letters = letters_of(pieces.texts)
            searches = [(copies, find_copies(letters, self._seeds))]
            if self._terms:
                searches.append((candidates, find_rewordings(letters, self._terms)))
            for kept, spans in searches:
                if len(spans.items):
                    kept.append(pieces.in_documents(Matches.of(spans, pieces.texts, letters)))
        return Matches.joined(copies), Matches.joined(candidates)


def _strings(texts: pa.Array) -> list[str]:
    return [text.decode(errors="replace") for text in texts.to_pylist()]
