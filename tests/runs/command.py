"""Running `sts score` inside the test's process, and reading what it wrote."""

import json
from pathlib import Path

import pyarrow.parquet as pq
from click.testing import CliRunner

from sts_lib.cli import main

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "pairs.tsv"


def score(*arguments, input=None, status=0):
    result = CliRunner().invoke(
        main, ["score", *map(str, arguments)], input, catch_exceptions=False
    )
    assert result.exit_code == status, result.stderr
    return result


def refusal(*arguments, input=None):
    """The one message of a run that must end with status 2."""
    errors = score(*arguments, input=input, status=2).stderr
    assert errors.count("Error:") == 1
    return errors.partition("Error: ")[2]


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
