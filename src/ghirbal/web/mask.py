"""E-mail addresses and phone numbers, replaced by `[EMAIL]` and `[PHONE]`.

A kernel names the rows that have an `@` or seven digits close together, and only those are read in Python.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, stage, u64
from ghirbal.kernels.vectors import LANES, load, to_bitmask, trailing_zeros
from ghirbal.web import emails, phones
from ghirbal.web.phones import FEWEST_DIGITS, LONGEST_GAP

EMAIL, PHONE = "[EMAIL]", "[PHONE]"
# The ideographic space, the full-width forms of ASCII, and the mathematical digits that adverts use as bold.
_ORNAMENTAL = re.compile("[\u3000\uff01-\uff5e\U0001d7ce-\U0001d7ff]")
_PLAIN_FIGURE = re.compile(f"{phones.DIGIT}(?:[ .-]?{phones.DIGIT}){{{FEWEST_DIGITS - 1},}}")
_SIGNS = "+() "
# Each figure costs four searches of its page. Past this many, it is quicker to find all the page's contacts.
_FEW_FIGURES = 20
# Bytes from one digit of a number to the next, at most.
_STEP = 4 + 3 * LONGEST_GAP


class Contact(NamedTuple):
    start: int
    end: int
    placeholder: str


def contacts(text: str) -> list[Contact]:
    plain, finders = _plain(text), {EMAIL: emails.find, PHONE: phones.find}
    return _apart([Contact(*span, kind) for kind, find in finders.items() for span in find(plain)])


def contacts_left(text: str, page: bytes) -> list[Contact]:
    """Of what is left of a page. A number's label may have been on a line that was removed."""
    found, kept = contacts(text), text.encode()
    figures = [] if kept == page else _figures(text)
    if len(figures) <= _FEW_FIGURES and not any(
        found or _stood_otherwise(text, *one.span(), kept, page) for one in figures
    ):
        return found
    whole = page.decode(errors="replace")
    return _apart(
        [*found, *_among(figures, [(whole[start:end], kind) for start, end, kind in contacts(whole)])]
    )


def masked_part(text: str, values: Iterable[tuple[str, str]]) -> str:
    """A part of a page that had those values and placeholders. It may lack the label that marks a number."""
    return masked(text, _apart([*contacts(text), *_among(_figures(text), values)]))


def _figures(text: str) -> list[re.Match[str]]:
    """A run of digits may be one number with brackets or slashes, or several that those keep apart."""
    text = _plain(text)
    runs = list(phones.RUN.finditer(text))
    return runs + [
        one for run in runs for one in _PLAIN_FIGURE.finditer(text, *run.span()) if one[0] != run[0]
    ]


def _among(figures: list[re.Match[str]], values: Iterable[tuple[str, str]]) -> list[Contact]:
    """Those that are one of the values, less any plus or bracket at its ends."""
    kinds = {_plain(value).strip(_SIGNS): kind for value, kind in values}
    return [Contact(*one.span(), kinds[one[0]]) for one in figures if one[0] in kinds]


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


def suspects(rows: Utf8) -> list[int]:
    """The rows that may hold a contact."""
    named = np.zeros(len(rows.starts), bool)
    _screen(*rows, named)
    return np.flatnonzero(named).tolist()


def _plain(text: str) -> str:
    """With ASCII for its wide and ornamental forms. Each character keeps its place."""
    return _ORNAMENTAL.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


@stage
def _is_notable(first: int, second: int) -> bool:
    """Of a byte and the next, or of vectors of them: an `@`, a digit, or the block of an ornamental one."""
    arabic = (first == 0xD9) & (second >= 0xA0) & (second <= 0xA9)
    persian = (first == 0xDB) & (second >= 0xB0) & (second <= 0xB9)
    ornamental = (first == 0xEF) & (second == 0xBC) | (first == 0xF0) & (second == 0x9D)
    return (first >= 0x30) & (first <= 0x39) | (first == 0x40) | arabic | persian | ornamental


@stage
def _is_at_sign(data: np.ndarray, place: int, stop: int) -> bool:
    """Of a notable character. The full-width sign is EF BC A0."""
    return data[place] == 0x40 or (data[place] == 0xEF and place + 2 < stop and data[place + 2] == 0xA0)


@stage
def _may_hold_contact(data: np.ndarray, start: int, stop: int) -> bool:
    digits, last = 0, start
    for i in range(start, stop, LANES):
        lanes = u64(0)
        if i + LANES < len(data):
            lanes = to_bitmask(_is_notable(load(data, i), load(data, i + 1)))
        else:
            for j in range(i, stop):
                lanes |= u64(_is_notable(data[j], data[min(j + 1, stop - 1)])) << u64(j - i)
        while lanes:
            place, lanes = i + trailing_zeros(lanes), lanes & lanes - u64(1)
            digits, last = digits + 1 if place - last <= _STEP else 1, place
            if place < stop and (digits >= FEWEST_DIGITS or _is_at_sign(data, place, stop)):
                return True
    return False


@entry
def _screen(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, named: np.ndarray) -> None:
    for row in range(len(starts)):
        named[row] = _may_hold_contact(data, starts[row], stops[row])
