"""E-mail addresses and phone numbers, replaced by `[EMAIL]` and `[PHONE]`.

A kernel names the rows that have an `@` or seven digits close together, and only those are read in Python.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, stage, u64
from ghirbal.kernels.vectors import LANES, load, to_bitmask, trailing_zeros
from ghirbal.web import phones
from ghirbal.web.phones import FEWEST_DIGITS, LONGEST_GAP
from ghirbal.web.sites import has_known_suffix

EMAIL, PHONE = "[EMAIL]", "[PHONE]"
# The lengths are the limits of RFC 5321 and RFC 1035.
_MAILBOX = re.compile(r"[A-Za-z0-9][A-Za-z0-9._%+'\N{ZERO WIDTH SPACE}-]{0,63}\Z")
_DOMAIN = re.compile(r"@((?:[A-Za-z0-9][A-Za-z0-9-]{0,62}\.){1,8}[A-Za-z][A-Za-z0-9-]{1,62})")
_PLAIN_FIGURE = re.compile(f"{phones.DIGIT}(?:[ .-]?{phones.DIGIT}){{{FEWEST_DIGITS - 1},}}")
_SIGNS = "+() "
# Each figure costs four searches of its page. Past this many, it is quicker to find all the page's contacts.
_FEW_FIGURES = 20
# Bytes from one digit of a number to the next, at most.
_STEP = 2 + 3 * LONGEST_GAP


class Contact(NamedTuple):
    start: int
    end: int
    placeholder: str


def contacts(text: str) -> list[Contact]:
    return _apart([*_emails(text), *(Contact(*span, PHONE) for span in phones.find(text))])


def contacts_left(text: str, page: bytes) -> list[Contact]:
    """Of what is left of a page. A number's label may have been on a line that was removed."""
    found, kept = contacts(text), text.encode()
    figures = [] if kept == page else _figures(text)
    if len(figures) <= _FEW_FIGURES and not any(
        found or _stood_otherwise(one, kept, page) for one in figures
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
    runs = list(phones.RUN.finditer(text))
    return runs + [
        one for run in runs for one in _PLAIN_FIGURE.finditer(text, *run.span()) if one[0] != run[0]
    ]


def _among(figures: list[re.Match[str]], values: Iterable[tuple[str, str]]) -> list[Contact]:
    """Those that are one of the values, less any plus or bracket at its ends."""
    kinds = {value.strip(_SIGNS): kind for value, kind in values}
    return [Contact(*one.span(), kinds[one[0]]) for one in figures if one[0] in kinds]


def _stood_otherwise(figure: re.Match[str], kept: bytes, page: bytes) -> bool:
    """Whether the page had the figure in a removed line too, or other words beside it."""
    digits, (start, end) = figure[0].encode(), figure.span()
    # Past an end of the text, the page may have anything.
    if start < phones.REACH or end + phones.REACH > len(figure.string):
        return True
    beside = figure.string[start - phones.REACH : end + phones.REACH].encode()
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


def _emails(text: str) -> Iterator[Contact]:
    for domain in _DOMAIN.finditer(text) if "@" in text else ():
        mailbox = _MAILBOX.search(text, max(domain.start() - 64, 0), domain.start())
        labels = domain[1].split(".")
        # The next sentence may follow the stop with no space. And `logo@2x.png` has no domain at all.
        while len(labels) > 1 and not has_known_suffix(".".join(labels)):
            labels.pop()
        if mailbox and len(labels) > 1:
            yield Contact(mailbox.start(), domain.start(1) + len(".".join(labels)), EMAIL)


@stage
def _is_digit(first: int, second: int) -> bool:
    """Of a byte and the next, or of vectors of them: ASCII, Arabic-Indic and Persian digits."""
    arabic = (first == 0xD9) & (second >= 0xA0) & (second <= 0xA9)
    return (first >= 0x30) & (first <= 0x39) | arabic | (first == 0xDB) & (second >= 0xB0) & (second <= 0xB9)


@stage
def _may_hold_contact(data: np.ndarray, start: int, stop: int) -> bool:
    digits, last = 0, start
    for i in range(start, stop, LANES):
        lanes = u64(0)
        if i + LANES < len(data):
            first = load(data, i)
            lanes = to_bitmask(_is_digit(first, load(data, i + 1)) | (first == 0x40))
        else:
            for j in range(i, stop):
                notable = _is_digit(data[j], data[min(j + 1, stop - 1)]) | (data[j] == 0x40)
                lanes |= u64(notable) << u64(j - i)
        while lanes:
            place, lanes = i + trailing_zeros(lanes), lanes & lanes - u64(1)
            digits, last = digits + 1 if place - last <= _STEP else 1, place
            if place < stop and (digits >= FEWEST_DIGITS or data[place] == 0x40):
                return True
    return False


@entry
def _screen(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, named: np.ndarray) -> None:
    for row in range(len(starts)):
        named[row] = _may_hold_contact(data, starts[row], stops[row])
