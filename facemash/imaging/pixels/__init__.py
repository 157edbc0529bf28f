"""The steps from a checked file to WebP.

First `decoding` or `animation`, then `scaling`, `colour` with its `profiles`, and `encoding`.
"""
