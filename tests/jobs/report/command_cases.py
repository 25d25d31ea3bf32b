"""Every kind of input, for which the page's command must keep the page's count on both engines."""

import gzip
import json
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tests.command import EXAMPLES, record, sts, write_files
from tests.evaluation.labelled import write_semeval

PAIRS = [line.split("\t")[1:] for line in EXAMPLES.read_text("utf-8").splitlines()[1:]]
SCORES = [97.4, 80, 79.99, 100, 12, 55, 85, 250, -3, 80.2]
BLANKS_THE_PRINTER = "for line in open(0): print('' if 'impresora' in line else line.strip())"


def table(pairs=PAIRS, header="s1 s2", last=None, separator="\t"):
    rows = [[*pair, cell] for pair, cell in zip(pairs, last, strict=False)] if last else pairs
    return "".join(separator.join(map(str, row)) + "\n" for row in [header.split(), *rows] if row)


def labelled(pairs, header="s1 s2 label"):
    return table(pairs, header, ["yes", "no"] * 5)


def write_parquet():
    a, b = zip(*PAIRS, strict=True)
    mine = pa.array([0.7, 0.8, 0.9, -0.4, 0.69, 1, None, 0.7, -1, 0.1], pa.float32())
    pq.write_table(pa.table({"s1": a, "s2": b, "mine": mine}), "in")


def score(*options):
    return lambda: sts("score", EXAMPLES, *options)


@dataclass
class Case:
    arguments: str
    files: dict = field(default_factory=dict)
    prepare: Callable = lambda: None
    input: str | None = None
    rules: dict = field(default_factory=lambda: {"min-score": 3.07, "max-overlap": 0.9})
    lines: int = 1
    """Of the command."""


CASES = {
    "odd names, odd lines and every option of reading": Case(
        "--delimiter '|' --no-header --no-quoting --skip-lines=1 --encoding cp1252 --columns 2 1 "
        """--limit 9 -- "it's $x.txt" -b.txt""",
        {
            "it's $x.txt": ("Title\n" + table(PAIRS[:5], "", None, "|") + "x\n|y\n"),
            "-b.txt": ("Title\n" + table(PAIRS[5:], "", None, "|")).encode("cp1252"),
        },
        rules={"min-score": 2.5, "min-a-in-b": 0.65, "min-b-in-a": 0.55},
    ),
    "aligned files": Case(
        "a b --aligned", {name: "\n".join(x[n] for x in PAIRS) for n, name in enumerate("ab")}
    ),
    "this folder, with compressed JSON Lines": Case(
        ".",
        {
            "a.tsv": table(PAIRS[:4]),
            "k=v/b.jsonl.gz": gzip.compress(
                "\n".join(json.dumps({"s1": a, "s2": b}) for a, b in PAIRS[4:]).encode()
            ),
        },
    ),
    "standard input": Case("-", input=table()),
    "an older model's scores, under the name of the command's output": Case(
        "kept", prepare=score("-o", "kept", "--model", "softalign-1")
    ),
    "mined pairs": Case(
        "mined.csv",
        {"in.txt": "\n".join(text for pair in PAIRS for text in pair)},
        lambda: sts("mine", "in.txt", "--min-score", 2, "-o", "mined.csv"),
    ),
    "two labelled inputs": Case(
        "[ab].tsv c.tsv --label label",
        {"a.tsv": labelled(PAIRS[:3]), "b.tsv": labelled(PAIRS[3:6]), "c.tsv": labelled(PAIRS[6:])},
    ),
    "two labelled inputs with a limit": Case(
        "a.tsv b.tsv --label label --label-map maybe=2 --limit 3",
        {"a.tsv": labelled(PAIRS[:5]), "b.tsv": labelled(PAIRS[5:])},
        lines=2,
    ),
    "two labelled inputs with other columns": Case(
        "a.tsv b.tsv --label label",
        {"a.tsv": labelled(PAIRS[:5]), "b.tsv": labelled(PAIRS[5:], "source target label")},
        lines=2,
    ),
    "scores up to 100, and some beyond": Case(
        "in.tsv --score-column mine",
        {"in.tsv": table(PAIRS * 8, "s1 s2 mine", SCORES + [50] * 70)},
        rules={"min-score": 80.2},
    ),
    "cosines as float32": Case(
        "in --score-column mine", prepare=write_parquet, rules={"min-score": 0.7}
    ),
    "a translation that comes back empty": Case(
        "in.tsv --score-column mine --translate "
        + shlex.quote("command:" + shlex.join([sys.executable, "-c", BLANKS_THE_PRINTER])),
        {
            "in.tsv": table(
                [["La impresora no tiene papel.", "No paper."], *PAIRS[:2]], "s1 s2 mine", [5, 4, 1]
            )
        },
        rules={"min-score": 3},
    ),
    "a SemEval folder": Case(
        "year", prepare=lambda: write_semeval("year", "x", [[*x, 3] for x in PAIRS]), lines=0
    ),
}


def check(case, page, *engine):
    write_files(Path(), case.files)
    case.prepare()
    sts("report", *engine, *shlex.split(case.arguments), input=case.input)
    page.open("report.html")
    for rule, number in case.rules.items():
        page.type(rule, number)
    assert 0 < page.kept < int(page.text("#scored"))

    lines = [line for text in page.texts("#command") for line in text.split(" &&\n")]
    assert len(lines) == case.lines
    assert bool(page.texts("#no-command")) == (not lines)
    if lines:
        records = [run(line, case.input) for line in lines]
        assert sum(each["kept"] for each in records) == page.kept
        assert {each["engine"] for each in records} == {"spark" if engine else "in-process"}


def run(line, input=None):
    """The record of the command's output."""
    program, *words = shlex.split(line)
    assert program == "sts"
    sts(*words, input=input)
    return record(words[words.index("-o") + 1])
