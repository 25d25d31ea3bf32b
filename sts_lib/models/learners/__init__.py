"""Learners: each may fit with scikit-learn or PyTorch, but predicts without them."""

from sts_lib.models.learners.learner import Learner
from sts_lib.models.learners.linear import LinearRegression, SignedMean
from sts_lib.models.learners.mlp import Mlp
from sts_lib.models.learners.polynomial_svr import PolynomialSvr
from sts_lib.models.learners.svr import Svr
from sts_lib.models.learners.verdicts import Verdicts

LEARNERS: dict[str, type[Learner]] = {
    "svr": Svr,
    "polynomial_svr": PolynomialSvr,
    "mlp": Mlp,
    "verdicts": Verdicts,
    "linear": LinearRegression,
    "signed_mean": SignedMean,
}
