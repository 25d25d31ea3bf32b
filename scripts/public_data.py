"""The public data, and the rules for which of it may feed what is shipped."""

import zipfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pyarrow.parquet as pq

from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.lexicon_builders.wordnet import glosses, open_wordnet
from sts_lib.text.plain import sentence_key

RESERVED = 60_000
"""Rows of pairs.parquet with a lower id are for measuring."""
NON_COMMERCIAL = ("flickr30k", "asset")
TRAINING_YEARS = ("2012-train", "2012", "2013", "2014", "2015")
Row = dict[str, Any]


def sentences(rows: Iterable[Row]) -> list[str]:
    return [row[side] for row in rows for side in ("sentence1", "sentence2")]


class PublicData:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self.wordnet = data / "nltk_data/corpora/wordnet.zip"

    def semeval(self, *years: str) -> list[Path]:
        return [self.data / "semeval" / year for year in years]

    def benchmark(self, *splits: str) -> list[Path]:
        return [self.data / f"stsbenchmark/sts-{split}.csv" for split in splits]

    def unzipped(self, archive: str, member: str) -> Path:
        with zipfile.ZipFile(self.data / "nltk_data" / archive) as zipped:
            return Path(zipped.extract(member, self.work))

    def table(self, name: str) -> list[Row]:
        return list(pq.read_table(self.data / f"{name}.parquet").to_pylist())

    @cached_property
    def _corpus(self) -> list[Row]:
        return self.table("pairs")

    @cached_property
    def barred(self) -> set[str]:
        """Every sentence of SemEval, of the STS benchmark and of the reserved rows."""
        years = sorted(path for path in (self.data / "semeval").iterdir() if path.is_dir())
        labelled = joined(read_sets([*years, *self.benchmark("train", "dev", "test")]))
        reserved = sentences(row for row in self._corpus if row["id"] < RESERVED)
        return {"", *map(sentence_key, [*labelled.a, *labelled.b, *reserved])}

    @cached_property
    def usable_rows(self) -> list[Row]:
        return [
            row
            for row in self._corpus
            if row["id"] >= RESERVED and row["source"] not in NON_COMMERCIAL
        ]

    @cached_property
    def text(self) -> Path:
        """All the text that vectors may learn from, one sentence a line."""
        texts = sentences(self.usable_rows)
        with open_wordnet(self.wordnet) as wordnet:
            texts += glosses(wordnet)
        for name in ("rte3_dev.xml", "rte3_test.xml"):
            pairs = ElementTree.parse(self.unzipped("corpora/rte.zip", f"rte/{name}")).iter("pair")
            texts += [side.text or "" for pair in pairs for side in pair]
        kept = (
            text.replace("\n", " ")
            for text in dict.fromkeys(texts)
            if sentence_key(text) not in self.barred
        )
        path = self.work / "text.txt"
        path.write_text("\n".join(kept), encoding="utf-8")
        return path

    @property
    def held_out(self) -> list[Path]:
        """The default model's dev and test sets."""
        return [*self.benchmark("dev", "test"), *self.semeval("2016", "2017")]

    @cached_property
    def judged(self) -> set[str]:
        """Every sentence of the sets on which verdicts are measured."""
        files = sorted((self.data / "judged").glob("*.parquet"))
        rows = [row for file in files for row in self.table(f"judged/{file.stem}")]
        rows += [row for row in self.table("same-meaning") if row["part"] != "train"]
        hard = (self.data / "sameness.tsv").read_text("utf-8").splitlines()
        lines = (self.data / "paws/dev.tsv").read_text("utf-8").splitlines()
        paws = [text for line in lines for text in line.split("\t")[1:3]]
        hard_texts = [text for line in hard for text in line.split("\t")[2:]]
        return set(map(sentence_key, [*sentences(rows), *paws, *hard_texts]))

    def may_learn_from(self, *texts: str) -> bool:
        return not any(key in self.barred or key in self.judged for key in map(sentence_key, texts))
