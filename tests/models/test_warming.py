"""A process that adopts the kernels of one that has warmed a model up compiles nothing."""

import os
import subprocess
import sys

from tests.command import ROOT

DRIVER = """
import pickle, sys, sts_lib
from sts_lib.compiled.cache import kernels_in_use
from sts_lib.features import AlignmentFeatures
from sts_lib.features.featurizer import Featurizer
from sts_lib.models.model import stored_model
from sts_lib.models.storage import shipped_models
from sts_lib.models.warming import warm_up

models = [sts_lib.load(name) for name in shipped_models()]
features = AlignmentFeatures(2)
featurizer = Featurizer(features, stored_model(sts_lib.load()).parts, features.names())
held = {"models": models, "featurizer": featurizer}
warm_up(held)
for value in (kernels_in_use(), held):
    pickle.dump(value, sys.stdout.buffer)
"""
WORKER = """
import pickle, random, sys
from sts_lib.compiled.cache import adopt
from tests.compiled.test_bounds import near_pair

adopt(pickle.load(sys.stdin.buffer))
held, draw = pickle.load(sys.stdin.buffer), random.Random(0)
a, b = zip(*(near_pair(draw) for _ in range(2000)))
for rows in (slice(0), slice(1), slice(None)):
    held["featurizer"](a[rows], b[rows])
    for model in held["models"]:
        model.score(a[rows], b[rows]), model.annotate(a[rows], b[rows])
"""


def test_warming_up_finds_every_kernel_that_scoring_needs(tmp_path):
    sent = subprocess.check_output([sys.executable, "-c", DRIVER], cwd=ROOT)
    done = subprocess.run(
        [sys.executable, "-c", WORKER],
        input=sent,
        cwd=ROOT,
        env=os.environ | {"STS_CACHE_DIR": str(tmp_path)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    assert [path.name for path in tmp_path.glob("kernels/*")] == []
