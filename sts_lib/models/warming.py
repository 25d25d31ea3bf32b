"""Running a model on a few pairs, so that this process holds every kernel that it needs."""

import io
import pickle
from typing import Any

from sts_lib.features.featurizer import Featurizer
from sts_lib.models.model import Model
from sts_lib.models.transformers.weights import Weights

# Some kernels run only for a text with an entity, a quantity, a rare word or a difference.
_A = ["Anna didn't turn off the 2 lights &amp; the café's radio.", "A dog runs.", ""]
_B = ["Anna switched three lamps on at 5 pm in Zxqville.", "A dog runs.", "A cat sleeps."]


def warm_up(value: Any) -> None:
    """Run each Model and Featurizer that `value` is or holds. It must pickle."""
    for held in held_by(value):
        if isinstance(held, Model):
            for details in (False, True):
                held.annotate(_A, _B, details=details)
        elif isinstance(held, Featurizer):
            held(_A, _B)


def held_by(value: Any) -> list[Model | Featurizer | Weights]:
    """The big things that `value` is or holds."""
    finder = _Finder(io.BytesIO())
    finder.found = []
    finder.dump(value)
    return finder.found


class _Finder(pickle.Pickler):
    """Pickling visits all that an object would take to another process."""

    found: list[Model | Featurizer | Weights]

    def persistent_id(self, value: Any) -> str | None:
        if not isinstance(value, Model | Featurizer | Weights):
            return None
        self.found.append(value)
        return "its arrays need no visit"
