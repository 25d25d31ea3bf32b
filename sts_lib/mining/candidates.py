"""The stage that shortlists each text's neighbours by their vectors, and scores them."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from sts_lib.counts import tell_model_counts
from sts_lib.engine.parts import Parts
from sts_lib.engine.protocol import Step
from sts_lib.engine.stages import Stages
from sts_lib.mining import spellings
from sts_lib.mining.blocks import block_rows
from sts_lib.mining.distinct import Distinct, embed_distinct
from sts_lib.mining.embeddings import NONE, Embeddings, Nearest, packed, unpacked
from sts_lib.mining.preambles import Preambles
from sts_lib.mining.records import Column, annotate_records, scopes_of
from sts_lib.mining.search import Lists, Search
from sts_lib.mining.sharing import is_exact, share_out
from sts_lib.mining.vectors import Vectoriser
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.splits import NO_ROWS

EARLIEST = 3
"""In a crowd of duplicates the nearest are mostly dropped, so its first texts are scored too."""
_IN_ANOTHER_SCOPE = b"\xff12345678A cow"


@dataclass(frozen=True)
class SearchCounts:
    """These counts tell the run record how a search went."""

    distinct_texts: int
    exact_copies: int
    exact_search: bool
    candidates_per_text: int
    pairs_scored: int
    met_the_bound: int
    """This many texts had more neighbours above the floor than they have candidates."""
    last_candidate_passed: int
    """For this many of them the farthest candidate passed too, so more might."""
    in_divided_cells: int
    shared_sentences: int
    """This many sentences were left out of the vectors."""


class Found(NamedTuple):
    distinct: Distinct
    pairs: AnyPath
    """This folder holds the pairs that passed. A pair that both texts found may be there twice."""
    summary: SearchCounts
    model_counts: dict[str, int]

    @property
    def block_rows(self) -> int:
        """A block of pairs may span this many positions. Each pair has two texts."""
        return block_rows(2 * self.distinct.text_bytes * self.summary.candidates_per_text)


def find_pairs(stages: Stages, model: Any, search: Search, lists: Lists) -> Found:
    import sklearn.cluster  # noqa: F401  Only a library that is loaded can be limited.

    distinct, first_input = embed_distinct(stages, model, search, lists), lists.first_input
    target = Parts(stages.folder / "found", search.pairs)
    compute = partial(_score_neighbours, search, first_input, distinct.vectoriser)
    step = Step(model, compute, _trial_rows())
    with threadpool_limits(1):  # The engine has the threads.
        splits, divided = share_out(stages, distinct.embedded, first_input, search.candidates)
        stage = stages.write("searched", step, dict(enumerate(splits or [NO_ROWS])), [target])
    texts, counts = distinct.embedded.counts, stage.counts
    # An encoder reads each text as it embeds it, and a second opinion only as it scores.
    truncated = texts["truncated_texts"] or counts["truncated_texts"]
    model_counts = Counter(truncated_texts=truncated, asked_pairs=counts["asked_pairs"])
    summary = SearchCounts(
        texts["input_texts"],
        texts["input_copies"],
        is_exact(texts, first_input),
        search.candidates,
        counts["pairs"],
        counts["bound"],
        counts["last passed"],
        divided,
        len(distinct.vectoriser.preambles.keys),
    )
    return Found(distinct, target.folder, summary, tell_model_counts(model_counts))


def _trial_rows() -> pa.Table:
    vectors = packed(np.ones((3, 2 * spellings.WIDTH), np.int8))
    texts = pa.array([b"A dog", b"A cat", _IN_ANOTHER_SCOPE], pa.large_binary())
    asks = [True, False, False]
    return pa.table({"text": texts, "position": [2, 0, 1], "vector": vectors, "asks": asks})


def _score_neighbours(
    search: Search,
    first_input: int,
    vectoriser: Vectoriser,
    model: Any,
    rows: pa.Table,
    _position: int,
    counts: Counter[str],
) -> list[pa.Table]:
    askers, positions = int(np.count_nonzero(rows["asks"])), rows["position"].to_numpy()
    vectors, all_scopes = unpacked(rows["vector"]), scopes_of(rows["text"])
    scopes = all_scopes if np.any(all_scopes != all_scopes[0]) else None
    meanings = vectors[:, : -spellings.WIDTH] if vectoriser.spells else vectors
    ids, met_bound = _shortlist(search, Embeddings.of(meanings, scopes), positions, askers)
    if vectoriser.spells:
        letters = Embeddings.of(vectors[:, -spellings.WIDTH :], scopes)
        ids = np.hstack([ids, _spelled_alike(letters, positions, askers)])
    if first_input:  # A text that is in the reference is found, whatever its vector is.
        same = pc.index_in(rows["text"][:askers], rows["text"][askers:].combine_chunks())
        ids = np.column_stack([ids, same.fill_null(NONE)])
    own, places = np.nonzero(ids != NONE)
    sides = np.stack([own, askers + ids[own, places]])
    sides = np.take_along_axis(sides, np.argsort(positions[sides], axis=0), axis=0)
    # Two texts that ask here often find each other, and are scored once.
    low, high = np.unique(positions, return_inverse=True)[1][sides]
    _, once, pair_of = np.unique(low * len(rows) + high, return_index=True, return_inverse=True)
    earlier, later = sides[:, once]

    texts = [rows["text"].take(earlier), rows["text"].take(later)]
    first, second = texts[::-1] if first_input else texts
    # The scores of `mine` are those of whole texts, since other commands reuse them.
    preambles = vectoriser.preambles if search.for_duplicates else Preambles()
    annotate = partial(_annotate_without, preambles, model)
    annotations = annotate_records(annotate, first, second, search.min_score)
    passed = annotations["score"].to_numpy() >= np.float32(search.min_score)
    for flag in search.flags:
        passed &= ~annotations[flag].fill_null(False).to_numpy()
    is_last = met_bound[own] & (places == search.candidates - 1)
    counts.update(pairs=len(once), bound=int(met_bound.sum()))
    counts["last passed"] += int(passed[pair_of[is_last]].sum())
    pairs = search.pair_rows([positions[earlier], positions[later], *texts], annotations)
    return [pairs.filter(passed)]


def _annotate_without(preambles: Preambles, model: Any, a: Column, b: Column) -> pa.Table:
    return model.annotate(*preambles.removed_from_pairs(a, b))


def _shortlist(
    search: Search, vectors: Embeddings, positions: np.ndarray, askers: int
) -> tuple[np.ndarray, np.ndarray]:
    """Find each asker's candidates among the later rows, and tell whether it had more."""
    asking, offered = vectors.take(slice(askers)), vectors.take(slice(askers, None))
    count = search.candidates

    def is_itself(ids: np.ndarray) -> np.ndarray:
        return (positions[askers:][ids] == positions[:askers, None]) & (ids != NONE)

    nearest = Nearest.empty(askers, count + 2, search.floor)  # with itself, and one too many
    if search.for_duplicates:
        first = nearest.search_crowds(asking, offered, count, search.floor, EARLIEST)
    else:
        nearest.search(asking, np.arange(askers), offered)
    others_first = np.argsort(is_itself(nearest.ids), axis=1, kind="stable")
    ids = np.take_along_axis(nearest.ids, others_first, axis=1)
    ids, met_bound = ids[:, :count], ids[:, count] != NONE
    if search.for_duplicates:
        ids = np.hstack([ids, np.where(is_itself(first) | ~met_bound[:, None], NONE, first)])
    return ids, met_bound


def _spelled_alike(letters: Embeddings, positions: np.ndarray, askers: int) -> np.ndarray:
    """Find each short asker's candidates by spelling, among the later rows."""
    nearest = Nearest.empty(askers, spellings.CANDIDATES + 1, spellings.FLOOR)  # with itself
    short = np.flatnonzero(letters.rows[:askers].any(axis=1))
    nearest.search(letters, short, letters.take(slice(askers, None)))
    is_itself = positions[askers:][nearest.ids] == positions[:askers, None]
    return np.where(is_itself, NONE, nearest.ids)
