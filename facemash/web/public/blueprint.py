from flask import Blueprint

from facemash.web.security import csrf

pages = Blueprint("public", __name__)
pages.before_request(csrf.protect)
