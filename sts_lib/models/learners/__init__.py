"""Learners: each may fit with scikit-learn, but predicts without it."""

from sts_lib.models.learners.learner import Learner
from sts_lib.models.learners.linear import LinearRegression, SignedMean
from sts_lib.models.learners.mlp import Mlp
from sts_lib.models.learners.polynomial_svr import PolynomialSvr
from sts_lib.models.learners.svr import Svr

LEARNERS: dict[str, type[Learner]] = {
    "svr": Svr,
    "polynomial_svr": PolynomialSvr,
    "mlp": Mlp,
    "linear": LinearRegression,
    "signed_mean": SignedMean,
}
