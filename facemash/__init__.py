"""Facemash ranks pictures by asking which of two is better.

The supported surface is the `facemash` command, the HTTP routes, the settings and `app:app`.
Every module in this package is internal and may change between releases.
"""
