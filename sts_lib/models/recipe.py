"""A recipe: the features, selection and learner of a model, with all their constants."""

import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

from sts_lib.errors import StsError
from sts_lib.features import FEATURE_SETS
from sts_lib.features.feature_set import FeatureSet
from sts_lib.lexicon.array_file import content_hash, require_version
from sts_lib.models.ceiling import Ceiling
from sts_lib.models.learners import LEARNERS, Learner
from sts_lib.models.settings import read_choice, read_settings, read_value
from sts_lib.models.stages import STAGES, Stage
from sts_lib.models.stages.learning import Learning
from sts_lib.models.stages.selection import SELECTIONS, AllFeatures, Selection

VERSION = 3
DEFAULT_RECIPE = "softalign-2"
"""It is the best that is fitted without PyTorch."""
_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it beside.
SHIPPED_RECIPES = (
    (_PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent) / "conf" / "recipes"
)
_KEYS = "version name description weights features selection learner ceiling".split()


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    features: FeatureSet
    selection: Selection
    learner: Learner
    table: dict[str, Any]
    """The TOML as it was read, which a model stores."""
    optional_stages: tuple[Stage, ...]
    ceiling: Ceiling | None = None
    weights: dict[str, float] = field(default_factory=dict)
    """By a pattern for the names of training sets, as in a shell."""

    def __post_init__(self) -> None:
        if self.ceiling and not self.flags:
            raise StsError(
                "[ceiling] reads the conflicts, so it needs a feature set that has them, "
                'such as "alignment".'
            )
        for stage in self.stages:
            stage.check(self.features, self.learner, self.selection == AllFeatures())
        if min(self.weights.values(), default=1) <= 0:
            raise StsError("Each of [weights] must be over 0.")

    @property
    def flags(self) -> tuple[str, ...]:
        """The conflicts that its feature set finds."""
        return getattr(self.features, "flags", ())

    @property
    def stages(self) -> tuple[Stage, ...]:
        """All that it fits, in order."""
        return (*self.optional_stages, Learning(self.selection, self.learner))

    @property
    def text_stages(self) -> list[Stage]:
        """The stages that learn from text. They come before those that learn from features."""
        return [stage for stage in self.stages if stage.most_text_pairs]

    def feature_names(self) -> tuple[str, ...]:
        return (*self.features.names(), *(name for x in self.stages for name in x.columns))

    def candidates(self) -> list[str]:
        """The features that training computes."""
        return self.selection.candidates(self.feature_names())

    def weight_of(self, set_name: str) -> float:
        fitting = (x for pattern, x in self.weights.items() if fnmatchcase(set_name, pattern))
        return next(fitting, 1.0)

    def rules_hash(self) -> str:
        """Hash the feature set's version, word lists and tables."""
        return content_hash(getattr(self.features, "rules", dict)())[:16]

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Self:
        if "version" not in table or not isinstance(table.get("name"), str):
            raise StsError(f'A recipe starts with version = {VERSION} and name = "...".')
        require_version("The recipe", table["version"], VERSION)
        keys = [*_KEYS, *STAGES]
        if unknown := [key for key in table if key not in keys]:
            raise StsError(f"A recipe has no key {unknown[0]!r}. Its keys are: {', '.join(keys)}.")
        selection = table.get("selection", {"method": "all"})
        stages = [
            read_settings(STAGES[name], table[name], name) for name in STAGES if name in table
        ]
        return cls(
            table["name"],
            str(table.get("description", "")),
            read_choice(FEATURE_SETS, table.get("features"), "features", "set"),
            read_choice(SELECTIONS, selection, "selection", "method"),
            read_choice(LEARNERS, table.get("learner"), "learner", "method"),
            table,
            tuple(stages),
            read_settings(Ceiling, table["ceiling"], "ceiling") if "ceiling" in table else None,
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
