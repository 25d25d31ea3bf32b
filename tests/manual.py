"""Running the examples on a page of the manual, in order and in one new folder.

A `sh` block must succeed. In a `console` block, what follows a command is what it prints, where
`...` stands for anything. `python` and `pycon` blocks share their names. A `toml` block whose first
line is a comment is saved under that name. A block that follows `<!-- not run: why -->` is left.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import ROOT, sts

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(\w*)\n((?s:.*?))^```$", re.M)


def examples(page):
    blocks = _BLOCK.findall(page.read_text("utf-8"))
    return [
        (kind, text) for left, kind, text in blocks if not left and kind not in ("text", "json")
    ]


def needs_spark(page):
    return any(re.search("spark|--master", text) for _, text in examples(page))


def run_page(page):
    """In the current folder, which is given what a checkout has, and the public data as DATA."""
    blocks, data = examples(page), os.environ.get("STS_DATA")
    if any("apertium" in text for _, text in blocks) and not shutil.which("apertium"):
        pytest.skip("The page needs Apertium")
    if any("DATA/" in text for _, text in blocks):
        if not data:
            pytest.skip("STS_DATA does not name a folder of the public data")
        Path("DATA").symlink_to(ROOT / data)
    for name in ("conf", "examples"):
        shutil.copytree(ROOT / name, name)
    names = {"__name__": "manual"}
    for kind, text in blocks:
        _RUNNERS[kind](text, names)


def _shell(line):
    """A plain `sts` command runs in this process, which saves its start-up."""
    if line.startswith("sts ") and not re.search(r"[|<>$*]", line):
        return sts(*shlex.split(line)[1:]).output
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", line.replace("./spark-", f'"{ROOT}"/spark-')],
        env={**os.environ, "PATH": path, "PYSPARK_PYTHON": sys.executable},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, f"{line}\n{done.stdout}"
    return done.stdout


def _sh(text, _names):
    for line in filter(None, text.replace("\\\n", "").splitlines()):
        _shell(line)


def _console(text, _names):
    for session in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.M)[1:]:
        line, _, shown = session.partition("\n")
        printed = re.sub(r"sts: compiling kernels.*\n", "", _shell(line))
        is_same = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
        assert is_same, f"{line} printed:\n{printed}"


def _pycon(text, names):
    test, told = doctest.DocTestParser().get_doctest(text, names, "manual", None, 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert not runner.run(test, out=told.append, clear_globs=False).failed, "".join(told)
    names |= test.globs


def _toml(text, _names):
    Path(text.partition("\n")[0].removeprefix("# ")).write_text(text, "utf-8")


_RUNNERS = {"sh": _sh, "console": _console, "python": exec, "pycon": _pycon, "toml": _toml}
