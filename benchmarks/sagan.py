"""Sagan's compiled measures beside the plain reference on NLTK, on one thread."""

import time
from pathlib import Path

import click
import pyarrow.parquet as pq

import sts_lib
from benchmarks.data import RESERVED, data_argument
from sts_lib.lexicon.folder import open_part, part_files
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon_builders.wordnet import open_wordnet
from tests.reference.sagan import Sagan

ROUNDS = 5


@click.command(help=__doc__)
@data_argument
@click.option("--reference-pairs", type=click.IntRange(ROUNDS), default=50, show_default=True)
def main(data: Path, reference_pairs: int) -> None:
    table = pq.read_table(data / "pairs.parquet", filters=[("id", "<", RESERVED + 1)]).sort_by("id")
    *pairs, warm_up = zip(*(table[x].to_pylist() for x in ("sentence1", "sentence2")), strict=True)
    model = sts_lib.load("sagan-run3")
    lists = WordLists.from_part(open_part("word_lists", part_files()))
    with open_wordnet(data / "nltk_data/corpora/wordnet.zip") as wordnet:
        reference = Sagan(wordnet, lists)
        contenders = {
            "sagan-run3": (lambda batch: model.score(*map(list, zip(*batch, strict=True))), pairs),
            "reference, features only": (
                lambda batch: [reference.features(*pair) for pair in batch],
                pairs[:reference_pairs],
            ),
        }
        spent = dict.fromkeys(contenders, 0.0)
        for run, _ in contenders.values():
            run([warm_up])
        for turn in range(ROUNDS):
            for name, (run, own) in contenders.items():
                start = time.perf_counter()
                run(own[turn::ROUNDS])
                spent[name] += time.perf_counter() - start
    rates = {name: len(own) / spent[name] for name, (_, own) in contenders.items()}
    for name, rate in rates.items():
        print(f"{name}: {rate:,.1f} pairs/s, × {rate / min(rates.values()):,.0f}")


if __name__ == "__main__":
    main()
