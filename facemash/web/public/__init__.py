"""The pages that visitors see."""

from flask import Flask

from facemash.web.public import (
    brand,
    contest,
    embed,
    entering,
    favourites,
    files,
    following,
    home,
    picture,
    ranking,
    vote,
)
from facemash.web.public.blueprint import pages

# Importing a module registers its routes.
__all__ = [
    "brand",
    "contest",
    "embed",
    "entering",
    "favourites",
    "files",
    "following",
    "home",
    "picture",
    "ranking",
    "vote",
]


def init_app(app: Flask) -> None:
    app.register_blueprint(pages)
    app.wsgi_app = files.PublicPictures(app)  # type: ignore[method-assign]
