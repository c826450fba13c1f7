"""E-mail addresses and phone numbers, replaced by `[EMAIL]` and `[PHONE]`.

A kernel finds each `@`, each "at" that may be one, and seven digits close together. Python reads only what is
round them.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, stage, u64, unsigned
from ghirbal.kernels.decode import LINE_FEED, character_start
from ghirbal.kernels.vectors import LANES, load, to_bitmask, trailing_zeros
from ghirbal.web import emails, phones
from ghirbal.web.phones import FEWEST_DIGITS, LONGEST_GAP

EMAIL, PHONE = "[EMAIL]", "[PHONE]"
# The ideographic space, the full-width forms of ASCII, and the mathematical digits that adverts use as bold.
_ORNAMENTAL = re.compile("[\u3000\uff01-\uff5e\U0001d7ce-\U0001d7ff]")
_PLAIN_FIGURE = re.compile(f"{phones.DIGIT}(?:[ .-]?{phones.DIGIT}){{{FEWEST_DIGITS - 1},}}")
# A keycap is a digit and two marks. Fewer in a row number a list, whose item may be a phone number.
_KEYCAP = "[0-9]\ufe0f?\u20e3"
_KEYCAPS = re.compile(f"{_KEYCAP}(?:[ .()/-]{{0,3}}{_KEYCAP}){{{FEWEST_DIGITS - 1},}}")
# The marks, and a space that only keeps two keys apart.
_KEYCAP_PADDING = re.compile(f"\ufe0f?\u20e3(?: (?={_KEYCAP}(?![0-9])))?")
_SIGNS = "+() "
_OPENING, _CLOSING = (tuple(brackets.encode()) for brackets in (emails.OPENING, emails.CLOSING))
# Each figure costs four searches of its page. Past this many, it is quicker to find all the page's contacts.
_FEW_FIGURES = 20
# Bytes from one digit of a number to the next, at most.
_STEP = 4 + 3 * LONGEST_GAP
# Bytes on each side of a stretch. They hold a number's label, or a mailbox of 64 letters in any script.
_MARGIN = 320


class _Stretch(NamedTuple):
    plain: str
    places: Sequence[int]  # In the whole text, of each of its characters and of its end.


class _Figure(NamedTuple):
    start: int
    end: int
    plain: str


class Contact(NamedTuple):
    start: int
    end: int
    placeholder: str


def contacts(text: str) -> list[Contact]:
    return _contacts(_stretches(text.encode(errors="replace")))


def contacts_left(text: str, page: bytes) -> list[Contact]:
    """Of what is left of a page. A number's label may have been on a line that was removed."""
    stretches = list(_stretches(kept := text.encode()))
    found, figures = _contacts(stretches), [] if kept == page else _figures(stretches)
    if len(figures) <= _FEW_FIGURES and not any(
        found or _stood_otherwise(text, start, end, kept, page) for start, end, _ in figures
    ):
        return found
    return _apart([*found, *_among(figures, _numbers_beside(figures, page))])


def _numbers_beside(figures: list[_Figure], page: bytes) -> Iterator[tuple[str, str]]:
    """The numbers in those stretches of a page that may have one of the figures, with their placeholder."""
    whole = page.decode(errors="replace")
    stretches = [
        stretch
        for stretch in _stretches(whole.encode())
        if len(figures) > _FEW_FIGURES or any(figure.plain in stretch.plain for figure in figures)
    ]
    return ((whole[start:end], kind) for start, end, kind in _contacts(stretches))


def masked_part(text: str, values: Iterable[tuple[str, str]]) -> str:
    """A part of a page that had those values and placeholders. It may lack the label that marks a number."""
    stretches = list(_stretches(text.encode(errors="replace")))
    return masked(text, _apart([*_contacts(stretches), *_among(_figures(stretches), values)]))


