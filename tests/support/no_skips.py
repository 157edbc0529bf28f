"""With TEST_EVERYTHING set, a skipped test fails, unless all it lacks is the real data."""

import os

import pytest

from tests.support import CHECKOUT

NO_REAL_DATA = "the optional real-data folder is absent"


@pytest.fixture(scope="session")
def real_data():
    """Real photographs and votes, which live outside the repository."""
    folder = CHECKOUT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(NO_REAL_DATA)
    return folder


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
