"""Putting files at a remote address, and getting them from there."""

import tempfile
from pathlib import Path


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
