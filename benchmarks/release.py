"""The default model of another git revision, in a child process that times its own calls.

This file is also the child's program. It must import nothing of the project at the top, since the
child finds the other revision's `sts_lib`.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

ROOT = Path(__file__).resolve().parents[1]


class Release:
    def __init__(self, child: subprocess.Popen[bytes], revision: str) -> None:
        self._child, self._revision = child, revision
        self.name = f"{self._ask(None)} at {revision}"

    def fresh(self) -> "Release":
        """Load the model again, so that it has met no words."""
        self._ask(None)
        return self

    def seconds(self, pairs: tuple[list[str], list[str]]) -> float:
        """Of its `score` alone, without the pairs' journey to the child."""
        return self._ask(pairs)

    def _ask(self, request: Any) -> Any:
        try:
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
            return pickle.load(self._child.stdout)
        except (EOFError, BrokenPipeError) as error:
            raise click.ClickException(f"The model of {self._revision} failed.") from error


@contextmanager
def exported(revision: str) -> Iterator[Path]:
    """A temporary folder from which that revision's `sts_lib` can be imported."""
    with tempfile.TemporaryDirectory() as work:
        archive, code = Path(work, "release.zip"), Path(work, "code").resolve()
        export = ["git", "-C", ROOT, "archive", "-0", "-o", archive, revision]
        if subprocess.run([*export, "sts_lib", "conf", "pyproject.toml"]).returncode:
            raise click.ClickException(f"git could not export {revision}.")
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(code)
        yield code


@contextmanager
def released(revision: str) -> Iterator[Release]:
    """The child has this process's libraries, and may use the cores that it may use now."""
    with (
        exported(revision) as code,
        subprocess.Popen(
            [sys.executable, "-P", __file__, code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": str(code)},
        ) as child,
    ):
        yield Release(child, revision)


def _serve(code: Path) -> None:
    """Until the input ends: None asks for a fresh model and its name, and pairs for their time."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    import sts_lib

    if not Path(sts_lib.__file__).is_relative_to(code):
        sys.exit(f"{sts_lib.__file__} was imported in place of the revision's code.")
    while sys.stdin.buffer.peek(1):
        if (pairs := pickle.load(sys.stdin.buffer)) is None:
            model = sts_lib.load()
            answer = model.name
        else:
            start = time.perf_counter()
            model.score(*pairs)
            answer = time.perf_counter() - start
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
