"""The kinds of set, and all that follows from being one of them."""

from facemash.errors import Invalid
from facemash.text import storable


class Gallery:
    """Each picture is a contender, and any two can meet."""

    name = "gallery"
    contender_noun = "picture"
    # A contender has one picture, whose id and title it shares.
    ranks_pictures = True
    # Files are contender/prompt.ext, and only outputs of one prompt meet.
    has_prompts = False
    # Nothing may tell a voter whose picture is whose, not even a change of rating.
    is_blind = False

    def prompt_to_keep(self, written: str | None) -> str | None:
        """Of an imported vote."""
        return None

    def require_pictures_ranked(self) -> None:
        pass

    def require_preferences(self) -> None:
        raise Invalid("Only an arena has preferences to export. Export its votes instead.")


class Texts(Gallery):
    """A gallery whose items are words."""

    name = "texts"
    contender_noun = "text"

    def require_pictures_ranked(self) -> None:
        raise Invalid("A set of texts has no files to deliver. Export its ranking instead.")


class Arena:
    """Each contender, such as an image model, has one picture for each prompt."""

    name = "arena"
    contender_noun = "contender"
    ranks_pictures = False
    has_prompts = True
    is_blind = True

    def prompt_to_keep(self, written: str | None) -> str | None:
        return storable(written) if written else None

    def require_pictures_ranked(self) -> None:
        raise Invalid("An arena ranks contenders, so it has no best pictures to deliver.")

    def require_preferences(self) -> None:
        pass


Kind = Gallery | Arena
GALLERY, TEXTS, ARENA = Gallery(), Texts(), Arena()
