"""The Unicode bidi algorithm, with the same result under every release of python-bidi.

Before 0.7 it stopped at the reordering: it left combining marks before their letters (rule L3) and did not
mirror brackets (L4). Other packages pin those releases, so there the two rules are applied here.
"""

import re
from functools import cache
from unicodedata import bidirectional

from bidi import get_display
from bidi.mirror import MIRRORED

_IS_WHOLE = get_display("(", base_dir="R") == ")"
# Two unused marks. They take the direction of the character before them, which their order then shows.
_TRACER = "\N{VARIATION SELECTOR-255}\N{VARIATION SELECTOR-256}"


def drawn(text: str, direction: str | None = None) -> str:
    """`text` from left to right as it is displayed. The line's `direction` is "L", "R" or the text's own."""
    if _IS_WHOLE:
        return str(get_display(text, base_dir=direction))
    to_trace, turned = _patterns()
    visual = str(get_display(to_trace.sub(rf"\g<0>{_TRACER}", text), base_dir=direction))
    visual = turned.sub(lambda found: MIRRORED.get(found[2], found[2]) + found[1][::-1], visual)
    return visual.replace(_TRACER, "").replace(_TRACER[::-1], "")


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A character that has marks or a mirror image, and the same once it has been turned round."""
    marks = "".join(filter(lambda character: bidirectional(character) == "NSM", map(chr, range(0x10000))))
    mirrored = re.escape("".join(MIRRORED))
    return (
        re.compile(f"[^{marks}][{marks}]+|[{mirrored}]"),
        re.compile(f"{_TRACER[::-1]}([{marks}]*)(.)", re.DOTALL),
    )
