"""A site as a mixture of sound pages and bad ones, in a share that its pages reveal.

Each page falls in one of a few classes by its own score. A hypothesis about a site is its share of bad pages,
and how each kind spreads over the classes: publishers differ, so a native site may write much as translators
do. Bayes' rule weighs every hypothesis on a grid, and gives each page its chance of being bad.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

#: A share of bad pages, and the share of sites that are taken to have it. Most sites are all of one kind.
SHARES = {0.0: 0.75, 0.1: 0.03, 0.25: 0.02, 0.4: 0.02, 0.6: 0.015, 0.8: 0.015, 0.99: 0.15}
# Pages are not independent, and the model is rough, so no site counts as more evidence than this many.
MOST_PAGES = 50


@dataclass(frozen=True, eq=False)
class Mixture:
    """`sound` and `bad` have a row of class probabilities for each sort of site, with its prior weight."""

    sound: np.ndarray
    sound_prior: np.ndarray
    bad: np.ndarray
    bad_prior: np.ndarray

    @property
    def classes(self) -> int:
        return self.sound.shape[1]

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
        shares = np.array(list(SHARES))[:, None, None, None]
        bad = shares * self.bad[None, None]
        either = bad + (1 - shares) * self.sound[None, :, None]
        prior = np.einsum("i,j,k->ijk", list(SHARES.values()), self.sound_prior, self.bad_prior)
        by_class = (-1, self.classes)
        return np.log(prior).ravel(), np.log(either).reshape(by_class), (bad / either).reshape(by_class)


# Classes for a score of which only the threshold is known.
PLAIN, DOUBTFUL, FLAGGED = range(3)


@cache
def graded() -> Mixture:
    """A sound site may have any number of doubtful pages, but few flagged ones. A bad site has many."""
    doubtful = {0.02: 0.6, 0.1: 0.2, 0.3: 0.1, 0.6: 0.06, 0.9: 0.04}
    sound = [(1 - share, 0.95 * share, 0.05 * share) for share in doubtful]
    bad = [(0.25 * (1 - recall), 0.75 * (1 - recall), recall) for recall in (0.4, 0.7, 0.95)]
    return Mixture(np.array(sound), np.array(list(doubtful.values())), np.array(bad), np.ones(len(bad)))


# Classes for the built-in scorer: a text's margin, and the trust that its length has earned it.
_MARGINS = np.linspace(-0.3, 1.5, 19)
_TRUST_EDGES, _TRUSTS = (0.74, 0.83, 0.92), np.array([0.7, 0.79, 0.88, 0.96])
# Round figures for the sources of the reference corpus, each scored by a model that had not seen it.
# The standard deviation of a source's margins, at any length, and the share of sources that have it. Without
# the wider one, a native site of many authors is taken for a mixture.
_PAGE_DEVIATIONS = {0.19: 0.8, 0.3: 0.2}
# The mean and the standard deviation of sources' own means.
_NATIVE_SITES, _TRANSLATED_SITES = (-0.05, 0.19), (1.13, 0.21)


def margin_classes(margins: np.ndarray, trust: np.ndarray) -> np.ndarray:
    return np.searchsorted(_TRUST_EDGES, trust) * (len(_MARGINS) + 1) + np.searchsorted(_MARGINS, margins)


@cache
def by_margin() -> Mixture:
    native, translated = np.linspace(-0.4, 0.75, 9), np.linspace(0.65, 1.55, 8)
    return Mixture(*_sorts(native, *_NATIVE_SITES), *_sorts(translated, *_TRANSLATED_SITES))


def _sorts(means: np.ndarray, mean: float, deviation: float) -> tuple[np.ndarray, np.ndarray]:
    """For sites of each of `means` and `_PAGE_DEVIATIONS`: class probabilities, and a prior weight."""
    normal = np.exp(-(((means - mean) / deviation) ** 2) / 2)
    classes = [_spread(means, page_deviation) for page_deviation in _PAGE_DEVIATIONS]
    return np.concatenate(classes), np.outer(list(_PAGE_DEVIATIONS.values()), normal).ravel()


def _spread(means: np.ndarray, deviation: float) -> np.ndarray:
    """Class probabilities for sites of these means: logistic, since margins have heavy tails."""
    centres = means[:, None, None] * _TRUSTS[:, None]
    below = 1 / (1 + np.exp((centres - _MARGINS) / (deviation * 3**0.5 / np.pi)))
    return np.diff(below, prepend=0, append=1).reshape(len(means), -1)
