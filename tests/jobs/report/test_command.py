import os
import shlex
from pathlib import Path

import click
import pytest

from sts_lib.cli import main
from sts_lib.cli.repeating import note_options, typed_words
from sts_lib.engine.in_process import InProcess
from sts_lib.jobs.report.command import filter_command
from tests.command import EXAMPLES, commands, options_of, refusal
from tests.jobs.report.command_cases import CASES, check

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


@pytest.mark.parametrize("name", CASES)
def test_the_command_keeps_the_pages_count(name, page, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    check(CASES[name], page)


def test_the_command_can_repeat_every_option_that_decides_a_score():
    report, filter = (options_of(commands()[name]) for name in ("report", "filter"))
    assert report - filter == {"--label", "--scale", "--label-map"}


def test_options_are_repeated_as_they_were_typed_but_for_a_secret():
    def with_options(command):
        click.option("--band", nargs=2, type=float, callback=lambda *_: "changed")(command)
        click.option("--tag", multiple=True)(command)
        click.option("--on/--off", default=True)(command)
        return click.option("--master")(command)

    command = click.command()(click.option("--mine")(with_options(lambda: None)))
    typed = "--tag=a --band 1.50 -2 --mine x --off --tag b --master sc://h/;token=t;use_ssl=true"
    repeated = "--tag a --tag b --band 1.50 -2 --off --master sc://h/;use_ssl=true"
    with click.Context(main) as context:
        note_options(context, command, typed.split())
        assert typed_words(["--band", "--tag", "--on", "--master"]) == repeated.split()


def test_a_job_from_the_submit_script_gives_a_command_for_it(page, monkeypatch):
    monkeypatch.setattr("sts_lib.cli.options._engine", lambda *_: InProcess())
    job = ["report", "--master", "", str(EXAMPLES)]
    main(job, prog_name="spark-submit.sh", standalone_mode=False)
    words = ["./spark-submit.sh", "filter", str(EXAMPLES), "--model", "softalign-3"]
    words += ["-o", "kept-4", "--min-score", "4"]
    assert shlex.split(page.open("report.html").text("#command")) == words


@pytest.mark.parametrize("earlier", ["kept", "kept-4", "_kept-3.5-no-conflicts.partial"])
def test_a_new_page_names_no_output_that_is_there(earlier):
    Path(earlier).mkdir()
    assert filter_command("sts", [["in"]], [], [], Path()).lines == ["sts filter in -o kept2"]


def test_a_pipe_that_cannot_be_read_again_has_no_command(page):
    read, write = os.pipe()
    with os.fdopen(write, "wb") as pipe:
        pipe.write(EXAMPLES.read_bytes())
    page.report(f"/dev/fd/{read}")
    os.close(read)
    assert "An input was a pipe" in page.text("#no-command")
    assert not page.texts("#command")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "report.html exists"),
        (["-o", "."], "is a folder"),
        (["-o", EXAMPLES, "--overwrite"], "is, or holds, the input"),
        (["--overwrite", "--label", "id"], "The label 6 is not from 0 to 5"),
        (["--overwrite", "--scale", 1, 5], "Name them with --label"),
    ],
)
def test_a_mistake_is_one_message_and_spares_the_earlier_page(options, message):
    Path("report.html").write_text("earlier")
    assert message in refusal("report", EXAMPLES, *options)
    assert Path("report.html").read_text() == "earlier"
