"""A recipe: the features, selection and learner of a model, with all their constants."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sts_lib.errors import StsError
from sts_lib.features import FEATURE_SETS
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.feature_set import FeatureSet
from sts_lib.lexicon.array_file import require_version
from sts_lib.models.ceiling import Ceiling
from sts_lib.models.learners import LEARNERS, Learner
from sts_lib.models.selection import SELECTIONS, Selection
from sts_lib.models.settings import read_choice, read_settings
from sts_lib.models.tuning import Tuning

VERSION = 1
_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
SHIPPED_RECIPES = (
    (_PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent) / "conf" / "recipes"
)
_KEYS = ("version", "name", "description", "tuning", "features", "selection", "learner", "ceiling")


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    features: FeatureSet
    selection: Selection
    learner: Learner
    table: dict[str, Any]
    """The TOML as it was read, which a model stores."""
    tuning: Tuning | None = None
    ceiling: Ceiling | None = None

    def __post_init__(self) -> None:
        if self.ceiling and not isinstance(self.features, AlignmentFeatures):
            raise StsError(
                '[ceiling] reads the conflicts, so it needs the feature set "alignment".'
            )

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Self:
        if "version" not in table or not isinstance(table.get("name"), str):
            raise StsError(f'A recipe starts with version = {VERSION} and name = "...".')
        require_version("The recipe", table["version"], VERSION)
        if unknown := [key for key in table if key not in _KEYS]:
            raise StsError(f"A recipe has no key {unknown[0]!r}. Its keys are: {', '.join(_KEYS)}.")
        return cls(
            table["name"],
            str(table.get("description", "")),
            read_choice(FEATURE_SETS, table.get("features"), "features", "set"),
            read_choice(
                SELECTIONS, table.get("selection", {"method": "all"}), "selection", "method"
            ),
            read_choice(LEARNERS, table.get("learner"), "learner", "method"),
            table,
            read_settings(Tuning, table["tuning"], "tuning") if "tuning" in table else None,
            read_settings(Ceiling, table["ceiling"], "ceiling") if "ceiling" in table else None,
        )


def load_recipe(name_or_file: str | Path) -> Recipe:
    shipped = {path.stem: path for path in sorted(SHIPPED_RECIPES.glob("*.toml"))}
    path = shipped.get(str(name_or_file), Path(name_or_file))
    if not path.is_file():
        raise StsError(
            f"There is no recipe {name_or_file}. Name a TOML file, or one of: {', '.join(shipped)}."
        )
    try:
        return Recipe.from_table(tomllib.loads(path.read_text("utf-8-sig")))
    except ValueError as error:
        raise StsError(f"{path}: {error}") from error
