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


class Translation:
    """Replaces each character with `convert(character)`.

    `str.translate` takes 30 ns a character outside ASCII. A text made of the `expected` characters, 255
    at most, goes through a one-byte code page instead, which takes 5 ns and gives the same answer.
    """

    def __init__(self, convert: Callable[[str], str], expected: str) -> None:
        page = "\0" + "".join(dict.fromkeys(expected))
        assert len(page) <= 256
        results = [convert(char) for char in page]
        self._table = _Table(convert)
        self._encoding = codecs.charmap_build(page.ljust(256, "\ufffe"))
        self._deleted = bytes(byte for byte, result in enumerate(results) if not result)
        self._expanded = [pair for pair in zip(page, results, strict=True) if len(pair[1]) > 1]
        self._decoding = "".join(r if len(r) == 1 else c for c, r in zip(page, results, strict=True))
        self._bytes = self._decoding.encode("ascii", "replace").ljust(256)

    def text(self, text: str) -> str:
        try:
            data = codecs.charmap_encode(text, "strict", self._encoding)[0]
        except UnicodeEncodeError:
            return text.translate(self._table)
        if self._deleted:
            data = data.translate(None, self._deleted)
        text = codecs.charmap_decode(data, "strict", self._decoding)[0]
        for char, result in self._expanded:
            if char in text:
                text = text.replace(char, result)
        return text

    def ascii(self, text: str) -> bytes:
        """For a `convert` that gives one ASCII character, or none for an expected one."""
        try:
            data = codecs.charmap_encode(text, "strict", self._encoding)[0]
        except UnicodeEncodeError:
            return text.translate(self._table).encode()
        return data.translate(self._bytes, self._deleted)
