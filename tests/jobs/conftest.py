from tests.mining.lists import in_cells  # noqa: F401
