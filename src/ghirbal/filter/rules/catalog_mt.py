"""Translated sales pages. The weights were set on the reference corpus and kept round."""

from dataclasses import replace

import numpy as np

from ghirbal.filter.counters import Counts
from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Rule, Signals
from ghirbal.kernels.compiled import entry


def _by_terms(documents: Documents) -> Signals:
    return _measure(documents.counts, np.zeros(documents.size))


def _by_terms_and_style(documents: Documents) -> Signals:
    return _measure(documents.counts, documents.foreignness)


def _measure(counts: Counts, foreignness: np.ndarray) -> Signals:
    evidence = np.empty(len(counts))
    _fill(counts, foreignness, evidence)
    return {"catalog_evidence": evidence}


@entry
def _fill(counts: Counts, foreignness: np.ndarray, evidence: np.ndarray) -> None:
    """Points for terms, over what is needed: two pieces of boilerplate, and more in a longer text.

    This is compiled because each NumPy expression costs `judge` a microsecond.
    """
    for row in range(len(counts)):
        found = counts[row]
        boilerplate, product, words = found.boilerplate, found.product, found.arabic_words
        style = min(max(2 * foreignness[row] - 1, 0), 2)
        # Product words count beside boilerplate, or in a translated style, or when they are nearly all.
        supported = max(min(product, 2 * boilerplate - 3), product * style)
        points = boilerplate + max(supported, product - words / 4) - 2 * found.reporting
        # Terms stop counting once repeated, so spam gains little past 1,000 words. A book gains by chance,
        # slowly.
        needed = (6 + 0.015 * min(words, 1000)) * np.sqrt(max(words / 2000, 1))
        evidence[row] = max(points, 0) / needed


# The card has this rule but gives no number. The evidence is scaled so that 1 is the line.
_EVIDENCE = Check(
    "catalog_evidence",
    1.0,
    setting="catalog_threshold",
    about="Points for the terms of [translated catalogs](#catalogs), over those that the length asks for.",
    axis=4,
)

CARD = Rule(
    "catalog_mt",
    "Machine-translated product and manufacturer boilerplate.",
    _by_terms,
    [_EVIDENCE],
    reads="counts",
)
RULE = replace(CARD, measure=_by_terms_and_style)
