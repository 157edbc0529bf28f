from flask import Blueprint, request

from facemash.web import embedding

pages = Blueprint("public", __name__)


@pages.before_request
def _guard() -> None:
    # That view checks the token itself, once it knows how large a body may be read.
    if request.endpoint != "public.enter":
        embedding.admit()
