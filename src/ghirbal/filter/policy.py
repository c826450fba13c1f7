"""Signals and thresholds in, a decision out. Nothing here looks at text."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ghirbal.decisions import DECISIONS, KEPT
from ghirbal.filter.settings import Settings

KEEPS = np.array([decision in KEPT for decision in DECISIONS])


class Check(NamedTuple):
    """One signal against one threshold. `low` and `high` are a sensible axis to draw it on."""

    signal: str
    label: str
    decision: str
    setting: str
    threshold: float
    drops_below: bool  # Otherwise the threshold itself, and anything above it, counts against a document.
    low: float
    high: float

    def fails(self, values: np.ndarray) -> np.ndarray:
        return values < self.threshold if self.drops_below else values >= self.threshold


# Signal, label, decision, setting, drops below, top of the axis.
_CHECKS = (
    ("mojibake_chars", "mojibake characters", "mojibake", "mojibake_chars", False, 50),
    ("mojibake_share", "mojibake share of characters", "mojibake", "mojibake_share", False, 0.05),
    ("damaged_share", "share of text lost or unreadable", "damaged", "damaged_share", False, 1),
    ("arabic_words", "Arabic words", "too_little_arabic", "min_words", True, 1000),
    ("other_language_share", "words of another language", "other_language", "other_language_share", False, 1),
    ("catalog_evidence", "catalog evidence", "catalog_mt", "catalog_threshold", False, 4),
    ("stopword_ratio", "stopwords per word", "garbled", "min_stopword_ratio", True, 0.5),
    ("cadence", "stopwords and names per word", "garbled", "min_stopword_ratio", True, 0.5),
    ("stuffing", "keyword stuffing", "garbled", "stuffing_threshold", False, 1.5),
    ("score", "translation score, given", "translated", "score_threshold", False, 1),
    ("builtin_score", "translation score, built-in", "translated", "builtin_threshold", False, 1),
    ("scorer_score", "translation score, --scorer", "translated", "scorer_threshold", False, 1),
    ("mark_ratio", "vowel marks per letter", "kept_classical", "rescue_mark_ratio", True, 0.2),
    ("mark_classes", "classes of vowel mark", "kept_classical", "rescue_mark_classes", True, 6),
    ("classical_evidence", "classical evidence", "kept_classical", "rescue_evidence", True, 10),
)
# The name under which `Assessment.flagged` and the report list each source of scores.
SOURCES = {"score": "score_column", "builtin_score": "builtin", "scorer_score": "scorer"}


@lru_cache(maxsize=64)
def _checks(settings: Settings) -> tuple[Check, ...]:
    thresholds = settings.as_dict()
    unused = {
        "stopword_ratio" if settings.extended else "cadence",
        "" if settings.uses_builtin else "builtin_score",
        "" if settings.repairs else "damaged_share",
    }
    return tuple(
        Check(signal, label, decision, key, thresholds[key], below, 0, max(high, 2 * thresholds[key]))
        for signal, label, decision, key, below, high in _CHECKS
        if thresholds.get(key) is not None and signal not in unused
    )


def checks(settings: Settings) -> list[Check]:
    """The checks that these settings make, in the order of their decisions."""
    return list(_checks(settings))


def failures(signals: Mapping[str, np.ndarray], settings: Settings, scored: bool) -> dict[str, np.ndarray]:
    """For each check's signal, the rows that it counts against. `scored` says that scores were given."""
    failed = {c.signal: c.fails(signals[c.signal]) for c in _checks(settings) if c.signal in signals}
    if scored and settings.needs_score:
        failed["score"] |= np.isnan(signals["score"])  # The card keeps scores below 0.1, and null is not one.
    return failed


def decide(failed: Mapping[str, np.ndarray], settings: Settings) -> np.ndarray:
    """Each row's first decision that applies, as an index into `DECISIONS`."""
    applies: dict[str, np.ndarray] = {}
    for check in _checks(settings):
        if (rows := failed.get(check.signal)) is not None:
            applies[check.decision] = applies[check.decision] | rows if check.decision in applies else rows
    applies["mojibake"] = failed["mojibake_chars"] & failed.get("mojibake_share", True)
    suspected, unrescued = applies["translated"], applies["kept_classical"]
    applies |= {"translated": suspected & unrescued, "kept_classical": suspected}
    decisions = np.full(len(suspected), DECISIONS.index("kept"), np.uint8)
    for code in reversed(range(len(DECISIONS))):
        if DECISIONS[code] in applies:
            decisions[applies[DECISIONS[code]]] = code
    return decisions
