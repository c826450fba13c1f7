"""The damage rules on an Arrow column: a kernel names the suspect cells, and the rules read only those."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa

from ghirbal import arrays, damage
from ghirbal.damage import model
from ghirbal.damage.characters import ALLAH
from ghirbal.damage.engine import Hint, Mended
from ghirbal.screen.cells import screen, screen_one, suspect_cells

__all__ = ["Examined", "Found", "examine", "mend", "screen"]

Found = dict[int, tuple[str, list[damage.Finding]]]  # By row: the repaired text and the findings.


class Examined(NamedTuple):
    found: Found
    deliberate: Counter[str]
    undecodable: list[int]
    repaired: Found  # The part of `found` whose text changed.


def mend(text: str) -> Mended:
    """What `damage.mend` gives, sooner."""
    cells, signed = screen_one(text)
    if cells == []:
        return text, []
    model.LOOPS.compile()
    return damage.mend(text, Hint(cells, signed, suspect_cells))


def examine(texts: pa.Array | arrays.Utf8) -> Examined:
    """`damage.mend` on every row that needs it."""
    rows = texts if isinstance(texts, arrays.Utf8) else arrays.utf8(texts)
    model.LOOPS.compile()  # Numba is at hand, so there is nothing to gain by interpreting them.
    suspects, signed, deliberate, undecodable = screen(rows)
    found, repaired = {}, {}
    data, starts, stops = rows.data.data, rows.starts.data, rows.stops.data
    for row, only in suspects.items():
        text = str(data[starts[row] : stops[row]], "utf-8")
        if (mended := damage.mend(text, Hint(only, signed.item(row), suspect_cells)))[1]:
            found[row] = mended
            if mended[0] != text:
                repaired[row] = mended
            if ALLAH in text:
                deliberate[ALLAH] -= sum(finding.characters.count(ALLAH) for finding in mended[1])
    return Examined(found, +deliberate, undecodable, repaired)
