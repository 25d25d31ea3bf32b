"""However a run ends, the output is the earlier one or the whole new one."""

import itertools
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import filelock
import pyarrow.parquet as pq
import pytest

from sts_lib.runs.in_process import InProcess
from tests.command import EXAMPLES, malformed, record, refusal, rows, score, write_files
from tests.runs.corpus import corpus
from tests.tables.file_cases import TSV

STS = [sys.executable, "-c", "from sts_lib.cli import main; main()", "score"]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {f"in/{n}.tsv": f"{TSV}stray {n}\n\tmissing {n}\n" for n in range(3)})


@pytest.fixture
def interrupted(monkeypatch):
    """A run of `in` that Ctrl-C stopped as it finished writing its third file."""
    write, calls = InProcess.write, itertools.count(1)

    def write_then_stop(*arguments):
        count = write(*arguments)
        if next(calls) == 3:
            raise KeyboardInterrupt
        return count

    monkeypatch.setattr(InProcess, "write", write_then_stop)
    score("in", "-o", "out", status=1)
    return calls


def test_a_resumed_run_does_only_what_is_left_and_equals_an_unbroken_one(interrupted):
    assert not Path("out").exists()
    assert "--resume to go on" in refusal("score", "in", "-o", "out")
    assert "after 2 of 3 files" in score("in", "-o", "out", "--resume").stderr
    assert "already complete" in score("in", "-o", "out", "--resume").stderr
    assert next(interrupted) == 5

    score("in", "-o", "unbroken")
    assert (rows("out"), malformed("out")) == (rows("unbroken"), malformed("unbroken"))
    assert record("out")["counts"] == record("unbroken")["counts"]
    assert record("out")["counts"] == {
        "rows_in": 12,
        "rows_scored": 6,
        "problems": {"missing": 3},
        "malformed_lines": 3,
        "empty_lines": 0,
    }
    assert sorted(os.listdir()) == ["in", "out", "unbroken"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"in/0.tsv": TSV}, [], "0.tsv changed"),
        ({"in/9.tsv": TSV}, [], "9.tsv is new"),
        ({}, ["--details"], "details was False"),
        ({}, ["--columns", 2, 1], "the option columns"),
        ({}, ["--no-quoting"], "the option quoting"),
    ],
)
def test_resume_refuses_another_job_and_keeps_the_work(interrupted, change, options, message):
    write_files(Path(), change)
    assert message in refusal("score", "in", "-o", "out", "--resume", *options)
    assert len(list(Path("_out.partial").rglob("part-*"))) == 2


def test_resume_refuses_another_model(interrupted, monkeypatch):
    monkeypatch.setattr("sts_lib.Model.signature", "other:123")
    assert "is now other:123" in refusal("score", "in", "-o", "out", "--resume")


@pytest.mark.parametrize("output", ["out", "out.csv"])
def test_a_kill_at_any_rename_loses_nothing(output, monkeypatch):
    def contents():
        return rows(output) if output == "out" else Path(output).read_text()

    class Killed(BaseException):
        pass

    def rename_until_killed(source, target):
        if next(renames) >= fatal:  # and a killed process cleans nothing up
            monkeypatch.setattr("sts_lib.runs.output.remove", lambda _: None)
            raise Killed
        return os.rename(source, target)  # noqa: PTH104

    folder = Path.cwd()
    score("in", "-o", output)
    new = contents()
    for fatal in itertools.count():  # noqa: B007
        score(EXAMPLES, "-o", output, "--overwrite")
        old, renames = contents(), itertools.count()
        monkeypatch.setattr(Path, "rename", rename_until_killed)
        try:
            score("in", "-o", output, "--overwrite")
            break
        except Killed:
            monkeypatch.undo()
            monkeypatch.chdir(folder)
        refusal("score", "in", "-o", output)  # any next run first puts the earlier output back
        assert contents() in (old, new)
        score("in", "-o", output, "--overwrite", "--resume")
        assert contents() == new
    assert fatal >= 5


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_the_earlier_output_and_a_run_to_resume(stop):
    Path("big").mkdir()
    for number, count in enumerate([10, 60_000]):
        pq.write_table(corpus(count, number * 10), f"big/{number}.parquet")
    score(EXAMPLES, "-o", "out")
    with subprocess.Popen(
        [*STS, "big", "-o", "out", "--overwrite", "--threads", "1"],
        # Tests that a script starts in the background inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not Path("_out.partial/shards/1.malformed").exists() and run.poll() is None:
            time.sleep(0.002)
        run.send_signal(stop)
    assert run.returncode != 0
    assert len(rows("out")) == 10
    assert "after 1 of 2" in score("big", "-o", "out", "--overwrite", "--resume").stderr
    assert pq.read_table("out")["id"].to_pylist() == list(range(60_010))


def test_a_write_that_fails_is_one_message_and_spares_the_earlier_output():
    pq.write_table(corpus(20_000), "big.parquet")
    score(EXAMPLES, "-o", "out")
    run = subprocess.run(
        [*STS, "big.parquet", "-o", "out", "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 2
    assert run.stderr.startswith("Error: Cannot write out: File too large")
    assert len(run.stderr.splitlines()) == 1
    assert len(rows("out")) == 10
    assert not Path("_out.partial").exists()


@pytest.mark.parametrize("output", ["in/0.tsv", "in", ".", "link", "in/../in/0.tsv"])
def test_an_output_that_is_or_holds_an_input_is_refused(output):
    Path("link").symlink_to("in")
    assert "is, or holds, the input" in refusal("score", "in", "-o", output, "--overwrite")
    assert len(list(Path("in").iterdir())) == 3


def test_only_an_earlier_output_is_replaced_and_only_when_asked():
    assert "never replaced" in refusal("score", EXAMPLES, "-o", "in", "--overwrite")
    score("in", "-o", "out.csv")
    assert Path("out.csv.malformed.jsonl").exists()
    assert "--overwrite" in refusal("score", EXAMPLES, "-o", "out.csv")
    score(EXAMPLES, "-o", "out.csv", "--overwrite")
    assert sorted(path.name for path in Path().iterdir()) == ["in", "out.csv", "out.csv.run.json"]


def test_two_runs_cannot_write_one_output():
    Path("_out.partial").mkdir()
    with filelock.FileLock("_out.partial/lock"):
        assert "Another run" in refusal("score", "in", "-o", "out")


def test_rows_lost_by_an_engine_fail_the_run(monkeypatch):
    write = InProcess.write
    monkeypatch.setattr(InProcess, "write", lambda *arguments: write(*arguments) + 1)
    assert "11 rows went in, but 10 came out" in refusal("score", EXAMPLES, "-o", "out")
    assert not Path("out").exists()


def test_a_name_that_promises_another_format_gets_a_warning():
    assert "out.xlsx will be a folder of Parquet" in score(EXAMPLES, "-o", "out.xlsx").stderr
    assert "Parquet" not in score(EXAMPLES, "-o", "out.csv.gz").stderr
