"""How likely a line's pattern of scripts, numbers and punctuation is, whatever its words.

The bidi algorithm draws some different lines alike, and this picks the one that people write.
"""

import re

from ghirbal.damage import tables
from ghirbal.damage.alphabet import trigrams
from ghirbal.damage.characters import RIGHT_TO_LEFT

_TOKEN = re.compile(
    rf"(\s*)(?:([{RIGHT_TO_LEFT}]+(?: +[{RIGHT_TO_LEFT}]+)*)|([0-9]{{4}})|([0-9]+)|(\d+)"
    r"|([A-Z]{2,})|([A-Z][a-z]+)|([^\W\d_]+)|(\S))"
)
_FIRST_PUNCTUATION = 9
_PUNCTUATION = {
    char: number
    for number, alike in enumerate(
        (".", ",", "،؛", ":", "؟!?", "-–—", "({", ")}", "[", "]", "«“", "»”", '"', "'", "/", "%", "*_", "`",
         "<", ">", "#@$", "=+", "|;"),
        _FIRST_PUNCTUATION,
    )
    for char in alike
}  # fmt: skip


def outline(text: str) -> bytes:
    """A symbol for each token: its kind in five bits, and in the sixth whether a space comes before it."""
    return bytes(
        [_PUNCTUATION.get(token[9], token.lastindex - 1) + 32 * bool(token[1])  # type: ignore[operator]
         for token in _TOKEN.finditer(text.rstrip())]
    )  # fmt: skip


def cost(text: str) -> int:
    """The lower, the likelier."""
    return sum(map(tables.numbers("layout").__getitem__, trigrams(b"\0" + outline(text))))
