import pytest

from facemash.db import writing
from facemash.errors import Repeated
from facemash.services import submissions

pytestmark = pytest.mark.usefixtures("site")


def submit(key):
    with writing():
        submissions.record(key)


def test_only_the_latest_submissions_are_remembered(monkeypatch):
    monkeypatch.setattr(submissions, "_REMEMBERED", 2)
    for key in "abc":
        submit(key)
    for key in "bc":
        with pytest.raises(Repeated):
            submit(key)
    submit("a")
