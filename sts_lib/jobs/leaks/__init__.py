"""`sts leaks`: reading the benchmarks, the texts of a row, the stages, and the summary."""
