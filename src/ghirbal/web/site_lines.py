"""How many other pages of its site have each line of a page: the three steps of a whole-corpus stage.

A page is compared with a sample of its site, which is the `SAMPLE` pages of lowest *identity*. That is a hash
of a page's title and its longest line, so copies of one article count once, whatever stands round them, and
the sample does not depend on the order of the input.
"""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ghirbal.kernels.compiled import entry, i64, stage, u8, u32, u64, unsigned
from ghirbal.kernels.vectors import load_number
from ghirbal.web.lines import Lines

if TYPE_CHECKING:
    from ghirbal.web.sites import Names

# What a template repeats is on most of any 64 pages. The model was trained on sites of up to this many.
SAMPLE = 64
# Records have one size, so a page's lines travel in parts of this many.
PART = 16
# A key covers a line's length, its last 8 bytes and this many from its start.
_KEYED_BYTES = 128
_MULTIPLIER = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio, as in Fibonacci hashing.
PAGES = np.dtype([("site", "<u8"), ("id", "<i8"), ("identity", "<u4")])
PARTS = np.dtype([*PAGES.descr, ("lines", "<u2"), ("first", "<u2"), ("keys", "<u4", PART)])
ANSWERS = np.dtype(
    [("id", "<i8"), ("lines", "<u2"), ("first", "<u2"), ("pages", "u1"), ("repeats", "u1", PART)]
)
_COUNTED = np.dtype([("key", "<u4"), ("page", "<u4"), ("count", "<u4")])


class SiteEvidence(NamedTuple):
    """For each line: how many other pages it was compared with, and how many of those have it."""

    pages: np.ndarray
    repeats: np.ndarray


def site_keys(names: list[str]) -> np.ndarray:
    return np.frombuffer(b"".join(blake2b(name.encode(), digest_size=8).digest() for name in names), "<u8")


