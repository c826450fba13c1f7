"""UTF-8 as JSON strings, without decoding it. `changes/` holds nearly every page of a crawl."""

from itertools import pairwise
from typing import Any

import numpy as np
import orjson

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, i64, stage, unsigned
from ghirbal.kernels.vectors import LANES, count_true, load, store, to_bitmask, trailing_zeros

_QUOTE, _BACKSLASH, _SPACE = b'"\\ '
# For each ASCII character, the length of its form in a JSON string, and then that form.
_FORMS = np.array(
    [[len(form), *form.ljust(6)] for form in (orjson.dumps(chr(code))[1:-1] for code in range(128))], np.uint8
)


def quoted(texts: Utf8, undecodable: np.ndarray) -> list[Any]:
    """What `orjson.dumps` writes as each text. The masked `undecodable` ones get U+FFFD."""
    room = 2 * len(texts.starts) + _escaped_size(*texts) + LANES
    data, edges = np.empty(room, np.uint8), np.zeros(len(texts.starts) + 1, np.int64)
    _quote(*texts, _FORMS, data, edges)
    view = data.data
    values: list[Any] = [orjson.Fragment(bytes(view[start:stop])) for start, stop in pairwise(edges.tolist())]
    for row in np.flatnonzero(undecodable).tolist():
        values[row] = texts.row(row).decode(errors="replace")
    return values


@stage
def _is_escaped(byte: int) -> bool:
    """Of a byte, or of a vector of them."""
    return (byte < _SPACE) | (byte == _QUOTE) | (byte == _BACKSLASH)


@entry
def _escaped_size(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> int:
    """At most."""
    size = 0
    for row in range(len(starts)):
        start, stop = starts[row], stops[row]
        whole = stop - (stop - start) % LANES
        for i in range(start, whole, LANES):
            size += LANES + 5 * count_true(_is_escaped(load(data, i)))
        size += 6 * (stop - whole)
    return size


@entry
def _quote(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    forms: np.ndarray,
    out: np.ndarray,
    edges: np.ndarray,
) -> None:
    size = 0
    for row in range(len(starts)):
        place, stop = starts[row], stops[row]
        out[size], size = _QUOTE, size + 1
        while place < stop:
            if place + LANES <= stop:  # Copy a vector, and keep what comes before the first escape.
                some = load(data, place)
                store(out, size, some)
                escaped = to_bitmask(_is_escaped(some))
                plain = i64(trailing_zeros(escaped)) if escaped else LANES
                place, size = place + plain, size + plain
                if not escaped:
                    continue
            byte, place = data[unsigned(place)], place + 1
            if _is_escaped(byte):
                for i in range(forms[byte, 0]):
                    out[unsigned(size + i)] = forms[byte, 1 + i]
                size += forms[byte, 0]
            else:
                out[unsigned(size)], size = byte, size + 1
        out[size], size = _QUOTE, size + 1
        edges[row + 1] = size
