"""JSON files, whatever their name says: an object a line, an array, or objects over several lines each."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from contextlib import suppress
from itertools import accumulate
from typing import Any, BinaryIO

import numpy as np

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.base import Columns
from ghirbal.formats.json_rows import JsonRows
from ghirbal.formats.lines import LinesReader, line_stops, lines_of, newline_of
from ghirbal.formats.record_reader import RecordReader
from ghirbal.formats.records import At
from ghirbal.formats.stream import HEAD_BYTES, TextFile, TextWriter
from ghirbal.formats.values import loads

# Enough lines to tell an object a line, after a first line that is junk, from an array.
_LINES = 12
_BARE = re.compile(rb'(?:\s|null|,)*+["\[]')
_OBJECT_LINE = re.compile(rb'\n\{"[^\n]*\}\r?(?:\n|\Z)')


def reader(file: BinaryIO, size: int, ending: str, reading: Reading) -> JsonReader:
    text = TextFile(file, size, ending, reading.encoding)
    if reading.field is not None:
        return ValuesReader(text, *_up_to_array(text, reading.field), reading.field)
    start = text.head.removeprefix(BOM_UTF8).strip()
    lines = start.split(bytes([newline_of(start)]), _LINES)[:_LINES]
    first, *rest = [line.strip() for line in lines if line.strip()] or [b""]
    objects = sum(line.startswith(b"{") and line.endswith(b"}") for line in rest)
    if 2 * objects > len(rest) and b"," not in rest:
        return JsonLinesReader(text, bare=False)
    if (rest or first.startswith(b'"')) and _is_value(first):
        return JsonLinesReader(
            text, bare=2 * sum(line[:1] in b'["' for line in (first, *rest)) > 1 + len(rest)
        )
    if first.startswith(b"["):
        return ValuesReader(text, text.head, text.head.index(b"[") + 1)
    # An object that is printed over several lines has no line that is an object at the margin.
    printed = rest and not rest[0].startswith(b"{") and not _OBJECT_LINE.search(start)
    goes_on = first.endswith(b"[") or printed or (not rest and re.search(rb'\} *\{"', first))
    if first.startswith(b"{") and goes_on:
        return ValuesReader(text, text.head, 0)
    return JsonLinesReader(text, bare=False)


def _up_to_array(text: TextFile, field: str) -> tuple[bytes, int]:
    """The start of a file that is one object, and where the elements of its array `field` begin."""
    for head, _ in text.heads():
        places, signs, depths = _structure(head, 0)
        for index in np.flatnonzero((depths == 2) & (signs == ord("{"))).tolist():
            with suppress(ValueError):
                if field in loads(b"{%s]}" % head[places[index - 1] + 1 : places[index] + 1]):
                    return head, int(places[index]) + 1
    raise UnreadableError(f"it has no array {field!r}, which its dataset card names as `field`")


def _is_value(line: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        loads(line)
        return True
    return False


class JsonReader(RecordReader[JsonRows]):
    """`bare` rows are strings or lists, not objects."""

    _array = False

    def __init__(self, text: TextFile, *, bare: bool) -> None:
        super().__init__(text)
        self._bare = bare

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"array": self._array}

    def columns(self) -> Columns:
        return next((block.kinds() for block in self._blocks(HEAD_BYTES) if len(block)), {})

    def lone_object(self) -> bool:
        """Whether the file is one object, as settings are, and not rows."""
        return not self._array and not any(
            rows > 1 for rows in accumulate(map(len, self._blocks(HEAD_BYTES)))
        )


class JsonLinesReader(JsonReader, LinesReader[JsonRows]):
    def _cut(self, data: bytes, at: At, *, last: bool) -> JsonRows:
        lines = lines_of(data, at, self._newline, line_stops(data, self._newline, last=last))
        return JsonRows(**lines, pack=self._text.pack, bare=self._bare)


class ValuesReader(JsonReader):
    """Rows are the elements of one array, or objects that follow one another."""

    _advice = "Check its quotes and brackets there, or copy it again"

    def __init__(self, text: TextFile, head: bytes, begin: int, field: str | None = None) -> None:
        """An array's elements `begin` after its bracket. Objects that follow one another begin at 0."""
        self._array, self._opening, self._field = begin > 0, head[:begin], field
        super().__init__(text, bare=self._array and bool(_BARE.match(head, begin)))
        self._closing = b"\n" + b"]" * self._array + b"}" * (field is not None) + b"\n" * self._array

    def facts(self) -> dict[str, Any]:
        return super().facts() | ({} if self._field is None else {"field": self._field})

    def _cut(self, data: bytes, at: At, *, last: bool) -> JsonRows:
        begin = 0 if at.offset else len(self._opening)
        places, signs, depths = _structure(data, begin)
        # Less deep rows are set aside one by one, like lines.
        if depths.max(initial=0) > 100 * limits.DEEPEST:
            raise UnreadableError(f"past line {at.line} it is {limits.TooDeepError()}, the limit. Flatten it")
        closed = np.flatnonzero(depths < 0)[:1].tolist()
        inside = slice(0, closed[0] if closed else None)
        stops = places[inside][((depths == 0) & (signs == ord("," if self._array else "}")))[inside]]
        edges = np.append(begin, stops + 1)
        # The last comma is left for the next block: if none comes, it shows that the array is cut short.
        stops = stops + (not self._array)
        used = int(stops[-1]) if len(stops) else 0
        rest = data[places[closed[0]] :].rstrip() if last and self._array and closed else b""
        if rest == b"]" if self._field is None else rest and depths[-1] == -2:
            stops = np.append(stops, max(edges[-1], len(data[: places[closed[0]]].rstrip())))
            self._closing, used = data[stops[-1] :], len(data)
        elif last and not self._array and not data[used:].strip():
            self._closing, used = data[used:], len(data)
        starts = edges[: len(stops)]
        # A comma after the last element, or two in a row, stand for nothing.
        codes = np.frombuffer(data, np.uint8)
        filled = (stops > starts) & (codes[stops - 1] > ord(" "))
        for row in np.flatnonzero(~filled).tolist():
            filled[row] = bool(data[starts[row] : stops[row]].strip())
        starts, stops = starts[filled], stops[filled]
        breaks = np.flatnonzero(codes[:used] == ord("\n"))
        first_signs = places[np.minimum(np.searchsorted(places, starts), len(places) - 1)]
        return JsonRows(
            data=memoryview(data),
            starts=starts,
            stops=stops,
            ends=stops,
            rows=at.row + np.arange(len(starts)),
            lines=at.line + np.searchsorted(breaks, first_signs),
            following=At(at.row + len(starts), at.line + len(breaks), at.offset + used),
            pack=self._text.pack,
            joint=b"," * self._array,
            opening=self._opening,
            by_line=False,
            bare=self._bare,
        )

    def writer(self, file: BinaryIO) -> TextWriter:
        return TextWriter(file, self._text, lambda: self._closing)


def _structure(data: bytes, begin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The commas and brackets outside strings: where, which (square ones as braces), and the depth after."""
    codes = np.frombuffer(data, np.uint8)
    folded = codes | 0x20
    places = np.flatnonzero(
        (codes == ord('"')) | (codes == ord(",")) | (folded == ord("{")) | (folded == ord("}"))
    )
    places = places[np.searchsorted(places, begin) :]
    signs = folded[places]
    quotes = signs == ord('"')
    escaped = quotes & (codes[np.maximum(places - 1, 0)] == ord("\\"))
    # The backslash may itself be escaped.
    for at in np.flatnonzero(escaped & (codes[np.maximum(places - 2, 0)] == ord("\\"))).tolist():
        since = data[places[at - 1] if at else 0 : places[at]]
        escaped[at] = (len(since) - len(since.rstrip(b"\\"))) % 2
    outside = ~(np.logical_xor.accumulate(quotes & ~escaped) | quotes)
    signs = signs[outside]
    steps = (signs == ord("{")).view(np.int8) - (signs == ord("}")).view(np.int8)
    return places[outside], signs, np.cumsum(steps)
