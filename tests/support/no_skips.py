"""With TEST_EVERYTHING set, a skipped test fails, unless all it lacks is the real data."""

import os
from pathlib import Path

import pytest

NO_REAL_DATA = "set TEST_REAL_DATA to a folder of the real pictures and votes"


@pytest.fixture(scope="session")
def real_data():
    """Real photographs and votes, which live outside the repository."""
    return Path(os.environ.get("TEST_REAL_DATA") or pytest.skip(NO_REAL_DATA))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _refusing_skips((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _refusing_skips((yield))


def _refusing_skips(report):
    if os.environ.get("TEST_EVERYTHING") and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        if not reason.endswith(NO_REAL_DATA):
            report.outcome = "failed"
            report.longrepr = f"TEST_EVERYTHING allows no skip. {reason}"
    return report
