"""The vectors by which a list's records are shortlisted, for any model that embeds."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_lib.engine.stages import Stages
from sts_lib.mining import spellings
from sts_lib.mining.embeddings import quantised
from sts_lib.mining.preambles import Preambles
from sts_lib.mining.records import by_slot, turns_of
from sts_lib.storage.json_files import read_json, write_json
from sts_lib.tables.splits import Split

SPELLED_UP_TO = 30_000
"""With no more rows, the reference's among them, short texts are shortlisted by spelling too."""


class Vectoriser(NamedTuple):
    preambles: Preambles
    spells: bool
    """If this is set, the last columns of a vector are those of its text's spelling."""

    @classmethod
    def fit(cls, stages: Stages, splits: Mapping[int, Split], rows: int) -> Self:
        """Fit it to a list and save it, so that all of a resumed run's vectors are made alike."""
        path = stages.folder / "vectoriser.json"
        if (saved := read_json(path)) is None:
            if (stages.folder / "embedded").is_dir():  # An older release began with whole texts.
                return cls(Preambles(), spells=False)
            keys, counts = Preambles.find(stages.engine, splits, rows)
            saved = {"keys": keys.tolist(), "counts": counts.tolist()}
            saved["spells"] = rows <= SPELLED_UP_TO
            write_json(path, saved)
        return cls(Preambles(np.array(saved["keys"]), np.array(saved["counts"])), saved["spells"])

    def vectors(self, model: Any, records: pa.ChunkedArray) -> np.ndarray:
        """Sum each record's turns, so that two records' cosine is about the mean of their turns'.

        Each slot's vectors are rotated by its number, which keeps one field from matching another.
        """
        turns = turns_of(records)
        texts, sums = self.preambles.removed_from(turns.values), None
        for slot, (having, places) in enumerate(by_slot(turns)):
            vectors = model.embed(texts.take(places))
            if sums is None:
                sums = vectors
            else:
                sums[having] += np.roll(vectors, slot, axis=1)
        assert sums is not None
        if not self.spells:
            return quantised(sums)
        lists = pa.LargeListArray.from_arrays(turns.offsets, texts.cast(pa.large_string()))
        whole = pc.binary_join(lists, pa.scalar(" ", pa.large_string()))
        return np.hstack([quantised(sums), spellings.spelling_vectors(whole)])
