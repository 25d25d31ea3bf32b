"""Made-up labelled pairs, and the commands that take them."""

import json
import random
from pathlib import Path

from tests.command import sts

WORDS = (
    "dog river piano bread teacher window storm garden engine letter mountain doctor coin "
    "theatre apple ladder winter soldier carpet island song bottle judge tunnel"
).split()


def labelled_rows(count, seed=0):
    """The label is the number of words, out of five, that the sides share."""
    draw, rows = random.Random(seed), []
    for row in range(count):
        words, shared = draw.sample(WORDS, 10), row % 6
        rows.append((" ".join(words[:5]), " ".join(words[5 - shared :][:5][::-1]), shared))
    return rows


def strict_rows(count, seed=0):
    """As `labelled_rows`, but a second text that is a question loses two thirds of its label."""
    rows = enumerate(labelled_rows(count, seed))
    return [(a, f"{b} ?", x // 3) if row // 6 % 2 else (a, b, x) for row, (a, b, x) in rows]


def write_table(path, rows, header="sentence1,sentence2,label", separator=","):
    lines = [header.split(","), *rows] if header else rows
    Path(path).write_text("".join(separator.join(map(str, row)) + "\n" for row in lines), "utf-8")
    return path


def write_semeval(folder, name, rows, gold=True):
    Path(folder).mkdir(exist_ok=True)
    write_table(Path(folder, f"STS.input.{name}.txt"), [row[:2] for row in rows], None, "\t")
    if gold:
        write_table(Path(folder, f"STS.gs.{name}.txt"), [row[2:] for row in rows], None)


def evaluation(*arguments):
    return json.loads(sts("evaluate", *arguments, "--json").stdout)


def description(folder):
    return json.loads(Path(folder, "model.json").read_text())
