"""The page's command keeps the page's count on Spark too."""

import pytest

from tests.command import EXAMPLES, sts
from tests.jobs.report.browser import Page, chromium
from tests.jobs.report.command_cases import CASES, check


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield Page(browser)


@pytest.mark.parametrize("name", CASES)
def test_the_command_keeps_the_pages_count(name, page, on_spark, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    check(CASES[name], page, *on_spark)


def test_the_commands_output_is_where_the_cluster_can_reach_it(page, on_spark, hadoop, tmp_path):
    (tmp_path / "in.tsv").write_bytes(EXAMPLES.read_bytes())
    sts("report", hadoop("in.tsv"), *on_spark)
    assert f" -o {hadoop('kept')}-4 " in page.open("report.html").text("#command")
