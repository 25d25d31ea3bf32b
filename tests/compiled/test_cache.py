"""Kernels are compiled once, wherever the code lies and whatever can be written."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from sts_lib.compiled import KNOWN_NUMBAS, kernel
from tests.command import ROOT

OUTER = """
from sts_lib.compiled import kernel
from inner import added
import constants

@kernel
def answer(x):
    return added(x) * constants.FACTOR
"""
INNER = """
from sts_lib.compiled import inline

AMOUNT = {amount}

@inline
def added(x):
    return x + AMOUNT
"""
ANSWER = "import outer; print(outer.answer(10))"
UNKNOWN_NUMBA = "import tests.compiled.unknown_numba; "


@pytest.fixture
def prelude():
    """A test may have this replaced, to run on either kind of numba."""
    return ""


on_any_numba = pytest.mark.parametrize("prelude", ["", UNKNOWN_NUMBA], ids=["known", "unknown"])


@pytest.fixture
def run(tmp_path, prelude):
    """Runs a kernel from a zip, and gives its result and whether compiling was announced."""

    def run(amount=1, factor=1, cache=tmp_path / "cache", program=ANSWER, package=ROOT):
        with zipfile.ZipFile(tmp_path / "code.zip", "w") as code:
            code.writestr("outer.py", OUTER)
            code.writestr("inner.py", INNER.format(amount=amount))
            code.writestr("constants.py", f"FACTOR = {factor}")
        environment = {
            "PYTHONPATH": f"{tmp_path / 'code.zip'}{os.pathsep}{package}",
            "STS_CACHE_DIR": cache,
            "TMPDIR": tmp_path,
        }
        done = subprocess.run(
            [sys.executable, "-c", prelude + program],
            env=os.environ | environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return int(done.stdout), "compiling" in done.stderr

    return run


@on_any_numba
def test_a_kernel_is_compiled_again_only_when_it_changes_or_is_damaged(run, tmp_path):
    assert run() == (11, True)
    assert run() == (11, False)
    assert run(amount=2) == (12, True)
    assert run(factor=2) == (22, True)
    for path in (tmp_path / "cache/kernels").iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    assert run() == (11, True)


def test_an_edit_to_the_package_compiles_only_the_kernels_that_import_it(run, tmp_path):
    def zipped(edited):
        with zipfile.ZipFile(tmp_path / "sts.zip", "w") as archive:
            for path in (ROOT / "sts_lib").rglob("*.py"):
                name = path.relative_to(ROOT).as_posix()
                archive.writestr(name, path.read_bytes() + b"EDITED = 1" * (name == edited))
        return tmp_path / "sts.zip"

    assert run() == (11, True)
    assert run(package=zipped("sts_lib/cli/score.py")) == (11, False)
    assert run(package=zipped("sts_lib/compiled/compiler/indexing.py")) == (11, True)


def test_code_that_was_edited_after_its_import_is_not_stored_as_the_new_code(run, tmp_path):
    (tmp_path / "constants.py").write_text("FACTOR = 1")
    edit = "import outer, pathlib; pathlib.Path('constants.py').write_text('FACTOR = 100'); "
    assert run(program=edit + ANSWER) == (11, True)
    assert run() == (1100, True)


def test_a_kernel_with_no_source_is_not_stored(run):
    program = "from sts_lib.compiled import kernel; print(kernel(lambda: {})())"
    assert [run(program=program.format(value))[0] for value in (1, 2)] == [1, 2]


def test_closures_of_one_function_keep_their_own_values():
    def adding(amount):
        return kernel(lambda x: x + amount)

    assert [adding(amount)(10) for amount in (1, 2)] == [11, 12]


def test_the_temporary_folder_stands_in_for_a_cache_that_cannot_be_written(run):
    assert run(cache="/dev/null/cache") == (11, True)
    assert run(cache="/dev/null/cache") == (11, False)


def test_a_user_with_no_home_and_no_passwd_entry_gets_the_temporary_folder(run, tmp_path):
    homeless = (
        "import os, pwd; pwd.getpwuid = {}.__getitem__; "
        "os.environ.pop('HOME', None); os.environ.pop('XDG_CACHE_HOME', None); "
    )
    assert run(cache="", program=homeless + ANSWER) == (11, True)
    assert run(cache="", program=homeless + ANSWER) == (11, False)
    assert list(tmp_path.glob("sts-cache-*/kernels/answer-*"))


def test_our_compiler_knows_no_numba_beyond_the_one_that_is_tested():
    tested = re.search(r"^numba==(\d+\.\d+\.)", (ROOT / "constraints.txt").read_text(), re.M)
    assert KNOWN_NUMBAS[-1] == tested[1]


def test_an_unknown_numba_loads_each_signature_that_another_process_compiled(run, tmp_path):
    """The user's own folder for numba's cache is left alone."""
    start = f"import os; os.environ['NUMBA_CACHE_DIR'] = 'theirs'; {UNKNOWN_NUMBA}"
    start += "import outer, pathlib, pickle; from sts_lib.compiled import cache; "
    start += "from numba.core import event; file = pathlib.Path('kernels'); "
    start += "event.register('numba:compile', heard := event.RecordingListener()); "
    both = "assert (outer.answer(10), outer.answer(0.5)) == (11, 1.5); "
    compiled = "print(int(any('answer' in str(x.data) for _, x in heard.buffer))); "
    give = f"{start}{both}{compiled}file.write_bytes(pickle.dumps(cache.kernels_in_use()))"
    take = f"{start}cache.adopt(pickle.loads(file.read_bytes())); {both}{compiled}"
    assert run(program=give) == (True, True)
    assert run(program=take, cache="/dev/null/cache") == (False, False)
    assert not (tmp_path / "theirs").exists()


def test_an_unknown_numba_needs_no_folder_and_says_once_why_it_is_slow():
    program = f"{UNKNOWN_NUMBA}import tempfile; tempfile.tempdir = '/dev/null'; "
    program += "from tests.compiled.test_simd import bits_in; print(bits_in(7), bits_in(True))"
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"STS_CACHE_DIR": "/dev/null/cache"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "3 1\n", done.stderr
    (line,) = done.stderr.splitlines()
    assert "a few minutes" in line and "numba 9.0.0" in line


def test_a_cache_that_others_can_write_is_not_used(run, tmp_path):
    (tmp_path / "cache/kernels").mkdir(parents=True)
    (tmp_path / "cache/kernels").chmod(0o777)
    assert run() == (11, True)
    assert not list((tmp_path / "cache/kernels").iterdir())


def test_another_process_adopts_the_kernels_that_it_can_run(run, tmp_path):
    start = "import os, pathlib, pickle; os.environ.update({}); import outer; "
    start += "from sts_lib.compiled import cache; file = pathlib.Path('kernels'); "
    give = f"{start}{ANSWER}; file.write_bytes(pickle.dumps(cache.kernels_in_use()))"
    take = f"{start}cache.adopt(pickle.loads(file.read_bytes())); {ANSWER}"
    this_cpu, plain_cpu = "", "NUMBA_CPU_NAME='generic'"
    run(program=give.format(plain_cpu))
    assert run(program=take.format(this_cpu), cache="/dev/null/cache") == (11, False)
    assert run(program=take.format(this_cpu), amount=2) == (12, True)
    run(program=give.format(this_cpu))
    assert run(program=take.format(plain_cpu), cache=tmp_path / "empty") == (11, True)
