"""Translated sales pages. The weights were set on the reference corpus and kept round."""

from dataclasses import replace

import numpy as np

from ghirbal.filter.counters import Counts
from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Clue, Rule, Signals
from ghirbal.filter.terms import TERMS, TRADE_TERMS
from ghirbal.kernels.compiled import entry

# A page with no sign of trade is not searched for `TRADE_TERMS`. That spares most native documents.
_LEAST_SIGNS = 0.15


def _by_terms(documents: Documents) -> Signals:
    return {"catalog_evidence": _weigh(documents.counts, np.zeros(documents.size))[0]}


def _by_terms_and_style(documents: Documents) -> Signals:
    evidence, signs = _weigh(documents.counts, documents.foreignness)
    (rows,) = (signs >= _LEAST_SIGNS).nonzero()
    if len(rows):
        counts = documents.counts[rows]
        for group, points in zip(
            TRADE_TERMS.groups, documents.apply(TRADE_TERMS.points, rows).T, strict=True
        ):
            counts[group] += points
        evidence[rows] = _weigh(counts, documents.foreignness[rows])[0]
    return {"catalog_evidence": evidence}


def _weigh(counts: Counts, foreignness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The evidence, and what it would be if every product word counted."""
    evidence, signs = np.empty(len(counts)), np.empty(len(counts))
    _fill(counts, foreignness, evidence, signs)
    return evidence, signs


def _clues(documents: Documents, row: int) -> list[Clue]:
    lists = (TERMS, TRADE_TERMS) if documents.settings.extended else (TERMS,)
    text = documents.text(row)
    return [
        clue for group in ("boilerplate", "product") for terms in lists for clue in terms.clues(text, [group])
    ]


@entry
def _fill(counts: Counts, foreignness: np.ndarray, evidence: np.ndarray, signs: np.ndarray) -> None:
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
        signs[row] = (boilerplate + product - 2 * found.reporting) / needed


# The card has this rule but gives no number. The evidence is scaled so that 1 is the line.
_EVIDENCE = Check(
    "catalog_evidence",
    1.0,
    setting="catalog_threshold",
    about="The points that the text gets for the terms of [translated catalogs](#catalogs), divided by the "
    "points that make a text of its length a catalog.",
    axis=4,
)

CARD = Rule(
    "catalog_mt",
    "Machine-translated product and manufacturer boilerplate.",
    _by_terms,
    [_EVIDENCE],
    reads="counts",
    clues=_clues,
)
RULE = replace(CARD, measure=_by_terms_and_style)
