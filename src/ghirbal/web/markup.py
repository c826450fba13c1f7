"""How much of a text is HTML or XML."""

import re
from collections import Counter

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.web.lines import count_byte

# A web page's source, or a piece cut out of one: it opens and closes with an element.
_OPENS_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s|\?xml\s|(?:html|head|body)[\s>])", re.I)
_OPENS_BLOCK = re.compile(rb"\s*<(?:div|p|article|section|main|table|ul|h[1-6])[\s>]", re.I)
_CLOSES_BLOCK = re.compile(rb"</(?:div|p|article|section|main|table|ul)>\s*\Z", re.I)
_TAG = re.compile(rb"</?[A-Za-z][A-Za-z0-9:-]*(?:\s[^<>]*)?/?>")
# A sentence about a tag has fewer.
_FEWEST_TAGS = 6


def markup_shares(rows: Utf8) -> np.ndarray:
    shares = np.zeros(len(rows.starts))
    for row in np.flatnonzero(count_byte(rows, "<") > 1).tolist():
        shares[row] = markup_share(rows.row(row))
    return shares


def tags(text: bytes) -> Counter[str]:
    """The elements that a text opens, without their attributes."""
    return Counter(
        f"<{name.decode().lower()}>" for name in re.findall(rb"<([A-Za-z][A-Za-z0-9]{0,20})[\s/>]", text)
    )


def markup_share(text: bytes) -> float:
    """The share of the bytes that stand in tags, or 1 for a page's source. Code between backticks is text."""
    if _OPENS_PAGE.match(text) or (_OPENS_BLOCK.match(text) and _CLOSES_BLOCK.search(text[-100:])):
        return 1.0
    tags = _TAG.findall(b"".join(text.replace(b"```", b"`").split(b"`")[::2]))
    return sum(map(len, tags)) / len(text) if len(tags) >= _FEWEST_TAGS else 0.0
