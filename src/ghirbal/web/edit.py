"""The edits that are made only when asked for: boilerplate lines are removed, and contacts masked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.web import boilerplate, lines
from ghirbal.web.boilerplate import Boilerplate, Site

_CONTACT_CHARACTER = re.compile(r"[A-Za-z\d]")
_QUOTED_CONTACT = re.compile(r"\S*(?:@|\d{5})\S*")
_FIGURE = re.compile(r"\d(?:[ .-]?\d)+")


class Passage(NamedTuple):
    """Lines in a row, all of which were kept or removed."""

    line: int  # The number of the first in its page, from 0, blank lines included.
    text: str
    removed: bool


@dataclass(frozen=True)
class Edited:
    whole: Utf8  # The pages before these edits, but after repair.
    rows: Utf8  # What is left of them.
    boilerplate: Boilerplate | None
    contacts: dict[int, list[tuple[str, str]]]  # By row: each value that was masked, and its placeholder.
    masks: bool

    @cached_property
    def removed_lines(self) -> np.ndarray:
        """How many, for each row."""
        found = self.boilerplate
        return found.lines.sums(found.removed) if found else np.zeros(len(self.rows.starts), np.int64)

    def text(self, row: int) -> str:
        return self.rows.row(row).decode(errors="replace")

    def passages(self, row: int, *, kept: bool = True) -> list[Passage]:
        """A page as it was, cut where removal starts and stops, with nothing masked."""
        page = self.whole.row(row)
        if self.boilerplate is None or not self.removed_lines[row]:
            return [Passage(0, page.decode(errors="replace"), False)] * kept
        firsts, runs = self._runs
        passages, line, counted = [], 0, 0
        for start, stop, removed in runs[firsts[row] : firsts[row + 1]]:
            if removed or kept:
                line, counted = line + page.count(b"\n", counted, start), start
                passages.append(Passage(line, page[start:stop].decode(errors="replace"), bool(removed)))
        return passages

    def shown(self, row: int, text: str) -> str:
        """Any part of a page, as a report may show it."""
        if not self.masks:
            return text
        from ghirbal.web.mask import masked

        # A number may be known for one only by a label that this part lacks.
        values = dict(self.contacts.get(row, []))
        return _FIGURE.sub(lambda found: values.get(found[0], found[0]), masked(text))

    def shown_damaged(self, row: int, text: str) -> str:
        """Likewise for an excerpt that may be cut anywhere, or be too damaged for a contact to be known.

        Where the page has one, no digit or Latin letter is shown. Each character keeps its place.
        """
        if self.masks and self.shown(row, page := self.whole.row(row).decode(errors="replace")) != page:
            return _CONTACT_CHARACTER.sub("•", text)
        return text

    def shown_evidence(self, row: int, sentence: str) -> str:
        """Likewise for a sentence of ours that may quote a word of the page."""
        return _QUOTED_CONTACT.sub(lambda word: self.shown_damaged(row, word[0]), sentence)

    @cached_property
    def _runs(self) -> tuple[list[int], list[list[int]]]:
        """Each page's first run, and each run's start and stop in its page and whether it was removed."""
        assert self.boilerplate
        found, removed = self.boilerplate.lines, self.boilerplate.removed
        is_edge = np.diff(removed, prepend=False, append=False)
        is_edge[found.firsts] = True
        edges = np.flatnonzero(is_edge)
        firsts = np.searchsorted(edges, found.firsts)
        origins = self.whole.starts.repeat(np.diff(firsts))
        runs = [found.starts[edges[:-1]] - origins, found.stops[edges[1:] - 1] - origins, removed[edges[:-1]]]
        return firsts.tolist(), np.column_stack(runs).tolist()


def edit(
    stored: Utf8, repaired: Mapping[int, str], *, remove: bool, mask: bool, site: Site | None = None
) -> Edited:
    rows = whole = _patched(stored, repaired)
    found = boilerplate.find(whole, site) if remove else None
    if found is not None and found.removed.any():
        rows = lines.without(whole, found.lines, found.removed)
    values: dict[int, list[tuple[str, str]]] = {}
    if mask:
        from ghirbal.web.mask import Contact, apart, contacts, masked, suspects

        texts = {}
        for row in suspects(rows):
            some = contacts(text := rows.row(row).decode(errors="replace"))
            page = whole.row(row).decode(errors="replace")
            if page != text:  # A number's label may have been on a line that was removed.
                known = {page[start:end]: kind for start, end, kind in contacts(page)}
                again = (one for one in _FIGURE.finditer(text) if one[0] in known)
                some = apart([*some, *(Contact(*one.span(), known[one[0]]) for one in again)])
            if some:
                texts[row], values[row] = masked(text, some), [(text[a:b], kind) for a, b, kind in some]
        rows = _patched(rows, texts)
    return Edited(whole, rows, found, values, mask)


def new_texts(
    repairs: Mapping[int, tuple[str, Any]], edited: Edited | None, among: np.ndarray
) -> dict[int, str]:
    """What to write in place of those of the masked rows that were repaired or edited."""
    if edited is None:
        return {row: text for row, (text, _) in repairs.items() if among[row]}
    changed = edited.removed_lines > 0
    changed[[*repairs, *edited.contacts]] = True
    return {row: edited.text(row) for row in np.flatnonzero(changed & among).tolist()}


def _patched(rows: Utf8, texts: Mapping[int, str]) -> Utf8:
    if not texts:
        return rows
    # A batch may be a small slice of a large buffer.
    low, high, new = rows.starts.min(), rows.stops.max(), arrays.encode(list(texts.values()))
    data, starts, stops = np.concatenate([rows.data[low:high], new.data]), rows.starts - low, rows.stops - low
    starts[list(texts)], stops[list(texts)] = new.starts + high - low, new.stops + high - low
    data.flags.writeable = False  # As `arrays.utf8` gives it.
    return Utf8(data, starts, stops)
