"""Makes users' text safe to store: PostgreSQL refuses NULs, and both refuse lone surrogates."""

import re
import unicodedata

from facemash.errors import Invalid

_UNSTORABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_EXTENSION = re.compile(r"(?<=.)\.[a-z][a-z0-9]{1,3}$", re.IGNORECASE)


def storable(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("", text)).strip()


def one_line(text: str) -> str:
    return storable(text.replace("\n", " ").replace("\t", " "))


def line(
    text: str, what: str, longest: int, required: bool = True, field: str | None = None
) -> str:
    """One line of text, or a message that says what is wrong with it."""
    cleaned = one_line(text)
    if required and not cleaned:
        raise Invalid(f"{what} cannot be empty.", field=field)
    if len(cleaned) > longest:
        raise Invalid(f"{what} can have at most {longest} characters.", field=field)
    return cleaned


def folded(text: str) -> str:
    """For comparing names regardless of letter case, spacing and a word processor's quotes."""
    return " ".join(storable(text).casefold().translate(_PLAIN_QUOTES).split())


def picture_name(path: str) -> str:
    """A file's name without folders or extension. "Model 1.5" keeps its ".5"."""
    return storable(_EXTENSION.sub("", re.split(r"[/\\]", path)[-1]))[:200]
