"""Support-vector regression with a polynomial kernel, stored as the polynomial itself."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb, factorial, prod

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners.learner import Fitted, Predictor
from sts_lib.models.learners.least_squares import MOST_EXACT_PAIRS, least_squares, squared_loss_note
from sts_lib.models.learners.linear import fitted_sum, weighted_sum

MAX_DEGREE = 5
MAX_TERMS = 2000


@dataclass(frozen=True)
class PolynomialSvr:
    """The kernel is (1 + gamma·x·z)^degree = Σₜ cₜ·t(x)·t(z), over the monomials t.

    So the SVR is exactly a weighted sum of monomials, however many support vectors it has.
    """

    degree: int = 2
    C: float = 1.0
    gamma: float = 0.1
    epsilon: float = 0.1

    def __post_init__(self) -> None:
        if not 1 <= self.degree <= MAX_DEGREE:
            raise StsError(f"degree must be from 1 to {MAX_DEGREE}, not {self.degree}.")
        if min(self.C, self.gamma) <= 0 or self.epsilon < 0:
            raise StsError("C and gamma must be over 0, and epsilon at least 0.")

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted:
        from sklearn.svm import SVR

        terms = self._terms(features.shape[1])
        coefficients = np.array([self._coefficient(term) for term in terms.tolist()])
        if len(labels) > MOST_EXACT_PAIRS:
            penalty = np.diag(1 / (2 * self.C * coefficients))
            solution = least_squares(lambda x: _monomials(x, terms), features, labels, penalty)
            return fitted_sum(*solution, squared_loss_note(len(labels)))
        svr = SVR(
            kernel="poly",
            degree=self.degree,
            coef0=1,
            gamma=self.gamma,
            C=self.C,
            epsilon=self.epsilon,
        ).fit(features, labels)
        weights = coefficients * (svr.dual_coef_[0] @ _monomials(svr.support_vectors_, terms))
        return fitted_sum(weights, svr.intercept_[0])

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        terms = self._terms(width)
        add_up = weighted_sum(file, len(terms))
        return lambda features: add_up(_monomials(features, terms))

    def _terms(self, width: int) -> np.ndarray:
        """A row a monomial: the columns to multiply, where 0 is the constant 1 and i feature i."""
        if (count := comb(width + self.degree, self.degree)) > MAX_TERMS:
            raise StsError(
                f"A polynomial of degree {self.degree} in {width} features has {count:,} terms, "
                f"and the limit is {MAX_TERMS:,}. Lower the degree, or select fewer features."
            )
        return np.array(list(combinations_with_replacement(range(width + 1), self.degree)))

    def _coefficient(self, term: list[int]) -> float:
        orderings = factorial(self.degree) / prod(factorial(term.count(k)) for k in set(term))
        return orderings * self.gamma ** (self.degree - term.count(0))


def _monomials(features: np.ndarray, terms: np.ndarray) -> np.ndarray:
    columns = np.vstack([np.ones(len(features), features.dtype), features.T])
    return columns[terms].prod(axis=1).T
