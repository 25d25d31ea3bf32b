"""Rebuild the shipped lexicon and models from public data, with the project's own commands.

docs/training.md says where each source is published, and how to lay DATA out.
"""

import shlex
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from carried_pairs import CarriedPairs
from parallel_text import ParallelText
from public_data import TRAINING_YEARS, PublicData, sentences
from teacher_labels import TrainingSets
from verdict_pairs import VerdictSets

from sts_lib.cli import main as sts_command
from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.lexicon.folder import SHIPPED_LEXICON
from sts_lib.lexicon_builders.teacher import TEACHERS, Teacher
from sts_lib.models.storage import SHIPPED_MODELS
from sts_lib.text.plain import sentence_key

MODEL_LABELLED = 10_000
LABEL_SHIFTS = {"duplicate": 0.3, "entailment": 0.3, "different": -0.3, "contradiction": -0.3}
"""A corpus's own label moves the teachers' score, as they often miss what sets two texts apart."""

STOP_LIST = (
    "The Snowball project's English stop list, as NLTK extends it; additions by Jimenez (2016)",
    "BSD 3-Clause",
)
WORD_PAIRS = (
    "PPDB 1.0 (Ganitkevitch, Van Durme and Callison-Burch), as the word pairs that Sultan and "
    "colleagues drew from it",
    "CC BY 3.0",
)
DISTILLATION_TEXT = (
    "WordNet's glosses (Princeton), RTE-3 (PASCAL), and sentences, without labels, of ParaSCI "
    "(Dong, Wan, Cao), Quora Question Pairs (Quora), SNLI (Bowman, Angeli, Potts, Manning), "
    "WikiSplit (Botha and colleagues), ParaNMT (Wieting, Gimpel) and MultiNLI (Williams, Nangia, "
    "Bowman)",
    "Teachers: Apache-2.0. Text, none of which is stored: WordNet's licence; CC BY-SA 4.0 for SNLI "
    "and WikiSplit; Quora's terms; by source for MultiNLI; none stated for ParaSCI, ParaNMT and "
    "RTE-3",
)
TRANSLATIONS = (
    "Tatoeba (its contributors), MASSIVE (FitzGerald and colleagues), NTREX-128 (Federmann, Kocmi, "
    "Xin), TICO-19 (Anastasopoulos and partners), XQuAD (Artetxe, Ruder, Yogatama), Parallel "
    "Universal Dependencies (Google, DFKI and contributors) and MT-GenEval (Currey and colleagues)",
    "Teacher: Apache-2.0, with XLM-R's vocabulary (MIT). Text, of which only words are stored: CC "
    "BY 2.0 FR for Tatoeba; CC BY 4.0 for MASSIVE; CC0 for TICO-19; CC BY-SA 4.0 for NTREX and "
    "XQuAD; CC BY-SA 3.0 or 4.0 for PUD; CC BY-SA 3.0 for MT-GenEval",
)


def sts(*arguments: object) -> None:
    words = [*map(str, arguments), "--overwrite"]
    click.echo(f"$ sts {shlex.join(words)}", err=True)
    sts_command.main(words, standalone_mode=False)


def labelled_by_cosine(sources: PublicData) -> Path:
    """Pairs from other domains, labelled by the teachers on the scale of the training pairs."""
    gold, tests = (
        joined(read_sets(paths)).labelled()
        for paths in (sources.semeval(*TRAINING_YEARS), sources.held_out)
    )
    gold = gold.where(
        ~Fingerprints.of(pair_hashes(tests.a, tests.b)).has_pair(pair_hashes(gold.a, gold.b))
    )
    line = np.polyfit(teacher_cosines(gold.a, gold.b), gold.labels, 1)
    rows = [
        row
        for row in sources.usable_rows
        if sources.barred.isdisjoint(map(sentence_key, sentences([row])))
    ][:MODEL_LABELLED]
    a, b = sentences(rows)[::2], sentences(rows)[1::2]
    scores = np.polyval(line, teacher_cosines(a, b)) + [
        LABEL_SHIFTS.get(row["label"], 0) for row in rows
    ]
    path = sources.work / "model-labelled.parquet"
    pq.write_table(
        pa.table({"sentence1": a, "sentence2": b, "score": scores.clip(0, 5).round(2)}), path
    )
    return path


