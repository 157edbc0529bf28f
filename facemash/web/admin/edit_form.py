"""A form that edits stored values, and saves only those that this person changed."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from flask import request

from facemash.errors import Clash, FieldProblems
from facemash.services.sets.edits import Edit, declaration, fingerprint
from facemash.services.sets.values import Choice, Moment, Value


class Field(NamedTuple):
    name: str
    value: Value
    text: str
    # The fingerprint of what this person started from.
    shown: str
    error: str = ""


class EditForm:
    def __init__(self, declared: Mapping[str, Value], always_sent: Collection[str] = ()) -> None:
        """A script sends no fingerprints. Of what it leaves out, only `always_sent` is emptied."""
        self._declared = declared
        self.typed: dict[str, str] = {}
        self.edits: dict[str, Edit] = {}
        self.errors: dict[str, str] = {}
        posted = request.form
        for name in [*(key.removeprefix("shown-") for key in posted), *(posted and always_sent)]:
            if value := declaration(declared, name):
                parts = posted.getlist(name) or [""]
                if isinstance(value, Moment):
                    parts.append(posted.get(value.offset_field, ""))
                edit = Edit(value.from_text(text := " ".join(parts)), posted.get(f"shown-{name}"))
                if fingerprint(value.to_text(edit.value)) != edit.shown:
                    self.typed[name], self.edits[name] = text, edit

    @contextmanager
    def marking_refusals(self) -> Iterator[None]:
        """Puts each problem under its field, and skips the rest of the block."""
        try:
            yield
        except FieldProblems as refusal:
            for problem in refusal.problems:
                name = str(problem.field)
                self.errors.setdefault(name, problem.message)
                if isinstance(problem, Clash):
                    self.errors[name] = _clash_message(self._value(name), problem.theirs)
                    # They have now seen it, so saving again replaces it.
                    self.edits[name] = self.edits[name]._replace(shown=fingerprint(problem.theirs))

    def field(self, name: str, stored: Any) -> Field:
        """With what was typed or, where this person left it alone, what is stored now."""
        value = self._value(name)
        text = value.to_text(stored)
        shown = (name in self.edits and self.edits[name].shown) or fingerprint(text)
        return Field(name, value, self.typed.get(name, text), shown, self.errors.get(name, ""))

    def fields(self, stored: Mapping[str, Any]) -> dict[str, Field]:
        return {name: self.field(name, stored[name]) for name in self._declared}

    def _value(self, name: str) -> Value:
        return self._declared[name.partition("-")[0]]


def _clash_message(value: Value, theirs: str) -> str:
    if isinstance(value, Choice):
        theirs = value.options.get(theirs, theirs).partition("|")[0]
    elif theirs and isinstance(value, Moment):
        theirs = f"{theirs.replace('T', ' ')} UTC"
    change = f"changed this to “{theirs[:300]}”" if theirs else "emptied this"
    return f"Someone else {change} while your page was open. Save again to use yours."
