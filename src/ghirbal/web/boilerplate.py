"""Which lines of a page are boilerplate: menus, share buttons, teasers, forms and footers."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal.arrays import Utf8
from ghirbal.web import features, network, site_lines
from ghirbal.web.lines import Lines, split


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
    odds[lines.firsts[:-1][np.diff(lines.firsts) == 1]] = np.inf
    return Boilerplate(lines, odds, features.words_of(counts, lines))
