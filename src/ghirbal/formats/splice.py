"""Edits inside one valid JSON line.

Parsing a line and writing it again would change more than was asked: `1.10`, integers past 64 bits, spacing
and escapes. So new values are spliced into the line's own bytes.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from ghirbal import arrays
from ghirbal.formats.base import Steps

# New text by path, and by which of the row's strings at that path it replaces.
Strings = dict[tuple[Steps, int], str]
# Where a value is: a key for each object, a position for each list.
Place = tuple[str | int, ...]

_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[\[\]{},:]|[\w+.-]+')


def _scalars(line: bytes) -> Iterator[tuple[Place, int, int]]:
    place: list[Any] = []
    expects_key = False
    for match in _TOKEN.finditer(line):
        start, stop = match.span()
        first = line[start : start + 1]
        if first in b"{[":
            expects_key = first == b"{"
            place.append("" if expects_key else 0)
        elif first in b"}]":
            place.pop()
            expects_key = False
        elif first == b",":
            expects_key = isinstance(place[-1], str)
            if not expects_key:
                place[-1] += 1
        elif expects_key:
            place[-1], expects_key = (
                json.loads(match[0]) if b"\\" in match[0] else match[0][1:-1].decode(),
                False,
            )
        elif first != b":":
            yield tuple(place), start, stop


def _spliced(line: bytes, changes: Iterable[tuple[int, int, bytes]]) -> bytes:
    pieces: list[bytes] = []
    at = 0
    for start, stop, new in sorted(changes):
        pieces += line[at:start], new
        at = stop
    return b"".join([*pieces, line[at:]])


def dumps(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:  # A lone surrogate has no UTF-8, but it has an escape.
        return json.dumps(value, default=lambda fragment: orjson.loads(orjson.dumps(fragment))).encode()


def addressed(
    steps: Steps, values: pa.Array, holders: np.ndarray, changes: Mapping[int, str]
) -> dict[int, Strings]:
    """Changes to `values`, by the line that holds each, as `strings` takes them."""
    lines: dict[int, Strings] = defaultdict(dict)
    if changes:
        indices = np.fromiter(changes, np.int64, len(changes))
        before = np.append(0, np.cumsum(arrays.present(values)))
        ordinals = before[indices] - before[np.searchsorted(holders, holders[indices])]
        for line, ordinal, text in zip(
            holders[indices].tolist(), ordinals.tolist(), changes.values(), strict=True
        ):
            lines[line][steps, ordinal] = text
    return lines


def strings(line: bytes, new: Strings) -> bytes:
    """`line` with some strings replaced. A string that was all escapes stays so."""
    # As in every parser, the last of two equal keys counts.
    spans = {place: (start, stop) for place, start, stop in _scalars(line)}
    seen: Counter[Steps] = Counter()
    changes = []
    for place, (start, stop) in spans.items():
        if line[start] == ord('"'):
            steps = tuple(step if isinstance(step, str) else None for step in place)
            if (text := new.get((steps, seen[steps]))) is not None:
                escaped = line[start:stop].isascii()
                changes.append((start, stop, json.dumps(text).encode() if escaped else dumps(text)))
            seen[steps] += 1
    return _spliced(line, changes)


@cache
def any_of(names: tuple[str, ...]) -> re.Pattern[bytes]:
    return re.compile(b"|".join(re.escape(orjson.dumps(name)) for name in names))


def keys(line: bytes, values: Mapping[str, Any]) -> bytes:
    """`line` with these top-level keys set."""
    changes = []
    if any_of(tuple(values)).search(line):
        spans = {place[0]: (start, stop) for place, start, stop in _scalars(line) if len(place) == 1}
        changes = [(*spans[key], orjson.dumps(value)) for key, value in values.items() if key in spans]
        values = {key: value for key, value in values.items() if key not in spans}
    if values:
        end = line.rindex(b"}")
        comma = b"" if line[:end].rstrip().endswith(b"{") else b","
        changes.append((end, end, comma + orjson.dumps(values)[1:-1]))
    return _spliced(line, changes)
