"""Pages that sell gambling, pornography, dating or loans. A subject alone never drops a page."""

import numpy as np

from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Clue, Rule, Signals
from ghirbal.filter.spam_terms import TERMS

_PASSING_MENTIONS = 5


def _measure(documents: Documents) -> Signals:
    evidence = np.zeros(documents.size)
    # One native document in 20 names one of the subjects, and only those are searched.
    (rows,) = documents.counts["spam_subjects"].nonzero()
    if len(rows):
        pitch, subject, discussion = documents.apply(TERMS.points, rows).T
        # Terms stop counting once repeated. A page that never leaves its subject makes up for that here.
        insistence = np.maximum(documents.counts["spam_subjects"][rows] - _PASSING_MENTIONS, 0)
        points = pitch + np.minimum(subject, pitch) + np.minimum(insistence, pitch) - discussion
        # Two pitches and their subject, and more in a longer text. A book gains by chance, slowly.
        words = documents.words[rows]
        needed = (10 + 0.015 * np.minimum(words, 1000)) * np.sqrt(np.maximum(words / 2000, 1))
        evidence[rows] = np.maximum(points, 0) / needed
    return {"spam_evidence": evidence}


def _clues(documents: Documents, row: int) -> list[Clue]:
    return TERMS.clues(documents.text(row), ("pitch", "subject"))


_EVIDENCE = Check(
    "spam_evidence",
    1.0,
    setting="spam_threshold",
    about="The points that the text gets for the terms of [spam](#spam), divided by the points that make a "
    "text of its length spam.",
    axis=4,
)

RULE = Rule(
    "spam",
    "A gambling, pornography, dating or loan page.",
    _measure,
    [_EVIDENCE],
    reads="counts",
    clues=_clues,
)
