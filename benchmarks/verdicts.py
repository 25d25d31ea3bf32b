"""Verdicts on pairs that nearly say the same. "Kept" is a score of at least 3.5 and no flag."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import pyarrow.parquet as pq

import sts_lib
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from benchmarks.planting import KINDS, Planted, plant, words
from sts_lib import Model

BASELINE = "softalign-2"
MIN_SCORE = 3.5
HALVES = ("choose", "report")
FIVE = {"Quora": "quora", "APT": "apt", "PARADE": "parade", "WMT17": "wmt17", "PIT": "pit"}
FULL_PARAPHRASES = ("Quora", "APT", "WMT17")
"""The good pairs of PARADE and PIT often say more on one side."""
PAWS_TUNED_ON = 4000
"""The first swap rule was developed on the first rows of PAWS, and all are measured on the rest."""
RESAMPLES = 2000
LONG = 15
"""One wrong word costs less in a long sentence, so those get a figure of their own."""

Columns = dict[str, np.ndarray]
Models = Mapping[str, Model]


class Verdicts(NamedTuple):
    scores: np.ndarray
    flags: Columns

    @property
    def flagged(self) -> np.ndarray:
        return np.any([np.zeros(len(self.scores), bool), *self.flags.values()], axis=0)

    @property
    def kept(self) -> np.ndarray:
        return (self.scores >= MIN_SCORE) & ~self.flagged


class Figure(NamedTuple):
    value: float
    pairs: int


Figures = dict[str, Figure]


def judge(model: Model, a: Iterable[str], b: Iterable[str]) -> Verdicts:
    """A pair that the model cannot score gets 0 and no flag."""
    table = model.annotate(list(a), list(b))
    flags = [name for name in table.column_names if name.endswith("_conflict")]
    return Verdicts(
        table["score"].fill_null(0).to_numpy(),
        {flag: table[flag].fill_null(False).to_numpy() for flag in flags},
    )


def judge_rows(model: Model, rows: Columns) -> Verdicts:
    return judge(model, rows["sentence1"], rows["sentence2"])


def share(marks: np.ndarray) -> Figure:
    return Figure(float(marks.mean()) if len(marks) else np.nan, len(marks))


def shares_by(groups: np.ndarray, marks: np.ndarray) -> Figures:
    return {str(group): share(marks[groups == group]) for group in np.unique(groups)}


def mean(figures: Iterable[Figure]) -> Figure:
    """Each figure counts the same, whatever its size."""
    values, pairs = zip(*figures, strict=True)
    return Figure(float(np.mean(values)), sum(pairs))


def read_judged(data: Path, name: str, half: str) -> Columns:
    table = pq.read_table(data / "judged" / f"{name}.parquet", filters=[("half", "=", half)])
    return {column: table[column].to_numpy() for column in table.column_names}


def read_tsv(path: Path, columns: Sequence[str]) -> Columns:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    if not rows or any(None in row or None in map(row.get, columns) for row in rows):
        raise click.ClickException(f"{path} needs rows with the columns {', '.join(columns)}.")
    return {column: np.array([row[column] for row in rows], object) for column in columns}


def scored_five(model: Model, data: Path, half: str) -> dict[str, np.ndarray]:
    """For each set, a row of labels and a row of scores."""
    sets = {name: read_judged(data, file, half) for name, file in FIVE.items()}
    return {
        name: np.array([rows["label"], judge_rows(model, rows).scores])
        for name, rows in sets.items()
    }


def pearsons(model: Model, data: Path, half: str) -> Figures:
    found = {
        name: Figure(float(np.corrcoef(rows)[0, 1]), rows.shape[1])
        for name, rows in scored_five(model, data, half).items()
    }
    return found | {"Mean": mean(found.values())}


def gain(model: Model, baseline: Model, data: Path, half: str) -> tuple[float, float, float]:
    """The difference of mean Pearson, and its 95% interval. Both meet the same resamples."""
    ours, theirs = scored_five(model, data, half), scored_five(baseline, data, half)
    sets = [np.vstack([ours[name], theirs[name][1]]) for name in FIVE]

    def difference(drawn: Iterable[np.ndarray]) -> float:
        _, first, second = np.mean([np.corrcoef(rows)[0] for rows in drawn], axis=0)
        return float(first - second)

    random = np.random.default_rng(0)
    resampled = [
        difference(random.choice(rows, rows.shape[1], axis=1) for rows in sets)
        for _ in range(RESAMPLES)
    ]
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return difference(sets), low, high


def false_flags(model: Model, data: Path, half: str) -> Figures:
    """The share of good pairs flagged, as "FLAG: SET" and "FLAG: mean". FLAG may be "Any"."""
    found: dict[str, Figures] = defaultdict(dict)
    for name, file in FIVE.items():
        rows = read_judged(data, file, half)
        verdicts = judge(model, rows["sentence1"][rows["good"]], rows["sentence2"][rows["good"]])
        for flag, marks in {"Any": verdicts.flagged, **verdicts.flags}.items():
            found[flag][name] = share(marks)
    return {
        f"{flag}: {name}": figure
        for flag, by_set in found.items()
        for name, figure in {"mean": mean(by_set.values()), **by_set}.items()
    }


def breaking_nli(model: Model, data: Path, half: str) -> Figures:
    """The share kept."""
    rows = read_judged(data, "breaking-nli", half)
    kept, wrong = judge_rows(model, rows).kept, rows["label"] == "contradiction"
    by_category = shares_by(rows["category"][wrong], kept[wrong])
    return {
        "Entailments": share(kept[rows["label"] == "entailment"]),
        "Contradictions": share(kept[wrong]),
        **{f"Contradictions: {name}": figure for name, figure in by_category.items()},
    }


def swap_flag(model: Model, data: Path, half: str) -> Figures:
    """Precision is over the flagged pairs, and recall over those that are no paraphrases."""
    rows = read_tsv(data / "paws/dev.tsv", ["id", "sentence1", "sentence2", "label"])
    ids = rows["id"].astype(int)
    measured, odd = np.arange(len(ids)) >= PAWS_TUNED_ON, ids % 2 == 1
    parts = {"even ids": ~odd} if half == "choose" else {"all rows": measured, "odd ids": odd}
    found = {}
    for name, part in parts.items():
        chosen = {column: values[measured & part] for column, values in rows.items()}
        swap, differ = judge_rows(model, chosen).flags.get("swap_conflict"), chosen["label"] == "0"
        if swap is not None:
            found[f"Precision, {name}"] = Figure(share(differ[swap]).value, len(swap))
            found[f"Recall, {name}"] = Figure(share(swap[differ]).value, len(swap))
    return found


def tatoeba_half(cluster: int) -> str:
    return HALVES[zlib.crc32(str(cluster).encode()) % 2]


def tatoeba_mates(data: Path, half: str) -> list[tuple[str, str]]:
    """The clusters of just two sentences, since larger ones drift in meaning.

    Those with a sentence in model-labelled.parquet are left out, since models learn from it.
    """
    labelled = pq.read_table(data / "model-labelled.parquet").to_pydict()
    seen, clusters = {*labelled["sentence1"], *labelled["sentence2"]}, defaultdict(list)
    table = pq.read_table(data / "tatoeba.parquet").to_pydict()
    for cluster, text in zip(table["cluster"], table["text"], strict=True):
        clusters[cluster].append(text)
    return [
        (texts[0], texts[1])
        for cluster, texts in clusters.items()
        if len(texts) == 2 and tatoeba_half(cluster) == half and seen.isdisjoint(texts)
    ]


@cache
def planted_pairs(data: Path, half: str) -> dict[str, list[Planted]]:
    """By source. Pairs whose sides have the very same words are no paraphrases."""
    sources = {}
    for name in FULL_PARAPHRASES:
        rows = read_judged(data, FIVE[name], half)
        good = rows["good"]
        sources[name] = list(zip(rows["sentence1"][good], rows["sentence2"][good], strict=True))
    sources["Tatoeba"] = tatoeba_mates(data, half)
    return {
        name: plant((a, b) for a, b in pairs if words(a) != words(b))
        for name, pairs in sources.items()
    }


def planted_errors(model: Model, data: Path, half: str) -> Figures:
    """The share kept with the error, and of the same pairs untouched. Means are over the kinds."""
    rows = [(name, *each) for name, found in planted_pairs(data, half).items() for each in found]
    sources, kinds, a, b, wrong_a, wrong_b = np.array(rows, object).T
    parts = {
        "judged sets alone": sources != "Tatoeba",
        "Tatoeba alone": sources == "Tatoeba",
        f"{LONG} words or more": np.array([len(words(text)) >= LONG for text in a]),
    }
    found = {}
    for state, sides in {"Planted": (wrong_a, wrong_b), "Untouched": (a, b)}.items():
        kept = judge(model, *sides).kept
        by_kind = shares_by(kinds, kept)
        found[f"{state}: mean"] = mean(by_kind.values())
        found |= {f"{state}: {kind}": by_kind[kind] for kind in KINDS if kind in by_kind}
        for name, part in parts.items():
            found[f"{state}: mean, {name}"] = mean(shares_by(kinds[part], kept[part]).values())
    return found


def read_verdicts(path: Path) -> Columns:
    rows = read_tsv(path, ["verdict", "kind", "sentence1", "sentence2"])
    if unknown := set(rows["verdict"]) - {"keep", "drop"}:
        raise click.ClickException(f"{path}: a verdict is keep or drop, not {min(unknown)!r}.")
    return rows


def right_verdicts(model: Model, path: Path) -> Figures:
    rows = read_verdicts(path)
    right = judge_rows(model, rows).kept == (rows["verdict"] == "keep")
    return {
        "All": share(right),
        **{f"To {name}": figure for name, figure in shares_by(rows["verdict"], right).items()},
        **{f"Kind: {name}": figure for name, figure in shares_by(rows["kind"], right).items()},
    }


def compare(
    title: str, form: str, models: Models, measure: Callable[..., Figures], *arguments: Any
) -> None:
    """A column a model. A cell is blank where the model lacks the flag."""
    found = [measure(model, *arguments) for model in models.values()]
    pairs = {name: figure.pairs for each in found for name, figure in each.items()}
    print_table(
        [title, "Pairs", *models],
        (
            [
                name,
                f"{n:,}",
                *(f"{each[name].value:{form}}" if name in each else "" for each in found),
            ]
            for name, n in pairs.items()
        ),
    )


def report(models: Models, data: Path, half: str = "report", pairs: Path | None = None) -> None:
    """Every table. Gains are over the first model."""
    print(f"The `{half}` half. Kept means a score of at least {MIN_SCORE} and no flag.\n")
    compare("Pearson", ".3f", models, pearsons, data, half)
    (first, baseline), *others = models.items()
    for name, model in others:
        found = "{:+.3f} (95%: {:+.3f} to {:+.3f})".format(*gain(model, baseline, data, half))
        print(f"Mean Pearson of {name} less {first}, by a paired bootstrap: {found}\n")
    compare("Good pairs flagged", ".1%", models, false_flags, data, half)
    compare("Breaking NLI, kept", ".1%", models, breaking_nli, data, half)
    only = ", and only those with an even id" if half == "choose" else ""
    print(f"PAWS dev: the rows after the first {PAWS_TUNED_ON:,}{only}.\n")
    compare("swap_conflict on PAWS", ".3f", models, swap_flag, data, half)
    print(
        f"One error planted in good pairs of {', '.join(FULL_PARAPHRASES)} and Tatoeba. "
        "Means are over the kinds.\n"
    )
    compare("Planted errors, kept", ".1%", models, planted_errors, data, half)
    if pairs:
        compare(f"Right verdicts on {pairs.name}", ".1%", models, right_verdicts, pairs)


@click.command(help=__doc__)
@data_argument
@click.option("--half", type=click.Choice(HALVES), default="report", show_default=True)
@click.option(
    "--model",
    "names",
    multiple=True,
    metavar="NAME|DIR",
    help=f"Repeat it for each model. Without it: {BASELINE} and the default model.",
)
@click.option(
    "--pairs",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TSV of verdict (keep or drop), kind, sentence1 and sentence2.",
)
def main(data: Path, half: str, names: tuple[str, ...], pairs: Path | None) -> None:
    if pairs:
        read_verdicts(pairs)  # A faulty file fails before the work, and not after it.
    try:
        models = {name: sts_lib.load(name) for name in names or [BASELINE]}
    except sts_lib.StsError as error:
        raise click.ClickException(str(error)) from error
    if not names:
        default = sts_lib.load()
        models.setdefault(default.name, default)
    report(models, data, half, pairs)


if __name__ == "__main__":
    main()
