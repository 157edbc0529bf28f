"""How right the ranking is, with real and simulated voters: `python -m benchmarks.ranking`."""
