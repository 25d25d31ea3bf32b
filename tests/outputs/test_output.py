"""However a run ends, the output is the earlier one or the whole new one."""

import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import filelock
import psutil
import pyarrow.parquet as pq
import pytest

from sts_lib.jobs import score as scoring
from sts_lib.outputs import claiming
from sts_lib.tables.splits import splits_of
from tests.command import EXAMPLES, malformed, record, refusal, rows, score, sts, write_files
from tests.corpus import corpus
from tests.stopping import ctrl_c_at_split
from tests.tables.file_cases import TSV

STS = [sys.executable, "-c", "from sts_lib.cli import main; main()", "score"]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {f"in/{n}.tsv": f"{TSV}stray {n}\n\tmissing {n}\n" for n in range(3)})


@pytest.fixture
def interrupted(a_split_for_each_file):
    """A run of `in` that Ctrl-C stopped at its third file."""
    with ctrl_c_at_split(2) as calls:
        score("in", "-o", "out", status=1)
        yield calls


def test_a_resumed_run_does_only_what_is_left_and_equals_an_unbroken_one(interrupted):
    assert not Path("out").exists()
    assert "--resume to go on" in refusal("score", "in", "-o", "out")
    assert "after 2 of 3 splits" in score("in", "-o", "out", "--resume").stderr
    assert "already complete" in score("in", "-o", "out", "--resume").stderr
    assert next(interrupted) == 4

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
            for module in ("claiming", "publishing"):
                monkeypatch.setattr(f"sts_lib.outputs.{module}.remove", lambda _: None)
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
    assert fatal >= 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_the_earlier_output_and_a_run_to_resume(stop):
    pq.write_table(corpus(120_000), "big", row_group_size=5000, compression="none")
    score(EXAMPLES, "-o", "out")
    with subprocess.Popen(
        [*STS, "big", "-o", "out", "--overwrite", "--threads", "1"],
        # Tests that a script starts in the background inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not any(Path().glob("_out.partial/*/scored/0.json")) and run.poll() is None:
            time.sleep(0.002)
        while run.poll() is None:  # Python drops an interrupt that lands in a destructor.
            run.send_signal(stop)
            time.sleep(0.2)
    assert run.returncode != 0
    assert len(rows("out")) == 10
    assert "Resuming after" in score("big", "-o", "out", "--overwrite", "--resume").stderr
    assert pq.read_table("out")["id"].to_pylist() == list(range(120_000))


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


def test_rows_lost_by_a_step_fail_the_run(monkeypatch):
    extend = scoring._extend

    def without_a_row(*arguments):
        *first, table, position, counts = arguments
        return extend(*first, table[1:], position, counts)

    monkeypatch.setattr(scoring, "_extend", without_a_row)
    assert "10 rows went in, but 9 came out" in refusal("score", EXAMPLES, "-o", "out")
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet"])
def test_a_name_that_promises_a_file_gets_a_warning(name):
    assert f"{name} will be a folder of Parquet" in score(EXAMPLES, "-o", name).stderr
    assert "Parquet" not in score(EXAMPLES, "-o", "out.csv.gz").stderr


@pytest.mark.parametrize("name", ["big.tsv", "big.jsonl", "big.parquet"])
def test_a_run_goes_on_inside_a_file_with_true_line_numbers(name, small_splits, stand_in):
    table, strays = corpus(2000), [3, 700, 1999]
    if name == "big.parquet":
        pq.write_table(table, name, row_group_size=300, compression="none", use_dictionary=False)
        strays = []
    else:
        cells = [(n, a or "", b) for n, a, b in zip(*table.to_pydict().values(), strict=True)]
        lines = [json.dumps(row) for row in table.to_pylist()]
        if name == "big.tsv":
            lines = ["\t".join(map(str, row)) for row in (table.column_names, *cells)]
        for number in strays:
            lines.insert(number - 1, "stray")
        Path(name).write_text("\n".join(lines), "utf-8")
    job = (name, "--model", "stand-in", "-o")
    with ctrl_c_at_split(5):
        score(*job, "out", status=1)
    with ctrl_c_at_split(None) as calls:
        told = score(Path(name).absolute(), *job[1:], "out", "--resume").stderr
    assert f"Resuming after 5 of {5 + next(calls)} splits" in told
    score(*job, "unbroken")
    assert [int(row["id"]) for row in rows("out")] == list(range(2000))
    assert rows("out") == rows("unbroken")
    assert [line["line"] for line in malformed("out")] == strays


def test_one_text_file_is_never_guarded_in_part(a_split_for_each_file):
    with ctrl_c_at_split(1):
        score("in", "-o", "out.csv", "--no-formula-guard", status=1)
    assert "--formula-guard has changed" in refusal("score", "in", "-o", "out.csv", "--resume")


def test_resume_notices_that_another_job_replaced_the_rejected_rows():
    first = ("filter", "in", "-o", "kept", "--rejected", "rest", "--best", 1)
    sts(*first)
    sts("filter", EXAMPLES, "-o", "other", "--rejected", "rest", "--best", 1, "--overwrite")
    assert "rest has changed since" in refusal(*first, "--resume")


def test_a_part_that_was_lost_or_cut_short_is_written_again(interrupted):
    first, second = sorted(Path("_out.partial").rglob("part-*"))
    first.unlink()
    second.write_bytes(second.read_bytes()[:-9])
    score("in", "-o", "out", "--resume")
    assert len(rows("out")) == 9


def test_resume_notices_that_a_finished_output_has_lost_a_part(a_split_for_each_file):
    score("in", "-o", "out")
    next(Path("out").glob("part-*")).unlink()
    assert "has changed since" in refusal("score", "in", "-o", "out", "--resume")
    score("in", "-o", "out", "--resume", "--overwrite")
    assert len(rows("out")) == 9


def test_a_run_that_was_split_otherwise_is_left_whole(interrupted, monkeypatch):
    monkeypatch.setattr("sts_lib.outputs.shards.splits_of", splits_of)
    assert "splits the input otherwise" in refusal("score", "in", "-o", "out", "--resume")
    assert len(list(Path("_out.partial").rglob("part-*"))) == 2


def test_an_input_that_changes_during_the_run_fails_it(monkeypatch):
    def extend_and_append(*arguments):
        write_files(Path(), {"in/0.tsv": TSV * 9})
        return extend(*arguments)

    extend = scoring._extend
    monkeypatch.setattr(scoring, "_extend", extend_and_append)
    monkeypatch.setattr("sts_lib.outputs.run._CHECKED_FROM_BYTES", 1)
    assert "0.tsv changed during the run" in refusal("score", "in/0.tsv", "-o", "out")


@pytest.mark.parametrize("name", ["notes.txt", "mine/a.csv", "part-000009.parquet", ".hidden"])
def test_a_users_file_in_our_folder_is_never_deleted(name):
    score(EXAMPLES, "-o", "out")
    write_files(Path("out"), {name: "mine"})
    assert repr(name.partition("/")[0]) in refusal("score", EXAMPLES, "-o", "out", "--overwrite")
    assert Path("out", name).read_text() == "mine"


@pytest.mark.parametrize(
    ("source", "output"),
    [("scored", "scored/kept"), ("in", "in/a/kept.csv"), (EXAMPLES, "scored/kept")],
)
def test_an_output_inside_a_folder_that_is_read_as_one_table_is_refused(source, output):
    score(EXAMPLES, "-o", "scored")
    assert "is inside" in refusal("filter", source, "-o", output, "--best", 1)


def test_the_file_behind_standard_input_is_not_replaced():
    with Path("in/0.tsv").open("rb") as stream:
        command = [*STS, "-", "-o", "in/0.tsv", "--overwrite"]
        run = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert "is, or holds, the input standard input" in run.stderr
    assert "stray 0" in Path("in/0.tsv").read_text()


@pytest.mark.parametrize("job", ["score", "report"])
def test_a_loop_of_links_is_one_message(job):
    Path("loop").symlink_to("loop")
    assert "loop" in refusal(job, EXAMPLES, "-o", "loop/out")


def test_the_lock_is_closed_before_its_folder_goes(monkeypatch):
    """On NFS, a file that is deleted while open stays, and its folder cannot be removed."""

    def remove(path):
        held = [Path(file.path) for file in psutil.Process().open_files()]
        assert not any(file.is_relative_to(path) for file in held)
        return real_remove(path)

    real_remove = claiming.remove
    monkeypatch.setattr(claiming, "remove", remove)
    score(EXAMPLES, "-o", "out")
    assert not Path("_out.partial").exists()


@pytest.mark.parametrize("address", ["hdfs:/x", "dbfs:/x", "hdfs:///x"])
def test_an_address_with_a_scheme_never_becomes_a_local_folder(address):
    assert "not a local path" in refusal("score", EXAMPLES, "-o", address)


def test_a_json_array_joins_the_parts_and_keeps_nested_values(a_split_for_each_file):
    chat = [{"role": "user", "content": "Où?"}]
    items = [{"s1": text, "s2": "A cat naps.", "chat": chat} for text in ("", "A cat naps.", "Go")]
    write_files(Path("j"), {f"{n}.json": json.dumps([item]) for n, item in enumerate(items)})
    how = ["-o", "kept.json", "--output-format", "json", "--min-score", 0]
    sts("filter", "j", *how, "--rejected", "rest.csv")
    kept = json.loads(Path("kept.json").read_text())
    assert [{key: row[key] for key in items[0]} for row in kept] == items[1:]
    assert kept[0]["score"] == 5
    assert Path("rest.csv").read_text().startswith("s1,s2,chat,")
    assert "already complete" in sts("filter", "j", *how, "--rejected=rest.csv", "--resume").stderr

    sts("filter", "j/0.json", *how, "--overwrite", "--rejected", "rest.json")
    assert json.loads(Path("kept.json").read_text()) == []
    assert json.loads(Path("rest.json").read_text())[0]["reason"] == "missing"


def test_the_warning_for_a_folder_named_json_gives_a_remedy_that_works():
    assert "--output-format json" in score("in", "-o", "out.json").stderr
    expected = [row["sentence1"] for row in rows("out.json")]
    score("in", "-o", "out.json", "--output-format", "json", "--overwrite")
    assert [row["sentence1"] for row in json.loads(Path("out.json").read_text())] == expected


def test_a_run_does_not_go_on_in_another_format(interrupted):
    message = refusal("score", "in", "-o", "out", "--resume", "--output-format", "json")
    assert "--output-format has changed" in message
