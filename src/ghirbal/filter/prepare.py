"""Texts as they will be judged and written: repaired, and edited where the settings ask for it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.filter.counters import Counts
from ghirbal.kernels.validity import decodable
from ghirbal.screen import Found, examine, screen
from ghirbal.web import boilerplate
from ghirbal.web.boilerplate import Boilerplate, Site
from ghirbal.web.edit import Edited, KnownEdits, edit

if TYPE_CHECKING:
    from ghirbal.filter.settings import Settings


class Known(NamedTuple):
    """What an earlier pass found in the same rows, which need not be searched for again."""

    settled: np.ndarray  # The rows that need not be examined.
    edits: KnownEdits
    found: Found  # In those rows.
    counted: tuple[np.ndarray, Counts] | None = None  # Some rows, and what the kernel counted in them.


class Prepared(NamedTuple):
    texts: Utf8
    pending: dict[int, str]  # The repaired texts that `texts` does not hold.
    found: Found
    repairs: Found  # The part of `found` whose text changed.
    undecodable: list[int]  # As they came. They are looked for only where texts are repaired or lose lines.
    edited: Edited | None


def prepare(
    rows: Utf8, settings: Settings, site: Site | None = None, joined: bool = False, known: Known | None = None
) -> Prepared:
    remove = settings.remove_boilerplate and not joined
    as_stored = None
    if not settings.repairs:
        found, repairs, undecodable = Found(), Found(), screen(rows).undecodable if remove else []
    elif known:
        found, _, undecodable, repairs = examine(rows.without(known.settled.tolist()))
        changed = (
            row for row, (text, _) in known.found.items() if text != rows.row(row).decode(errors="replace")
        )
        found, repairs = known.found | found, {row: known.found[row] for row in changed} | repairs
    else:
        as_stored = boilerplate.find(rows, site) if remove else None
        sound = _sound_but_for_menus(rows, as_stored) if as_stored else []
        found, _, undecodable, repairs = examine(rows.without(sound))
    pending = {row: text for row, (text, _) in repairs.items()}
    if not (remove or settings.mask):
        return Prepared(rows, pending, found, repairs, undecodable, None)
    edited = edit(
        rows, pending, remove=remove, mask=settings.mask, site=site, known=known.edits if known else as_stored
    )
    return Prepared(edited.rows, {}, found, repairs, undecodable, edited)


def _sound_but_for_menus(pages: Utf8, found: Boilerplate) -> list[int]:
    """The articles with no sign of damage outside short lines that will go, such as two glued links.

    A template has such signs on each of its pages, and reading those pages took most of a run.
    """
    left, sound = boilerplate.without_menus(pages, found)
    sound[list(screen(left)[0])] = False
    return np.flatnonzero(sound & decodable(*pages)).tolist()
