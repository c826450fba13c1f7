"""Classifiers take vocalised classical text for translation, and so the card rescues it."""

from dataclasses import replace

import numpy as np

from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Rule, Signals

# The kernel sets one bit for each of U+064B to U+0652. The first three, the tanwin, are one class.
_CLASSES_BY_BITS = np.array([(bits >> 3).bit_count() + bool(bits & 7) for bits in range(256)])


def _marks(documents: Documents) -> Signals:
    return {
        "mark_ratio": documents.counts["marks"] / documents.letters,
        "mark_classes": _CLASSES_BY_BITS[documents.counts["mark_bits"]],
    }


def _marks_and_style(documents: Documents) -> Signals:
    signals = _marks(documents)
    if documents.model:
        foreignness = documents.foreignness
    else:  # The scorer drops nothing in this run, but the few rows that could be rescued need their style.
        least = documents.settings.thresholds[_RATIO.setting] or 0
        foreignness = documents.foreignness_of(signals["mark_ratio"] >= least)
    # 1 at a short vowel on every tenth letter, or for a style no more than halfway to the scorer's line.
    evidence = 10 * documents.vocalisation + np.maximum(2 - 2 * foreignness, 0)
    return signals | {"classical_evidence": evidence}


# The card's two numbers.
_RATIO = Check(
    "mark_ratio",
    0.02,
    drops_below=True,
    label="vowel marks per letter",
    setting="rescue_mark_ratio",
    about="Vowel marks per Arabic letter.",
    axis=0.2,
)
_CLASSES = Check(
    "mark_classes",
    3,
    drops_below=True,
    label="classes of vowel mark",
    setting="rescue_mark_classes",
    about="How many of six classes of mark occur: fatha, damma, kasra, shadda, sukun and tanwin.",
    axis=6,
    whole=True,
)
_EVIDENCE = Check(
    "classical_evidence",
    1.0,
    drops_below=True,
    setting="rescue_evidence",
    about="How classical the text looks, as the sum of two parts. One reaches 1 when every tenth letter has "
    "a fatha, kasra or sukun. The other is 1 or more when the built-in scorer puts the text no more than "
    "halfway to its threshold.",
    axis=10,
)

CARD = Rule(
    "kept_classical",
    "Scored as translation, but vocalised as classical text is, so kept.",
    _marks,
    [_RATIO, _CLASSES],
    reads="counts",
    rescues="translated",
)
RULE = replace(CARD, measure=_marks_and_style, checks=[_RATIO, _CLASSES, _EVIDENCE])
