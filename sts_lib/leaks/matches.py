"""Matches as columns of numbers, and the choice among those that overlap."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.leaks.letters import Letters, passage_bounds
from sts_lib.leaks.spans import Spans
from sts_lib.text.tokenizer import Texts


class Matches(NamedTuple):
    """The bytes from `starts[i]` up to `ends[i]` of the document `documents[i]` repeat an item."""

    documents: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    items: np.ndarray
    ranks: np.ndarray
    """Of two that overlap, the higher is the better."""

    @classmethod
    def of(cls, spans: Spans, texts: Texts, letters: Letters) -> Self:
        documents = np.searchsorted(letters.offsets, spans.firsts, side="right") - 1
        starts, ends = np.empty_like(documents), np.empty_like(documents)
        matches = cls(documents, starts, ends, spans.items, spans.shares)
        _locate(spans, texts, letters.places, matches)
        return matches

    @classmethod
    def joined(cls, some: Sequence["Matches"]) -> Self:
        none = cls(*np.empty((4, 0), np.int64), np.empty(0, np.float32))  # type: ignore[call-arg]
        return cls(*map(np.concatenate, zip(none, *some, strict=True)))

    def take(self, which: np.ndarray) -> "Matches":
        return Matches(*(column[which] for column in self))

    def best(self, count: int, rows: np.ndarray) -> np.ndarray:
        """The places of those that fewer than `count` better ones overlap, in the texts' order.

        `rows` has each match's row of the benchmark. Of a row's equal matches, the first is best.
        """
        order = np.lexsort((self.items, rows, -self.ends, self.starts, self.documents))
        beaten = np.zeros(len(order), np.int64)
        _count_better(self.take(order), rows[order], beaten)
        return order[beaten < count]

    def passages(self, documents: Texts) -> list[str]:
        starts = documents.starts[self.documents]
        bounds = zip((starts + self.starts).tolist(), (starts + self.ends).tolist(), strict=True)
        data = memoryview(documents.data)  # type: ignore[arg-type]
        return [str(data[start:end], "utf-8", "replace") for start, end in bounds]

    def starts_in_characters(self, documents: Texts) -> np.ndarray:
        """The matches must be in the texts' order. Invalid bytes count as Python replaces them."""
        data = memoryview(documents.data)  # type: ignore[arg-type]
        counts, last, at, passed = [], -1, 0, 0
        for document, start in zip(self.documents.tolist(), self.starts.tolist(), strict=True):
            first = int(documents.starts[document])
            if document != last:
                last, at, passed = document, first, 0
            passed += len(str(data[at : first + start], "utf-8", "replace"))
            at = first + start
            counts.append(passed)
        return np.array(counts, np.int64)


@kernel
def _locate(spans: Spans, texts: Texts, places: np.ndarray, out: Matches) -> None:
    for k in range(len(spans.items)):
        data = texts.data[texts.starts[out.documents[k]] : texts.ends[out.documents[k]]]
        out.starts[k], out.ends[k] = passage_bounds(data, places, spans.firsts[k], spans.stops[k])


@kernel
def _count_better(matches: Matches, rows: np.ndarray, out: np.ndarray) -> None:
    """For each match, the better ones that cover over half of it."""
    documents, starts, ends, _, ranks = matches
    for a in range(len(out)):
        b = a + 1
        while b < len(out) and documents[b] == documents[a] and starts[b] < ends[a]:
            shared, is_same_row = min(ends[a], ends[b]) - starts[b], rows[a] == rows[b]
            if ranks[b] > ranks[a]:
                out[a] += is_same_row or 2 * shared > ends[a] - starts[a]
            elif ranks[a] > ranks[b] or is_same_row:
                out[b] += is_same_row or 2 * shared > ends[b] - starts[b]
            b += 1
