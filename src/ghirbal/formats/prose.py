"""Which columns hold words of another script than Latin, going by some rows."""

import numpy as np

from ghirbal import arrays
from ghirbal.formats.base import Block, Steps

# Arabic prose is 85% bytes outside ASCII, and still a third inside markup. English with a name in it has 2%.
_SHARE = 0.2


def prose_columns(block: Block) -> dict[Steps, float]:
    """Each such column, with the bytes outside ASCII that it has in a mean row."""
    found: dict[Steps, float] = {}
    for field in block.texts().fields:
        data, starts, stops = arrays.utf8(field.values)
        text = data[starts[0] : stops.max()] if len(starts) else data
        if (wide := np.count_nonzero(text >= 0x80)) > _SHARE * len(text):
            found[field.steps] = float(wide / np.count_nonzero(stops > starts))
    return found
