"""`mojibake`: text decoded with the wrong code page.

UTF-8 proves itself, because few other byte sequences are valid. Any bytes are valid Windows-1256, so
that reading also has to give words of the lexicon.
"""

import codecs
import re
from functools import cache
from typing import Any

from ghirbal.damage import spelling
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.characters import one_of
from ghirbal.damage.finding import Finding, Support
from ghirbal.damage.signs import Sign, anchors, any_of
from ghirbal.damage.tables import NAT

RULE = "mojibake"


def _page(codec: str) -> str:
    """Each byte's character. Windows and browsers pass a byte that the page lacks as a C1 control."""
    decoded = bytes(range(256)).decode(codec, "replace")
    return "".join(chr(byte) if char == "\ufffd" else char for byte, char in enumerate(decoded))


_PAGES = {name: _page(name) for name in ("Windows-1256", "Windows-1252", "Latin-1", "Windows-1251")}
_ARABIC_PAGE = _PAGES["Windows-1256"]
# What follows a word in clean text, and so is no sign even after the letters that lead a sequence.
_PUNCTUATION = "،؛؟«»\xa0“”‘’–—…•"
_SHARED = re.compile("[à-ü]")
# Arabic costs about 1.7 nats a letter. Russian, Greek and Hebrew read as Windows-1256 cost over 3.
_COST_A_LETTER, _MARGIN = 2.9 * NAT, 5 * NAT
_SAMPLE = 2000


def _utf8_signs(page: str) -> tuple[Sign, ...]:
    arabic, tail = page[0xD8:0xDC], page[0x80:0xC0]
    lead = arabic + page[0xC2] + page[0xE2]
    signs = (
        Sign(page[0xEF], after=(page[0xAD:0xBC], tail, page[0xEF] + arabic)),  # glyph forms
        Sign(page[0xE2], after=(page[0x80], tail)),  # a quotation mark or a dash
    )
    if page != _ARABIC_PAGE:
        twice = Sign(page[0xC3], after=(page[0x98:0x9A], page[0xC2:0xC6] + page[0xE2]))
        # Three accented letters in a row, as Windows-1256 read as a Latin page has throughout.
        accents = Sign(page[0xC3], before=(page[0xC3], tail), after=(tail, page[0xC3]))
        return *signs, Sign(arabic, after=(tail, arabic, tail)), twice, accents
    odd = "".join(char for char in tail if char not in _PUNCTUATION)
    return *signs, Sign(odd, (arabic,), (lead, tail)), Sign(odd, (arabic, tail, arabic))


def _single_byte_sign(page: str) -> Sign:
    letters = "".join(page[_ARABIC_PAGE.index(letter)] for letter in ARABIC)
    if page != _PAGES["Windows-1251"]:
        return Sign(letters, after=(letters, letters))
    # Russian is made of these letters, but has no capital after a small one.
    return Sign("".join(filter(str.islower, letters)), after=("".join(filter(str.isupper, letters)),))


_UTF8_SIGNS = {name: _utf8_signs(page) for name, page in _PAGES.items()}
_SINGLE_BYTE_SIGNS = {name: _single_byte_sign(page) for name, page in _PAGES.items() if page != _ARABIC_PAGE}
SIGNS = (*(sign for signs in _UTF8_SIGNS.values() for sign in signs), *_SINGLE_BYTE_SIGNS.values())
_ANCHOR = anchors(*SIGNS)


@cache
def _any_sign() -> re.Pattern[str]:
    return any_of(*SIGNS)


@cache
def _encoding(name: str) -> Any:
    return codecs.charmap_build(_PAGES[name])


def _bytes(text: str, name: str) -> bytes:
    return codecs.charmap_encode(text, "strict", _encoding(name))[0]


