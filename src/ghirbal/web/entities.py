"""Character references such as `&nbsp;`, which some extractors leave in a page's text.

To the model they would look like code, which belongs to an article. So lines are judged as a browser shows
them. The text that is written keeps them.
"""

import html
import re
from functools import lru_cache

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.web.lines import BLANK, Lines, count_byte, holding

# A page may have been escaped more than once. HTML's longest name has 31 letters.
_REFERENCE = re.compile(r"&(?:amp;){0,3}(#?[A-Za-z0-9]{1,31};)")


def as_shown(lines: Lines) -> tuple[Lines, np.ndarray | None]:
    """The lines with their references read, and which of them are left, or None if all are.

    A line that is then blank is left out, unless it is the first of its page.
    """
    each = Utf8(lines.data, lines.starts, lines.stops)
    rows = holding(lines, "&")
    rows = rows[count_byte(each.take(rows), ";") > 0]
    if not len(rows):
        return lines, None
    texts = [_shown(each.row(row)) for row in rows.tolist()]
    sizes = np.array(list(map(len, texts)))
    left, starts, stops = np.ones(len(lines.starts), bool), lines.starts.copy(), lines.stops.copy()
    left[rows[sizes == 0]] = np.isin(rows[sizes == 0], lines.firsts)
    # The data may be a whole batch's, of which these lines are a small part.
    low, high = starts.min(), stops.max()
    data = np.frombuffer(b"".join([lines.data[low:high].data, *texts]), np.uint8)
    rows, sizes = rows[sizes > 0], sizes[sizes > 0]
    stops[rows] = high + sizes.cumsum()
    starts[rows] = stops[rows] - sizes
    firsts = np.append(0, lines.sums(left).cumsum())
    return Lines(data, firsts, starts[left] - low, stops[left] - low), None if left.all() else left


def _shown(line: bytes) -> bytes:
    text = _REFERENCE.sub(lambda found: _character(found[1]), line.decode(errors="surrogateescape"))
    return text.strip(BLANK).encode(errors="surrogateescape")


@lru_cache(1 << 10)
def _character(name: str) -> str:
    return html.unescape(f"&{name}").replace("\N{NO-BREAK SPACE}", " ")
