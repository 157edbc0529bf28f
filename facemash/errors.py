"""Failures that a user can understand. Pages, the API and commands all show their message."""


class Problem(Exception):
    code = "error"
    status = 400

    def __init__(
        self, message: str, code: str | None = None, field: str | None = None, **details: object
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        # The input at fault, for a form to mark.
        self.field = field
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


class Repeated(Conflict):
    """The form with this key has been acted on already."""

    def __init__(self, key: str) -> None:
        super().__init__("That has been done already.")
        self.key = key


class Clash(Conflict):
    """Someone else has changed this field since the page was opened."""

    def __init__(self, theirs: str) -> None:
        super().__init__("Someone else has changed this since the page was opened.")
        self.theirs = theirs


class FieldProblems(Invalid):
    """All that is wrong with an edit of several fields. None of it was saved."""

    def __init__(self, problems: list[Problem]) -> None:
        named = (f"{str(each.field).partition('-')[0]}: {each.message}" for each in problems)
        super().__init__(" ".join(named)[:2000], field=problems[0].field)
        self.problems = problems


class Unavailable(Problem):
    """The database, the store or the disk failed. Trying again later may work."""

    code, status = "unavailable", 503


class Message(str):
    """English text that keeps its parts, so that the web layer can say it in another language."""

    template: str
    values: dict[str, "str | float"]


def translatable(template: str, **values: str | float) -> Message:
    """Marks a message that visitors see, for the catalogues. A value may be another one."""
    shown = {name: v if isinstance(v, str) else f"{v:,.12g}" for name, v in values.items()}
    message = Message(template % shown if values else template)
    message.template, message.values = template, values
    return message
