"""Maintainers, their passwords and their API tokens."""

import hashlib
import logging
import secrets
from collections.abc import Sequence
from functools import cache

from sqlalchemy import bindparam, delete, exists, select
from werkzeug.security import check_password_hash, generate_password_hash

from facemash.db import Sql, db, reading, writing
from facemash.db.models import ApiToken, EndedSession, Maintainer
from facemash.errors import Conflict, Invalid, NotFound
from facemash.services import submissions
from facemash.services.site import site
from facemash.text import folded, line

log = logging.getLogger(__name__)

SHORTEST_PASSWORD = 8

# Built once: a maintainer's every request asks this, for each picture too.
_UNLESS_SIGNED_OUT = select(Maintainer).where(
    Maintainer.id == bindparam("id"), ~exists().where(EndedSession.digest == bindparam("digest"))
)


def setup_key() -> str | None:
    """The secret part of the link that creates the first maintainer; None once there is one."""
    return None if _any_exists(reading()) else site().sign("setup")


def check_setup_key(key: str) -> None:
    if setup_key() is None or not site().verify(key, "setup"):
        raise NotFound("This link has been used already, or is incomplete. Sign in instead.")


def add(
    name: str, password: str, only_if_first: bool = False, submission: str | None = None
) -> Maintainer:
    name = line(name, "The name", 64, field="name")
    maintainer = Maintainer(name=name, folded_name=folded(name), password_hash=_hashed(password))
    with writing() as sql:
        _lock(sql)
        submissions.record(submission)
        if only_if_first and _any_exists(sql):
            raise Conflict("The first maintainer has been created already. Sign in instead.")
        if _named(name):
            raise Conflict(f"There is already a maintainer called {name}.", field="name")
        db.session.add(maintainer)
    log.info("Added the maintainer %s", name)
    return maintainer


def remove(maintainer_id: int) -> None:
    with writing() as sql:
        _lock(sql)
        sql.run("DELETE FROM maintainers WHERE id = ?", maintainer_id)
        if not _any_exists(sql):
            raise Invalid("The last maintainer cannot be removed.")


def find(name: str) -> Maintainer:
    if (maintainer := _named(name)) is None:
        raise NotFound(f"There is no maintainer called {name}.")
    return maintainer


def by_id(maintainer_id: int) -> Maintainer | None:
    return db.session.get(Maintainer, maintainer_id)


def everyone() -> Sequence[Maintainer]:
    return db.session.scalars(select(Maintainer).order_by(Maintainer.id)).all()


def by_password(name: str, password: str) -> Maintainer | None:
    maintainer = _named(name)
    # An unknown name takes as long as a wrong password.
    stored = maintainer.password_hash if maintainer else _decoy_hash()
    return maintainer if check_password_hash(stored, password) else None


def set_password(name: str, password: str) -> Maintainer:
    """Ends the maintainer's sessions, since their stamps no longer match."""
    password_hash = _hashed(password)
    with writing():
        maintainer = find(name)
        maintainer.password_hash = password_hash
        db.session.execute(delete(EndedSession).filter_by(maintainer_id=maintainer.id))
    log.info("Changed the password of %s", maintainer.name)
    return maintainer


def session_stamp(maintainer: Maintainer) -> str:
    """What the cookie of a new session holds."""
    return _stamp(maintainer, secrets.token_hex(16))


def by_session(maintainer_id: int, stamp: str) -> Maintainer | None:
    wanted = {"id": maintainer_id, "digest": _digest(stamp)}
    maintainer = db.session.scalar(_UNLESS_SIGNED_OUT, wanted)
    nonce = stamp.rpartition(".")[0]
    return maintainer if maintainer and stamp == _stamp(maintainer, nonce) else None


def end_session(maintainer_id: int, stamp: str) -> None:
    with writing() as sql:
        _lock(sql)
        if by_session(maintainer_id, stamp):
            db.session.add(EndedSession(maintainer_id=maintainer_id, digest=_digest(stamp)))


def create_token(maintainer: Maintainer, label: str, submission: str | None = None) -> str:
    """The only time that the token can be read: just its digest is stored."""
    token = f"fm_{secrets.token_urlsafe(32)}"
    label = line(label, "The label", 100, field="label")
    with writing():
        submissions.record(submission)
        db.session.add(ApiToken(maintainer_id=maintainer.id, label=label, digest=_digest(token)))
    return token


def tokens_of(maintainer: Maintainer) -> Sequence[ApiToken]:
    return db.session.scalars(
        select(ApiToken).filter_by(maintainer_id=maintainer.id).order_by(ApiToken.id)
    ).all()


def revoke_token(maintainer: Maintainer, token_id: int) -> None:
    with writing():
        db.session.execute(delete(ApiToken).filter_by(id=token_id, maintainer_id=maintainer.id))


def by_token(token: str) -> Maintainer | None:
    return db.session.scalar(select(Maintainer).join(ApiToken).filter_by(digest=_digest(token)))


def _stamp(maintainer: Maintainer, nonce: str) -> str:
    if not nonce:
        # Cookies from schema 0001 have none. A maintainer's are all alike, so they end together.
        return site().sign("session", maintainer.password_hash)
    return f"{nonce}.{site().sign('session', maintainer.password_hash, nonce)}"


def _named(name: str) -> Maintainer | None:
    return db.session.scalar(select(Maintainer).filter_by(folded_name=folded(name)))


def _any_exists(sql: Sql) -> bool:
    return sql.one("SELECT 1 FROM maintainers LIMIT 1") is not None


def _lock(sql: Sql) -> None:
    if not sql.is_sqlite:
        sql.run("LOCK TABLE maintainers IN EXCLUSIVE MODE")


def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Invalid(f"A password needs at least {SHORTEST_PASSWORD} characters.")
    return generate_password_hash(password)


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def _digest(token: str) -> str:
    # A fast hash is enough: unlike a password, a token cannot be guessed.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
