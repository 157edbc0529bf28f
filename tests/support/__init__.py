"""What several test modules share."""

import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent.parent


def unavailable(reason):
    """Skips for want of a tool or service; under .ci/run, which installs them all, fails."""
    if os.environ.get("TEST_EVERYTHING"):
        pytest.fail(reason)
    pytest.skip(reason)
