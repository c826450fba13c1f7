"""The edits that are made only when asked for: boilerplate lines are removed, and contacts masked."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.web import boilerplate, lines
from ghirbal.web.boilerplate import Boilerplate, Site
from ghirbal.web.lines import Lines

_LATIN_OR_DIGIT, _LETTER_OR_DIGIT = re.compile(r"[A-Za-z\d]"), re.compile(r"[^\W_]")
_QUOTED_CONTACT = re.compile(r"\S*(?:[@\N{FULLWIDTH COMMERCIAL AT}\u20e3]|\d{5}|[(\[{<](?i:at|dot)\b)\S*")


class Passage(NamedTuple):
    """Lines in a row, all of which were kept or removed."""

    text: str
    removed: bool


class Runs(NamedTuple):
    """Run `r` is the lines `firsts[r]:stops[r]` of the page `rows[r]`, blank ones not counted."""

    rows: np.ndarray
    firsts: np.ndarray
    stops: np.ndarray


class Removal(NamedTuple):
    lines: Lines
    removed: np.ndarray  # For each line.
    sizes: np.ndarray  # `boilerplate.SIZES` for each page.

    @classmethod
    def of(cls, pages: Lines, runs: Runs, sizes: np.ndarray) -> "Removal":
        # A file that changed between two passes is refused at its end. Till then, runs stay in their pages.
        origins, ends = pages.firsts[runs.rows], pages.firsts[runs.rows + 1]
        edges = np.sort(np.minimum(np.array([origins + runs.firsts, origins + runs.stops]), ends), axis=None)
        lengths = np.diff(edges, prepend=0, append=len(pages.starts))
        return cls(pages, np.repeat(np.arange(len(lengths)) % 2 == 1, lengths), sizes)

    def runs(self) -> Runs:
        """Of the removed lines, in order."""
        firsts = self.lines.firsts
        is_edge = np.diff(self.removed, prepend=False, append=False)
        is_edge[firsts] = True
        edges = np.flatnonzero(is_edge)
        gone = np.flatnonzero(self.removed[edges[:-1]])
        rows = np.searchsorted(firsts, edges[gone], "right") - 1
        return Runs(rows, edges[gone] - firsts[rows], edges[gone + 1] - firsts[rows])


class KnownEdits(NamedTuple):
    """What an earlier pass over the same pages found."""

    removed: Runs
    sizes: np.ndarray
    masked: np.ndarray  # The rows that may have contacts.

    @classmethod
    def masking(cls, rows: np.ndarray) -> "KnownEdits":
        """For texts that lose no lines."""
        return cls(Runs(*np.zeros((3, 0), int)), np.zeros(0, boilerplate.SIZES), rows)


@dataclass(frozen=True)
class Edited:
    whole: Utf8  # The pages before these edits, but after repair.
    rows: Utf8  # What is left of them.
    removal: Removal | None
    contacts: dict[int, list[tuple[str, str]]]  # By row: each value that was masked, and its placeholder.
    masks: bool

    @cached_property
    def removed_lines(self) -> np.ndarray:
        """How many, for each row."""
        return (
            self.removal.sizes["boilerplate_lines"]
            if self.removal
            else np.zeros(len(self.rows.starts), np.int64)
        )

    def changed(self, repaired: Iterable[int]) -> np.ndarray:
        """Which rows differ from the stored ones."""
        changed = self.removed_lines > 0
        changed[[*repaired, *self.contacts]] = True
        return changed

    def text(self, row: int) -> str:
        return self.rows.row(row).decode(errors="replace")

    def passages(self, row: int) -> list[Passage]:
        """A page as it was, cut where removal starts and stops, with nothing masked."""
        if self.removal is None or not self.removed_lines[row]:
            return [Passage(self.whole.row(row).decode(errors="replace"), False)]
        found, removed, _ = self.removal
        first, end = found.firsts[row : row + 2]
        edges = np.array([first, *first + 1 + np.flatnonzero(np.diff(removed[first:end])), end])
        texts = Utf8(found.data, found.starts[edges[:-1]], found.stops[edges[1:] - 1])
        gone = enumerate(removed[edges[:-1]].tolist())
        return [Passage(texts.row(place).decode(errors="replace"), is_gone) for place, is_gone in gone]

    def removed_passages(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray, Utf8]:
        """For each run that those rows lost: its row, its first line's number in the page, and its text."""
        assert self.removal
        found, runs = self.removal.lines, self.removal.runs()
        rows, firsts, stops = (values[np.isin(runs.rows, wanted)] for values in runs)
        origins = found.firsts[rows]
        texts = Utf8(found.data, found.starts[origins + firsts], found.stops[origins + stops - 1])
        # Blank lines have numbers too, so the breaks are counted from each run back to the one before.
        opening = np.searchsorted(rows, rows)
        since = np.where(opening == np.arange(len(rows)), self.whole.starts[rows], np.roll(texts.starts, 1))
        breaks = np.append(0, lines.count_breaks(Utf8(found.data, since, texts.starts)).cumsum())
        return rows, breaks[1:] - breaks[opening], texts

    def shown(self, row: int, text: str) -> str:
        """Any part of a page, as a report may show it."""
        if not self.masks:
            return text
        from ghirbal.web.mask import masked_part

        return masked_part(text, self.contacts.get(row, []))

    def shown_damaged(self, row: int, text: str) -> str:
        """Likewise for an excerpt that may be cut anywhere, or be too damaged for a contact to be known.

        Where the page has one, no digit or Latin letter is shown, and no letter at all if an address has
        others. Each character keeps its place.
        """
        if not self.masks:
            return text
        from ghirbal.web.mask import EMAIL, contacts

        page = self.whole.row(row).decode(errors="replace")
        found = [(page[start:end], kind) for start, end, kind in contacts(page)] + self.contacts.get(row, [])
        if any(kind == EMAIL and not value.isascii() for value, kind in found):
            return _LETTER_OR_DIGIT.sub("•", text)
        return _LATIN_OR_DIGIT.sub("•", text) if found else text

    def shown_evidence(self, row: int, sentence: str) -> str:
        """Likewise for a sentence of ours that may quote a word of the page."""
        return _QUOTED_CONTACT.sub(lambda word: self.shown_damaged(row, word[0]), sentence)


