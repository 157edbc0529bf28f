import importlib.util

import pytest

from tests.deployment.daemons import Redis
from tests.deployment.link import Link
from tests.support import unavailable
from tests.support.s3 import environment_for


@pytest.fixture
def redis(tmp_path):
    if not importlib.util.find_spec("redis"):
        unavailable("needs the Redis client: run `make dev`")
    with Redis(tmp_path / "redis") as server:
        yield server


@pytest.fixture
def s3_link(s3, monkeypatch):
    """Apps that start after this reach the S3 server through a link that can fail."""
    with Link(s3.port) as link:
        for name, value in environment_for(link.port).items():
            monkeypatch.setenv(name, value)
        yield link
