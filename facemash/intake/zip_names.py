"""The names in a zip, whichever system wrote them.

Without the UTF-8 flag a zip does not say how its names are encoded. macOS writes UTF-8 anyway.
Windows writes the code page of its language, which can only be guessed from the text.
"""

import re
import struct
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from zipfile import ZipInfo

_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075
_SAMPLE_BYTES = 20_000
_SHORT_LATIN_WORDS = {"à", "é", "è", "å", "º", "ª", "nº", "n°"}
_HUMP = re.compile("(?<=[a-z]{2})[A-Z](?=[a-z])")  # as in CamelCase
_WORD = re.compile(r"[A-Za-z\x80-\U0010ffff]+")


def member_names(members: Sequence[ZipInfo]) -> list[str]:
    names = [_declared_name(member) for member in members]
    unknown = [name for name in names if isinstance(name, bytes) and not name.isascii()]
    # The zip is judged as a whole, since a short Chinese name can be valid UTF-8 by chance.
    if 2 * sum(map(_is_utf8, unknown)) > len(unknown):
        encoding = "utf-8"
    else:
        encoding = _guess_code_page(b"/".join(unknown)[:_SAMPLE_BYTES])
    return [name if isinstance(name, str) else name.decode(encoding, "replace") for name in names]


def _declared_name(member: ZipInfo) -> str | bytes:
    """The name, or its bytes if the zip does not give their encoding."""
    if member.flag_bits & _UTF8_FLAG:
        return member.orig_filename
    raw = member.orig_filename.encode("cp437")
    in_unicode = _unicode_path(member.extra, raw)
    return in_unicode.decode("utf-8", "replace") if in_unicode else raw


def _is_utf8(name: bytes) -> bool:
    return name.decode("utf-8", "ignore").encode() == name


def _unicode_path(extra: bytes, raw_name: bytes) -> bytes | None:
    """Info-ZIP's field. Its checksum shows whether the file has been renamed since."""
    while len(extra) >= 4:
        field, length = struct.unpack_from("<HH", extra)
        body, extra = extra[4 : 4 + length], extra[4 + length :]
        if field == _UNICODE_PATH_FIELD and body[:5] == struct.pack("<BI", 1, zlib.crc32(raw_name)):
            return body[5:]
    return None


def _guess_code_page(sample: bytes) -> str:
    def likely_share(code_page: str) -> float:
        words = _WORD.findall(sample.decode(code_page, "replace"))
        foreign = [word for word in words if not word.isascii()]
        likely = sum(_CODE_PAGES[code_page](word) * len(word) for word in foreign)
        return likely / max(1, sum(map(len, foreign)))

    return max(_CODE_PAGES, key=likely_share)


def _has_usual_case(word: str) -> bool:
    return word.isalpha() and (word.isupper() or word[1:] == word[1:].lower())


def _latin(accented: str) -> Callable[[str], float]:
    """A word with a few of these letters among plain ones."""

    def likelihood(word: str) -> float:
        word = _HUMP.sub(lambda capital: capital[0].lower(), word)
        others = [letter for letter in word if not letter.isascii()]
        fits = all(letter.lower() in accented for letter in others) and _has_usual_case(word)
        return (fits and len(others) <= 0.75 * len(word)) or word.lower() in _SHORT_LATIN_WORDS

    return likelihood


def _alphabet(letters: str) -> Callable[[str], float]:
    pattern = re.compile(letters, re.IGNORECASE)
    return lambda word: bool(pattern.fullmatch(word)) and _has_usual_case(word)


def _ideographs(code_page: str, *common: tuple[int, int]) -> Callable[[str], float]:
    """The share of a word in the ranges where this code page keeps its everyday characters."""

    def likelihood(word: str) -> float:
        codes = [int.from_bytes(sign.encode(code_page, "replace")) for sign in word]
        wide = [code for sign, code in zip(word, codes, strict=True) if not sign.isascii()]
        return sum(any(low <= code <= high for low, high in common) for code in wide) / len(wide)

    return likelihood


def _korean(word: str) -> float:
    """Chinese read as Korean is valid Hangul, but full of rare consonants and vowels."""
    syllables = [unicodedata.normalize("NFD", sign) for sign in word if not sign.isascii()]
    usual = "[ᄀᄂᄃᄅᄆᄇᄉᄋᄌᄎ-ᄒ][ᅡᅣᅢᅥᅦᅧᅩᅪᅭᅮᅯᅲᅳᅵ][ᆨᆫᆯᆷᆸᆺᆼ]?"
    share = sum(bool(re.fullmatch(usual, syllable)) for syllable in syllables) / len(syllables)
    hangul = _ideographs("euc_kr", (0xB0A1, 0xC8FE))(word)
    return hangul * (0.85 + 0.15 * share**3)


def _simplified_chinese(word: str) -> float:
    # Just under certain, so that a word which is also ordinary Korean is read as that.
    return 0.95 * _ideographs("gb2312", (0xA1A1, 0xA3FE), (0xB0A1, 0xD7FE))(word)


def _traditional_chinese(word: str) -> float:
    return 0.8 * _ideographs("cp950", (0xA140, 0xA17E), (0xA440, 0xC67E))(word)


# How likely a word is in each code page's languages, from 0 to 1. The first wins a tie.
_CODE_PAGES: dict[str, Callable[[str], float]] = {
    "cp437": _latin("àáâäåæçèéêëìíîïñòóôöùúûüß"),
    "cp850": _latin("àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþß"),
    "cp866": _alphabet("[а-яё]+"),
    "cp852": _latin("áâăąäćčçďđéęěíîĺľłńňóôőöŕřśšşťţúůűüýźžż"),
    "cp857": _latin("âçğıi̇îöşûü"),
    "cp1252": _latin("àáâãäåæçèéêëìíîïñòóôõöøùúûüß"),
    "cp932": _ideographs("cp932", (0x8140, 0x8396), (0x889F, 0x9872)),
    "cp949": _korean,
    "gbk": _simplified_chinese,
    "cp950": _traditional_chinese,
    "cp737": _alphabet("[α-ωάέήίόύώϊϋ]+"),
}
