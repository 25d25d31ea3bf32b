"""What both papers' experiments need: the data, the figures, and a table's cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Memory

import sts_lib
from sts_lib.evaluation.datasets import LabelledSet, read_sets
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.metrics import OVERALL, figures
from sts_lib.models.recipe import Recipe
from sts_lib.training.protocols import Experiment
from sts_lib.training.trainer import Trainer, recipe_parts


@dataclass(frozen=True)
class Bench:
    data: Path
    memory: Memory

    def sets(self, *folders: str) -> list[LabelledSet]:
        return [each.labelled() for each in read_sets(self.data / "semeval" / x for x in folders)]

    def protocol(self, recipe: Recipe, sets: list[LabelledSet], name: str) -> list[MeasuredSet]:
        hashes = [part.hash for part in recipe_parts(recipe).values()]
        return self.memory.cache(_protocol)(recipe, sets, name, hashes)


def _protocol(
    recipe: Recipe, sets: list[LabelledSet], name: str, part_hashes: list[str]
) -> list[MeasuredSet]:
    """The hashes are here for the cache's key."""
    return Experiment(sets, name).run(recipe)


def trained(
    recipe: Recipe,
    sets: Sequence[LabelledSet],
    tests: Sequence[LabelledSet],
    lexicon: Path | None = None,
) -> sts_lib.Model:
    return sts_lib.Model(Trainer(recipe, recipe_parts(recipe, lexicon), tests).train(sets))


def scored(model: sts_lib.Model, sets: Iterable[LabelledSet]) -> list[MeasuredSet]:
    return [MeasuredSet.of(each, model.score(each.a, each.b)[:, None]) for each in sets]


def correlations(sets: Sequence[MeasuredSet], column: int = 0) -> dict[str, float]:
    """Pearson under each set's name, and the overall figures under theirs."""
    found = figures([(each.labels, each.values[:, [column]]) for each in sets])
    names = [*(each.name for each in sets), *OVERALL]
    return dict(zip(names, np.r_[found.by_set[0, 0, :, 0], found.overall[0, 0]], strict=True))


def short(figure: float, sign: str = "", digits: int = 4) -> str:
    return f"{figure:{sign}.{digits}f}".replace("0.", ".", 1).replace("-", "−")


def beside(ours: float | None, theirs: float, digits: int = 4) -> str:
    """Ours, the paper's, and by how much ours is the stronger."""
    if ours is None:
        return f"– / {short(theirs, digits=digits)}"
    gap = short(abs(ours) - abs(theirs), "+", min(digits, 3))
    return f"**{short(ours, digits=digits)}** / {short(theirs, digits=digits)} ({gap})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
