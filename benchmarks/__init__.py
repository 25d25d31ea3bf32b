"""Speed and accuracy beside the peers. `benchmarks/run.sh` sets up their environment."""
