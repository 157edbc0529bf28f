"""Tests marked `slow` run only with TEST_EVERYTHING set, or when `-m` asks for them."""

import os

import pytest

_QUICK_ONLY = "not slow"


def slow(*values, **options):
    """One slow case of a parametrised test."""
    return pytest.param(*values, marks=pytest.mark.slow, **options)


def pytest_configure(config):
    if not os.environ.get("TEST_EVERYTHING") and not config.option.markexpr:
        config.option.markexpr = _QUICK_ONLY


def pytest_terminal_summary(terminalreporter, config):
    if config.option.markexpr == _QUICK_ONLY:
        message = "Tests marked slow were left out. TEST_EVERYTHING=1 runs them, as .ci/run does."
        terminalreporter.write_line(message, yellow=True)
