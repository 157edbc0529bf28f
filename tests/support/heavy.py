"""The mark for tests that take seconds, which plain `make test` leaves to .ci/run."""

import os

import pytest

heavy = pytest.mark.skipif(not os.environ.get("TEST_EVERYTHING"), reason="set TEST_EVERYTHING=1")
