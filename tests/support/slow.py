"""Tests marked `slow` run only with TEST_EVERYTHING set, or when `-m` asks for them.

Every test that starts a browser or a server is slow. Most get the mark here, by where they live.
"""

import os
from pathlib import Path

import pytest

_QUICK_ONLY = "not slow"
_TESTS = Path(__file__).parent.parent
_SLOW_FOLDERS = [_TESTS / name for name in ("browser", "processes")]
# In these, only the tests that have an installation to run.
_SERVER_FOLDERS = [_TESTS / name for name in ("deployment", "web/server")]


def slow(*values, **options):
    """One slow case of a parametrised test."""
    return pytest.param(*values, marks=pytest.mark.slow, **options)


def pytest_configure(config):
    if not os.environ.get("TEST_EVERYTHING") and not config.option.markexpr:
        config.option.markexpr = _QUICK_ONLY


def pytest_itemcollected(item):
    folder, fixtures = item.path.parent, item.fixturenames
    runs_a_server = folder in _SERVER_FOLDERS and "installation" in fixtures
    if folder in _SLOW_FOLDERS or runs_a_server or "s3_server" in fixtures:
        item.add_marker(pytest.mark.slow)


def pytest_terminal_summary(terminalreporter, config):
    if config.option.markexpr == _QUICK_ONLY:
        message = "Tests marked slow were left out. TEST_EVERYTHING=1 runs them, as .ci/run does."
        terminalreporter.write_line(message, yellow=True)