def summarise(lines: Lines, sites: "Names", ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `PAGES` and the `PARTS` of the pages that have a site and more than one line."""
    sizes = np.diff(lines.firsts)
    rows = np.flatnonzero(np.array(list(map(bool, sites.names)), bool)[sites.codes] & (sizes > 1))
    pages, parts = np.zeros(len(rows), PAGES), np.zeros((-(-sizes[rows] // PART)).sum(), PARTS)
    pages["site"], pages["id"] = site_keys(sites.names)[sites.codes[rows]], ids[rows]
    _summarise(*lines, rows, pages, parts)
    return pages, parts


def reduce(pages: np.ndarray, parts: Callable[[], Iterable[np.ndarray]]) -> Iterator[np.ndarray]:
    """The `ANSWERS` for whole sites. `parts` is read twice, and only the sample's are held in memory."""
    sample = _sample(pages)
    sites, sizes = np.unique(sample["site"], return_counts=True)
    if not len(sites):
        return
    highest, ids = sample["identity"][sizes.cumsum() - 1], np.sort(sample["id"])
    sampled = np.concatenate([_taken(some, _places(ids, some["id"]) >= 0) for some in parts()])
    # Each site has its own table, which stays in cache while the site is counted. It is under 4/5 full.
    owners = _places(sites, sampled["site"])
    tables = np.append(0, (np.bincount(owners, minlength=len(sites)) * (PART * 5 // 4) + 1).cumsum())
    counted, order = np.zeros(tables[-1], _COUNTED), np.argsort(owners, kind="stable")
    _count(sampled, order, owners, _places(ids, sampled["id"]), tables, counted)
    for some in parts():
        places = _places(sites, some["site"])
        some, places = _taken(some, places >= 0), places[places >= 0]
        answers = np.zeros(len(some), ANSWERS)
        _answer(some, some["identity"] <= highest[places], places, sizes, tables, counted, answers)
        yield answers


def evidence(answers: np.ndarray, lines: Lines, ids: np.ndarray) -> SiteEvidence:
    """`answers` are sorted by id. A page has none if its site has no other, or a repair changed its lines."""
    found = SiteEvidence(np.zeros(len(lines.starts), np.uint8), np.zeros(len(lines.starts), np.uint8))
    if len(ids):
        _spread(answers, ids, lines.firsts, *found)
    return found


def _sample(pages: np.ndarray) -> np.ndarray:
    """By site and identity, the first copy of each page in the sample of a site that has several."""
    pages = _taken(pages, np.lexsort([pages["id"], pages["identity"], pages["site"]]))
    new_site, new_page = (np.append(True, pages[key][1:] != pages[key][:-1]) for key in ("site", "identity"))
    distinct = (new_site | new_page)[: len(pages)]
    pages, firsts = _taken(pages, distinct), np.flatnonzero(new_site[: len(pages)][distinct])
    sizes = np.diff(firsts, append=len(pages))
    return _taken(pages, (np.arange(len(pages)) - firsts.repeat(sizes) < SAMPLE) & (sizes > 1).repeat(sizes))


def _taken(records: np.ndarray, which: np.ndarray) -> np.ndarray:
    # As plain bytes, records are copied several times as fast as field by field.
    return records.view(f"V{records.itemsize}")[which].view(records.dtype)


def _places(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each is in `ordered`, or -1."""
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


@stage
def _mixed(key: int, value: int) -> int:
    product = (u64(key) ^ u64(value)) * u64(_MULTIPLIER)
    return product ^ product >> u64(32)


@stage
def _key(data: np.ndarray, start: int, stop: int) -> int:
    key = _mixed(0, stop - start)
    if stop - start < 8:
        for i in range(start, stop):
            key = _mixed(key, data[unsigned(i)])
        return key
    for i in range(start, min(stop - 8, start + _KEYED_BYTES), 8):
        key = _mixed(key, load_number(data, i, u64))
    return _mixed(key, load_number(data, stop - 8, u64))


@stage
def _key_without_digits(data: np.ndarray, start: int, stop: int) -> int:
    """Copies of a page differ in their clocks and counters. An Arabic-Indic digit ends in A0 to A9."""
    key = u64(0)
    for i in range(start, min(stop, start + 200)):
        byte, before = data[unsigned(i)], data[unsigned(max(i - 1, start))]
        if not (0x30 <= byte <= 0x39 or byte == 0xD9 or (before == 0xD9 and 0xA0 <= byte <= 0xA9)):
            key = key * u64(257) + u64(byte)
    return key


@entry
def _summarise(
    data: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    rows: np.ndarray,
    pages: np.ndarray,
    parts: np.ndarray,
) -> None:
    done = 0
    for place in range(len(rows)):
        page, first, end = pages[place], firsts[rows[place]], firsts[rows[place] + 1]
        longest = first + 1
        for line in range(first + 1, end):
            if stops[line] - starts[line] > stops[longest] - starts[longest]:
                longest = line
        title = _key_without_digits(data, starts[first], stops[first])
        page.identity = _mixed(title, u32(_key(data, starts[longest], stops[longest])))
        for start in range(first, end, PART):
            part, done = parts[done], done + 1
            part.site, part.id, part.identity = page.site, page.id, page.identity
            part.lines, part.first = end - first, start - first
            for line in range(start, min(start + PART, end)):
                part["keys"][line - start] = _key(data, starts[line], stops[line])


@stage
def _slot(counted: np.ndarray, key: int) -> int:
    """Where a key is in a table with linear probing, or the empty slot for it."""
    slot = i64(u64(key) * u64(len(counted)) >> u64(32))
    while counted[slot].count and counted[slot].key != key:
        slot = slot + 1 if slot + 1 < len(counted) else 0
    return slot


@entry
def _count(
    parts: np.ndarray,
    order: np.ndarray,
    sites: np.ndarray,
    pages: np.ndarray,
    tables: np.ndarray,
    counted: np.ndarray,
) -> None:
    """A page's parts stand together, so a line that it has twice is counted once."""
    for place in order:
        part, table = parts[place], counted[tables[sites[place]] : tables[sites[place] + 1]]
        for line in range(min(PART, part.lines - part.first)):
            key = part["keys"][line]
            found = table[_slot(table, key)]
            found.count += found.count == 0 or found.page != pages[place]
            found.key, found.page = key, pages[place]


@entry
def _answer(
    parts: np.ndarray,
    sampled: np.ndarray,
    sites: np.ndarray,
    sizes: np.ndarray,
    tables: np.ndarray,
    counted: np.ndarray,
    answers: np.ndarray,
) -> None:
    for place in range(len(parts)):
        part, answer, own = parts[place], answers[place], u8(sampled[place])
        answer.id, answer.lines, answer.first = part.id, part.lines, part.first
        answer.pages, table = (
            sizes[sites[place]] - own,
            counted[tables[sites[place]] : tables[sites[place] + 1]],
        )
        for line in range(min(PART, part.lines - part.first)):
            count = table[_slot(table, part["keys"][line])].count
            answer.repeats[line] = max(count, own) - own


@stage
def _first_answer(answers: np.ndarray, page_id: int) -> int:
    low, high = 0, len(answers)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if answers[middle].id < page_id else (low, middle)
    return low


@entry
def _spread(
    answers: np.ndarray, ids: np.ndarray, firsts: np.ndarray, pages: np.ndarray, repeats: np.ndarray
) -> None:
    for page in range(len(ids)):
        for place in range(_first_answer(answers, ids[page]), len(answers)):
            answer = answers[place]
            if answer.id != ids[page] or answer.lines != firsts[page + 1] - firsts[page]:
                break
            for line in range(min(PART, answer.lines - answer.first)):
                pages[firsts[page] + answer.first + line] = answer.pages
                repeats[firsts[page] + answer.first + line] = answer.repeats[line]
