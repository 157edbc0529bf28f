"""The site's own look: its name, logo, accent colour and link home."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import bindparam, delete, select

from facemash.db import Prepared, commands, db, writing
from facemash.db.models import SiteFact
from facemash.errors import Clash, FieldProblems, Invalid, NotFound, Problem
from facemash.imaging import Refused, render_logo
from facemash.services.items import media
from facemash.services.sets.edits import Edit
from facemash.text import line

BACKDROPS = ("checks", "white", "black")
_COLOUR = re.compile("#[0-9a-f]{6}")
# Both are rows of site_facts, so that a backup keeps them with no further ado.
_BRAND, _LOGO = "brand", "logo"

_fact = Prepared(lambda: select(SiteFact.value).filter_by(name=bindparam("name")))


class Logo(NamedTuple):
    digest: str
    width: int
    height: int
    # For a transparent logo, the ground that it needs: "light" or "dark".
    ground: str | None


class Brand(NamedTuple):
    name: str = "Facemash"
    # The site's usual red; pages adjust any colour until it can be read.
    accent: str = "#bd3a1c"
    home: str = ""
    backdrop: str = "checks"
    logo: Logo | None = None


def current() -> Brand:
    stored = json.loads(rows[0][0]) if (rows := _fact(name=_BRAND)) else {}
    logo = stored.pop("logo", None)
    return Brand(**stored, logo=logo and Logo(*logo))


def logo_file() -> bytes:
    if not (rows := _fact(name=_LOGO)):
        raise NotFound("This site has no logo.")
    return base64.b64decode(rows[0][0])


def edit(edits: Mapping[str, Edit], logo: bytes | None = None, remove_logo: bool = False) -> None:
    """Changes a form's fields, unless someone else has changed one of them meanwhile."""
    changes: dict[str, Any] = {name: _checked(name, edits[name].value) for name in edits}
    rendered = _rendered(logo) if logo else None
    with writing():
        commands.lock_tables([SiteFact.__tablename__], "EXCLUSIVE")
        before = current()
        clashes: list[Problem] = [
            Clash(name, stored)
            for name in edits
            if edits[name].clashes_with(stored := getattr(before, name))
        ]
        if clashes:
            raise FieldProblems(clashes)
        if rendered:
            changes["logo"], file = rendered
            db.session.merge(SiteFact(name=_LOGO, value=base64.b64encode(file).decode()))
        elif remove_logo:
            changes["logo"] = None
            db.session.execute(delete(SiteFact).filter_by(name=_LOGO))
        brand = before._replace(**changes)
        db.session.merge(SiteFact(name=_BRAND, value=json.dumps(brand._asdict())))


def _rendered(upload: bytes) -> tuple[Logo, bytes]:
    try:
        file, (width, height), ground = render_logo(upload, media.limits())
    except Refused as refusal:
        raise Invalid(str(refusal), field="logo") from None
    return Logo(hashlib.sha256(file).hexdigest()[:16], width, height, ground), file


def _checked(name: str, typed: str) -> str:
    if name == "name":
        return line(typed, "The name", 60, field=name)
    if name == "accent" and not _COLOUR.fullmatch(typed := typed.strip().lower()):
        raise Invalid("Write the colour as # and six hex digits, such as #1d6fd0.", field=name)
    if name == "backdrop" and typed not in BACKDROPS:
        raise Invalid(f"The backdrop must be one of: {', '.join(BACKDROPS)}.", field=name)
    if name == "home" and (typed := line(typed, "The link", 500, required=False, field=name)):
        host_of(typed)
    return typed


def host_of(home: str) -> str:
    try:
        address = urlsplit(home)
        if address.scheme in ("http", "https") and address.hostname:
            return address.hostname.removeprefix("www.")
    except ValueError:
        pass
    raise Invalid("The link must be a whole address, such as https://club.example.", field="home")
