"""Learners: each fits with scikit-learn, and predicts without it."""

from sts_lib.models.learners.learner import Learner
from sts_lib.models.learners.linear import LinearRegression, SignedMean
from sts_lib.models.learners.polynomial_svr import PolynomialSvr
from sts_lib.models.learners.svr import Svr

LEARNERS: dict[str, type[Learner]] = {
    "svr": Svr,
    "polynomial_svr": PolynomialSvr,
    "linear": LinearRegression,
    "signed_mean": SignedMean,
}
