"""`str.translate`, several times faster on the characters that one expects."""

import codecs
from collections.abc import Callable

ASCII = "".join(map(chr, range(0x20, 0x7F)))
COMMON_PUNCTUATION = "،؛؟«»“”–—…\xa0٠١٢٣٤٥٦٧٨٩"


class _Table(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self[code] = self._convert(chr(code))
        return converted


class _Page:
    """A one-byte code page of some characters, and what each of its bytes becomes."""

    def __init__(self, convert: Callable[[str], str], characters: str) -> None:
        page = "\0" + "".join(dict.fromkeys(characters))
        assert len(page) <= 256
        results = dict(zip(page, map(convert, page), strict=True))
        self.encoding = codecs.charmap_build(page.ljust(256, "\ufffe"))
        self.deleted = bytes(byte for byte, result in enumerate(results.values()) if not result)
        self.expanded = [(char, result) for char, result in results.items() if len(result) > 1]
        self.decoding = "".join(result if len(result) == 1 else char for char, result in results.items())
        self.ascii = self.decoding.encode("ascii", "replace").ljust(256)


class Translation:
    """Replaces each character with `convert(character)`.

    `str.translate` takes 30 ns a character outside ASCII. A text made of one of the `expected` sets of
    characters, 255 at most, goes through a one-byte code page, which takes 5 ns and gives the same answer.
    """

    def __init__(self, convert: Callable[[str], str], *expected: str) -> None:
        self._table = _Table(convert)
        self._pages = [_Page(lambda char: self._table[ord(char)], characters) for characters in expected]

    def text(self, text: str) -> str:
        for page in self._pages:
            try:
                data = codecs.charmap_encode(text, "strict", page.encoding)[0]
            except UnicodeEncodeError:
                continue
            if page.deleted:
                data = data.translate(None, page.deleted)
            text = codecs.charmap_decode(data, "strict", page.decoding)[0]
            for char, result in page.expanded:
                if char in text:
                    text = text.replace(char, result)
            return text
        return text.translate(self._table)

    def ascii(self, text: str) -> bytes:
        """For a `convert` that gives one ASCII character, or none for an expected one."""
        for page in self._pages:
            try:
                data = codecs.charmap_encode(text, "strict", page.encoding)[0]
            except UnicodeEncodeError:
                continue
            return data.translate(page.ascii, page.deleted)
        return text.translate(self._table).encode()
