"""An SVG, drawn by resvg, which runs no script and fetches no address."""

import io
import os
import re
from contextlib import suppress
from xml.etree import ElementTree

import resvg_py
from PIL import Image, ImageFont

from facemash.imaging.converters import Converted
from facemash.imaging.limits import Damaged, Limits, Refused
from facemash.imaging.sizes import drawing_size

# That of the large rendition. At twice this, a logo with gradients takes ten seconds.
_LONG_EDGE = 2048
# resvg takes any other link for the name of a file, and would draw that.
_LINK_WITHIN = re.compile(r"#[^/\\]*\Z|\s*data:[\w/+;=. -]*,")
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
# resvg leaves out text whose font is missing, unless it is given the names of some that are there.
_FONT_FILES = {
    "serif": ("LiberationSerif-Regular", "times", "Times New Roman", "DejaVuSerif"),
    "sans_serif": ("LiberationSans-Regular", "arial", "Arial", "DejaVuSans"),
    "monospace": ("LiberationMono-Regular", "cour", "Courier New", "DejaVuSansMono"),
}
_LINKED = "What this SVG links to in other files was left out: embed it."
_NOTES = {
    "text": "Its text is in the server's fonts. To keep its own, convert the text to outlines.",
    "foreignObject": "The HTML in it was left out.",
}


def convert(data: bytes, limits: Limits) -> Converted:
    try:
        root = ElementTree.fromstring(data.lstrip())
    except ElementTree.ParseError as error:
        raise Damaged(str(error)) from None
    tags = {_local(element.tag) for element in root.iter()}
    notes = [_LINKED] * _remove_links(root) + [note for tag, note in _NOTES.items() if tag in tags]
    edge = _enlarge(root, limits)
    png = resvg_py.svg_to_bytes(
        ElementTree.tostring(root, "unicode"),
        width=edge,
        height=edge,
        dpi=96,
        resources_dir=os.devnull,  # a folder in which no name can be found
        skip_system_fonts="text" not in tags,
        **(_fonts() if "text" in tags else {}),  # type: ignore[arg-type]
    )
    if Image.open(io.BytesIO(png)).getbbox() is None:
        raise Refused(" ".join(["This SVG draws nothing.", *notes]))
    return Converted(png, " ".join(notes), is_drawing=True)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _remove_links(root: ElementTree.Element) -> bool:
    """Says whether any of them would have been drawn."""
    outward = [
        (element, name)
        for element in root.iter()
        for name, link in element.items()
        if _local(name) == "href" and not _LINK_WITHIN.match(link)
    ]
    for element, name in outward:
        del element.attrib[name]
    return any(_local(element.tag) != "a" for element, _ in outward)


def _enlarge(root: ElementTree.Element, limits: Limits) -> int:
    """Returns the long edge. resvg would round a small size first, and so crop the drawing."""
    width, height = (_length(root.get(name, "")) for name in ("width", "height"))
    if width and height:
        root.attrib.setdefault("viewBox", f"0 0 {width} {height}")
    elif len(box := root.get("viewBox", "").replace(",", " ").split()) == 4:
        width, height = map(_length, box[2:])
    if not (width and height):
        return max(drawing_size(1, 1, _LONG_EDGE, limits.max_pixels))  # resvg fits what is drawn
    size = drawing_size(width, height, _LONG_EDGE, limits.max_pixels)
    root.attrib |= {"width": str(size[0]), "height": str(size[1])}
    return max(size)


def _length(text: str) -> float:
    """In pixels; 0 if it depends on the page around it."""
    found = re.fullmatch(r"(\d*\.?\d+(?:[eE][-+]?\d\d?)?)([a-z]*)", text.strip())
    return float(found[1]) * _PIXELS.get(found[2], 0) if found else 0


def _fonts() -> dict[str, str | None]:
    serif, sans_serif, monospace = map(_installed, _FONT_FILES.values())
    if not sans_serif:
        raise Refused(
            "This SVG has text, and the server has no font for it. "
            "Convert the text to outlines, or install the Liberation fonts."
        )
    return {
        "font_family": serif or sans_serif,
        "serif_family": serif or sans_serif,
        "sans_serif_family": sans_serif,
        "monospace_family": monospace,
    }


def _installed(files: tuple[str, ...]) -> str | None:
    for file in files:
        with suppress(OSError):
            return ImageFont.truetype(f"{file}.ttf").getname()[0]
    return None
