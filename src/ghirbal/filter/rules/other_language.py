import numpy as np

from ghirbal.filter.documents import Documents
from ghirbal.filter.language.model import FULL_VOTE
from ghirbal.filter.rule import Check, Rule, Signals


def _measure(documents: Documents) -> Signals:
    surplus = documents.counts["language_votes"] / FULL_VOTE
    return {"other_language_share": np.minimum(np.maximum(surplus / documents.words, 0), 1)}


# A little over a tie, so that Arabic beside its translation stays. Set before the model was fitted.
_SHARE = Check(
    "other_language_share",
    0.08,
    label="words of another language",
    setting="other_language_share",
    about="Words that are spelt like another language, less those that are spelt like Arabic, per word.",
    axis=1,
)

RULE = Rule(
    "other_language",
    "Persian, Urdu, Kurdish, Ottoman, Jawi or any other language written in Arabic script.",
    _measure,
    [_SHARE],
    reads="counts",
)
