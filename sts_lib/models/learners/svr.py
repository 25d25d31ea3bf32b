"""Support-vector regression with an RBF kernel, refitted on a few centres for speed."""

from dataclasses import dataclass

import numpy as np

from sts_lib.errors import StsError
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners.learner import Fitted, Predictor
from sts_lib.models.learners.network import EXP2, Layer, Network

RIDGE = 1e-8
"""A pair's share of the penalty that keeps the centres' weights small enough for float32."""


@dataclass(frozen=True)
class Svr:
    """f(x) = Σₖ wₖ·exp(−gamma·‖x − cₖ‖²) + b.

    libsvm keeps most training pairs as support vectors. Its function is therefore fitted again,
    by least squares on the training pairs, with k-means centres as the cₖ.
    """

    C: float = 1.0
    gamma: float = 0.01
    epsilon: float = 0.1
    centres: int = 512

    def __post_init__(self) -> None:
        if min(self.C, self.gamma, self.centres) <= 0 or self.epsilon < 0:
            raise StsError("C, gamma and centres must be over 0, and epsilon at least 0.")

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Fitted:
        from sklearn.cluster import KMeans
        from sklearn.linear_model import Ridge
        from sklearn.metrics.pairwise import rbf_kernel
        from sklearn.svm import SVR

        features = features.astype(np.float64)
        svr = SVR(C=self.C, gamma=self.gamma, epsilon=self.epsilon, cache_size=1000).fit(
            features, labels
        )
        exact = svr.predict(features)
        centres = np.unique(features, axis=0)
        if len(centres) > self.centres:
            centres = KMeans(self.centres, n_init=1, random_state=0).fit(features).cluster_centers_
        basis = rbf_kernel(features, centres, gamma=self.gamma)
        refit = Ridge(RIDGE * len(features)).fit(basis, exact)
        errors = np.abs(refit.predict(basis) - exact)
        note = (
            f"The SVR's {len(svr.support_):,} support vectors were refitted on {len(centres)} centres. On the "
            f"training pairs that moves a score by {errors.mean():.4f} on average, and by {errors.max():.4f} at most."
        )
        arrays = {
            "centres": centres,
            "weights": refit.coef_,
            "intercept": np.array([refit.intercept_]),
        }
        return Fitted({name: array.astype(np.float32) for name, array in arrays.items()}, (note,))

    def predictor(self, file: ArrayFile, width: int) -> Predictor:
        centres = file.array("centres", np.float32, None, width).astype(np.float64)
        weights = file.array("weights", np.float32, len(centres))
        if len(centres) == 0:
            file.refuse("it has no centres")
        # −‖x − c‖² = 2·x·c − ‖x‖² − ‖c‖², which is one layer over x and ‖x‖².
        rate = self.gamma / np.log(2)
        layer = Layer(
            rate * np.vstack([2 * centres.T, -np.ones(len(centres))]),
            -rate * np.square(centres).sum(axis=1),
            EXP2,
        )
        network = Network([layer], weights, file.array("intercept", np.float32, 1)[0])
        return lambda features: network(
            np.column_stack([features, np.square(features).sum(axis=1)])
        )
