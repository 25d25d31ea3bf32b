"""Running a model on a few pairs, so that this process holds every kernel that it needs."""

import io
import pickle
from typing import Any

from sts_lib.features.featurizer import Featurizer
from sts_lib.models.model import Model

# Some kernels run only for a text with an entity, a quantity, a rare word or a difference.
_A = ["Anna didn't turn off the 2 lights &amp; the café's radio.", "A dog runs.", ""]
_B = ["Anna switched three lamps on at 5 pm in Zxqville.", "A dog runs.", "A cat sleeps."]


def warm_up(value: Any) -> None:
    """Run each Model and Featurizer that `value` is or holds. It must pickle."""
    _Warmer(io.BytesIO()).dump(value)


class _Warmer(pickle.Pickler):
    """Pickling visits all that an object would take to another process."""

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, Model):
            for details in (False, True):
                value.annotate(_A, _B, details=details)
        elif isinstance(value, Featurizer):
            value(_A, _B)
        else:
            return None
        return "its arrays need no visit"
