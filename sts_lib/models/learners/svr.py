"""Support-vector regression with an RBF kernel, refitted on a few centres for speed."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners.learner import Fitted, Predictor
from sts_lib.models.learners.least_squares import MOST_EXACT_PAIRS, least_squares, squared_loss_note
from sts_lib.models.learners.network import EXP2, Layer, Network
from sts_lib.models.sampling import sample_rows

RIDGE = 1e-8
"""A pair's share of the penalty that keeps the centres' weights small enough for float32."""


@dataclass(frozen=True)
class Svr:
    """f(x) = Σₖ wₖ·exp(−gamma·‖x − cₖ‖²) + b.

    libsvm keeps most training pairs as support vectors. Its function is therefore fitted again,
    by least squares on the training pairs, with k-means centres as the cₖ.

    Past MOST_EXACT_PAIRS the labels themselves are fitted on those centres, under the kernel's own
    penalty. That is the Nyström approximation of a least-squares SVR, and takes linear time.
    """

    C: float = 1.0
    gamma: float = 0.01
    epsilon: float = 0.1
    centres: int = 512

    def __post_init__(self) -> None:
        if min(self.C, self.gamma, self.centres) <= 0 or self.epsilon < 0:
            raise StsError("C, gamma and centres must be over 0, and epsilon at least 0.")

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted:
        from sklearn.metrics.pairwise import rbf_kernel
        from sklearn.svm import SVR

        centres = self._centres(features)
        basis = partial(rbf_kernel, Y=centres, gamma=self.gamma)
        penalty = RIDGE * len(labels) * np.eye(len(centres))
        if len(labels) > MOST_EXACT_PAIRS:
            penalty += basis(centres) / (2 * self.C)
            weights, intercept = least_squares(basis, features, labels, penalty)
            note = squared_loss_note(len(labels))
        else:
            svr = SVR(C=self.C, gamma=self.gamma, epsilon=self.epsilon, cache_size=1000)
            svr.fit(features, labels)
            # The same as svr.predict, which takes as long as the fit.
            full = partial(rbf_kernel, Y=svr.support_vectors_, gamma=self.gamma)
            blocks = np.array_split(features.astype(np.float64), len(labels) // 512 + 1)
            exact = np.concatenate([full(x) @ svr.dual_coef_[0] for x in blocks]) + svr.intercept_
            weights, intercept = least_squares(basis, features, exact, penalty)
            errors = np.abs(basis(features.astype(np.float64)) @ weights + intercept - exact)
            note = (
                f"The SVR's {len(svr.support_):,} support vectors were refitted on {len(centres)} "
                f"centres. On the training pairs that moves a score by {errors.mean():.4f} on "
                f"average, and by {errors.max():.4f} at most."
            )
        arrays = {"centres": centres, "weights": weights, "intercept": np.array([intercept])}
        return Fitted({name: array.astype(np.float32) for name, array in arrays.items()}, (note,))

    def _centres(self, features: np.ndarray) -> np.ndarray:
        from sklearn.cluster import KMeans

        sample = features[sample_rows(len(features), MOST_EXACT_PAIRS)].astype(np.float64)
        distinct = np.unique(sample, axis=0)
        if len(distinct) <= self.centres:
            return distinct
        return KMeans(self.centres, n_init=1, random_state=0).fit(sample).cluster_centers_

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        centres = file.array("centres", np.float32, None, width)
        weights = file.array("weights", np.float32, len(centres))
        if len(centres) == 0:
            file.refuse("it has no centres")
        intercept = file.array("intercept", np.float32, 1)[0]
        return rbf_predictor(centres, weights, intercept, self.gamma)


def rbf_predictor(
    centres: np.ndarray, weights: np.ndarray, intercept: float, gamma: float
) -> Predictor:
    # −‖x − c‖² = 2·x·c − ‖x‖² − ‖c‖², which is one layer over x and ‖x‖².
    centres, rate = centres.astype(np.float64), gamma / np.log(2)
    layer = Layer(
        rate * np.vstack([2 * centres.T, -np.ones(len(centres))]),
        -rate * np.square(centres).sum(axis=1),
        EXP2,
    )
    network = Network([layer], weights, intercept)
    return lambda features: network(np.column_stack([features, np.square(features).sum(axis=1)]))
