"""The kinds of character that tell one kind of line from another, and the letter that each counts as."""

import string

import numpy as np

_MEMBERS = {
    "digit": string.digits + "٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹",
    "stop": ".\N{ARABIC FULL STOP}",
    "question": "?!؟",
    "comma": ",،؛",
    "colon": ":",
    "ellipsis": "…",
    "separator": "|/\\>›‹·←→@",
    "bullet": "-–—•*#+●▪",
    "bracket": "()[]\N{ORNATE LEFT PARENTHESIS}\N{ORNATE RIGHT PARENTHESIS}",
    "quote": "\"'«»“”‘’",
    "code": "{}=_<`$;",
    "copyright": "©®",
    "space": " \t\N{NO-BREAK SPACE}",
}
# The first four go on with a word, and the others end it.
KINDS = ("arabic", "latin", "mark", "ignored", *_MEMBERS, "symbol")
ARABIC, LATIN, MARK, IGNORED, DIGIT, STOP, QUESTION, COMMA, COLON, ELLIPSIS = range(10)
SEPARATOR, BULLET, BRACKET, QUOTE, CODE, COPYRIGHT, SPACE, SYMBOL = range(10, 18)

_RANGES = {
    LATIN: [(0x41, 0x5A), (0x61, 0x7A), (0xC0, 0x5FF)],  # With Greek, Cyrillic and Hebrew.
    ARABIC: [(0x620, 0x64A), (0x66E, 0x6D3), (0x750, 0x77F), (0xFB50, 0xFDFF), (0xFE70, 0xFEFC)],
    MARK: [(0x610, 0x61A), (0x64B, 0x65F), (0x670, 0x670), (0x6D6, 0x6ED), (0x8D3, 0x8FF)],
    # Tatweel, and the invisible characters.
    IGNORED: [(0x640, 0x640), (0x61C, 0x61C), (0x200B, 0x200F), (0x202A, 0x202E), (0xFE00, 0xFE0F)],
}
_FOLDED = dict(zip("أإآٱىیةک" + string.ascii_uppercase, "ااااييهك" + string.ascii_lowercase, strict=True))


def kinds() -> np.ndarray:
    """By UTF-16 unit."""
    table = np.full(1 << 16, SYMBOL, np.uint8)
    for kind, ranges in _RANGES.items():
        for first, last in ranges:
            table[first : last + 1] = kind
    for name, members in _MEMBERS.items():
        table[list(map(ord, members))] = KINDS.index(name)
    return table


def letters() -> np.ndarray:
    """By UTF-16 unit: the letter as words are compared, or 0."""
    table = np.where(kinds() <= LATIN, np.arange(1 << 16), 0).astype(np.uint16)
    table[list(map(ord, _FOLDED))] = list(map(ord, _FOLDED.values()))
    return table