def _stretches(text: bytes) -> Iterator[_Stretch]:
    """Each part of valid UTF-8 that may hold a contact."""
    data, edges = np.frombuffer(text, np.uint8), np.empty(len(text) // _MARGIN + 4, np.int64)
    places, done, before = edges[: _find_stretches(data, edges)].tolist(), 0, 0
    for start, stop in zip(places[::2], places[1::2], strict=True):
        before, done = before + len(text[done:start].decode()), start
        yield _plain(text[start:stop].decode(), before)


def _contacts(stretches: Iterable[_Stretch]) -> list[Contact]:
    return _apart(
        [
            Contact(places[start], places[end], placeholder)
            for text, places in stretches
            for placeholder, find in ((EMAIL, emails.find), (PHONE, phones.find))
            for start, end in find(text)
        ]
    )


def _figures(stretches: Iterable[_Stretch]) -> list[_Figure]:
    """A run of digits may be one number with brackets or slashes, or several that those keep apart."""
    found = []
    for text, places in stretches:
        for run in phones.runs(text):
            parts = (one for one in _PLAIN_FIGURE.finditer(text, *run.span()) if one[0] != run[0])
            found += [_Figure(places[one.start()], places[one.end()], one[0]) for one in (run, *parts)]
    return found


def _among(figures: list[_Figure], values: Iterable[tuple[str, str]]) -> list[Contact]:
    """Those that are one of the values, less any plus or bracket at its ends."""
    kinds = {_plain(value).plain.strip(_SIGNS): kind for value, kind in values}
    return [Contact(start, end, kinds[plain]) for start, end, plain in figures if plain in kinds]


def _stood_otherwise(text: str, start: int, end: int, kept: bytes, page: bytes) -> bool:
    """Whether the page had the figure in a removed line too, or other words beside it."""
    # Past an end of the text, the page may have anything.
    if start < phones.REACH or end + phones.REACH > len(text):
        return True
    digits, beside = text[start:end].encode(), text[start - phones.REACH : end + phones.REACH].encode()
    return page.count(digits) > kept.count(digits) or page.count(beside) != kept.count(beside)


def _apart(found: list[Contact]) -> list[Contact]:
    """In order, and none within another."""
    merged: list[Contact] = []
    for contact in sorted(found, key=lambda contact: (contact.start, -contact.end)):
        if not merged or contact.start >= merged[-1].end:
            merged.append(contact)
        elif contact.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=contact.end)
    return merged


def masked(text: str, found: list[Contact] | None = None) -> str:
    pieces, done = [], 0
    for start, end, placeholder in contacts(text) if found is None else found:
        pieces += [text[done:start], placeholder]
        done = end
    return "".join([*pieces, text[done:]])


def suspects(rows: Utf8, among: np.ndarray | None = None) -> list[int]:
    """The rows that may hold a contact, of all or of those."""
    among = np.arange(len(rows.starts)) if among is None else among
    named = np.zeros(len(among), bool)
    _screen(*rows.take(among), named)
    return among[named].tolist()


def _plain(text: str, start: int = 0) -> _Stretch:
    """With ASCII for its wide and ornamental forms, and bare digits for keycaps. It stood at `start`."""
    text = _ORNAMENTAL.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    if "\u20e3" not in text:
        return _Stretch(text, range(start, start + len(text) + 1))
    marks = (mark for run in _KEYCAPS.finditer(text) for mark in _KEYCAP_PADDING.finditer(text, *run.span()))
    padding = {place for mark in marks for place in range(*mark.span())}
    kept = [place for place in range(len(text)) if place not in padding]
    return _Stretch("".join(text[place] for place in kept), [start + place for place in (*kept, len(text))])


@stage
def _is_notable(first: int, second: int) -> bool:
    """Of a byte and the next, or of vectors of them: `@`, "at", a digit, or an ornamental one's block."""
    arabic = (first == 0xD9) & (second >= 0xA0) & (second <= 0xA9)
    persian = (first == 0xDB) & (second >= 0xB0) & (second <= 0xB9)
    ornamental = (first == 0xEF) & (second == 0xBC) | (first == 0xF0) & (second == 0x9D)
    at = (first | 0x20 == ord("a")) & (second | 0x20 == ord("t"))
    return (first >= 0x30) & (first <= 0x39) | (first == 0x40) | at | arabic | persian | ornamental


