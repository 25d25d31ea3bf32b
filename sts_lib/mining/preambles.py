"""The sentences that very many rows share, such as a system prompt.

They are left out of the vectors, where they would drown the words that tell the rows apart.
`dedup` also leaves them out of the pairs that it scores, so that they change no verdict.
"""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.engine.protocol import Engine, Step
from sts_lib.mining.records import Column, in_one_piece, turns_of
from sts_lib.tables.splits import Split
from sts_lib.text.duplicate_keys import exact_keys, mixed

SHARED_BY = 50
"""A sentence is shared if this many distinct rows have it beside another sentence."""
SAMPLE, LEAST_IN_SAMPLE = 100_000, 5
"""In a longer list the rows of a sample are counted, and at least this many must have it."""
_CUT_SHORT = r"^.{0,10}\.$"  # This is more likely the start of a sentence, up to "Mr."
_SECOND_SENTENCE = r"[.!?]\s|\n|。|！|？".encode()
_SENTENCE_END = r"([.!?])\s+|([。！？])|\s*\n\s*"


class Preambles(NamedTuple):
    keys: np.ndarray = np.zeros(0, np.int64)
    counts: np.ndarray = np.zeros(0, np.int64)
    """This many rows of the sample have the sentence with each key."""

    @classmethod
    def find(cls, engine: Engine, splits: Mapping[int, Split], rows: int) -> Self:
        """The splits have this many rows, with the columns `text`, `hash` and `original`."""
        if rows < SHARED_BY:
            return cls()
        share = min(SAMPLE / rows, 1)
        step = Step(None, partial(_sampled_keys, int(2**62 * share)))
        drawn = [result.value for result in engine.map(step, splits) if result.value is not None]
        keys, counts = np.unique(np.concatenate(drawn), return_counts=True)
        is_shared = counts >= max(SHARED_BY * share, LEAST_IN_SAMPLE)
        return cls(keys[is_shared], counts[is_shared])

    def removed_from(self, texts: pa.Array) -> pa.Array:
        """A text that has only shared sentences keeps those that the fewest rows share."""
        if len(self.keys) == 0:
            return texts
        sentences = _Sentences.of(texts)
        counts = self._counts_of(sentences.keys)
        fewest = np.full(len(texts), counts.max(initial=0))
        np.minimum.at(fewest, sentences.owners, counts)
        return sentences.joined(counts == fewest[sentences.owners], texts)

    def removed_from_pairs(self, a: Column, b: Column) -> tuple[Column, Column]:
        """Remove the shared sentences that both sides have, unless a side has no other."""
        if len(self.keys) == 0:
            return a, b
        may_have = np.asarray(pc.match_substring_regex(a, _SECOND_SENTENCE))
        if not may_have.any():
            return a, b
        wholes = [in_one_piece(side) for side in (a, b)]
        texts = [side.filter(may_have) for side in wholes]
        sides = [_Sentences.of(side) for side in texts]
        # A sentence's key and its pair's number make one key, which only that pair can have.
        ids = [x.keys ^ mixed(x.owners.astype(np.uint64)).view(np.int64) for x in sides]
        both = np.intersect1d(ids[0][self._counts_of(sides[0].keys) > 0], ids[1])
        kept = [~np.isin(each, both) for each in ids]
        has_more = np.intersect1d(sides[0].owners[kept[0]], sides[1].owners[kept[1]])
        a, b = (
            pc.replace_with_mask(
                whole, may_have, x.joined(is_kept | ~np.isin(x.owners, has_more), text)
            )
            for whole, text, x, is_kept in zip(wholes, texts, sides, kept, strict=True)
        )
        return a, b

    def _counts_of(self, keys: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.counts[places], 0)


class _Sentences(NamedTuple):
    """These are all the sentences of some texts. A sentence's owner is the index of its text."""

    texts: pa.Array
    owners: np.ndarray
    keys: np.ndarray

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        trimmed = pc.utf8_trim_whitespace(texts.cast(pa.large_string()))
        lines = pc.replace_substring_regex(trimmed, _SENTENCE_END, "\\1\\2\n")
        lists = pc.split_pattern(lines, "\n")
        sentences = lists.flatten().cast(pa.large_binary())
        has_text = np.asarray(pc.binary_length(sentences)) > 0
        sentences, owners = sentences.filter(has_text), np.asarray(pc.list_parent_indices(lists))
        return cls(sentences, owners[has_text], exact_keys(pa.chunked_array([sentences]))[:, 0])

    def joined(self, is_kept: np.ndarray, wholes: pa.Array) -> pa.Array:
        """Join each text's kept sentences. A text that loses none stays as it is."""
        offsets = np.searchsorted(self.owners[is_kept], np.arange(len(wholes) + 1))
        kept = pa.LargeListArray.from_arrays(offsets, self.texts.filter(is_kept))
        shorter = pc.binary_join(kept, pa.scalar(b" ", wholes.type))
        return pc.if_else(np.isin(np.arange(len(wholes)), self.owners[~is_kept]), shorter, wholes)


def _sampled_keys(below: int, _model: None, rows: pa.Table, *_: object) -> np.ndarray:
    """Give the key of a sentence once for each sampled row that has it."""
    is_drawn = (rows["hash"].to_numpy() < below) & np.asarray(rows["original"].is_null())
    turns = turns_of(rows["text"].filter(is_drawn))
    sentences, owners, keys = _Sentences.of(turns.values)
    is_whole = ~np.asarray(pc.match_substring_regex(sentences, _CUT_SHORT))
    counts = is_whole & (np.bincount(owners)[owners] > 1)
    found = pa.table({"key": keys, "row": pc.list_parent_indices(turns).take(owners)})
    distinct = found.filter(counts).group_by(["key", "row"], use_threads=False).aggregate([])
    return distinct["key"].to_numpy()
