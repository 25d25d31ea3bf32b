"""Build a lexicon from generated files as big as the paper's, and score with it.

It needs 6 GB in the temporary folder. The words and phrases are real, so that look-ups hit.
"""

import gzip
import os
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
import psutil
import pyarrow.parquet as pq

import sts_lib
from benchmarks.child import STS, cost_of
from benchmarks.data import RESERVED, data_argument
from sts_lib.evaluation.datasets import read_sets
from sts_lib.lexicon_builders.ppdb import LEXICAL_RULES, PHRASAL_RULES
from sts_lib.models.model import stored_model
from sts_lib.models.recipe import load_recipe
from sts_lib.training.search import with_settings
from sts_lib.training.trainer import Trainer, recipe_parts

VECTORS, WIDTH = 3_000_000, 300
SURPLUS = 1.1
"""The pack has this many times the pairs that are kept."""
MOST_PARAPHRASES = 50
OTHER_FEATURES = " ".join(f"AnotherFeature{number}=0.5" for number in range(36))
ROUNDS = 6


def sentences(data: Path, reserved: bool) -> list[list[str]]:
    table = pq.read_table(
        data / "pairs.parquet", filters=[("id", "<" if reserved else ">=", RESERVED)]
    )
    return [table[side].to_pylist() for side in ("sentence1", "sentence2")]


def generate(data: Path, work: Path, share: float) -> None:
    texts = [[word.strip('.,?!"') or word for word in x.split()] for x in sentences(data, False)[0]]
    words = sorted({word for text in texts for word in text})
    draw, numbers = random.Random(0), np.random.default_rng(0)
    count = int(VECTORS * share)
    entries = [*words, *(f"Some_Phrase_{number}" for number in range(count))][:count]
    draw.shuffle(entries)
    rows = [row.tobytes() for row in numbers.standard_normal((10_007, WIDTH), np.float32)]
    with (work / "vectors.bin").open("wb") as file:
        file.write(f"{count} {WIDTH}\n".encode())
        file.writelines(x.encode() + b" " + rows[n % len(rows)] for n, x in enumerate(entries))

    uses: Counter[str] = Counter()
    with gzip.open(work / "ppdb.gz", "wt", 1, "utf-8") as pack:
        for wanted, lengths in ((LEXICAL_RULES, (1,)), (PHRASAL_RULES, (2, 3, 3, 4, 5))):
            left = int(wanted * SURPLUS * share)
            while left:
                text, length = draw.choice(texts), draw.choice(lengths)
                phrase = text[draw.randrange(len(text)) :][:length]
                first = " ".join(phrase).lower()
                if len(phrase) == length and uses[first] < MOST_PARAPHRASES:
                    phrase[draw.randrange(length)] = draw.choice(words)
                    uses[first] += 1
                    left -= 1
                    pack.write(
                        f"[X] ||| {first} ||| {' '.join(phrase).lower()} ||| "
                        f"PPDB2.0Score={draw.random():.5f} -logp(e1|e2)={draw.random():.5f} "
                        f"-logp(e2|e1)=0.5 {OTHER_FEATURES} ||| 0-0 ||| Equivalence\n"
                    )


def train(data: Path, work: Path) -> None:
    settings = {
        f"features.cardinalities.{x}.vectors": "word2vec" for x in ("S3", "S4", "N300", "N50")
    }
    recipe = with_settings(load_recipe("jimenez-run1"), settings)
    trainer = Trainer(recipe, recipe_parts(recipe, work / "lexicon"))
    trainer.train(read_sets([data / "semeval/2012-train"])).save(work / "model")


def score(data: Path, work: Path) -> None:
    def resident() -> str:
        return f"{(psutil.Process().memory_info().rss - before) / 1e6:,.0f} MB"

    shipped, (a, b) = sts_lib.load("jimenez-run1"), sentences(data, True)
    shipped.score(a[:1], b[:1])
    for path in (work / "lexicon").iterdir() if hasattr(os, "posix_fadvise") else ():
        with path.open("rb") as file:  # so that only what is read again counts as resident
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    before, start = psutil.Process().memory_info().rss, time.perf_counter()
    big = sts_lib.load(work / "model", lexicon=work / "lexicon")
    size = stored_model(big).nbytes / 1e6
    print(f"Opening {size:,.0f} MB: {time.perf_counter() - start:.1f} s, {resident()}")
    big.score(a[:1], b[:1])
    print(f"After one pair: {resident()}")
    warm_up = [side[:2000] for side in sentences(data, False)]
    spent = dict.fromkeys((shipped, big), 0.0)
    for model in spent:
        model.score(*warm_up)
    for turn in range(ROUNDS):
        for model in spent:
            start = time.perf_counter()
            model.score(a[turn::ROUNDS], b[turn::ROUNDS])
            spent[model] += time.perf_counter() - start
    print(f"Shipped lexicon: {len(a) / spent[shipped]:,.0f} pairs/s")
    print(f"Big lexicon: {len(a) / spent[big]:,.0f} pairs/s, × {spent[shipped] / spent[big]:.2f}")


@click.command(help=__doc__)
@data_argument
@click.option("--share", type=click.FloatRange(0.001, 1), default=1.0, help="Of the real sizes.")
@click.option(
    "--work", type=click.Path(path_type=Path), help="Keep the files here, and reuse them."
)
def main(data: Path, share: float, work: Path | None) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        work = work or Path(temporary)
        if not (work / "model").exists():
            work.mkdir(parents=True, exist_ok=True)
            with ProcessPoolExecutor(1) as child:
                child.submit(generate, data, work, share).result()
            sources = ["--vectors", "word2vec", work / "vectors.bin", "--ppdb", work / "ppdb.gz"]
            cost = cost_of(
                *STS, "lexicon", "build", *sources, "-o", work / "lexicon", "--overwrite"
            )
            print(
                f"Building took {cost.seconds:.0f} s and {cost.peak_bytes / 1e9:.2f} GB", flush=True
            )
            with ProcessPoolExecutor(1) as child:
                child.submit(train, data, work).result()
        score(data, work)


if __name__ == "__main__":
    main()
