"""Putting files at a remote address, and getting them from there."""

import random
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from tests.command import malformed, record
from tests.corpus import corpus


def put(path, content):
    with tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        path.upload(Path(file.name))
    return path


def content_of(path):
    with path.open("rb") as file:
        return file.read()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def put_folder(local, folder):
    for file in local.iterdir():
        (folder / file.name).upload(file)
    return folder


def get_folder(folder, local):
    local.mkdir()
    for file in folder.iterdir():
        (local / file.name).write_bytes(content_of(file))
    return local


def write_splits(folder, count, rows, first_text=None):
    """Files that are a split each, by a wide cell rather than many pairs, and one stray line."""
    folder.mkdir()
    (folder / "00.jsonl").write_text('{"id": -1, "sentence1": "a", "sentence2": "b"}\nstray\n')
    for number in range(1, count + 1):
        notes = [random.Random(number).randbytes(300_000).hex()] + [""] * (rows - 1)
        table = corpus(rows, number * rows).append_column("note", [notes])
        if first_text:
            texts = [first_text, *table["sentence1"][1:].to_pylist()]
            table = table.set_column(1, "sentence1", [texts])
        pq.write_table(table, folder / f"{number:02}.parquet", write_statistics=False)
    return folder


def splits_done(work):
    """How many receipts an output's work folder holds."""
    stages = (stage for run in _folders_in(work) for stage in _folders_in(run))
    return sum(name.removesuffix(".json").isdigit() for each in stages for name in names_in(each))


def _folders_in(folder):
    return [child for child in folder.iterdir() if child.is_dir()] if folder.is_dir() else []


def assert_same_output(found, expected):
    """Of two local folders: the same rows in the same order, the same counts and stray lines."""
    assert (found / "_SUCCESS").exists()
    assert pq.read_table(found) == pq.read_table(expected)
    assert record(found)["counts"] == record(expected)["counts"]
    lines = [[line | {"file": ""} for line in malformed(each)] for each in (found, expected)]
    assert lines[0] == lines[1]