def teacher_cosines(a: list[str], b: list[str]) -> np.ndarray:
    """The mean of the teachers' cosines."""
    cosines = []
    for name in TEACHERS:
        x, y = np.split(Teacher(name).embed(a + b).astype(np.float32), 2)
        cosines.append((x * y).sum(axis=1) / np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1)))
    return np.mean(cosines, axis=0)


def _lexicon(credit: tuple[str, str], *arguments: object) -> None:
    sts("lexicon", *arguments, "--credit", credit[0], "--licence", credit[1], "-o", SHIPPED_LEXICON)


def words(sources: PublicData) -> None:
    _lexicon(
        STOP_LIST,
        "build",
        "--stop-words",
        sources.unzipped("corpora/stopwords.zip", "stopwords/english"),
    )
    pairs = sources.unzipped(
        "misc/mwa_ppdb.zip", "mwa_ppdb/ppdb-1.0-xxxl-lexical.extended.synonyms.uniquepairs"
    )
    _lexicon(
        WORD_PAIRS,
        "build",
        "--wordnet",
        sources.wordnet,
        "--word-pairs",
        pairs,
        "--frequencies",
        sources.text,
    )


def vectors(sources: PublicData) -> None:
    _lexicon(DISTILLATION_TEXT, "distill", sources.text)


def _train(recipe: str, inputs: Iterable[object], excluded: Iterable[Path]) -> None:
    exclusions = [word for path in excluded for word in ("--exclude", path)]
    sts("train", *inputs, *exclusions, "--recipe", recipe, "-o", SHIPPED_MODELS / recipe)


def softalign(sources: PublicData) -> None:
    _train(
        "softalign-1",
        [*sources.semeval(*TRAINING_YEARS), labelled_by_cosine(sources)],
        sources.held_out,
    )


def softalign2(sources: PublicData) -> None:
    sets = TrainingSets(sources)
    inputs = [*sources.semeval(*TRAINING_YEARS), *sets.write()]
    _train("softalign-2", inputs, [*sources.held_out, sets.write_barred()])


def softalign3(sources: PublicData) -> None:
    inputs = [*sources.semeval(*TRAINING_YEARS), *VerdictSets(sources).write()]
    _train("softalign-3", inputs, [*sources.held_out, TrainingSets(sources).write_barred()])


def languages(sources: PublicData) -> None:
    _lexicon(TRANSLATIONS, "multilingual", ParallelText(sources).write())


def multilingual(sources: PublicData) -> None:
    parallel = ParallelText(sources)
    inputs = [*sources.semeval(*TRAINING_YEARS), *CarriedPairs(parallel).write()]
    _train("multilingual-1", inputs, [*sources.held_out, TrainingSets(sources).write_barred()])


def jimenez(sources: PublicData) -> None:
    for run in (1, 2, 3):
        _train(f"jimenez-run{run}", sources.semeval(*TRAINING_YEARS), sources.semeval("2016"))


def sagan(sources: PublicData) -> None:
    (folder,) = sources.semeval("2012-train")
    sets = [folder / f"STS.input.{name}.txt" for name in ("MSRpar", "MSRvid", "SMTeuroparl")]
    for run in (1, 2, 3):
        _train(f"sagan-run{run}", sets[:run], sources.semeval("2012"))


_ENGLISH = (words, vectors, softalign, softalign2, softalign3)
STEPS: dict[str, Callable[[PublicData], None]] = {
    step.__name__: step for step in (*_ENGLISH, languages, multilingual, jimenez, sagan)
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("steps", nargs=-1, type=click.Choice(list(STEPS)))
def main(data: Path, steps: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as work:
        sources = PublicData(data, Path(work))
        for name in steps or STEPS:
            try:
                STEPS[name](sources)
            except click.ClickException as error:
                raise click.UsageError(f"{name}: {error.format_message()}") from error


if __name__ == "__main__":
    main()
