"""Made-up labelled pairs, and the `sts` command inside the test's process."""

import json
import random
import re
from pathlib import Path

from click.testing import CliRunner

from sts_lib.cli import main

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


def write_table(path, rows, header="sentence1,sentence2,label", separator=","):
    lines = [header.split(","), *rows] if header else rows
    Path(path).write_text("".join(separator.join(map(str, row)) + "\n" for row in lines), "utf-8")
    return path


def write_semeval(folder, name, rows, gold=True):
    Path(folder).mkdir(exist_ok=True)
    write_table(Path(folder, f"STS.input.{name}.txt"), [row[:2] for row in rows], None, "\t")
    if gold:
        write_table(Path(folder, f"STS.gs.{name}.txt"), [row[2:] for row in rows], None)


def sts(*arguments, status=0, input=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def refusal(*arguments, input=None):
    errors = sts(*arguments, status=2, input=input).stderr
    assert len(re.findall("^Error: ", errors, re.MULTILINE)) == 1
    return errors.partition("Error: ")[2]


def evaluation(*arguments):
    return json.loads(sts("evaluate", *arguments, "--json").stdout)


def description(folder):
    return json.loads(Path(folder, "model.json").read_text())
