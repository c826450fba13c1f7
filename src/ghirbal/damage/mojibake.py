"""`mojibake`: text decoded with the wrong code page.

UTF-8 proves itself, because few other byte sequences are valid. Any bytes are valid Windows-1256, so
that reading also has to give words of the lexicon.
"""

import codecs
import re
from functools import cache
from itertools import chain
from typing import Any

from ghirbal.damage import spelling
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Cell, Support
from ghirbal.damage.characters import HARAKAT, one_of
from ghirbal.damage.codepage import ASCII
from ghirbal.damage.finding import NO_COUNTS, Finding
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign, anchors, any_of
from ghirbal.damage.tables import NAT

_NAME = "mojibake"


def _page(codec: str) -> str:
    """Each byte's character. Windows and browsers pass a byte that the page lacks as a C1 control."""
    decoded = bytes(range(256)).decode(codec, "replace")
    return "".join(chr(byte) if char == "\ufffd" else char for byte, char in enumerate(decoded))


_PAGES = {name: _page(name) for name in ("Windows-1256", "Windows-1252", "Latin-1", "Windows-1251")}
_ARABIC_PAGE = _PAGES["Windows-1256"]
# What follows a word in clean text, and so is no sign even after the letters that lead a sequence.
_PUNCTUATION = "،؛؟«»\xa0“”‘’–—…•"
_SHARED, _LATIN = re.compile("[à-ü]"), re.compile("[A-Za-zà-ü]")
# What a correct word of a European language decodes to: Århus, Köln, and most of Russian.
_MISREAD = re.compile(f"[A-Za-zà-ü][{ARABIC}{HARAKAT}]|[{ARABIC}][à-ü]|(?<![^ ])[ء-غ][a-z]")
# Arabic costs about 1.7 nats a letter. Russian, Greek and Hebrew read as Windows-1256 cost over 3.
_COST_A_LETTER, _MARGIN = 2.9 * NAT, 5 * NAT
# From each end of a span: some seventy words in all, where five settle most lines.
_SAMPLE = 200
# Signs that people write after a letter, as in a formula, a diameter or a trade mark.
_WRITTEN = "°±µ²³¹¼½¾©®™‰†‡"
# So many sequences are no accident, whatever they are made of.
_MANY_SEQUENCES = 8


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


def _single_byte_signs(page: str) -> tuple[Sign, ...]:
    letters, marks = ("".join(page[_ARABIC_PAGE.index(c)] for c in chars) for chars in (ARABIC, HARAKAT))
    if page != _PAGES["Windows-1251"]:
        return Sign(letters, after=(letters, letters)), Sign(letters, after=(marks, letters, marks))
    # Russian is made of these letters, but has no capital after a small one.
    return (Sign("".join(filter(str.islower, letters)), after=("".join(filter(str.isupper, letters)),)),)


_UTF8_SIGNS = {name: _utf8_signs(page) for name, page in _PAGES.items()}
_SINGLE_BYTE_SIGNS = {name: _single_byte_signs(page) for name, page in _PAGES.items() if page != _ARABIC_PAGE}
SIGNS = tuple(dict.fromkeys(chain(*_UTF8_SIGNS.values(), *_SINGLE_BYTE_SIGNS.values())))
_SINGLE_BYTE_ANCHOR = anchors(*chain(*_SINGLE_BYTE_SIGNS.values()))
_UTF8_ANCHOR = anchors(*chain(*_UTF8_SIGNS.values()))
_AS_UTF8 = {name: f"UTF-8 read as {name}" for name in _PAGES}
_AS_1256 = {name: f"Windows-1256 read as {name}" for name in _SINGLE_BYTE_SIGNS}
_ASCII_BYTES = bytes(range(128))
# For each page, the sequences that somebody might type: Cyrillic and Persian letters follow a lead too.
_TYPED = {
    name: page[0xD8:0xDC] + _WRITTEN + "".join(c for c in page[0x80:0xC0] if c.isalpha() and c >= "\u0400")
    for name, page in _PAGES.items()
}


@cache
def _any_utf8_sign() -> re.Pattern[str]:
    return any_of(*dict.fromkeys(chain(*_UTF8_SIGNS.values())))


@cache
def _single_byte_sign_pattern(name: str) -> re.Pattern[str]:
    return any_of(*_SINGLE_BYTE_SIGNS[name])


@cache
def _encoding(name: str) -> Any:
    return codecs.charmap_build(_PAGES[name])


def _bytes(text: str, name: str) -> bytes:
    return codecs.charmap_encode(text, "strict", _encoding(name))[0]


def _text(data: bytes, name: str) -> str:
    return codecs.charmap_decode(data, "strict", _PAGES[name])[0]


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
def _single_byte_stretch(name: str) -> re.Pattern[str]:
    page = _PAGES[name]
    shared = [page[accent.start()] for accent in _SHARED.finditer(_ARABIC_PAGE)]
    high, any_high = f"[{one_of(set(page[0x80:]) - set(shared))}]", f"[{one_of(page[0x80:])}]"
    comma = f"[{one_of(page[_ARABIC_PAGE.index(char)] for char in '،؛؟')}]"
    # An accent inside a Latin word is correct text, and so is a word that would decode to hold one.
    run = f"{high}{{3,}}+|(?<![A-Za-z]){high}++(?![A-Za-z])|(?<![^ ]){high}{{1,2}}(?=[A-Z0-9])"
    word = f"(?:(?<!{any_high})(?:{run})(?!{any_high})|{comma})"
    return re.compile(f"{word}(?:[\x00-\x7f]*+{word})*+")


def _finding(start: int, end: int, data: bytes, decoded: str, how: str, name: str) -> Finding:
    characters = _text(data.translate(None, _ASCII_BYTES), name)
    return Finding(_NAME, start, end, f"This is {how}.", decoded, characters, {how: len(characters)})


