"""Ratings and pair choice: pure functions, with the random source passed in. Internal."""
