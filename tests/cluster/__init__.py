"""A test cluster of real servers on loopback. `python -m tests.cluster --help` says how to run it."""
