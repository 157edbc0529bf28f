"""Tells a person's own change from a value that their page merely showed.

A page carries a fingerprint of each value that it shows. A field that comes back with the same
one was not touched. A stored value with another one has been changed by someone else since.
"""

import hashlib
import json
from typing import Any, NamedTuple


def fingerprint(value: object) -> str:
    # 1500 and 1500.0 are one value.
    plain = json.loads(json.dumps(value), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:12]


class Edit(NamedTuple):
    value: Any
    # The fingerprint of what the person saw. Without one, the value is written over any other.
    shown: str | None = None

    @property
    def is_change(self) -> bool:
        return fingerprint(self.value) != self.shown

    def clashes_with(self, stored: object) -> bool:
        """Whether someone else has meanwhile chosen a third value."""
        agreeing = self.shown, fingerprint(self.value)
        return self.shown is not None and fingerprint(stored) not in agreeing
