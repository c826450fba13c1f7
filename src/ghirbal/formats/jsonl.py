"""JSON Lines files, plain or compressed: cut into blocks of whole lines, and written back."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from zlib_ng import gzip_ng, zlib_ng

from ghirbal.errors import UnreadableError
from ghirbal.formats.base import BATCH_BYTES, Columns, Span, Unreadable, Window, cut, parts_for
from ghirbal.formats.lines import LinesBlock, Pieces

# A long book is 10 MB. Past this, a "line" is a file without line breaks, and would take gigabytes to parse.
LONGEST_LINE = 256 << 20
# Enough rows to learn the columns and the mean row length from.
_HEAD_BYTES = 256 << 10
# A cut-off compressed stream loses the read that meets the cut, so reads are small.
_INFLATE_BYTES = 64 << 10
# Parts need their first line's number, so splitting costs one more read. Under this, threads share a file.
_SMALLEST_PART = 64 << 20
_CORRUPT: tuple[Any, ...] = (OSError, EOFError, zlib_ng.error, UnicodeError, pa.ArrowInvalid)
# What a file most often is when none of its first lines is a row.
_NOT_LINES = (
    (
        rb"\x1f\x8b|\x28\xb5\x2f\xfd|PAR1",
        "it is compressed or Parquet, and its name does not say so. Rename it",
    ),
    (rb"\xff\xfe|\xfe\xff|.?\0", "it is not UTF-8 text. If it is UTF-16, pass --encoding utf-16"),
    (rb"\[", "it is one JSON array, not an object a line. Convert it: jq -c '.[]' FILE"),
    (rb"\{\s*\n|.*\}\r\{", "its objects are not one to a line. Convert it: jq -c . FILE"),
    (rb"version https://git-lfs", "it is a Git LFS pointer. Run: git lfs pull"),
)


class LinesReader:
    def __init__(self, file: BinaryIO, size: int, name: str, encoding: str | None) -> None:
        self._file, self._size = file, size
        ending = name.rpartition(".")[2].lower()
        self._codec = "gzip" if ending.startswith("gz") else "zstd" if ending.startswith("zst") else None
        self._encoding = (
            encoding if encoding and not codecs.lookup(encoding).name.startswith("utf-8") else None
        )
        self.seekable = not (self._codec or self._encoding)

    def columns(self) -> Columns:
        head = next(self._blocks(Span(0, self._size, 0), _HEAD_BYTES))
        columns = head.kinds()
        start = bytes(head.data[:_HEAD_BYTES]).removeprefix(codecs.BOM_UTF8).lstrip()
        for pattern, cause in () if columns else _NOT_LINES:
            if re.match(pattern, start):
                raise UnreadableError(cause)
        return columns

    def split(self, part_bytes: int) -> list[Span]:
        parts = parts_for(self._size, max(part_bytes, _SMALLEST_PART)) if self.seekable else 1
        edges = sorted({self._line_start(self._size * part // parts) for part in range(parts)} - {self._size})
        spans, row = [], 0
        for start, stop in pairwise([*(edges or [0]), self._size]):
            spans.append(Span(start, stop, row))
            row += self._line_breaks(start, stop) if stop < self._size else 0
        return spans

    def _line_start(self, offset: int) -> int:
        """The first place at or after `offset` where a line starts."""
        if not offset:
            return 0
        offset = self._file.seek(offset - 1)
        while piece := self._file.read(_INFLATE_BYTES):
            if (found := piece.find(b"\n")) >= 0:
                return offset + found + 1
            offset += len(piece)
        return self._size

    def _line_breaks(self, start: int, stop: int) -> int:
        self._file.seek(start)
        pieces = (self._file.read(min(BATCH_BYTES, stop - at)) for at in range(start, stop, BATCH_BYTES))
        return sum(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == 10)) for piece in pieces)

    def read(self, span: Span | None = None, *, media: bool = True) -> Iterator[LinesBlock | Unreadable]:
        return self._blocks(span or Span(0, self._size, 0), BATCH_BYTES)

    def _pieces(self, span: Span, size: int) -> Iterator[bytes]:
        """The span as UTF-8, in pieces of up to `size` bytes."""
        self._file.seek(span.start)
        if self.seekable:
            for at in range(span.start, span.stop, size):
                yield self._file.read(min(size, span.stop - at))
            return
        stream: Any = self._file
        if self._codec == "gzip":
            stream = gzip_ng.open(stream)
        elif self._codec == "zstd":
            stream = pa.CompressedInputStream(_KeptOpen(stream), "zstd")
        # `read1` gives up what it has inflated before it meets a fault.
        read = stream.read1 if self._codec == "gzip" else stream.read
        pieces = iter(lambda: read(_INFLATE_BYTES), b"")
        yield from map(str.encode, codecs.iterdecode(pieces, self._encoding)) if self._encoding else pieces

    def _blocks(self, span: Span, size: int) -> Iterator[LinesBlock]:
        held: list[bytes | memoryview] = []
        held_bytes, row, told, failure = 0, span.first_row, span.start, None

        def block() -> LinesBlock:
            nonlocal row, told
            here = self._file.tell()
            made = LinesBlock.of(b"".join(held), row, here - told, self._pack)
            row, told = row + made.lines, here
            return made

        try:
            for piece in self._pieces(span, size):
                held_bytes += len(piece)
                end = piece.rfind(b"\n") + 1 if held_bytes >= size else 0
                if end:
                    held.append(memoryview(piece)[:end])
                    yield block()
                    held, held_bytes = [piece[end:]], len(piece) - end
                elif held_bytes > LONGEST_LINE:
                    raise UnreadableError(
                        f"a line near {row + 1} is over {LONGEST_LINE >> 20} MiB. Write one document a line"
                    )
                else:
                    held.append(piece)
        except _CORRUPT as error:
            failure, whole = error, b"".join(held)
            held = [whole[: whole.rfind(b"\n") + 1]]
        if any(held) or (row == span.first_row and not failure):
            yield block()
        if failure:
            advice = "Check --encoding" if isinstance(failure, UnicodeError) else "Copy or download it again"
            raise UnreadableError(f"cannot be read past line {row} ({failure}). {advice}") from failure

    def count(self, *, scan: bool) -> tuple[int, bool]:
        rows = size = 0
        # What stands before a fault can still be sampled, and `sample` names the fault if it meets it.
        with suppress(UnreadableError):
            for block in self._blocks(Span(0, self._size, 0), BATCH_BYTES):
                rows, size = rows + len(block), size + block.size
                if not scan and size < self._size:
                    return max(1, rows * self._size // size), False
            return rows, True
        return rows + 1, True

    def nearby(self, windows: Sequence[Window]) -> Sequence[Window] | None:
        return windows if self.seekable else None

    def sample(
        self, windows: Sequence[Window], *, rows: int, exact: bool
    ) -> Iterator[LinesBlock | Unreadable]:
        if exact or not self.seekable:
            yield from cut(self._blocks(Span(0, self._size, 0), BATCH_BYTES), windows)
            return
        starts = [self._line_start(self._size * window.start // rows) for window in windows]
        for window, (start, stop) in zip(windows, pairwise([*starts, self._size]), strict=True):
            unknown_row = -(1 << 62) if start else 0
            yield from cut(
                self._blocks(Span(start, stop, unknown_row), _HEAD_BYTES), [Window(0, window.rows)]
            )

    def _pack(self, pieces: Pieces) -> Pieces:
        # A gzip file may hold any number of members, so threads can compress blocks side by side. Some zstd
        # readers stop after one frame, so that codec is left to the writer.
        if self._codec == "gzip":
            return [gzip_ng.compress(b"".join(pieces), zlib_ng.Z_DEFAULT_COMPRESSION, mtime=0)]
        return pieces

    def writer(self, file: BinaryIO) -> LinesWriter:
        return LinesWriter(pa.CompressedOutputStream(file, "zstd") if self._codec == "zstd" else file)


class LinesWriter:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, chunk: Pieces) -> None:
        self._stream.write(b"".join(chunk))

    def close(self) -> None:
        self._stream.close()


class _KeptOpen:
    """Arrow's streams close what they wrap, and a reader reads its file more than once."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self.read = file.read

    def close(self) -> None:
        pass
