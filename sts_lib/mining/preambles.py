"""The sentences that very many rows share, such as a system prompt.

They are left out of the vectors, where they would drown the words that tell the rows apart.
"""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.engine.protocol import Engine, Step
from sts_lib.mining.records import turns_of
from sts_lib.tables.splits import Split
from sts_lib.text.duplicate_keys import exact_keys

SHARED_BY = 50
"""A sentence is shared if this many distinct rows have it beside another sentence."""
SAMPLE, LEAST_IN_SAMPLE = 100_000, 5
"""In a longer list the rows of a sample are counted, and at least this many must have it."""
_SHORTEST_BYTES = 12  # What is shorter is more likely the start of a sentence, up to "Mr."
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
        sentences, owners, keys = _sentences(texts)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        counts = np.where(self.keys[places] == keys, self.counts[places], 0)
        fewest = np.full(len(texts), counts.max(initial=0))
        np.minimum.at(fewest, owners, counts)
        is_kept = counts == fewest[owners]
        offsets = np.searchsorted(owners[is_kept], np.arange(len(texts) + 1))
        kept = pa.LargeListArray.from_arrays(offsets, sentences.filter(is_kept))
        shorter = pc.binary_join(kept, pa.scalar(b"\n", texts.type))
        return pc.if_else(np.isin(np.arange(len(texts)), owners[~is_kept]), shorter, texts)


def _sentences(texts: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Give all the texts' sentences, with the index of each one's text, and its key."""
    trimmed = pc.utf8_trim_whitespace(texts.cast(pa.large_string()))
    lists = pc.split_pattern(pc.replace_substring_regex(trimmed, _SENTENCE_END, "\\1\\2\n"), "\n")
    sentences = lists.flatten().cast(pa.large_binary())
    has_text = np.asarray(pc.binary_length(sentences)) > 0
    sentences, owners = sentences.filter(has_text), np.asarray(pc.list_parent_indices(lists))
    return sentences, owners[has_text], exact_keys(pa.chunked_array([sentences]))[:, 0]


def _sampled_keys(below: int, _model: None, rows: pa.Table, *_: object) -> np.ndarray:
    """Give the key of a sentence once for each sampled row that has it."""
    is_drawn = (rows["hash"].to_numpy() < below) & np.asarray(rows["original"].is_null())
    turns = turns_of(rows["text"].filter(is_drawn))
    sentences, owners, keys = _sentences(turns.values)
    is_long = np.asarray(pc.binary_length(sentences)) >= _SHORTEST_BYTES
    counts = is_long & (np.bincount(owners)[owners] > 1)
    found = pa.table({"key": keys, "row": pc.list_parent_indices(turns).take(owners)})
    distinct = found.filter(counts).group_by(["key", "row"], use_threads=False).aggregate([])
    return distinct["key"].to_numpy()
