from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Rule, Signals


def _measure(documents: Documents) -> Signals:
    return {name: documents.counts[name].copy() for name in ("arabic_words", "arabic_letters")}


# The card's number.
_WORDS = Check(
    "arabic_words",
    20,
    drops_below=True,
    label="Arabic words",
    setting="min_words",
    about="A word is a run of Arabic letters or their glyph forms. Marks, tatweel and direction controls "
    "neither count nor split it. `arabic_letters` counts the letters.",
    axis=1000,
    whole=True,
)

RULE = Rule(
    "too_little_arabic",
    "Too few Arabic words to judge, or no text at all.",
    _measure,
    [_WORDS],
    reads="counts",
)
