"""Running `sts` inside the test's process, and reading what it wrote."""

import json
import re
from functools import partial
from pathlib import Path

import click
import pyarrow.parquet as pq
from click.testing import CliRunner

from sts_lib.cli import main

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "pairs.tsv"


def sts(*arguments, status=0, input=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def refusal(*arguments, input=None):
    """The one message of a run that must end with status 2."""
    (message,) = re.split("^Error: ", sts(*arguments, status=2, input=input).stderr, flags=re.M)[1:]
    return message


score = partial(sts, "score")


def rows(folder, order_by=None):
    table = pq.read_table(folder)
    return (table.sort_by(order_by) if order_by else table).to_pylist()


def record(folder):
    return json.loads(Path(folder, "_run.json").read_text())


def malformed(folder):
    path = Path(folder, "_malformed.jsonl")
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def commands(group=main, prefix=""):
    """Every command that can be run, by the words that follow `sts`."""
    found = {}
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        is_group = isinstance(command, click.Group)
        found |= commands(command, f"{name} ") if is_group else {prefix + name: command}
    return found


def options_of(command):
    options = (each for each in command.params if isinstance(each, click.Option))
    return {name for each in options for name in (*each.opts, *each.secondary_opts)}
