from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Rule, Signals


def _measure(documents: Documents) -> Signals:
    return {"damaged_share": documents.damage.unreadable}


# One word in five. Set before it was measured, at the line where a PDF page counts as bad.
_SHARE = Check(
    "damaged_share",
    0.2,
    label="share of text lost or unreadable",
    setting="damaged_share",
    about="The share of the characters, white space aside, in which [`lost-text`](damage-rules.md#lost-text) "
    "or `unreadable-text` finds damage after repair.",
    axis=1,
    requires="repair",
)

RULE = Rule(
    "damaged",
    "Too much of the text is lost or unreadable, and cannot be repaired.",
    _measure,
    [_SHARE],
    reads="counts",
)