@stage
def _is_at_sign(data: np.ndarray, place: int, stop: int) -> bool:
    """Of a notable character. The full-width sign is EF BC A0."""
    return data[place] == 0x40 or (data[place] == 0xEF and place + 2 < stop and data[place + 2] == 0xA0)


@stage
def _is_bracketed(data: np.ndarray, place: int, start: int, stop: int) -> bool:
    """Of the two letters at `place`. A space may stand inside each bracket."""
    before, after = place - 1, place + 2
    before -= before > start and data[before] == 0x20
    after += after < stop and data[after] == 0x20
    return before >= start and after < stop and data[before] in _OPENING and data[after] in _CLOSING


@stage
def _precedes_domain(data: np.ndarray, place: int, start: int, stop: int) -> bool:
    """Whether the two letters at `place` are a word, and the next word has what may be a dot after it."""
    if place == start or place + 3 >= stop or data[place - 1] != 0x20 or data[place + 2] != 0x20:
        return False
    end = place + 3 + (data[place + 3] == 0x20)
    while end < stop and (0x61 <= data[end] | 0x20 <= 0x7A or 0x30 <= data[end] <= 0x39 or data[end] == 0x2D):
        end += 1
    end += end < stop and data[end] == 0x20
    if end + 2 >= stop:
        return False
    is_spelt = data[end] | 0x20 == ord("d") and data[end + 1] | 0x20 == ord("o")
    return is_spelt or data[end] == ord(".") or data[end] in _OPENING


@stage
def _are_parted(data: np.ndarray, last: int, place: int) -> bool:
    """Whether two digits are too far apart for one number, or have a letter or a line's end between them."""
    if place - last > _STEP:
        return True
    for i in range(last + 1, place):
        first, second = data[unsigned(i)], data[unsigned(i + 1)]
        is_arabic = (first == 0xD8 and second > 0xA0) or (first == 0xD9 and 0x80 < second < 0x8B)
        if is_arabic or first == LINE_FEED or ord("a") <= first | 0x20 <= ord("z"):
            return True
    return False


@stage
def _next_sign(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    """The first and last places of the next `@` or digits that may be a number, or else `stop` twice."""
    digits, first, last = 0, start, start
    for i in range(start, stop, LANES):
        lanes = u64(0)
        if i + LANES < len(data):
            lanes = to_bitmask(_is_notable(load(data, i), load(data, i + 1)))
        else:
            for j in range(i, stop):
                lanes |= u64(_is_notable(data[j], data[min(j + 1, stop - 1)])) << u64(j - i)
        while lanes:
            place, lanes = i + trailing_zeros(lanes), lanes & lanes - u64(1)
            is_word = place < stop and data[place] | 0x20 == ord("a")
            if is_word and not (
                _is_bracketed(data, place, start, stop) or _precedes_domain(data, place, start, stop)
            ):
                continue
            if place >= stop or _are_parted(data, last, place):
                if digits >= FEWEST_DIGITS:
                    return first, last
                if place >= stop:
                    break
                digits, first = 0, place
            digits, last = digits + (FEWEST_DIGITS if is_word or _is_at_sign(data, place, stop) else 1), place
    return (first, last) if digits >= FEWEST_DIGITS else (stop, stop)


@entry
def _screen(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, named: np.ndarray) -> None:
    for row in range(len(starts)):
        named[row] = _next_sign(data, starts[row], stops[row])[0] < stops[row]


@entry
def _find_stretches(data: np.ndarray, edges: np.ndarray) -> int:
    """Fill `edges` with where each starts and stops, and return how many. Those that overlap are one."""
    count, size = 0, len(data)
    first, last = _next_sign(data, 0, size)
    while first < size:
        if count and first - _MARGIN <= edges[count - 1]:
            count -= 1
        else:
            edges[count], count = character_start(data, first - _MARGIN) if first > _MARGIN else 0, count + 1
        edges[count], count = (
            character_start(data, last + _MARGIN) if last + _MARGIN < size else size,
            count + 1,
        )
        first, last = _next_sign(data, last + 1, size)
    return count
