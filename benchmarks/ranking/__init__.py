"""How right the ranking is, measured with simulated voters: `python -m benchmarks.ranking`."""
