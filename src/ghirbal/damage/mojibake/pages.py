"""The code pages through which text gets misread, as data. Adding one is adding a line."""

import codecs
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ghirbal.damage.signs import Sign

# Stands for a character that a page does not have, where its own number would pass for a byte.
_FOREIGN = "\uffff"


class Page:
    """A page of one byte to a character."""

    def __init__(self, name: str, codec: str, *, usual: bool = False, lowered: bool = False) -> None:
        self.name = name
        #: Whether browsers and databases fall back on it. A rarer page needs more proof.
        self.usual = usual
        self.lowered = lowered
        decoded = bytes(range(256)).decode(codec, "replace")
        #: The bytes that the page lacks. Windows and browsers pass them on as C1 controls, others lose them.
        self.undefined = bytes(byte for byte, char in enumerate(decoded) if char == "\ufffd")
        chars = "".join(chr(byte) if byte in self.undefined else char for byte, char in enumerate(decoded))
        #: Each byte's character.
        self.chars = chars[:128] + chars[128:].lower() if lowered else chars
        self.is_arabic = "ا" in chars

    @cached_property
    def members(self) -> frozenset[str]:
        return frozenset(self.chars)

    @cached_property
    def _byte_of(self) -> dict[int, int]:
        # Where lowering made two bytes alike, the first is the one that Arabic has.
        return {ord(char): byte for byte, char in reversed(list(enumerate(self.chars)))}

    @cached_property
    def _encoding(self) -> Any:
        return self._byte_of if self.lowered else codecs.charmap_build(self.chars)

    @cached_property
    def _as_numbers(self) -> dict[int, int]:
        return dict.fromkeys(range(128, 256), ord(_FOREIGN)) | self._byte_of

    def encode(self, text: str) -> bytes | None:
        """The bytes that were read as `text`, unless it holds a character that the page lacks."""
        try:
            return codecs.charmap_encode(text, "strict", self._encoding)[0]
        except UnicodeEncodeError:
            return None

    def decode(self, data: bytes) -> str:
        return codecs.charmap_decode(data, "strict", self.chars)[0]

    def numbered(self, text: str) -> str:
        """`text` with each of the page's characters as that of its byte, so one pattern serves every page."""
        data = self.encode(text)
        return text.translate(self._as_numbers) if data is None else data.decode("latin-1")


WINDOWS_1256 = Page("Windows-1256", "cp1256", usual=True)
WINDOWS_1252 = Page("Windows-1252", "cp1252", usual=True)
LATIN_1 = Page("Latin-1", "latin-1", usual=True)
CP720 = Page("CP720", "cp720")

#: The commonest first, because the first of two that explain a text alike is the one to be named.
READ_AS = (
    WINDOWS_1256,
    WINDOWS_1252,
    LATIN_1,
    Page("Windows-1251", "cp1251", usual=True),
    Page("Mac Roman", "mac_roman"),
    Page("CP437", "cp437"),
    Page("CP850", "cp850"),
    CP720,
    Page("Mac Cyrillic", "mac_cyrillic"),
    Page("Windows-1250", "cp1250"),
    Page("Windows-1254", "cp1254"),
    Page("Windows-1253", "cp1253"),
    Page("Windows-1257", "cp1257"),
    Page("ISO-8859-15", "iso8859_15"),
    Page("ISO-8859-2", "iso8859_2"),
    Page("ISO-8859-5", "iso8859_5"),
    Page("CP866", "cp866"),
    Page("KOI8-R", "koi8_r"),
    Page("Windows-1252 and put in lower case", "cp1252", lowered=True),
)
#: The pages in which Arabic was stored before UTF-8.
WRITTEN_IN = (WINDOWS_1256, Page("ISO-8859-6", "iso8859_6"), CP720)


def merged(signs: Iterable[Sign]) -> tuple[Sign, ...]:
    """One sign for all that have the same anchor and shape, as those of kindred pages do."""
    alike: dict[tuple[str, int, int], list[Sign]] = {}
    for sign in dict.fromkeys(signs):
        alike.setdefault((sign.anchor, len(sign.before), len(sign.after)), []).append(sign)
    return tuple(
        Sign(
            anchor,
            tuple(map("".join, zip(*(sign.before for sign in some), strict=True))),
            tuple(map("".join, zip(*(sign.after for sign in some), strict=True))),
        )
        for (anchor, _, _), some in alike.items()
    )
