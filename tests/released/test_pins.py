"""A released model says today what it said when it was released."""

import pyarrow.parquet as pq
import pytest

import sts_lib
from sts_lib.models.storage import shipped_models
from tests.released.pins import PINS, changed_rows, pinned_pairs


@pytest.mark.parametrize("path", PINS, ids=lambda path: path.stem)
def test_a_model_gives_its_pinned_scores_and_details(path):
    pairs, pinned = pinned_pairs(path.parents[1]), pq.read_table(path)
    model = sts_lib.load(path.stem)
    found = model.annotate(pairs["a"], pairs["b"])
    assert model.signature == pinned.schema.metadata[b"signature"].decode()
    assert found.schema == pinned.schema
    rows = changed_rows(pinned, found)
    first = [table.take(rows[:1]).to_pylist() for table in (pairs, pinned, found)]
    assert len(rows) == 0, "{} pairs differ. {} had {}, and has {}".format(len(rows), *first)


def test_every_shipped_model_is_pinned():
    assert sorted(path.stem for path in PINS) == sorted(shipped_models())
