import pytest


@pytest.fixture(autouse=True)
def _every_test(in_a_new_folder):
    """These tests write files by their bare names."""
