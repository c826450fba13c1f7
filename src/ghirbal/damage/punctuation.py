"""The model of what lies between words: spaces, punctuation, numbers and Latin.

A line is tokens and the gaps between them. A *junction* is a gap with the kind of token on each side,
written a byte for each character or token. A trigram model says what it costs.
"""

import re
from typing import NamedTuple

from ghirbal.damage import language, tables
from ghirbal.damage.alphabet import SILENT, spell
from ghirbal.damage.characters import LETTERS, one_of
from ghirbal.damage.memo import remembered

#: For a character class: whatever an Arabic word of plain letters is made of.
IN_WORD = one_of(LETTERS + SILENT)
LATIN = "A-Za-zÀ-ÖØ-öø-ž"
TOKEN = re.compile(rf"([{IN_WORD}]+|[{LATIN}\d]+(?:[.,:/-]\d+|[.'/_@-][{LATIN}][{LATIN}\d]*)*+)")
#: The model knows three kinds of word, so this one stands for all of the usual kind.
A_WORD = "كلمة"

_EDGE, _WORD, _PREFIX, _ERA, _NUMBER, _LATIN, _OTHER = (bytes([code]) for code in range(1, 8))
_SYMBOLS = {char: code for code, char in enumerate(" .،,؛;:؟?!()[]{}«»\"'“”-–—/\\%*_+=#<>…|&@•٪", 8)}
_SHOWN = dict(enumerate("^WPE9L~", 1)) | {code: char for char, code in _SYMBOLS.items()}
_SYMBOLS["\xa0"] = _SYMBOLS[" "]
# Words that are written with no space before a number or a Latin word, and with none after a year.
_PREFIXES = set(spell("و ف ب ل ك ال وال بال لل وب ول ص ج ط").split())
_ERAS = set(spell("م ه").split())
_LONGEST_GAP = 12
_STOP, _COMMA = re.compile("[.؟?!]"), re.compile("[،,؛;:]")


class Line(NamedTuple):
    junctions: list[bytes]
    #: The keys of its words, numbers, Latin words, stops and commas.
    keys: list[bytes]


@remembered
def _token(token: str) -> tuple[bytes, bytes]:
    """Its kind and its key."""
    if token[0].isdigit():
        return _NUMBER, language.NUMBER
    if token[0] < "\u0600":
        return _LATIN, language.LATIN
    key = spell(token)
    return _PREFIX if key in _PREFIXES else _ERA if key in _ERAS else _WORD if key else _OTHER, key


@remembered
def _gap(gap: str) -> tuple[bytes, bytes]:
    """Its symbols, and the key of the stop or comma in it, if any."""
    if len(gap) > _LONGEST_GAP:
        gap = gap[: _LONGEST_GAP // 2] + gap[-_LONGEST_GAP // 2 :]
    key = language.STOP if _STOP.search(gap) else language.COMMA if _COMMA.search(gap) else b""
    return bytes([_SYMBOLS.get(char, _OTHER[0]) for char in gap]), key


def read(line: str) -> Line:
    """Spaces at the ends of a line are layout, and say nothing."""
    parts = TOKEN.split(line.strip(" "))
    junctions, keys, left = [], [], _EDGE
    for at in range(0, len(parts), 2):
        symbols, pause = _gap(parts[at])
        right, key = _token(parts[at + 1]) if at + 1 < len(parts) else (_EDGE, b"")
        junctions.append(left + symbols + right)
        if pause:
            keys.append(pause)
        if key:
            keys.append(key)
        left = right
    return Line(junctions, keys)


def shown(junction: bytes) -> str:
    """A junction for people to read: `W, 9` is a word, a comma, a space and a number."""
    return junction.decode().translate(_SHOWN)


def junction_trigrams(junction: bytes) -> list[int]:
    index = junction[0]
    return [(index := (index & 0xFFF) << 6 | symbol) for symbol in junction[1:]]


@remembered
def junction_cost(junction: bytes) -> int:
    return sum(map(tables.numbers("junctions").__getitem__, junction_trigrams(junction)))


def cost(text: str) -> int:
    """What the spaces and punctuation of a text cost."""
    return sum(map(junction_cost, read(text).junctions))


def inner_cost(text: str, word_first: bool, word_last: bool) -> int:
    """As `cost`, but a word at either end only gives the rest its context."""
    junctions = read(text).junctions
    return sum(map(junction_cost, junctions[word_first : len(junctions) - word_last]))


def key_of(word: str) -> bytes:
    return _token(word)[1]


def stand_in(word: str) -> str:
    """A word of the same kind, if it is of one that may touch a number."""
    return {_PREFIX: "و", _ERA: "م"}.get(_token(word)[0], "")


def spaced(line: str) -> str:
    """A line with the likeliest spaces round the punctuation that has none."""
    parts, quotes = TOKEN.split(line), 0
    for at in range(2, len(parts) - 1, 2):
        before, gap, after = parts[at - 1 : at + 2]
        quotes += parts[at - 2].count('"')
        if " " in gap or len(gap) > 3 or not _SYMBOLS.keys() >= set(gap):  # A non-joiner is inside its word.
            continue
        options = [gap, *(f"{gap[:cut]} {gap[cut:]}" for cut in range(len(gap) + 1))]
        if gap == '"':  # It looks the same at both ends.
            options = ['" ' if quotes % 2 else ' "']
        parts[at] = min(options, key=lambda option: cost(before + option + after))
    return "".join(parts)
