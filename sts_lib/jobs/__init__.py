"""The jobs that run on both engines: score, featurize, filter, mine, dedup, leaks and report."""
