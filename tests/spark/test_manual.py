import pytest

from tests.manual import PAGES, needs_spark, run_page


@pytest.mark.usefixtures("in_a_new_folder", "on_spark")
@pytest.mark.parametrize("page", list(filter(needs_spark, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page):
    run_page(page)
