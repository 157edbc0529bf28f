"""Plain SQL, to look at a site or damage it behind the services' backs."""

from contextlib import contextmanager

from facemash import db
from facemash.db.sql import Sql


def reading():
    return Sql(db.db.session.connection())


@contextmanager
def writing():
    with db.writing():
        yield reading()
