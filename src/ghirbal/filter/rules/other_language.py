import numpy as np

from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Rule, Signals


def _measure(documents: Documents) -> Signals:
    surplus = documents.counts["foreign"] - documents.counts["arabic_only"]
    return {"other_language_share": np.minimum(np.maximum(surplus / documents.words, 0), 1)}


# In the reference corpus Arabic stays under 0.04 and the other languages over 0.12.
_SHARE = Check(
    "other_language_share",
    0.08,
    label="words of another language",
    setting="other_language_share",
    about="Function words and letters of other languages, less Arabic's own function words, per word.",
    axis=1,
)

RULE = Rule(
    "other_language",
    "Persian, Urdu, Pashto, Kurdish or another language written in Arabic script.",
    _measure,
    [_SHARE],
    reads="counts",
)
