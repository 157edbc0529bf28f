import fcntl

import pytest

from facemash.errors import Unavailable
from tests.support.sql import writing


def test_a_writer_in_another_process_is_not_waited_for_without_end(make_app):
    app = make_app(WRITE_TIMEOUT=1)
    with app.app_context():
        with (app.config["DATA_DIR"] / "facemash.db.lock").open("ab") as elsewhere:
            fcntl.flock(elsewhere, fcntl.LOCK_EX)
            with pytest.raises(Unavailable, match="busy"), writing():
                pass
        with writing() as sql:
            assert sql.value("SELECT count(*) FROM sets") == 0
