"""A model that is no `Model`, with details that the first models lack and a test can work out."""

import pyarrow as pa

import sts_lib
from sts_lib.pair_model import annotation_schema

FIRST_DETAILS = (
    *("overlap", "coverage"),
    *("negation_conflict", "antonym_conflict", "number_conflict", "swap_conflict"),
)
LATER_DETAILS = ("detail_conflict", "a_in_b", "b_in_a")
COLOURS = {"red", "blue"}


class StandIn:
    signature = "stand-in:000000000000"
    details = (*FIRST_DETAILS, *LATER_DETAILS)

    def __init__(self):
        self._first = sts_lib.load("softalign-1")
        self.pairs_seen = 0

    def annotate(self, a, b, *, details=True, threads=1):
        self.pairs_seen += len(a) * (a is not b)  # but for a job's look at the first rows
        rows = self._first.annotate(a, b).to_pylist()
        for row, *texts in zip(rows, _strings(a), _strings(b), strict=True):
            if not row["problem"]:
                x, y = (set(text.split()) for text in texts)
                row["detail_conflict"] = bool((x - y) & COLOURS and (y - x) & COLOURS)
                row["a_in_b"], row["b_in_a"] = len(x & y) / len(x), len(x & y) / len(y)
        return pa.Table.from_pylist(rows, annotation_schema(self.details if details else ()))

    def explain(self, a, b):
        return self._first.explain(a, b)


def _strings(texts):
    return texts.cast(pa.string()).to_pylist()
