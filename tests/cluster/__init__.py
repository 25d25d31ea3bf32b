"""A test cluster of real servers on loopback. See docs/clusters.md."""
