"""Texts as they will be judged and written: repaired, and edited where the settings ask for it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.screen import Found, examine, screen
from ghirbal.web import boilerplate
from ghirbal.web.boilerplate import Site
from ghirbal.web.edit import Edited, KnownEdits, edit

if TYPE_CHECKING:
    from ghirbal.filter.settings import Settings


class Known(NamedTuple):
    """What an earlier pass found in the same rows, which need not be searched for again."""

    sound: np.ndarray  # The rows that have no finding, and are valid UTF-8.
    edits: KnownEdits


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
    if not settings.repairs:
        found, repairs, undecodable = Found(), Found(), screen(rows).undecodable if remove else []
    elif known:
        found, _, undecodable, repairs = examine(rows.without(known.sound.tolist()))
    else:
        spare = partial(_suspect_for_a_menu, rows, site) if remove else None
        found, _, undecodable, repairs = examine(rows, spare)
    pending = {row: text for row, (text, _) in repairs.items()}
    if not (remove or settings.mask):
        return Prepared(rows, pending, found, repairs, undecodable, None)
    edited = edit(rows, pending, remove=remove, mask=settings.mask, site=site, known=known and known.edits)
    return Prepared(edited.rows, {}, found, repairs, undecodable, edited)


def _suspect_for_a_menu(pages: Utf8, site: Site | None, suspects: list[int]) -> list[int]:
    """Those whose signs of damage are all in short lines that will go, such as two glued links.

    A template has them on each of its pages, and reading those pages took most of a run.
    """
    rows = np.array(suspects)
    left, has_article = boilerplate.without_menus(pages.take(rows), site and site.take(rows))
    has_article[list(screen(left)[0])] = False
    return rows[has_article].tolist()
