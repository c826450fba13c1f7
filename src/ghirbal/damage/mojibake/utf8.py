"""UTF-8 read through a code page. It nearly proves itself, because few other byte sequences are valid."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from string import ascii_lowercase

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Support
from ghirbal.damage.characters import HARAKAT, RIGHT_TO_LEFT
from ghirbal.damage.mojibake import lost_bytes
from ghirbal.damage.mojibake.lost_bytes import UNKNOWN, Hole
from ghirbal.damage.mojibake.pages import LATIN_1, READ_AS, WINDOWS_1252, Page, merged
from ghirbal.damage.mojibake.reading import Reading, beyond_ascii, finding
from ghirbal.damage.signs import Sign, searcher
from ghirbal.damage.tables import NAT

# What follows a word in clean text, and so is no sign even after the letters that lead a sequence.
_PUNCTUATION = "،؛؟«»\xa0“”‘’–—…•"
# Signs that people write after a letter, as in a formula, a diameter or a trade mark.
_WRITTEN = "°±µ²³¹¼½¾©®™‰†‡"
# So many letters are no accident, whatever they were read as.
_MANY_LETTERS = 8
# Past this share of letters that cannot be told, the text is left as it is.
_MOST_UNKNOWN = 0.1
# Iraqi words have two such sequences, such as a tah before a gaf.
_TYPED_IN_A_WORD = 4
# One word in three million. The model lists nearly every string of two or three letters, but as rarer.
_REAL_WORD = 15 * NAT
_NO_ARABIC = "it has no Arabic in it or beside it"
_ARABIC = re.compile(f"[{RIGHT_TO_LEFT}]")


def _signs(page: Page) -> Iterator[Sign]:
    chars = page.chars
    arabic, tail = chars[0xD8:0xDC], chars[0x80:0xC0]
    if page.usual or page.name in ("Mac Roman", "CP437"):
        yield Sign(chars[0xEF], after=(chars[0xAD:0xBC], tail, chars[0xEF] + arabic))  # Glyph forms.
        yield Sign(chars[0xE2], after=(chars[0x80], tail))  # A quotation mark or a dash.
    if "ط" in arabic:
        odd = "".join(char for char in tail if char not in _PUNCTUATION)
        yield Sign(odd, (arabic,), (arabic + chars[0xC2] + chars[0xE2], tail))
        yield Sign(odd, (arabic, tail, arabic))
        return
    yield Sign(arabic, after=(tail, arabic))
    if page.usual:
        # Misread twice: the leads of a letter, of punctuation and of a glyph form.
        leads = chars[0x98:0x9A] + chars[0xA2] + chars[0xAF]
        yield Sign(chars[0xC3], after=(leads, chars[0xC2:0xC6] + chars[0xE2]))
        # Three accented letters in a row, as Windows-1256 read as a Latin page has throughout.
        yield Sign(chars[0xC3], before=(chars[0xC3], tail), after=(tail, chars[0xC3]))


def _foreign_signs(chars: str) -> Iterator[Sign]:
    """Of the French, Russian and emoji that stand among Arabic."""
    tail = chars[0x80:0xC0]
    yield Sign(chars[0xC2:0xC6], (ascii_lowercase,), (tail,))
    yield Sign(chars[0xC3], after=(chars[0xA1:0xC0], ascii_lowercase))
    yield Sign(chars[0xD0:0xD2], after=(tail, chars[0xD0:0xD2], tail))
    yield Sign(chars[0xF0], after=(chars[0x9F], tail, tail))


# GBK takes the two bytes of an Arabic letter for one Chinese character.
_GBK = "".join(ARABIC + HARAKAT + "،؛؟ـپچژکگی٠١٢٣٤٥٦٧٨٩").encode().decode("gbk")
_AS_GBK = "UTF-8 read as GBK"
_GBK_SIGN = Sign(_GBK, after=(_GBK, _GBK))
# UTF-8 that is read as such, once its byte 0x81 has become a question mark.
_FEH_LOST, _AS_FEH_LOST = f"{UNKNOWN}?", "UTF-8 in which each feh lost a byte"
_FEH_SIGNS = Sign(UNKNOWN, (ARABIC + HARAKAT,), ("?",)), Sign(UNKNOWN, after=("?", ARABIC + HARAKAT))

_FOREIGN_SIGNS = {page: tuple(_foreign_signs(page.chars)) for page in (WINDOWS_1252, LATIN_1)}
_SIGNS = {page: (*_signs(page), *_FOREIGN_SIGNS.get(page, ())) for page in READ_AS}
SIGNS = (*merged(chain(*_SIGNS.values())), _GBK_SIGN, *_FEH_SIGNS)
_shows_sign, _shows_gbk, _shows_feh = searcher(*SIGNS), searcher(_GBK_SIGN), searcher(*_FEH_SIGNS)
_shows_own_sign = searcher(*_signs(WINDOWS_1252), *_signs(LATIN_1))
_PAGES = [(page, f"UTF-8 read as {page.name}", searcher(*signs)) for page, signs in _SIGNS.items()]

# These patterns are for `Page.numbered`. Not every lead is here, since each adds chances for an accident.
_TAIL = "[\x80-\xbf]"
_SEQUENCE = f"[\xc2-\xc6\xcb\xd0\xd1\xd8-\xdb]{_TAIL}|[\xe2\xef]{_TAIL}{{2}}|\xf0{_TAIL}{{3}}"
_HALF_LETTER = f"[\xd8-\xdb](?!{_TAIL})[-?{UNKNOWN} ]?"
_HALF_SYMBOL = (
    f"[\xe2\xef](?:{_TAIL}[?{UNKNOWN}]?|[?{UNKNOWN}]{_TAIL})|\xf0\x9f[\x80-\xbf?{UNKNOWN}]{{0,2}}"
    f"|[\xc2\xc3][?{UNKNOWN} ]"
)
# Where the leads are Arabic letters, one without its tail is far more often the letter itself.
_HALF_AMONG_LETTERS = (
    f"[\xd8\xd9](?=[\xd8-\xdb]{_TAIL})|\xd9 (?=\xd9{_TAIL})"
    f"|(?<={_TAIL})[\xd8\xd9](?![\x80-\xff])[-?{UNKNOWN} ]?"
)
# An opening quotation mark with no closing one after it, whole or not, within the length of a quotation.
_QUOTE_IS_OPEN, _QUOTATION = "\xe2\x80\x9c(?!.*\xe2\x80(?![\x80-\x9c\x9e-\xbf]))", 2000


@cache
def _patterns(arabic_page: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A stretch of sequences, whole or not, with the ASCII between them. And one that is not whole."""
    half = _HALF_AMONG_LETTERS if arabic_page else f"{_HALF_LETTER}|{_HALF_SYMBOL}"
    # A lead that stands alone, or ends a Latin word, is a letter of that word or a diameter.
    diameter = f"(?<![\x80-\xff?{UNKNOWN}-])\xd8(?: ?[0-9]++| )(?![\x80-\xff\u0300-\u036f])"
    unit = f"(?:{_SEQUENCE}|(?<![A-Za-z])(?!{diameter})(?:{half}))"
    # The last letter of a clean word and its comma can look like a sequence.
    start = "(?!(?<=[\xc1-\xed]).[\x85\x91-\x97\xa0\xa1\xab\xba\xbb\xbf])" if arabic_page else ""
    return re.compile(f"{start}{unit}(?:[\0-\x7f]*+{unit})*+"), re.compile(f"((?:{_SEQUENCE})++)|{half}")


