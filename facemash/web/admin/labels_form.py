"""The titles and credits on the Pictures page, of which only the changed ones are saved."""

from typing import NamedTuple

from werkzeug.datastructures import MultiDict

from facemash.errors import Clash, Problem
from facemash.services.items.editing import LABELS
from facemash.services.items.listing import ItemRow
from facemash.services.sets.edits import Edit, fingerprint
from facemash.web.admin.forms import clash_message


class LabelField(NamedTuple):
    name: str
    text: str
    # The fingerprint of the text that the person started from.
    shown: str
    error: str = ""


class LabelsForm:
    """A field is named "title-<public id>" or "credit-<public id>"."""

    def __init__(self, posted: MultiDict[str, str] | None = None) -> None:
        posted = posted or MultiDict()
        self.ticked = list(dict.fromkeys(posted.getlist("item")))
        # By public id and label.
        self.edits: dict[str, dict[str, Edit]] = {}
        self.errors: dict[str, str] = {}
        self._seen_since: dict[str, str] = {}
        for name, typed in posted.items():
            label, _, public_id = name.partition("-")
            if label in LABELS and (edit := Edit(typed, posted.get(f"shown-{name}"))).is_change:
                self.edits.setdefault(public_id, {})[label] = edit

    def mark(self, problems: list[Problem]) -> None:
        for problem in problems:
            name = str(problem.field)
            if isinstance(problem, Clash):
                self.errors[name] = clash_message(str(problem.stored))
                self._seen_since[name] = fingerprint(problem.stored)
            else:
                self.errors[name] = problem.message

    def field(self, row: ItemRow, label: str) -> LabelField:
        """What was typed, or else what is stored."""
        name, stored = f"{label}-{row.id}", getattr(row, label)
        if (edit := self.edits.get(row.id, {}).get(label)) is None:
            return LabelField(name, stored, fingerprint(stored))
        shown = self._seen_since.get(name) or edit.shown or fingerprint(stored)
        return LabelField(name, edit.value, shown, self.errors.get(name, ""))
