from collections import Counter
from itertools import islice

import numpy as np

from ghirbal.damage.memo import remembered
from ghirbal.filter.documents import Documents
from ghirbal.filter.language import letters
from ghirbal.filter.language.model import FULL_VOTE, load_weights, vote
from ghirbal.filter.rule import MOST_CLUES, Check, Clue, Rule, Signals

_COMMONEST = 30  # Words that are looked at for an explanation.


def _measure(documents: Documents) -> Signals:
    surplus = documents.counts["language_votes"] / FULL_VOTE
    return {"other_language_share": np.minimum(np.maximum(surplus / documents.words, 0), 1)}


@remembered
def _is_foreign(word: str) -> bool:
    return any(vote(key, load_weights()) > 0 for key in letters.words(word))


def _clues(documents: Documents, row: int) -> list[Clue]:
    words = Counter(documents.text(row).split()).most_common(_COMMONEST)
    foreign = (Clue(word, "not spelt like Arabic", times) for word, times in words if _is_foreign(word))
    return list(islice(foreign, MOST_CLUES))


# A little over a tie, so that Arabic beside its translation stays. Set before the model was fitted.
_SHARE = Check(
    "other_language_share",
    0.08,
    label="words of another language",
    setting="other_language_share",
    about="The share of the words that are spelt like another language, less the share that are spelt like "
    "Arabic.",
    axis=1,
)

RULE = Rule(
    "other_language",
    "Persian, Urdu, Kurdish, Ottoman, Jawi or any other language written in Arabic script.",
    _measure,
    [_SHARE],
    reads="counts",
    clues=_clues,
)