def _half_symbol(half: str, before: str) -> str:
    """What punctuation, an accent or an emoji was, as far as that is plain."""
    if half[0] == "\xc2":  # Its second byte was the character itself, so the loss stays as it is.
        return half[1]
    if half.startswith("\xe2\x80") and re.search(_QUOTE_IS_OPEN, before):
        return "”"
    return "\N{VARIATION SELECTOR-16}" if half.startswith("\xef\xb8") else UNKNOWN


def _is_plain_loss(marker: str, after: str) -> bool:
    """A byte may also have been turned into other characters, as NFKC and straightened quotes do."""
    if marker:
        return not re.match("[\u0300-\u036f]", after)
    return re.match(r'[\x80-\xff]|[.:!)"]*(?: |$)', after) is not None


def _pieces(numbered: str, start: int, end: int, page: Page) -> list[str | Hole]:
    # Where none of the C1 bytes is left, they were all lost, and those are half of the alphabet.
    some_left = re.compile("\xd9[\x80-\x9f]").search(numbered, start, end)
    pieces: list[str | Hole] = [""]
    for unit in _patterns(page.is_arabic and page.usual)[1].finditer(numbered, start, end):
        text = f"{pieces.pop()}{numbered[start : unit.start()]}"
        start, lead, marker = unit.end(), ord(unit[0][0]), unit[0][1:]
        if unit[1]:
            pieces.append(text + unit[1].encode("latin-1").decode(errors="replace"))
        elif not 0xD8 <= lead <= 0xDB:
            pieces.append(text + _half_symbol(unit[0], numbered[max(start - _QUOTATION, 0) : unit.start()]))
        elif (lead == 0xD9 and not some_left) or not _is_plain_loss(marker, numbered[start : start + 4]):
            pieces += text, Hole(()), ""
        else:
            at_end = numbered[start : start + 3] in ("", "...")
            pieces += text, lost_bytes.hole(page, lead, marker, at_end=at_end), ""
    return pieces