def edit(
    stored: Utf8,
    repaired: Mapping[int, str],
    *,
    remove: bool,
    mask: bool,
    site: Site | None = None,
    known: KnownEdits | Boilerplate | None = None,
) -> Edited:
    """`known` is what an earlier pass found, or the boilerplate of the pages as they are `stored`."""
    rows = whole = patched(stored, repaired)
    removal = _removal(whole, list(repaired), site, known) if remove else None
    if removal and removal.removed.any():
        rows = lines.without(whole, removal.lines, removal.removed)
    values: dict[int, list[tuple[str, str]]] = {}
    if mask:
        from ghirbal.web.mask import contacts_left, masked, suspects

        texts = {}
        for row in suspects(rows, known.masked if isinstance(known, KnownEdits) else None):
            text = rows.row(row).decode(errors="replace")
            if some := contacts_left(text, whole.row(row)):
                texts[row], values[row] = masked(text, some), [(text[a:b], kind) for a, b, kind in some]
        rows = patched(rows, texts)
    return Edited(whole, rows, removal, values, mask)


def _removal(
    pages: Utf8, repaired: list[int], site: Site | None, known: KnownEdits | Boilerplate | None
) -> Removal:
    if isinstance(known, KnownEdits):
        return Removal.of(lines.split(pages), known.removed, known.sizes)
    found = boilerplate.revised(known, pages, repaired, site) if known else boilerplate.find(pages, site)
    return Removal(found.lines, found.removed, found.sizes())


def new_texts(
    repairs: Mapping[int, tuple[str, Any]], edited: Edited | None, among: np.ndarray
) -> dict[int, str]:
    """What to write in place of those of the masked rows that were repaired or edited."""
    if edited is None:
        return {row: text for row, (text, _) in repairs.items() if among[row]}
    return {row: edited.text(row) for row in np.flatnonzero(edited.changed(repairs) & among).tolist()}


def patched(rows: Utf8, texts: Mapping[int, str]) -> Utf8:
    """The rows, with those texts in place of theirs."""
    if not texts:
        return rows
    # A batch may be a small slice of a large buffer.
    low, high, new = rows.starts.min(), rows.stops.max(), arrays.encode(list(texts.values()))
    data, starts, stops = np.concatenate([rows.data[low:high], new.data]), rows.starts - low, rows.stops - low
    starts[list(texts)], stops[list(texts)] = new.starts + high - low, new.stops + high - low
    data.flags.writeable = False  # As `arrays.utf8` gives it.
    return Utf8(data, starts, stops)
