"""Which lines of a page are boilerplate: menus, share buttons, teasers, forms and footers."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry
from ghirbal.web import amounts, entities, features, network, no_article, site_lines
from ghirbal.web.characters import SEPARATOR
from ghirbal.web.lines import Lines, count_breaks, split, without

if TYPE_CHECKING:
    from ghirbal.web.sites import Names

SIZES = np.dtype(
    [(name, np.int64) for name in ("article_words", "sure_words", "boilerplate_words", "boilerplate_lines")]
)
# As the filter's `min_words`.
ARTICLE_WORDS = 20
# The plainest reference pages have 9 lines, 4 of them a menu's, each under about 16 letters.
_FEWEST_LINES, _FEWEST_MENU_ITEMS, _MENU_ITEM = 8, 3, 32
# Log odds of one in eight.
_SURE = -2
# For a run that drops whole pages. At -2 it lost a review in short lines, and at -4 it missed many listings.
_BEYOND_DOUBT = -3
# For the prose of a page that has no article. It goes, except where a run gives the benefit of every doubt.
_LIKELY = -1
# Log odds of 55 to one. An article has lines as plain as that, and what is left of a listing seldom has.
# Chosen among 0 to 5 on the cross-validated pages.
_PLAIN_ARTICLE = 4
# Bytes. A longer line may be a paragraph that only looks like furniture because it is damaged.
_LONGEST_MENU_LINE = 200
# A site's signature is on this many other pages, and on this many sixteenths of them. It has about 7 words or
# more, in bytes, since shorter lines are as often headings that the site's texts share.
_SIGNED_PAGES, _SIGNED_SHARE, _SENTENCE = 3, 12, 80
# Lines from a heading down to its article. A byline, a date and a category may stand between.
_TITLE_REACH = 4


@dataclass(frozen=True)
class Site:
    """What the addresses of some pages, and their sites' other pages, show."""

    addresses: pa.Array | pa.ChunkedArray
    ids: np.ndarray
    answers: np.ndarray  # From `site_lines.reduce`, sorted by id. They may cover other pages too.

    @cached_property
    def hosts(self) -> "Names":
        from ghirbal.web.sites import hosts  # `default` has no use for the suffix list.

        return hosts(self.addresses)

    def take(self, rows: np.ndarray) -> "Site":
        addresses = self.addresses.cast(pa.large_string()).take(arrays.from_numpy(rows))
        return Site(addresses, self.ids[rows], self.answers)


class Boilerplate(NamedTuple):
    lines: Lines
    odds: np.ndarray  # For each line, the log odds that it belongs to the article.
    words: np.ndarray  # For each line, roughly.

    @property
    def removed(self) -> np.ndarray:
        # Training weighs a lost line of text above a kept line of furniture, so even odds lean to keeping.
        return self.odds < 0

    def sizes(self, kept_from: float = 0, sure_from: float = _PLAIN_ARTICLE) -> np.ndarray:
        """`SIZES` for each page, with the odds from which a line is the article's, and surely so."""
        sizes, removed = np.zeros(len(self.lines.firsts) - 1, SIZES), self.odds < kept_from
        sizes["article_words"] = self.lines.sums(self.words * ~removed)
        sizes["sure_words"] = self.lines.sums(self.words * (self.odds >= sure_from))
        sizes["boilerplate_words"] = self.lines.sums(self.words * removed)
        sizes["boilerplate_lines"] = self.lines.sums(removed)
        return sizes


def article_words(sizes: np.ndarray) -> np.ndarray:
    """The words that are surely an article's, in each text that is mostly boilerplate. Others have NaN."""
    return np.where(sizes["boilerplate_words"] > sizes["article_words"], sizes["sure_words"], np.nan)


def find(pages: Utf8, site: Site | None = None, model: network.Network | None = None) -> Boilerplate:
    """`model` stands in for the shipped one, as cross-validation needs."""
    stored = split(pages)
    lines, shown = entities.as_shown(stored)
    counts = features.measure(lines)
    if site is not None:
        from ghirbal.web.sites import look_like_indexes  # `default` has no use for the suffix list.

        counts[:, features.INDEX_ADDRESS] = look_like_indexes(site.addresses).repeat(np.diff(lines.firsts))
        evidence = site_lines.evidence(site.answers, stored, site.ids)
        features.add_site(counts, *(some if shown is None else some[shown] for some in evidence))
    odds = (model or network.builtin()).odds(counts, lines.firsts)
    if site is not None:
        odds[_signatures(lines, counts, odds)] = -np.inf
    listed = amounts.items(lines, counts, odds)
    odds[listed] = np.maximum(odds[listed], _PLAIN_ARTICLE)
    odds[_lost_titles(lines, counts, odds)] = 0
    # A text of one line has no neighbours to judge it by, and may be a whole page that lost its breaks.
    sizes, words, kept = np.diff(lines.firsts), features.words_of(counts, lines), odds >= 0
    is_whole = (sizes == 1) | ~_is_web_page(lines, counts, odds)
    is_empty = no_article.listings(lines, counts, kept, words) | no_article.errors(lines, counts, kept, words)
    if is_empty.any():
        odds[is_empty.repeat(sizes) & kept] = _LIKELY
    odds[is_whole.repeat(sizes)] = np.inf
    if shown is not None:  # A blank line goes or stays with the one before it.
        before = shown.cumsum() - 1
        odds, words = odds[before], words[before] * shown
    return Boilerplate(stored, odds, words)


