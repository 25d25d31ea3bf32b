import re
import shlex

import pytest

from tests.command import commands, sts


def examples_in(shown):
    (block,) = re.findall(r"^  Example:\n((?:    .+\n)+)", shown, re.M)
    return [shlex.split(line) for line in block.replace("\\\n", "").splitlines()]


def parse(words):
    """Check the options and their values as the command does, but do not run it."""
    name = " ".join(words[1 : 3 if words[1] == "lexicon" else 2])
    commands()[name].make_context(name, words[1 + len(name.split()) :])
    return name


@pytest.mark.parametrize("name", commands())
def test_every_command_has_an_example_that_parses(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-lexicon").mkdir()
    for file in ("glove.txt", "sentences.txt"):
        (tmp_path / file).touch()
    parsed = [parse(words) for words in examples_in(sts(*name.split(), "--help").output)]
    assert parsed[0] == name


def options_listed(name):
    return re.findall(r"^  (?:-o, )?(--[a-z-]+)", sts(*name.split(), "--help").output, re.M)


def test_the_options_that_the_help_names_come_first():
    assert options_listed("dedup")[:3] == ["--output", "--rejected", "--column"]
    assert options_listed("lexicon build")[:2] == ["--output", "--vectors"]


def test_seldom_needed_options_follow_the_rules():
    listed = options_listed("filter")
    assert listed.index("--best") < listed.index("--formula-guard")
