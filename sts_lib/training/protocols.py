"""Ways to judge a recipe on labelled sets, by training it on some pairs and scoring others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import LabelledSet, joined
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.models import Model
from sts_lib.models.recipe import Recipe
from sts_lib.training.trainer import Trainer, recipe_parts

DEFAULT_FOLDS = 10

Split = tuple[np.ndarray, np.ndarray]
"""Over all the sets' pairs in a row: which to train on, and which to score."""


def held_out(sets: Sequence[LabelledSet], folds: int) -> Iterator[Split]:
    """Each set is scored after training on all the others."""
    owners = _by_pair(range(len(sets)), sets)
    return ((owners != number, owners == number) for number in np.unique(owners))


def same_data(sets: Sequence[LabelledSet], folds: int) -> Iterator[Split]:
    """Each folder, or lone set, is scored after training on those before it, as each year was."""
    folders = [each.name.partition("/")[0] for each in sets]
    owners = _by_pair([folders.index(folder) for folder in folders], sets)
    return ((owners < number, owners == number) for number in np.unique(owners)[1:])


def k_fold(sets: Sequence[LabelledSet], folds: int) -> Iterator[Split]:
    """The pairs are pooled, and dealt into folds at random."""
    owners = np.random.default_rng(0).permutation(sum(map(len, sets))) % folds
    return ((owners != number, owners == number) for number in np.unique(owners))


PROTOCOLS: dict[str, Callable[[Sequence[LabelledSet], int], Iterator[Split]]] = {
    "held-out": held_out,
    "same-data": same_data,
    "k-fold": k_fold,
}


def _by_pair(values: Sequence[int], sets: Sequence[LabelledSet]) -> np.ndarray:
    return np.repeat(values, list(map(len, sets)))


@dataclass(frozen=True)
class Experiment:
    """A pair that is being scored is never trained on, even where another set repeats it."""

    sets: Sequence[LabelledSet]
    protocol: str
    folds: int = DEFAULT_FOLDS
    lexicon: Path | None = None
    threads: int = 1

    def run(self, *recipes: Recipe) -> list[MeasuredSet]:
        """The labelled pairs of each set that the protocol scores, with a column a recipe."""
        sets = [each.labelled() for each in self.sets]
        splits = list(PROTOCOLS[self.protocol](sets, self.folds))
        if not splits or not all(training.any() for training, _ in splits):
            raise StsError(
                f"The protocol {self.protocol} has nothing to train on. Name more labelled sets, "
                "or use k-fold."
            )
        pairs, cuts = joined(sets), np.cumsum(list(map(len, sets)))[:-1]
        scores = np.full((len(pairs), len(recipes)), np.nan, np.float32)
        for training, testing in tqdm(splits, unit=" splits", leave=False, disable=None):
            tests = pairs.where(testing)
            known = list(map(LabelledSet.where, sets, np.split(training, cuts)))
            for column, recipe in enumerate(recipes):
                trainer = Trainer(recipe, recipe_parts(recipe, self.lexicon), [tests])
                model = Model(trainer.train(known, self.threads))
                scores[testing, column] = model.score(tests.a, tests.b, threads=self.threads)
        tested = np.split(np.any([testing for _, testing in splits], axis=0), cuts)
        return [
            MeasuredSet.of(each, values)
            for each, values, rows in zip(sets, np.split(scores, cuts), tested, strict=True)
            if rows.any()
        ]
