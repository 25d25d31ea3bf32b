import re

import pytest

from tests.command import ROOT, commands, options_of
from tests.manual import PAGES, examples, needs_spark, run_page

WITHOUT_SPARK = [page for page in PAGES if examples(page) and not needs_spark(page)]


@pytest.mark.usefixtures("in_a_new_folder")
@pytest.mark.parametrize("page", WITHOUT_SPARK, ids=lambda page: page.name)
def test_the_examples_run(page):
    run_page(page)


def test_every_command_and_option_is_in_the_reference():
    reference = (ROOT / "docs/command-line.md").read_text("utf-8")
    named = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", reference))
    offered = {option for command in commands().values() for option in options_of(command)}
    assert named == offered | {"--help", "--version"}
    assert [name for name in commands() if f"sts {name}" not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings]