def _covered(found: list[Finding]) -> int:
    return sum([len(finding.characters) for finding in found])


def _as_utf8(cell: str, start: int, end: int, name: str) -> list[Finding]:
    try:
        data = _bytes(cell[start:end], name)
        return [_finding(start, end, data, data.decode(), _AS_UTF8[name], name)]
    except UnicodeError:
        return []


def _may_be_typed(found: list[Finding], name: str) -> bool:
    """A few sequences that a person might write, and that decode to no word."""
    if _covered(found) >= 2 * _MANY_SEQUENCES or any(one.characters.strip(_TYPED[name]) for one in found):
        return False
    keys = spell(" ".join([one.repair or "" for one in found])).split()
    return all(len(set(key)) < 2 or spelling.known_cost(key) is None for key in keys)


def _utf8(cell: str, support: Support) -> list[Finding]:
    # Most processes never get as far as compiling the signs.
    anchor = _UTF8_ANCHOR.search(cell)
    if not (signed := anchor and _any_utf8_sign().search(cell, anchor.start())) and not support:
        return []
    best: list[Finding] = []
    page = ""
    for name, how in _AS_UTF8.items():
        whole = _as_utf8(cell, 0, len(cell), name) if signed or how in support else []
        if whole and (how in support or _utf8_patterns(name)[0].search(cell)):
            best, page = whole, name
            break
    # The Latin pages agree on most bytes, so take the reading that explains the most.
    for name in _PAGES if signed and not best else ():
        sign, stretch = _utf8_patterns(name)
        spans = stretch.finditer(cell) if sign.search(cell) else ()
        found = [one for span in spans if sign.search(span[0]) for one in _as_utf8(cell, *span.span(), name)]
        if _covered(found) > _covered(best):
            best, page = found, name
    if best and _AS_UTF8[page] not in support and _may_be_typed(best, page):
        evidence = f"This may be {_AS_UTF8[page]}, but it decodes to no known word."
        return [one._replace(evidence=evidence, repair=None, counts=NO_COUNTS) for one in best]
    return best


def _is_arabic(decoded: str, margin: float) -> bool:
    """Whether the words, in either order, cost no more a letter than Arabic words do."""
    sample = decoded if len(decoded) <= 2 * _SAMPLE else f"{decoded[:_SAMPLE]} {decoded[-_SAMPLE:]}"
    if not (keys := {key[: spelling.LONGEST_WORD] for key in spell(sample).split()}):
        return False
    # The accented letters that the two pages share are no part of an Arabic word.
    margin += 8 * NAT * len(_SHARED.findall(sample))
    most = _COST_A_LETTER * (sum(map(len, keys)) + len(keys)) - margin
    return sum(map(spelling.cost, keys)) <= most or sum([spelling.cost(key[::-1]) for key in keys]) <= most


def _as_1256(cell: str, start: int, end: int, name: str, margin: float) -> list[Finding]:
    try:
        data = _bytes(cell[start:end], name)
    except UnicodeError:
        return []
    decoded = _text(data, "Windows-1256")
    if decoded == cell[start:end] or not _is_arabic(decoded, margin):
        return []
    return [_finding(start, end, data, decoded, _AS_1256[name], name)]


def _beyond_ascii(cell: str) -> int:
    return len(cell) - len(cell.encode("ascii", "ignore"))


def _single_byte(cell: str, name: str, support: Support) -> list[Finding]:
    how = _AS_1256[name]
    signed = _single_byte_sign_pattern(name).search(cell)
    if not signed and how not in support:
        return []
    # The document stands in for the sign, but one line of it is worth less than the sign.
    margin = _MARGIN * (support.get(how, 1) if signed else 2 * support[how])
    # Where most of a cell is in doubt, it was all decoded alike, and a letter beside a Latin word was too.
    start, end = len(cell) - len(cell.lstrip(ASCII)), len(cell.rstrip(ASCII))
    whole = _as_1256(cell, start, end, name, margin) if 2 * _beyond_ascii(cell) > len(cell) else []
    decoded = f"{cell[:start]}{whole[0].repair}{cell[end:]}" if whole else ""
    if whole and not (_LATIN.search(decoded) and _MISREAD.search(decoded)):
        return whole
    spans = _single_byte_stretch(name).finditer(cell)
    return [one for span in spans for one in _as_1256(cell, *span.span(), name, margin)]


def _best_reading(cell: str, support: Support) -> list[Finding]:
    best = _utf8(cell, support)
    if (best and best[0].repair is not None) or not (support or _SINGLE_BYTE_ANCHOR.search(cell)):
        return best
    for name in _AS_1256:
        found = _single_byte(cell, name, support)
        if _covered(found) > _covered(best):
            best = found
            if _covered(found) == _beyond_ascii(cell):
                break
    return best


def find(cell: Cell) -> list[Finding]:
    found = _best_reading(cell.text, cell.support)
    cell.habits.update(*(finding.counts for finding in found))
    return found


RULE = Rule(
    _NAME,
    finds="Text decoded with the wrong code page: UTF-8 read as Windows-1252, Latin-1, Windows-1256 "
    "or Windows-1251, and Windows-1256 read as a Latin or Cyrillic one. In spans, and stacked.",
    harm="The text is unreadable, and through Windows-1256 it still passes for Arabic.",
    example="ظƒظ„ظ…ط© ط§ظ„ظ…ط±ظˆط±",
    leaves_alone="French, Icelandic, Russian and other real text in those letters. U+FFFD, whose bytes "
    "are gone. A few sequences that people type, such as `ط²ط³`, are only reported unless they decode "
    "to a word.",
    find=find,
    signs=SIGNS,
)
