"""Computes the seven similarities of two WordNet concepts that Sagan uses, each from 0 to 1.

With IC from 0 to 1, c the most informative common ancestor, and d the links between a and b:

    resnik            IC(c)
    lin               2·IC(c) / (IC(a) + IC(b))
    jiang_conrath     1 − (IC(a) + IC(b) − 2·IC(c)) / 2
    pirro_seco        (3·IC(c) − IC(a) − IC(b) + 2) / 3, always on intrinsic IC
    wu_palmer         NLTK's, in whichever order gives more
    path              1 / (1 + d)
    leacock_chodorow  1 − log(1 + d) / log(2·height)

A concept is 1 with itself, except under Resnik.
"""

import numpy as np

from sts_lib.compiled import inline
from sts_lib.compiled.arrays import row_of
from sts_lib.lexicon.concepts import MAX_ANCESTORS, NO_TAXONOMY, Concepts

MEASURES = ("resnik", "lin", "jiang_conrath", "pirro_seco", "wu_palmer", "path", "leacock_chodorow")
RESNIK, LIN, JIANG_CONRATH, PIRRO_SECO, WU_PALMER, PATH, LEACOCK_CHODOROW = range(len(MEASURES))
MEASURE_COUNT = len(MEASURES)

_F, _I = np.float32, np.int64
_LOG = np.log(np.maximum(np.arange(2 * MAX_ANCESTORS + 2), 1), dtype=_F)


@inline
def mark_ancestors(concepts: Concepts, concept: int, places: np.ndarray) -> None:
    """Set `places[ancestor]` to its place in the concept's list, counted from 1."""
    for place, ancestor in enumerate(row_of(concepts.ancestors, concept)):
        places[ancestor] = place + 1


@inline
def unmark_ancestors(concepts: Concepts, concept: int, places: np.ndarray) -> None:
    for ancestor in row_of(concepts.ancestors, concept):
        places[ancestor] = 0


@inline
def _raise(best: np.ndarray, measure: int, similarity: float) -> None:
    best[measure] = max(best[measure], _F(similarity))


@inline
def raise_to_measures(
    concepts: Concepts, a: int, places: np.ndarray, b: int, best: np.ndarray
) -> None:
    """Raise each of `best` to that measure of a and b. `places` marks the ancestors of a."""
    taxonomy = concepts.taxonomy[a]
    if a == b:
        _raise(best, RESNIK, concepts.information[a])
        best[RESNIK + 1 :] = 1
    if a == b or taxonomy != concepts.taxonomy[b] or taxonomy >= NO_TAXONOMY:
        return
    offsets = concepts.ancestors.offsets
    links, level = _I(2 * MAX_ANCESTORS), _I(-1)
    shared = shared_intrinsic = _F(0)
    for from_b in range(offsets[b], offsets[b + 1]):
        ancestor = concepts.ancestors.values[from_b]
        if places[ancestor] == 0:
            continue
        from_a = offsets[a] + places[ancestor] - 1
        links = min(links, _I(concepts.steps[from_a]) + _I(concepts.steps[from_b]))
        shared = max(shared, concepts.information[ancestor])
        shared_intrinsic = max(shared_intrinsic, concepts.intrinsic_information[ancestor])
        # NLTK takes the first of the deepest ancestors, unless its first argument is among them.
        if level < 0 or (ancestor in (a, b) and concepts.least_depth[ancestor] == level):
            level = _I(concepts.least_depth[ancestor])
            depths = _F(2) * (_F(concepts.greatest_depth[ancestor]) + _F(1))
            below = _F(concepts.distances[from_a]) + _F(concepts.distances[from_b])
            _raise(best, WU_PALMER, depths / (depths + below))
    own = concepts.information[a] + concepts.information[b]
    own_intrinsic = concepts.intrinsic_information[a] + concepts.intrinsic_information[b]
    _raise(best, RESNIK, shared)
    _raise(best, LIN, _F(2) * shared / max(own, _F(1e-9)))
    _raise(best, JIANG_CONRATH, _F(1) + shared - own / _F(2))
    _raise(best, PIRRO_SECO, shared_intrinsic + (_F(2) - own_intrinsic) * _F(1 / 3))
    _raise(best, PATH, _F(1) / _F(1 + links))
    _raise(best, LEACOCK_CHODOROW, _F(1) - _LOG[1 + links] / _LOG[2 * concepts.heights[taxonomy]])
