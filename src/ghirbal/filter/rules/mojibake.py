from dataclasses import replace

import numpy as np

from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Rule, Signals


def _count(documents: Documents) -> Signals:
    return {"mojibake_chars": documents.counts["replacements"] + documents.damage.misread}


def _count_and_share(documents: Documents) -> Signals:
    signals = _count(documents)
    share = signals["mojibake_chars"] / np.maximum(documents.counts["characters"], 1)
    return signals | {"mojibake_share": share}


_COUNT = Check(
    "mojibake_chars",
    10,
    label="mojibake characters",
    setting="mojibake_chars",
    about="U+FFFD, invalid UTF-8, and the characters in which the [`mojibake` damage rule]"
    "(damage-rules.md#mojibake) finds damage. French accents and dividers do not count.",
    axis=50,
    whole=True,
)
# The card's ten characters in 2,000, about the length of an average web document.
_SHARE = Check(
    "mojibake_share",
    0.005,
    label="mojibake share of characters",
    setting="mojibake_share",
    about="`mojibake_chars` per character, so that ten bad characters do not cost a book.",
    axis=0.05,
    most=1,
)

CARD = Rule(
    "mojibake",
    "Too many characters were lost or decoded with the wrong encoding.",
    _count,
    [_COUNT],
    reads="counts",
)
RULE = replace(CARD, measure=_count_and_share, checks=[_COUNT, _SHARE], fails_on="all")
