"""A site as a mixture of sound pages and bad ones, in a share that its pages reveal.

Each page falls in one of a few classes by its own score. A hypothesis about a site is its share of bad pages,
and how each kind spreads over the classes: publishers differ, so a native site may write much as translators
do. Bayes' rule weighs every hypothesis on a grid, and gives each page its chance of being bad.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

# A share of bad pages, and the share of sites that are taken to have it. Most sites are all of one kind.
_NONE, _NEARLY_ALL = 0.0, 0.99
_MIXED = {0.1: 0.03, 0.25: 0.02, 0.4: 0.02, 0.6: 0.015, 0.8: 0.015}
_SHARES = {_NONE: 0.75, **_MIXED, _NEARLY_ALL: 0.15}
# Pages are not independent, and the model is rough, so no site counts as more evidence than this many.
MOST_PAGES = 50


class Sorts(NamedTuple):
    """The ways in which pages of one kind may score: a row of class probabilities each, and its prior."""

    classes: np.ndarray
    prior: np.ndarray

    def pooled(self) -> "Sorts":
        return Sorts((self.prior @ self.classes)[None], np.ones(1))


class Sites(NamedTuple):
    """The sites that have one share of bad pages, with their prior weight."""

    share: float
    prior: float
    sound: Sorts
    bad: Sorts


@dataclass(frozen=True, eq=False)
class Mixture:
    sites: Sequence[Sites]

    @property
    def classes(self) -> int:
        return self.sites[0].sound.classes.shape[1]

    def chances(self, pages: np.ndarray) -> np.ndarray:
        """From the number of pages by site and class, the chance that such a page is bad."""
        log_prior, log_likelihood, bad = self._hypotheses
        weight = MOST_PAGES / np.maximum(pages.sum(axis=1, keepdims=True), MOST_PAGES)
        log_posterior = log_prior + (weight * pages) @ log_likelihood.T
        posterior = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
        return posterior @ bad / posterior.sum(axis=1, keepdims=True)

    @cached_property
    def _hypotheses(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each: its log prior, each class's log probability, and the share of each class that is bad."""
        priors, likelihoods, bad_shares = [], [], []
        for share, prior, sound, bad in self.sites:
            either = share * bad.classes + (1 - share) * sound.classes[:, None]
            priors.append(prior * np.outer(sound.prior, bad.prior).ravel())
            likelihoods.append(either.reshape(-1, self.classes))
            bad_shares.append((share * bad.classes / either).reshape(-1, self.classes))
        return np.log(np.concatenate(priors)), np.log(np.concatenate(likelihoods)), np.concatenate(bad_shares)


@dataclass(frozen=True, eq=False)
class BySubject:
    """One mixture for the sites that have mostly technical pages, and one for the rest.

    The classes are theirs twice over: first for general pages, and then for technical ones.
    """

    general: Mixture
    technical: Mixture

    @property
    def classes(self) -> int:
        return 2 * self.general.classes

    def chances(self, pages: np.ndarray) -> np.ndarray:
        general, technical = np.split(pages, 2, axis=1)
        is_technical, both = technical.sum(axis=1) > general.sum(axis=1), general + technical
        chances = np.empty(both.shape)
        chances[~is_technical] = self.general.chances(both[~is_technical])
        chances[is_technical] = self.technical.chances(both[is_technical])
        return np.tile(chances, 2)


# Classes for a score of which only the threshold is known.
PLAIN, DOUBTFUL, FLAGGED = range(3)


@cache
def graded() -> Mixture:
    """A sound site may have any number of doubtful pages, but few flagged ones. A bad site has many."""
    doubtful = {0.02: 0.6, 0.1: 0.2, 0.3: 0.1, 0.6: 0.06, 0.9: 0.04}
    sound = [(1 - share, 0.95 * share, 0.05 * share) for share in doubtful]
    bad = [(0.25 * (1 - recall), 0.75 * (1 - recall), recall) for recall in (0.4, 0.7, 0.95)]
    sorts = (
        Sorts(np.array(sound), np.array(list(doubtful.values()))),
        Sorts(np.array(bad), np.full(len(bad), 1 / len(bad))),
    )
    return Mixture([Sites(share, prior, *sorts) for share, prior in _SHARES.items()])


# Classes for the built-in scorer: a text's margin, the trust that its length has earned it, and its subject.
_MARGINS = np.linspace(-0.3, 1.5, 19)
_TRUST_EDGES, _TRUSTS = (0.74, 0.83, 0.92), np.array([0.7, 0.79, 0.88, 0.96])
# Round figures for the sources of the reference corpus, each scored by a model that had not seen it.
# The standard deviation of a source's margins, by trust. One part is the pages' own, and one is the chance of
# which words a text happens to have, which fades with its length. Both kinds of text fit the same figures.
_PAGE_DEVIATIONS = np.sqrt((0.13 * _TRUSTS) ** 2 + 0.43**2 * (1 - _TRUSTS**2))
# What that is multiplied by, and the share of sources that have it so. Without the wider one, a native site
# of many authors is taken for a mixture.
_WIDTHS = {1: 0.85, 1.4: 0.15}
# The mean and the standard deviation of sources' own means.
_NATIVE_SITES, _TRANSLATED_SITES = (-0.07, 0.16), (1.13, 0.21)
# The same for the 14 native sources that are technical, which read more like translations than the other 65.
_TECHNICAL_NATIVE_SITES = (0.2, 0.25)


def margin_classes(margins: np.ndarray, trust: np.ndarray, technical: np.ndarray) -> np.ndarray:
    row = technical * len(_TRUSTS) + np.searchsorted(_TRUST_EDGES, trust)
    return row * (len(_MARGINS) + 1) + np.searchsorted(_MARGINS, margins)


@cache
def by_margin() -> BySubject:
    return BySubject(_by_margin(_NATIVE_SITES), _by_margin(_TECHNICAL_NATIVE_SITES))


def _by_margin(native_sites: tuple[float, float]) -> Mixture:
    # A site of one kind shows its mean to within 0.05, and a coarser grid would decide what it is. Those of
    # two kinds need a grid of pairs, and each of the pair is less sure.
    fine = np.linspace(-0.6, 1.7, 47)
    native, translated = _sorts(fine, *native_sites), _sorts(fine, *_TRANSLATED_SITES)
    both = (
        _sorts(np.linspace(-0.4, 0.75, 9), *native_sites),
        _sorts(np.linspace(0.65, 1.55, 8), *_TRANSLATED_SITES),
    )
    return Mixture(
        [
            Sites(_NONE, _SHARES[_NONE], native, translated.pooled()),
            *(Sites(share, prior, *both) for share, prior in _MIXED.items()),
            Sites(_NEARLY_ALL, _SHARES[_NEARLY_ALL], native.pooled(), translated),
        ]
    )


def _sorts(means: np.ndarray, mean: float, deviation: float) -> Sorts:
    """Sites of each of `means` and `_WIDTHS`."""
    normal = np.exp(-(((means - mean) / deviation) ** 2) / 2)
    classes = np.concatenate([_spread(means, width * _PAGE_DEVIATIONS) for width in _WIDTHS])
    return Sorts(classes, np.outer(list(_WIDTHS.values()), normal / normal.sum()).ravel())


def _spread(means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Class probabilities for sites of these means: logistic, since margins have heavy tails."""
    centres = means[:, None, None] * _TRUSTS[:, None]
    below = 1 / (1 + np.exp((centres - _MARGINS) / (deviations[:, None] * 3**0.5 / np.pi)))
    return np.diff(below, prepend=0, append=1).reshape(len(means), -1)
