"""A search over a recipe's constants."""

import copy
import math
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, Self

from sts_lib.errors import StsError
from sts_lib.evaluation.results import evaluate
from sts_lib.models.recipe import Recipe
from sts_lib.training.protocols import Experiment


@dataclass(frozen=True)
class Choice:
    """A dotted key of a recipe, and the values to try there."""

    key: str
    values: tuple[Any, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        key, _, listed = text.partition("=")
        try:
            values = tomllib.loads(f"values = [{listed}]")["values"]
        except tomllib.TOMLDecodeError:
            values = []
        if not values:
            raise StsError(
                f"--try takes a key and TOML values, like learner.C=0.5,5; not {text!r}."
            )
        return cls(key.strip(), tuple(values))


class Trial(NamedTuple):
    settings: dict[str, Any]
    recipe: Recipe
    figure: float


def with_settings(recipe: Recipe, settings: dict[str, Any]) -> Recipe:
    table = copy.deepcopy(recipe.table)
    for key, value in settings.items():
        *path, last = key.split(".")
        inner = table
        for name in path:
            if not isinstance(inner.get(name), dict):
                raise StsError(f"{recipe.name} has no table {name!r}, which {key} names.")
            inner = inner[name]
        inner[last] = value
    return Recipe.from_table(table)


def goal_of(experiment: Experiment) -> str:
    """As in Jimenez §8: folds pool the sets, and held-out sets are averaged."""
    return "ALL" if experiment.protocol == "k-fold" else "Mean"


def judge(experiment: Experiment, recipe: Recipe) -> float:
    results = evaluate(experiment.run(recipe), [(recipe.name, None)], resamples=0)
    figure = results["overall"][goal_of(experiment)]["models"][0]["value"]
    return -math.inf if figure is None else figure


def search(
    recipe: Recipe, choices: Sequence[Choice], judge: Callable[[Recipe], float], grid: bool
) -> Iterator[Trial]:
    """The recipe as it is, then every combination, or else one key at a time until none helps."""
    if len({choice.key for choice in choices}) < len(choices):
        raise StsError("Give each key one --try, with commas between its values.")
    for choice in choices:  # A mistake shows before the first fit.
        for value in choice.values:
            with_settings(recipe, {choice.key: value})
    best = Trial({}, recipe, judge(recipe))
    yield best
    tried, improved = [recipe.table], True
    while improved:
        improved = False
        for varied in [choices] if grid else [[choice] for choice in choices]:
            keys, start = [choice.key for choice in varied], best.settings
            for values in product(*(choice.values for choice in varied)):
                settings = start | dict(zip(keys, values, strict=True))
                if (changed := with_settings(recipe, settings)).table not in tried:
                    tried.append(changed.table)
                    yield (trial := Trial(settings, changed, judge(changed)))
                    if trial.figure > best.figure:
                        best, improved = trial, True
