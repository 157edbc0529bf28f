"""The WSGI entry, which `flask run` finds. `python app.py` is `facemash serve --demo`."""

import sys

from facemash.cli import main
from facemash.cli.serving import prepare_for_other_server
from facemash.web import create_app

if __name__ == "__main__":
    main(["serve", "--demo", *sys.argv[1:]])
elif __name__ != "__mp_main__":  # not when a worker of that server imports this file again
    app = create_app()
    prepare_for_other_server(app)
