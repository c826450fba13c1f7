"""How a file spells characters, and how to write a repair back in the same spelling."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from functools import cached_property

_PAIR = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_NUMBERED = r"\\u[0-9a-fA-F]{4}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|\\[ux]\{[0-9a-fA-F]{1,5}\}"
_BACKSLASHED = rf"""{_PAIR}|{_NUMBERED}|\\[nrt"'\\/]"""
_ENTITY = r"&#[0-9]{1,6};|&#[xX][0-9a-fA-F]{1,5};|&[A-Za-z]{2,8};"
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_BY_NUMBER = re.compile(r"(\\[uUx]\{?|&#[xX]?)([0-9a-fA-F]+)(\}|;|)")


def _is_seam(spelling: str) -> bool:
    return spelling[0] == '"' and spelling != '""'


def _meaning(spelling: str) -> str:
    """The one character that an escape stands for, or nothing for the seam in a wrapped string."""
    if _is_seam(spelling):
        return ""
    if spelling == r"\N":
        return "\n"
    if number := _BY_NUMBER.fullmatch(spelling):
        return chr(int(number[2], 10 if number[1] == "&#" else 16))
    if spelling[0] == "&":
        from html import unescape

        # An entity that the document defines for itself is an object among the text.
        return char if len(char := unescape(spelling)) == 1 else "\N{OBJECT REPLACEMENT CHARACTER}"
    if spelling[0] != "\\":
        return spelling[0]  # A doubled quote.
    return _LETTERS.get(spelling[1], spelling[1]) if len(spelling) == 2 else json.loads(f'"{spelling}"')


class Escapes:
    """One syntax's escapes. `required` spells the characters that may never stand bare in it."""

    def __init__(
        self,
        pattern: str,
        required: Mapping[str, str] | None = None,
        shortcut: Callable[[str], str] | None = None,
    ) -> None:
        self.source = pattern
        self.required = required or {}
        self.shortcut = shortcut

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def decode(self, raw: str) -> str:
        if self.shortcut:
            try:
                return self.shortcut(raw)
            except ValueError:
                pass  # A malformed escape. The pattern leaves it as it stands.
        return self.pattern.sub(lambda match: _meaning(match[0]), raw)


def _json_string(raw: str) -> str:
    return json.loads(f'"{raw}"') if "\\" in raw else raw


_JSON = rf'{_PAIR}|\\u[0-9a-fA-F]{{4}}|\\[nrtbf"\\/]'
_IN_QUOTES = {'"': r"\"", "\\": r"\\"}
_IN_MARKUP = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}

NONE = Escapes("(?!)", shortcut=str)
BACKSLASH = Escapes(_BACKSLASHED)
JSON = Escapes(_JSON, _IN_QUOTES, _json_string)
JSON_LINES_OF_A_CELL = Escapes(rf'{_JSON}|"\s*,\s*"', _IN_QUOTES)
GETTEXT = Escapes(rf'{_BACKSLASHED}|"[ \t]*(?:\r\n?|\n)[ \t]*(?:#~[ \t]*)?"', _IN_QUOTES)
MARKUP = Escapes(_ENTITY, _IN_MARKUP)
# Android's string resources use both kinds.
XML = Escapes(f"{_ENTITY}|{_BACKSLASHED}", _IN_MARKUP)
SUBSTATION = Escapes(r"\\[Nn]")
DOUBLED_QUOTE = Escapes('""', {'"': '""'})
DOUBLED_APOSTROPHE = Escapes("''", {"'": "''"})


def _like(model: str, char: str) -> str:
    """`char`, spelled by number in the manner of the escape `model`."""
    number = _BY_NUMBER.match(model)
    assert number
    opener, digits, closer = number.groups()
    if opener == "&#":
        return f"&#{ord(char)};"
    case = "X" if digits != digits.lower() else "x"
    if opener == r"\u":
        units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        return "".join(rf"\u{int(unit, 16):04{case}}" for unit in units)
    return f"{opener}{ord(char):0{len(digits)}{case}}{closer}"


class Spelled:
    """A stretch of a file beside its meaning: maps offsets, and spells a replacement as the original was."""

    def __init__(self, raw: str, escapes: Escapes) -> None:
        self.raw = raw
        self.escapes = escapes
        # For each escape: where it starts in the meaning, and how far the file has run ahead by its end.
        self.starts: list[int] = []
        self.leads = [0]
        self.seams: list[tuple[int, str]] = []
        for match in escapes.pattern.finditer(raw):
            start = match.start() - self.leads[-1]
            seam = _is_seam(match[0])
            if seam:
                self.seams.append((start, match[0]))
            # A seam counts as part of the character before it.
            self.starts.append(start - seam)
            self.leads.append(self.leads[-1] + len(match[0]) - (not seam))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where the characters from `start` to `end` of the meaning lie in the file."""
        first = start + self.leads[bisect_left(self.starts, start)]
        last = end + self.leads[bisect_left(self.starts, end)]
        trailing = self.seams[bisect_left(self.seams, (end, "")) : bisect_right(self.seams, (end + 1, ""))]
        return first, max(first, last - sum(len(seam) for _, seam in trailing))

    def spell(self, start: int, end: int, replacement: str) -> str:
        """`replacement` as the file would have it: escapes stay escapes, and wrapping stays."""
        old = self.raw[slice(*self.span(start, end))]
        bare = set(self.escapes.pattern.sub("", old))
        known = {char: spelling for char, spelling in self.escapes.required.items() if char not in bare}
        model = None
        for spelling in dict.fromkeys(self.escapes.pattern.findall(old)):
            char = _meaning(spelling)
            known[char] = spelling
            if not model and char > "\xa0" and _BY_NUMBER.match(spelling):
                model = spelling
        if any(char > "\xa0" for char in bare):
            model = None
        pieces = [
            known.get(char) or (_like(model, char) if model and char > "\x7f" else char)
            for char in replacement
        ]
        inner = self.seams[bisect_left(self.seams, (start + 1, "")) : bisect_left(self.seams, (end, ""))]
        for place, seam in reversed(inner):
            pieces.insert(replacement.rfind(" ", 0, place - start) + 1, seam)
        return "".join(pieces)
