"""Scores come from up to three sources, and any one of them can flag a row."""

from dataclasses import replace

import numpy as np

from ghirbal.decisions import PUBLISHED_THRESHOLD
from ghirbal.filter.documents import Documents
from ghirbal.filter.features import MIN_WORDS
from ghirbal.filter.rule import Check, Rule, Signals

# A third of the way to the built-in scorer's line. Few translations lie under it: see docs/figures.md.
UNSURE_FROM = 1 / 3


def for_scorer(documents: Documents, kept: np.ndarray) -> np.ndarray:
    """Which of the rows that the rules would keep are shown to `--scorer`."""
    if not documents.settings.scorer_only_unsure:
        return kept
    foreignness = documents.foreignness if documents.model else documents.foreignness_of(kept)
    return kept & ((foreignness >= UNSURE_FROM) | (documents.counts["arabic_words"] < MIN_WORDS))


def _given(documents: Documents) -> Signals:
    return {"score": documents.scores}


def _given_and_builtin(documents: Documents) -> Signals:
    if documents.model is None:
        return _given(documents)
    return {"builtin_score": documents.model.from_margins(documents.margins)} | _given(documents)


COLUMN = Check(
    "score", PUBLISHED_THRESHOLD, label="translation score, given", about="The score column's value.", axis=1
)
# A model is calibrated when it is fitted, so that the card's line is its line too.
BUILTIN = Check(
    "builtin_score",
    PUBLISHED_THRESHOLD,
    label="translation score, built-in",
    setting="builtin_threshold",
    about="The [built-in scorer](#the-built-in-scorer)'s score.",
    axis=1,
    requires="builtin_scorer",
)
# `assess` measures this one, after all the others. Its threshold is the scorer's own unless one is set.
SCORER = Check(
    "scorer_score",
    PUBLISHED_THRESHOLD,
    label="translation score, --scorer",
    setting="scorer_threshold",
    about="The score from `--scorer`, which sees only the rows that the rules would keep.",
    axis=1,
)
# The name under which `Assessment.flagged` and the report list each source.
SOURCES = {COLUMN.signal: "score_column", BUILTIN.signal: "builtin", SCORER.signal: "scorer"}

CARD = Rule("translated", "Scored as machine translation.", _given, [COLUMN, SCORER], reads="counts")
# The built-in scorer knows the style of translation, which a human translator has too.
RULE = replace(
    CARD,
    meaning="Reads as translated, by a machine or by a person.",
    measure=_given_and_builtin,
    checks=[COLUMN, BUILTIN, SCORER],
)
