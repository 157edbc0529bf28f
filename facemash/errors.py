"""Failures that a user can understand. Pages, the API and commands all show their message."""


class Problem(Exception):
    code = "error"
    status = 400

    def __init__(self, message: str, code: str | None = None, **details: object) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        # Extra top-level fields of the API's reply.
        self.details = details


class Invalid(Problem):
    code = "invalid"


class Unauthorized(Problem):
    code, status = "unauthorized", 401


class Forbidden(Problem):
    code, status = "forbidden", 403


class NotFound(Problem):
    code, status = "not_found", 404


class Conflict(Problem):
    code, status = "conflict", 409


class Unavailable(Problem):
    """The database, the store or the disk failed. Trying again later may work."""

    code, status = "unavailable", 503


def translatable(message: str) -> str:
    """Marks a message that visitors see, for the catalogues. The web layer translates it."""
    return message
