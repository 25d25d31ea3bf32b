"""A recipe: the features, selection and learner of a model, with all their constants."""

import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

from sts_lib.errors import StsError
from sts_lib.features import FEATURE_SETS
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.feature_set import FeatureSet
from sts_lib.lexicon.array_file import content_hash, require_version
from sts_lib.models.ceiling import Ceiling
from sts_lib.models.learners import LEARNERS, Learner
from sts_lib.models.learners.mlp import Mlp
from sts_lib.models.reader import COLUMNS as READER_COLUMNS
from sts_lib.models.reader import Reader
from sts_lib.models.selection import SELECTIONS, AllFeatures, Selection
from sts_lib.models.settings import read_choice, read_settings, read_value
from sts_lib.models.tuning import Tuning

VERSION = 2
_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
SHIPPED_RECIPES = (
    (_PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent) / "conf" / "recipes"
)
_KEYS = "version name description weights tuning features reader selection learner ceiling".split()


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
    reader: Reader | None = None
    weights: dict[str, float] = field(default_factory=dict)
    """By a pattern for the names of training sets, as in a shell."""

    def __post_init__(self) -> None:
        if self.ceiling:
            self.alignment("ceiling")
        if self.reader and not self.alignment("reader").reads_closely:
            raise StsError('[reader] needs version = 2 of the feature set "alignment".')
        is_shallow = isinstance(self.learner, Mlp) and len(self.learner.hidden) == 1
        if self.reader and not (is_shallow and self.selection == AllFeatures()):
            raise StsError(
                '[reader] is fitted with its learner, which must be an "mlp" with one hidden '
                "layer, on all the features."
            )
        if min(self.weights.values(), default=1) <= 0:
            raise StsError("Each of [weights] must be over 0.")

    def alignment(self, table: str) -> AlignmentFeatures:
        """The feature set, for a table of the recipe that reads its links or conflicts."""
        if not isinstance(self.features, AlignmentFeatures):
            raise StsError(
                f'[{table}] reads the conflicts, so it needs the feature set "alignment".'
            )
        return self.features

    def feature_names(self) -> tuple[str, ...]:
        return (*self.features.names(), *(READER_COLUMNS if self.reader else ()))

    def candidates(self) -> list[str]:
        """The features that training computes."""
        return self.selection.candidates(self.feature_names())

    def weight_of(self, set_name: str) -> float:
        fitting = (x for pattern, x in self.weights.items() if fnmatchcase(set_name, pattern))
        return next(fitting, 1.0)

    def rules_hash(self) -> str:
        """Of the feature set's version, word lists and tables."""
        return content_hash(getattr(self.features, "rules", dict)())[:16]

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
            read_settings(Reader, table["reader"], "reader") if "reader" in table else None,
            read_value(dict[str, float], table.get("weights", {}), "weights"),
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
