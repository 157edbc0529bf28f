import pytest


@pytest.fixture
def site(app):
    """An app context on each database."""
    with app.app_context():
        yield app
