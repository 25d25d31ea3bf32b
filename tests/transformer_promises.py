"""What every transformer and second opinion promises, for the stand-in and for real networks."""

import csv
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sts_lib.pair_model import annotation_schema, details_given
from tests.command import ROOT

CORPUS = ROOT / "examples/corpus.tsv"
with CORPUS.open(encoding="utf-8", newline="") as file:
    _ROWS = [row for row in csv.DictReader(file, delimiter="\t") if all(row.values())]
A, B = ([row[side] for row in _ROWS] for side in ("sentence1", "sentence2"))
UNSCORED = {
    None: "missing",
    " \u200b": "missing",
    "word " * 3000: "too_long",
    b"caf\xe9": "invalid_utf8",
}


def check_promises(model):
    a, b = A[:24], B[:24]
    scores = model.score(a, b)
    assert scores.dtype == np.float32
    assert scores.flags.writeable
    assert 0 <= scores.min() < scores.max() <= 5
    np.testing.assert_array_equal(model.score(b, a), scores)
    assert model.score(a, a).tolist() == [5] * len(a)
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(pickle.loads(pickle.dumps(model)).score, a, b))
    np.testing.assert_allclose(np.concatenate(alone), scores, atol=1e-4)

    for details in (False, True):
        table = model.annotate([*UNSCORED, a[0]], b[0], details=details)
        assert table.schema == annotation_schema(details_given(model, details))
        assert table["problem"].to_pylist() == [*UNSCORED.values(), None]
        assert {x.null_count for x in table.drop_columns("problem").columns} == {len(UNSCORED)}
        assert abs(table["score"][-1].as_py() - scores[0]) < 1e-4
        assert model.annotate([], [], details=details).schema == table.schema
    assert np.isnan(model.score([None], ["A dog runs."])).all()
