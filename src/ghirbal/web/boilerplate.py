"""Which lines of a page are boilerplate: menus, share buttons, teasers, forms and footers."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal.arrays import Utf8
from ghirbal.web import features, network, site_lines
from ghirbal.web.lines import Lines, count_byte, split

SIZES = np.dtype([(name, np.int64) for name in ("article_words", "boilerplate_words", "boilerplate_lines")])
# The plainest reference pages have 9 lines, 4 of them a menu's, each under about 16 letters.
_FEWEST_LINES, _FEWEST_MENU_ITEMS, _MENU_ITEM = 8, 3, 32
# Log odds of one in eight.
_SURE = -2


class Site(NamedTuple):
    """What the addresses of some pages, and their sites' other pages, show."""

    addresses: pa.Array | pa.ChunkedArray
    ids: np.ndarray
    answers: np.ndarray  # From `site_lines.reduce`, sorted by id. They may cover other pages too.


class Boilerplate(NamedTuple):
    lines: Lines
    odds: np.ndarray  # For each line, the log odds that it belongs to the article.
    words: np.ndarray  # For each line, roughly.

    @property
    def removed(self) -> np.ndarray:
        # Training weighs a lost line of text above a kept line of furniture, so even odds lean to keeping.
        return self.odds < 0

    def sizes(self, below: float = 0) -> np.ndarray:
        """`SIZES` for each page, where boilerplate is the lines with odds below that."""
        sizes, removed = np.zeros(len(self.lines.firsts) - 1, SIZES), self.odds < below
        for name, values in zip(
            SIZES.names or (), (self.words * ~removed, self.words * removed, removed), strict=True
        ):
            sizes[name] = self.lines.sums(values)
        return sizes


def find(pages: Utf8, site: Site | None = None, model: network.Network | None = None) -> Boilerplate:
    """`model` stands in for the shipped one, as cross-validation needs."""
    lines = split(pages)
    counts = features.measure(lines)
    if site is not None:
        from ghirbal.web.sites import look_like_indexes  # `default` has no use for the suffix list.

        counts[:, features.INDEX_ADDRESS] = look_like_indexes(site.addresses).repeat(np.diff(lines.firsts))
        features.add_site(counts, *site_lines.evidence(site.answers, lines, site.ids))
    odds = (model or network.builtin()).odds(counts, lines.firsts)
    # A text of one line has no neighbours to judge it by, and may be a whole page that lost its breaks.
    sizes = np.diff(lines.firsts)
    odds[((sizes == 1) | ~_is_web_page(lines, counts, odds)).repeat(sizes)] = np.inf
    return Boilerplate(lines, odds, features.words_of(counts, lines))


def _is_web_page(lines: Lines, counts: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Whether there is more to go on than the shape of the lines, which short verses share with a menu.

    Of the lines that the model is sure of, two must have a word of the web's, or one be repeated by the site.
    """
    sure = np.flatnonzero(odds < _SURE)
    found, evidence = counts.take(sure, axis=0), np.zeros(len(odds), np.int8)
    repeated = (found[:, features.SITE_REPEATS] >= 2) & (found[:, features.SITE_SHARE] >= 8)
    evidence[sure] = np.where(repeated, 2, features.web_words(found) > 0)
    return lines.sums(evidence) >= 2


def surveyed(pages: Utf8, model: network.Network | None = None) -> np.ndarray:
    """For a run that removes nothing: `Boilerplate.sizes` with the benefit of every doubt.

    Only a text with the short lines of a menu is looked at, so that extracted documents cost next to nothing.
    """
    sizes = np.zeros(len(pages.starts), SIZES)
    rows = np.flatnonzero(count_byte(pages, "\n") >= _FEWEST_LINES - 1)
    if len(rows):
        lines = split(Utf8(pages.data, pages.starts[rows], pages.stops[rows]))
        rows = rows[lines.sums(lines.stops - lines.starts < _MENU_ITEM) >= _FEWEST_MENU_ITEMS]
    if len(rows):
        sizes[rows] = find(Utf8(pages.data, pages.starts[rows], pages.stops[rows]), None, model).sizes(_SURE)
    return sizes