def _stretches(text: str, page: Page, shows_sign: Callable[[str], bool], how: str) -> Reading | None:
    numbered, found, signed = page.numbered(text), [], False
    arabic_page = page.is_arabic and page.usual
    for stretch in _patterns(arabic_page)[0].finditer(numbered):
        start, end = stretch.span()
        here = shows_sign(text[max(start - 1, 0) : end + 1])
        if arabic_page and end - start <= _TYPED_IN_A_WORD and text[start - 1 : start].isalpha():
            continue
        # Once a page is proven, a word too short for a sign is part of the same accident.
        if here or (not page.is_arabic and re.search(f"[\xd8\xd9]{_TAIL}", stretch[0])):
            pieces = _pieces(numbered, start, end, page)
            pieces.append(text[end : end + 1])  # What follows bears on the last hole.
            decoded = "".join(list(lost_bytes.filled(pieces))[:-1])
            found.append(finding(text, start, end, decoded, how))
            signed |= here
    return Reading(how, found) if signed else None


def _whole(text: str, data: bytes | None, how: str) -> Reading | None:
    try:
        decoded = data.decode() if data else text
    except UnicodeDecodeError:
        return None
    return Reading(how, [finding(text, 0, len(text), decoded, how)]) if decoded != text else None


def _gbk(text: str) -> Reading | None:
    if whole := _whole(text, text.encode("gb18030", "replace"), _AS_GBK):
        return whole
    found = []
    for run in re.finditer(f"[{_GBK}](?:[\0-\x7f]*+[{_GBK}])*+", text):
        if _shows_gbk(run[0]):
            found.append(finding(text, *run.span(), run[0].encode("gbk").decode(), _AS_GBK))
    return Reading(_AS_GBK, found) if found else None


def _fehs(text: str) -> Reading | None:
    """Where a whole letter became U+FFFD and a question mark, the words do not ask for a feh."""
    pieces: list[str | Hole] = []
    for piece in text.split(_FEH_LOST):
        pieces += piece, Hole(("ف",), HARAKAT[:1])
    choices = list(lost_bytes.filled(pieces[:-1]))[1::2]
    found = [
        finding(text, *lost.span(), choice, _AS_FEH_LOST)
        for lost, choice in zip(re.finditer(re.escape(_FEH_LOST), text), choices, strict=True)
        if choice != UNKNOWN
    ]
    return Reading(_AS_FEH_LOST, found) if found else None


