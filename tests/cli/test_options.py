"""These tests hold for the options of every command."""

import click
import pytest

from tests.command import EXAMPLES, commands, refusal, score, sts


@pytest.mark.parametrize("name", commands())
def test_each_option_given_twice_is_warned_of_unless_it_is_repeatable(name):
    options = [x for x in commands()[name].params if isinstance(x, click.Option) and not x.is_flag]
    words, expected = [], []
    for option in options:
        first, last = ([option.opts[-1], *[value] * option.nargs] for value in ("one", "two"))
        words += [*first, *last]
        if not option.multiple:
            lost, kept = " ".join(first), " ".join(last)
            expected.append(f"{lost} is ignored: only the last one counts, {kept}.")
    assert sts(*name.split(), *words, "--help").stderr.splitlines() == expected


def test_the_last_value_wins_and_the_same_value_twice_is_no_news():
    result = score(EXAMPLES, "--limit=1", "--no-header", "--limit", 2, "--header", "--header")
    assert result.stdout.count("\n") == 3
    assert [line for line in result.stderr.splitlines() if "ignored" in line] == [
        "--limit 1 is ignored: only the last one counts, --limit 2.",
        "--no-header is ignored: only the last one counts, --header.",
    ]


def test_the_warning_shows_no_token():
    masters = ["--master", "sc://a/;token=secret", "--master", "local"]
    assert score(*masters, "--help").stderr.startswith("--master sc://a/ is ignored")


def test_a_mistake_in_the_options_is_still_the_commands_own():
    assert "--limit" in refusal("score", EXAMPLES, "--limit")
