import pytest

from tests.jobs.report.browser import Page, chromium


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, in_a_new_folder):
    page = Page(browser)
    yield page
    page.assert_quiet()
