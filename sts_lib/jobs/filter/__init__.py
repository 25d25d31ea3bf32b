"""`sts filter`: its rules, stages and queries, for both engines."""
