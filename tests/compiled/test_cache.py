"""Kernels are compiled once, wherever the code lies and whatever can be written."""

import os
import subprocess
import sys
import zipfile

import pytest

OUTER = """
from sts_lib.compiled import kernel
from inner import added

@kernel
def answer(x):
    return added(x)
"""
INNER = """
from sts_lib.compiled import step

AMOUNT = {amount}

@step
def added(x):
    return x + AMOUNT
"""


@pytest.fixture
def run(tmp_path):
    """Runs a kernel from a zip, and gives its result and whether compiling was announced."""

    def run(amount=1, cache=tmp_path / "cache"):
        with zipfile.ZipFile(tmp_path / "code.zip", "w") as code:
            code.writestr("outer.py", OUTER)
            code.writestr("inner.py", INNER.format(amount=amount))
        environment = {
            "PYTHONPATH": tmp_path / "code.zip",
            "STS_CACHE_DIR": cache,
            "TMPDIR": tmp_path,
        }
        command = [sys.executable, "-c", "import outer; print(outer.answer(10))"]
        done = subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True, check=True
        )
        return int(done.stdout), "compiling" in done.stderr

    return run


def test_a_kernel_is_compiled_again_only_when_it_changes_or_is_damaged(run, tmp_path):
    assert run() == (11, True)
    assert run() == (11, False)
    assert run(amount=2) == (12, True)
    for path in (tmp_path / "cache/kernels").iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    assert run() == (11, True)


def test_the_temporary_folder_stands_in_for_a_cache_that_cannot_be_written(run):
    assert run(cache="/dev/null/cache") == (11, True)
    assert run(cache="/dev/null/cache") == (11, False)


def test_a_cache_that_others_can_write_is_not_used(run, tmp_path):
    (tmp_path / "cache/kernels").mkdir(parents=True)
    (tmp_path / "cache/kernels").chmod(0o777)
    assert run() == (11, True)
    assert not list((tmp_path / "cache/kernels").iterdir())
