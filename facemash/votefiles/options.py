"""What a user can say about a file that is not understood unaided."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from facemash.votefiles.errors import VoteFileError, quote
from facemash.votefiles.words import word

ROLES = ("left", "right", "winner", "loser", "voter", "time", "prompt", "count")
# The fields of `Columns`, each with its form and its help, for the command, the page and the API.
OPTIONS = {role: ("COLUMN", f"The file's {role} column.") for role in ROLES} | {
    "where": ("COLUMN=VALUE", "Read only these rows."),
    "outcomes": ("1=left,...", "What the winner column's values mean."),
}
MEANINGS = ("left", "right", "tie", "skip")

Cut = Callable[[str, str], tuple[str, str, str]]
Pairs = str | Iterable[str] | Mapping[object, object] | None


@dataclass(frozen=True)
class Columns:
    """Each of ROLES is a heading. Messages name these as the command does, as in --winner."""

    left: str | None = None
    right: str | None = None
    winner: str | None = None
    loser: str | None = None
    voter: str | None = None
    time: str | None = None
    prompt: str | None = None
    count: str | None = None
    # COLUMN=VALUE, or several.
    where: Pairs = None
    # 1=left,0=right
    outcomes: Pairs = None

    @property
    def named(self) -> dict[str, str]:
        return {role: heading for role in ROLES if (heading := getattr(self, role))}

    @property
    def conditions(self) -> dict[str, list[str]]:
        """By heading, the values of which a row must have one."""
        values = defaultdict(list)
        for heading, value in _split(self.where, "where", "COLUMN=VALUE", str.partition):
            values[heading].append(value)
        return dict(values)

    @property
    def meanings(self) -> dict[str, str]:
        """By `word` of the winner's cell."""
        given = self.outcomes.split(",") if isinstance(self.outcomes, str) else self.outcomes
        meanings: dict[str, str] = {}
        for value, meaning in _split(given, "outcomes", "VALUE=MEANING", str.rpartition):
            if meaning.lower() not in MEANINGS:
                raise VoteFileError(
                    f"In --outcomes, {quote(meaning)} is not left, right, tie or skip."
                )
            if meanings.setdefault(word(value), meaning.lower()) != meaning.lower():
                raise VoteFileError(f"In --outcomes, {quote(value)} is given two meanings.")
        return meanings


def _split(given: Pairs, option: str, form: str, cut: Cut) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [(str(key).strip(), str(value).strip()) for key, value in given.items()]
    texts = [given] if isinstance(given, str) else given or ()
    parts = [cut(text, "=") for text in texts if text.strip()]
    if wrong := next(("".join(part) for part in parts if not part[1]), None):
        raise VoteFileError(f"In --{option}, write {quote(wrong)} as {form}.")
    return [(key.strip(), value.strip()) for key, _, value in parts]
