"""Arabic of one code page read through another. Any bytes are valid there, so the words must prove it."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise, product
from typing import NamedTuple

from ghirbal.damage import language, reorder
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Support
from ghirbal.damage.characters import HARAKAT, RIGHT_TO_LEFT, one_of
from ghirbal.damage.codepage import ASCII, COMMON_PUNCTUATION
from ghirbal.damage.finding import Finding, moved
from ghirbal.damage.memo import remembered
from ghirbal.damage.mojibake.pages import READ_AS, WRITTEN_IN, Page
from ghirbal.damage.mojibake.reading import Reading, beyond_ascii, finding
from ghirbal.damage.signs import Sign, searcher
from ghirbal.damage.tables import NAT

# Arabic costs about 1.7 nats a letter. Russian, Greek and Hebrew read as Windows-1256 cost over 3.
_COST_A_LETTER, _MARGIN = 2.9 * NAT, 5 * NAT
# A gain of this much for each letter is that of good Arabic, which no later reading will beat.
_CLEAR_GAIN = 0.8 * NAT
# There are some fifty rarer readings, and together they must not pass more often than a usual one.
_RARE_READING = 4 * NAT
# What is charged for a character that no Arabic word holds.
_STRAY = 8 * NAT
# What a character gains by not being left as it is, in a cell that is known to be mojibake.
_EXPLAINED = 2 * NAT
# From each end of a span: some seventy words in all, where five settle most lines.
_SAMPLE = 200
# The rule for visual order needs about this many words. With fewer, the reading must settle the order.
_WORDS_FOR_ORDER, _BACKWARDS = 5, 8 * NAT
# Teh, which the Macintosh pages show as a no-break space, is one letter in 22.
# One line in a hundred this long has none.
_LETTERS_WITHOUT_ONE = 100

_LATIN = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u017f"
# What a correct word of a European language decodes to: Århus, Köln, and most of Russian.
_MISREAD = f"[{_LATIN}][{ARABIC}{HARAKAT}]|[{ARABIC}][à-ü]|(?<![^ ])[ء-غ][a-z]"
_STRAYS = f"[^ -~{RIGHT_TO_LEFT}{COMMON_PUNCTUATION}\u200c-\u200f‘’•×]|(?<![{ARABIC}\u0651])[{HARAKAT}]"
# What a page without Arabic letters may have made, with the Latin words that touch it. Each reading is
# tried on such parts alone, so that a long line costs no more than the mojibake in it.
_OTHER = f"[^\0-\x7f{RIGHT_TO_LEFT}،؛؟]"
_PART = f"[A-Za-z]{{0,20}}+{_OTHER}(?:[\0-\x7f]{{0,100}}+{_OTHER})*+[A-Za-z0-9]{{0,20}}"
# A page is not tried on a part if it lacks more than this share of its characters.
_MOST_LACKING = 0.3

_READINGS = {
    f"{written.name} read as {page.name}": (written, page)
    for written, page in product(WRITTEN_IN, READ_AS)
    if page is not written and not page.lowered
}


def _as_read(letters: str, written: Page, page: Page) -> str:
    return page.decode(written.encode(letters) or b"")


def _signs() -> Iterator[Sign]:
    """Runs of characters that correct text seldom has. One sign serves all the pages of a script."""
    seen = "".join(_as_read(ARABIC, *pair) for pair in _READINGS.values() if not pair[1].is_arabic)
    cased = {char for char in seen if "\u0370" <= char < "\u0500"}
    # Russian and Greek are made of those letters, but have no capital after a small one, and no symbols.
    small, capitals = ("".join(filter(test, cased)) for test in (str.islower, str.isupper))
    others = "".join(set(seen) - cased)
    odd = "".join(set(others) - set(COMMON_PUNCTUATION + "‘’„•·"))
    anything = "".join(set(seen + _as_read(HARAKAT, WRITTEN_IN[0], READ_AS[1])))
    yield Sign(small, after=(capitals,))
    yield Sign(odd, (anything,), (anything,))
    yield Sign(odd, after=(others, anything))
    yield Sign(odd, (anything, others))
    yield Sign("«", (small + capitals,))
    yield Sign("»”№", after=(small,))
    # Through another Arabic page, some letters stay letters and the rest become accents or box drawing.
    seen = "".join(_as_read(ARABIC, *pair) for pair in _READINGS.values() if pair[1].is_arabic)
    strays = "".join({char for char in seen if re.match(f"[{_LATIN}\u2500-\u25ff]", char)})
    yield Sign(strays, (ARABIC,))
    yield Sign(strays, after=(ARABIC,))


SIGNS = tuple(_signs())
# Each of some fifty readings asks this of the same stretches.
_shows_sign = remembered(searcher(*SIGNS[:-2]))
_shows_among_letters = searcher(*SIGNS[-2:])
_shows_any_sign = searcher(*SIGNS)


@cache
def _stretch(written: Page) -> re.Pattern[str]:
    """A run of words for `Page.numbered`, with the ASCII between them."""
    beyond = {chr(byte): written.chars[byte] for byte in range(0x80, 0x100)}
    high = f"[{one_of(byte for byte, char in beyond.items() if not re.match(f'[{_LATIN}]', char))}]"
    comma = "".join(f"|{byte}" for byte, char in beyond.items() if char in "،؛؟")
    # An accent inside a Latin word is correct text, and so is a word that would decode to hold one.
    run = f"{high}{{3,}}+|(?<![A-Za-z]){high}++(?![A-Za-z])|(?<![^ ]){high}{{1,2}}(?=[A-Z0-9])"
    word = f"(?:(?<![\x80-\xff])(?:{run})(?![\x80-\xff]){comma})"
    return re.compile(f"{word}(?:[\0-\x7f]*+{word})*+")


def _gains(text: str) -> tuple[float, float]:
    """How much likelier the words are as Arabic than as another script: as they stand, and backwards."""
    sample = text if len(text) <= 2 * _SAMPLE else f"{text[:_SAMPLE]} {text[-_SAMPLE:]}"
    # A divider would pass for one letter, drawn out.
    keys = {key[: language.LONGEST_WORD] for key in re.sub(rb"(.)\1\1+", rb"\1", spell(sample)).split()}
    most = _COST_A_LETTER * (sum(map(len, keys)) + len(keys)) - _STRAY * len(re.findall(_STRAYS, sample))
    forwards = most - sum(map(language.cost, keys))
    if forwards > _CLEAR_GAIN * len(sample):
        return forwards, 0
    return forwards, most - sum([language.cost(key[::-1]) for key in keys])


class _Option(NamedTuple):
    gain: float = 0
    #: Whether the gain is proof by itself.
    proven: bool = False
    findings: tuple[Finding, ...] = ()


def _span(text: str, start: int, end: int, how: str, margin: float) -> _Option:
    written, page = _READINGS[how]
    if (data := page.encode(text[start:end])) is None or (decoded := written.decode(data)) == text[start:end]:
        return _Option()
    forwards, backwards = _gains(decoded)
    gain = max(forwards, backwards) - (max(*_gains(text[start:end]), 0) if page.is_arabic else 0)
    if gain <= 0:
        return _Option()
    if backwards > forwards + _BACKWARDS and len(spell(decoded).split()) < _WORDS_FOR_ORDER:
        decoded = reorder.to_logical(decoded)
    whole_gain = gain * max(len(decoded) / (2 * _SAMPLE), 1)
    return _Option(whole_gain, gain >= margin, (finding(text, start, end, decoded, how),))


def _option(text: str, how: str, support: Support, signed: bool) -> _Option:
    written, page = _READINGS[how]
    rarity = _RARE_READING * (how not in support and not (written.usual and page.usual))
    # The document stands in for the sign, but one line of it is worth less than the sign.
    margin = rarity + _MARGIN * (support.get(how, 1) if signed else 2 * support[how])
    # Where most of a cell is in doubt, it was all decoded alike, and a letter beside a Latin word was too.
    if 2 * beyond_ascii(text) > len(text) or page.is_arabic:
        start, end = len(text) - len(text.lstrip(ASCII)), len(text.rstrip(ASCII))
        whole = _span(text, start, end, how, margin)
        decoded = "".join([f"{text[:start]}{one.repair}{text[end:]}" for one in whole.findings])
        if page.is_arabic or (decoded and not re.search(_MISREAD, decoded)):
            return whole._replace(gain=whole.gain - rarity / 2)
    stretches = _stretch(written).finditer(page.numbered(text))
    spans = [at.span() for at in stretches if how in support or _shows_sign(text[slice(*at.span())])]
    proven = [option for span in spans if (option := _span(text, *span, how, margin)).proven]
    gain = sum(option.gain for option in proven) - rarity / 2
    return _Option(gain, bool(proven), tuple(chain.from_iterable(option.findings for option in proven)))


def _lost_letter(text: str, reading: Reading) -> str | None:
    """A letter that this page shows as a no-break space, if the words show that those became spaces."""
    written, page = _READINGS[reading.how]
    letter = written.chars[page.chars.find("\xa0")]
    if letter not in ARABIC or "\xa0" in text:
        return None
    if reading.covered > _LETTERS_WITHOUT_ONE or "  " in text.strip():
        return letter
    lost, keys = spell(letter), spell(" ".join([one.repair or "" for one in reading.findings])).split()
    mended = [([key], key + lost) for key in keys] + [([key], lost + key) for key in keys]
    mended += [([left, right], left + lost + right) for left, right in pairwise(keys)]
    gains = (sum(map(language.cost, pieces)) - language.cost(word) for pieces, word in mended)
    return letter if max(gains) > 2 * NAT else None


def _best(text: str, support: Support, arabic_pages: bool) -> Reading | None:
    signed = (_shows_among_letters if arabic_pages else _shows_sign)(text)
    if not (signed or support):
        return None
    best, most, proven, size = None, -math.inf, False, beyond_ascii(text)
    used = {char for char in set(text) if not char.isascii()}
    pages = {
        page
        for page in READ_AS
        if page.is_arabic == arabic_pages and len(used - page.members) <= _MOST_LACKING * len(used)
    }
    for how in dict.fromkeys([*filter(_READINGS.__contains__, support), *(_READINGS if signed else ())]):
        if _READINGS[how][1] not in pages:
            continue
        option = _option(text, how, support, signed)
        # A part that is proven shows that the text is mojibake. A reading of the whole may then do better.
        proven |= option.proven
        reading = Reading(how, list(option.findings))
        if option.findings and (score := option.gain + _EXPLAINED * reading.covered) > most:
            best, most = reading, score
            is_clear = option.proven and best.covered == size and option.gain > _CLEAR_GAIN * size / 2
            if is_clear and not any(re.search(_STRAYS, one.repair or "") for one in option.findings):
                break
    if not (proven and best):
        return None
    if best.how not in support and (letter := _lost_letter(text, best)):
        return best.doubted(f"each {letter} seems to have become a space")
    return best


def read(text: str, support: Support) -> Reading | None:
    if not (support or _shows_any_sign(text)):
        return None
    if whole := _best(text, support, arabic_pages=True):
        return whole
    parts = []
    for part in re.finditer(_PART, text):
        if reading := _best(part[0], support, arabic_pages=False):
            parts.append(reading._replace(findings=moved(reading.findings, part.start())))
    parts = [part for part in parts if part.is_proven] or parts
    return Reading(parts[0].how, [one for part in parts for one in part.findings]) if parts else None
