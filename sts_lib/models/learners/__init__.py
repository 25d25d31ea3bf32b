"""Learners: each fits with scikit-learn, and predicts without it."""

from sts_lib.models.learners.learner import Learner
from sts_lib.models.learners.svr import Svr

LEARNERS: dict[str, type[Learner]] = {"svr": Svr}