def _has_arabic(text: str, reading: Reading) -> bool:
    """Or has no repair to doubt. Arabic that was misread twice is mojibake still."""
    decoded = "".join([one.repair or "" for one in reading.findings])
    return not decoded or bool(_ARABIC.search(decoded + text) or re.search("[ØÙ].[ØÙ]", decoded))


def _judged(text: str, reading: Reading, page: Page | None) -> Reading | None:
    """People do write some valid sequences: in formulas, in drawings, and in other scripts."""
    decoded = " ".join([one.repair or "" for one in reading.findings])
    if decoded.count(UNKNOWN) > _MOST_UNKNOWN * reading.covered / 2:
        return reading.doubted("too many of its bytes are lost") if page and page.usual else None
    if page in _FOREIGN_SIGNS and not (_has_arabic(text, reading) or _shows_own_sign(text)):
        return reading.doubted(_NO_ARABIC)
    # Every letter beyond the model's alphabet has the same key, so such words only seem common.
    keys = [key for key in spell(decoded[:400]).split() if max(key) < 0x7F]
    words = [key for key in keys if len(set(key)) > 1 and language.cost(key) < _REAL_WORD]
    used = set("".join([one.characters[:200] for one in reading.findings]))
    if page and page.usual:
        typed = page.chars[0xD8:0xDC] + _WRITTEN
        if words or len(decoded) >= _MANY_LETTERS:
            return reading
        if all(char in typed or (char.isalpha() and char > "\u036f") for char in used):
            return reading.doubted("it decodes to no known word")
        return reading
    if all("\u2500" <= char <= "\u25ff" or "\u4e00" <= char <= "\u9fff" for char in used):
        return reading if any(len(set(word)) > 2 for word in words) else None
    return reading if words or (reading.covered == beyond_ascii(text) and UNKNOWN not in decoded) else None


def _cost(reading: Reading) -> int:
    return sum(map(language.cost, spell((reading.findings[0].repair or "")[:400]).split()))


def _through_a_page(text: str, support: Support, signed: bool) -> Reading | None:
    wholes, suspects = [], []
    for page, how, shows_sign in _PAGES:
        if how not in support and not (signed and shows_sign(text)):
            continue
        if not (whole := _whole(text, page.encode(text), how)):
            suspects.append((page, how, shows_sign if how not in support or page.is_arabic else bool))
        elif how in support:
            return whole
        elif page.usual:
            return _judged(text, whole, page)
        else:
            wholes.append((whole, page))
    if wholes:  # Two pages of one script have the same characters in other places.
        return _judged(text, *min(wholes, key=lambda pair: _cost(pair[0])))
    # Kindred pages agree on most bytes, so the right one is that which lacks the fewest characters.
    used = set(text)
    suspects.sort(key=lambda suspect: (len(used.difference(suspect[0].chars)), suspect[0].is_arabic))
    for page, how, shows_sign in suspects:
        if reading := _stretches(text, page, shows_sign, how):
            judged = _judged(text, reading, page)
            # A part of another language cannot be checked, and might leave the rest in a worse state.
            return judged.doubted(_NO_ARABIC) if judged and not _has_arabic(text, judged) else judged
    return None


def read(text: str, support: Support) -> Reading | None:
    if not (signed := _shows_sign(text)) and not support:
        return None
    if reading := _through_a_page(text, support, signed):
        return reading
    if _AS_GBK in support and all(char in _GBK or char.isascii() for char in set(text)):
        return _whole(text, text.encode("gbk"), _AS_GBK)
    if signed and _shows_gbk(text) and (chinese := _gbk(text)):
        return _judged(text, chinese, None)
    return _fehs(text) if signed and _shows_feh(text) else None
