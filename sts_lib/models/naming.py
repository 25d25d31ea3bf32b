"""What a signature's name tells of its model, and the options that would name it again."""

import re
import shlex
from typing import NamedTuple, Self

from sts_lib.models.model import load_fitted
from sts_lib.models.storage import shipped_models
from sts_lib.models.transformers.library import CLASSES
from sts_lib.pair_model import name_in

_SECOND_OPINION = re.compile(r"(.+)\+(.+)@(\d\.\d+)-(\d\.\d+)")
FOLDER = "DIR"
"""Stands for a user's folder, which no signature holds."""


class SecondOpinionName(NamedTuple):
    first: str
    second: str
    doubt: tuple[float, float]

    @classmethod
    def of(cls, name: str) -> Self | None:
        parts = _SECOND_OPINION.fullmatch(name)
        return cls(parts[1], parts[2], (float(parts[3]), float(parts[4]))) if parts else None


def is_transformer(name: str) -> bool:
    """One from the hub is named KIND:NAME, and one from a folder by its kind alone."""
    return name.partition(":")[0] in CLASSES


def options_naming(signature: str) -> dict[str, list[str]]:
    name = name_in(signature)
    if parts := SecondOpinionName.of(name):
        return {
            "--model": [_argument(parts.first)],
            "--second-opinion": [_argument(parts.second)],
            "--doubt": [f"{end:.12g}" for end in parts.doubt],
        }
    # A model that was trained from a shipped recipe has that name too.
    is_a_namesake = name in shipped_models() and load_fitted(name).signature != signature
    return {"--model": [FOLDER if is_a_namesake else _argument(name)]}


def shown_options(signature: str) -> str:
    options = options_naming(signature).items()
    return shlex.join(word for option, values in options for word in (option, *values))


def _argument(name: str) -> str:
    if is_transformer(name):
        return name if ":" in name else f"{name}:{FOLDER}"
    return name if name in shipped_models() else FOLDER
