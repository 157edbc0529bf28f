"""Numbered pages of a long list."""

import math
from typing import NamedTuple

from flask import request, url_for


class Pager(NamedTuple):
    number: int
    size: int

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def last(self, total: int) -> int:
        return max(1, math.ceil(total / self.size))


def requested_page(size: int) -> Pager:
    return Pager(min(max(request.args.get("page", 1, type=int), 1), 1_000_000), size)


def this_page_with(**changes: object) -> str:
    """The current address, with some of its query changed."""
    kept = {name: request.args[name] for name in ("sort", "page", "q") if name in request.args}
    if request.endpoint is None or request.method != "GET":
        return url_for("public.index", **changes)  # type: ignore[arg-type]
    return url_for(request.endpoint, **{**kept, **changes, **(request.view_args or {})})
