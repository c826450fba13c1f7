"""Sample text, CSV and TSV files by lines. Finding damage needs the text, and not the table round it."""

import csv
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, BinaryIO

from ghirbal.formats.base import Columns, Unreadable
from ghirbal.formats.json_rows import block_of
from ghirbal.run.inputs import Source
from ghirbal.run.job import Piece
from ghirbal.run.sample import Sample, spread

_DELIMITERS = {"txt": None, "csv": ",", "tsv": "\t"}
_CHUNK = 64 << 10
# Up to this size a file is read whole, and its lines are counted.
_SMALL_FILE = 2 << 20
# A window ends here, however few its lines.
_LARGEST_WINDOW = 16 << 20
_UNKNOWN_ROW = -(1 << 62)


def is_plain(name: str) -> bool:
    return _ending(name) in _DELIMITERS


def _ending(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _window(file: BinaryIO, start: int, stop: int, size: int, rows: int) -> list[bytes]:
    """Up to `rows` whole lines from between two offsets."""
    file.seek(start)
    chunks, breaks, stop = [], 0, min(stop, start + _LARGEST_WINDOW)
    while file.tell() < stop and breaks <= rows:
        chunks.append(file.read(min(_CHUNK, stop - file.tell())))
        breaks += chunks[-1].count(b"\n")
    lines = b"".join(chunks).split(b"\n")
    return lines[bool(start) : None if file.tell() == size else -1][:rows]


def _windows(source: Source, rows: int, count: int) -> tuple[list[tuple[int, list[bytes]]], int]:
    """Each window's first row and lines, and about how many lines the file has."""
    with source.location.open() as file:
        if source.size <= _SMALL_FILE:
            lines = file.read().splitlines()
            return [(at.start, lines[at.start : sum(at)]) for at in spread(len(lines), rows, count)], len(
                lines
            )
        edges = pairwise(source.size * index // count for index in range(count + 1))
        found = [
            (_UNKNOWN_ROW if start else 0, _window(file, start, stop, source.size, window.rows))
            for (start, stop), window in zip(edges, spread(rows + 1, rows, count), strict=False)
        ]
    lengths = [len(line) + 1 for _, lines in found for line in lines]
    return found, source.size * len(lengths) // max(sum(lengths), 1)


def _pieces(name: str, first_row: int, lines: list[bytes]) -> Iterator[Piece]:
    delimiter = _DELIMITERS[_ending(name)]
    try:
        texts = [line.decode("utf-8-sig").rstrip("\r") for line in lines]
        if delimiter:
            rows: list[dict[str, Any]] = [
                {"cells": next(csv.reader([text], delimiter=delimiter))} for text in texts
            ]
        else:
            rows = [{"text": text} for text in texts]
    except (UnicodeDecodeError, csv.Error):
        rows = []
    # Unmarked UTF-16 decodes without an error, to text that is full of NUL.
    if len(rows) < len(lines) or any(b"\0" in line for line in lines):
        yield (
            name,
            {},
            Unreadable("", "a sampled line is not UTF-8 text, or not a row of a table", len(lines)),
        )
    else:
        columns: Columns = {("cells", None) if delimiter else ("text",): "text"}
        yield name, columns, block_of(rows, first_row)


def sample_lines(sources: Sequence[Source], rows: int, windows: int) -> Sample:
    pieces: list[Piece] = []
    note = f"{sources[0].name}{' and others' * (len(sources) > 1)}: each line was taken as a row."
    sample = Sample(pieces, files=len(sources), notes=[note])
    total, done, taken = sum(source.size for source in sources) or 1, 0, 0
    for source in sources:
        done += source.size
        share = max(rows * done // total - taken, 0)
        found, lines = _windows(
            source, max(share, 1), min(max(windows * source.size // total, 1), max(share, 1))
        )
        for first_row, some in found if share else ():
            pieces += _pieces(source.name, first_row, some)
            sample.windows += 1
            taken += len(some)
        sample.population += lines
        sample.exact &= source.size <= _SMALL_FILE
    sample.columns = {name: columns for name, columns, _ in pieces if columns}
    return sample