@cache
def _utf8_patterns(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The signs of UTF-8 read through this page, and a stretch of such sequences."""
    page = _PAGES[name]
    tail = f"[{one_of(page[0x80:0xC0])}]"
    sequence = (
        f"(?:[{one_of(page[0xC2:0xC6] + page[0xCB] + page[0xD8:0xDC])}]{tail}"
        f"|[{one_of(page[0xE2] + page[0xEF])}]{tail}{{2}}|{page[0xF0]}{tail}{{3}})"
    )
    # The last letter of a clean word and its comma can look like a sequence.
    start = f"(?!(?<=[{ARABIC}]).[{_PUNCTUATION}])"
    return any_of(*_UTF8_SIGNS[name]), re.compile(f"{start}{sequence}(?:[\x00-\x7f]*+{sequence})*+")


@cache
def _single_byte_patterns(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    high = f"[{one_of(_PAGES[name][0x80:])}]"
    comma = f"[{one_of(_PAGES[name][_ARABIC_PAGE.index(char)] for char in '،؛؟')}]"
    # An accent inside a Latin word is correct text.
    word = f"(?:{high}{{3,}}|(?<![A-Za-z]){high}++(?![A-Za-z])|{comma}|(?<![^ ]){high}{{1,2}}(?=[A-Z0-9]))"
    return any_of(_SINGLE_BYTE_SIGNS[name]), re.compile(f"{word}(?:[\x00-\x7f]*+{word})*+")


def _finding(cell: str, start: int, end: int, decoded: str, how: str, name: str) -> Finding:
    characters = _bytes(cell[start:end], name).translate(None, bytes(range(128)))
    return Finding(
        RULE,
        start,
        end,
        f"This is {how}.",
        decoded,
        codecs.charmap_decode(characters, "strict", _PAGES[name])[0],
        {how: len(characters)},
    )


def _utf8(cell: str, name: str, support: Support) -> list[Finding]:
    sign, stretch = _utf8_patterns(name)
    how = f"UTF-8 read as {name}"
    signed = sign.search(cell) is not None
    if not signed and how not in support:
        return []
    try:
        return [_finding(cell, 0, len(cell), _bytes(cell, name).decode(), how, name)]
    except UnicodeError:
        found = []
    for span in stretch.finditer(cell) if signed else ():
        if sign.search(span[0]):
            try:
                found.append(_finding(cell, *span.span(), _bytes(span[0], name).decode(), how, name))
            except UnicodeError:
                continue
    return found


def _is_arabic(decoded: str, supported: bool) -> bool:
    """Whether the words, in either order, cost no more a letter than Arabic words do."""
    keys = set(spell(decoded[:_SAMPLE]).split())
    letters = sum(map(len, keys))
    spent = min(sum(spelling.cost(key[::step][: spelling.LONGEST_WORD]) for key in keys) for step in (1, -1))
    # The accented letters that the two pages share are no part of an Arabic word.
    spent += 8 * NAT * len(_SHARED.findall(decoded, 0, _SAMPLE))
    return letters > 0 and spent + (0 if supported else _MARGIN) <= _COST_A_LETTER * (letters + len(keys))


def _single_byte(cell: str, name: str, support: Support) -> list[Finding]:
    sign, stretch = _single_byte_patterns(name)
    how = f"Windows-1256 read as {name}"
    if how not in support and not sign.search(cell):
        return []
    found = []
    for span in stretch.finditer(cell):
        decoded = _bytes(span[0], name).decode("cp1256")
        if decoded != span[0] and _is_arabic(decoded, how in support):
            found.append(_finding(cell, *span.span(), decoded, how, name))
    return found


def _covered(found: list[Finding]) -> int:
    return sum(len(finding.characters) for finding in found)


def find(cell: str, support: Support) -> list[Finding]:
    if not (support or (_ANCHOR.search(cell) and _any_sign().search(cell))):
        return []
    # The Latin pages agree on most bytes, so take the reading that explains the most.
    best: list[Finding] = []
    for name in _PAGES:
        found = _utf8(cell, name, support)
        if found and found[0].end - found[0].start == len(cell):
            return found
        best = max(best, found, key=_covered)
    return best or max((_single_byte(cell, name, support) for name in _SINGLE_BYTE_SIGNS), key=_covered)