def revised(earlier: Boilerplate, pages: Utf8, changed: list[int], site: Site | None) -> Boilerplate:
    """What `find` gives for pages of which only those rows have changed since it gave `earlier`."""
    if not changed:
        return earlier
    rows, is_changed = np.sort(changed), np.isin(np.arange(len(pages.starts)), changed)
    lines, again = split(pages), find(pages.take(rows), site and site.take(rows))
    old, new = (is_changed.repeat(np.diff(some.firsts)) for some in (earlier.lines, lines))
    odds, words = np.empty(len(new), earlier.odds.dtype), np.empty(len(new), earlier.words.dtype)
    odds[~new], words[~new] = earlier.odds[~old], earlier.words[~old]
    odds[new], words[new] = again.odds, again.words
    return Boilerplate(lines, odds, words)


def _signatures(lines: Lines, counts: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The sentences before or after a page's own text that nearly all of its site has too, formulas aside.

    They read as prose and touch the article, so the model alone takes some for its first or last line.
    """
    repeats, share = counts[:, features.SITE_REPEATS], counts[:, features.SITE_SHARE]
    kept = np.flatnonzero(odds >= _SURE)
    everywhere = (repeats[kept] >= _SIGNED_PAGES) & (share[kept] >= _SIGNED_SHARE)
    own, found = kept[~everywhere & (odds[kept] >= 0)], kept[everywhere]
    found = found[(lines.stops - lines.starts)[found] >= _SENTENCE]
    found = found[counts[found, features.FEATURES.index("formula words")] == 0]
    pages = np.searchsorted(lines.firsts, found, "right") - 1
    first, place, end = (
        np.searchsorted(own, at) for at in (lines.firsts[pages], found, lines.firsts[pages + 1])
    )
    # A copy that was not known for one has next to no text of its own, and loses nothing here.
    sizes = np.concatenate([[0], (lines.stops - lines.starts)[own].cumsum()])
    return found[((place == first) | (place == end)) & (sizes[end] - sizes[first] >= features.PARAGRAPH)]


def _lost_titles(lines: Lines, counts: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The headings just above an article that lacks one, whose words are all in the page's own title.

    A list of recent posts puts such a line on every page of its site, which makes it look like furniture.
    """
    kept = np.flatnonzero(odds >= 0)
    places = np.searchsorted(kept, lines.firsts)
    has_article = places[:-1] < places[1:]
    origins, openings = lines.firsts[:-1][has_article], kept[places[:-1][has_article]]
    # For each page: the article's first line, and then those above it, down to the page's second.
    near = np.maximum(openings[:, None] - np.arange(_TITLE_REACH + 1), origins[:, None])
    found = counts[near]
    shared, own = found[..., features.TITLE], found[..., features.FEATURES.index("other words")]
    is_title = (shared >= 2) & (shared == own) & (found[..., SEPARATOR] == 0) & (near > origins[:, None])
    nearest = is_title.argmax(axis=1)
    return near[np.arange(len(near)), nearest][nearest > 0]


def _is_web_page(lines: Lines, counts: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Whether there is more to go on than the shape of the lines, which short verses share with a menu.

    Of the lines that the model is sure of, two must have a word of the web's, or one be repeated by the site.
    """
    found = np.empty(len(lines.firsts) - 1, bool)
    _find_web_pages(lines.firsts, counts, odds, found)
    return found


@entry
def _find_web_pages(firsts: np.ndarray, counts: np.ndarray, odds: np.ndarray, found: np.ndarray) -> None:
    for page in range(len(found)):
        line, evidence = firsts[page], 0
        while line < firsts[page + 1] and evidence < 2:
            if odds[line] < _SURE:
                evidence += 2 * features.is_repeated(counts[line]) + features.has_web_words(counts[line])
            line += 1
        found[page] = evidence >= 2


def without_menus(pages: Utf8, found: Boilerplate) -> tuple[Utf8, np.ndarray]:
    """The pages less their short lines of sure boilerplate, and which pages plainly have an article."""
    short = found.lines.stops - found.lines.starts < _LONGEST_MENU_LINE
    sure_words = found.lines.sums(found.words * (found.odds >= _PLAIN_ARTICLE))
    return without(pages, found.lines, short & (found.odds < _SURE)), sure_words >= ARTICLE_WORDS


def surveyed(pages: Utf8, model: network.Network | None = None) -> np.ndarray:
    """For a run that removes nothing: `Boilerplate.sizes` with the benefit of every doubt.

    Only a text with the short lines of a menu is looked at, so that extracted documents cost next to nothing.
    """
    sizes = np.zeros(len(pages.starts), SIZES)
    rows = np.flatnonzero(count_breaks(pages) >= _FEWEST_LINES - 1)
    if len(rows):
        lines = split(pages.take(rows))
        rows = rows[lines.sums(lines.stops - lines.starts < _MENU_ITEM) >= _FEWEST_MENU_ITEMS]
    if len(rows):
        sizes[rows] = find(pages.take(rows), None, model).sizes(_BEYOND_DOUBT, _BEYOND_DOUBT)
    return sizes
