"""A text file, plain or compressed and in any encoding, as pieces of UTF-8; and the way back."""

from __future__ import annotations

import bz2
import codecs
import lzma
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
from zlib_ng import gzip_ng, zlib_ng

from ghirbal.errors import UnreadableError
from ghirbal.formats import limits
from ghirbal.formats.encoding import encoding_of, name_of

Pieces = Sequence[bytes | memoryview]
# What a stream raises when it is cut off, or is not in its encoding.
CORRUPT: tuple[Any, ...] = (OSError, EOFError, zlib_ng.error, lzma.LZMAError, UnicodeError, pa.ArrowInvalid)
# Enough rows to learn the columns and the mean row length from.
HEAD_BYTES = 256 << 10
# A cut-off compressed stream loses the read that meets the cut, so reads are small.
_INFLATE_BYTES = 64 << 10
# How to open each, and how to compress a block. A file may hold any number of such blocks, so threads can
# compress them side by side. Some zstd readers stop after one, so that codec is left to the writer.
_CODECS: dict[str, tuple[Callable[[BinaryIO], Any], Callable[[bytes], bytes]]] = {
    "gz": (gzip_ng.open, partial(gzip_ng.compress, compresslevel=zlib_ng.Z_DEFAULT_COMPRESSION, mtime=0)),
    "xz": (lzma.open, partial(lzma.compress, preset=1)),  # The default takes ten times as long.
    "bz2": (bz2.open, bz2.compress),
}
_NOT_TEXT = {
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|PAR1\x15|ARROW1\0|PK\x03\x04|\xd0\xcf\x11\xe0|%PDF-\d|BZh\d1AY|\xfd7zXZ": (
        "it is compressed or in another format, and its name does not say so. Rename it"
    ),
    rb".?(?:[\0\x06][^\0\x06]){4}": "it is not UTF-8. If it is UTF-16, pass --encoding utf-16-le (or -be)",
    rb"\0{16,}+\Z": "it holds only NUL bytes, as a download that never arrived does. Fetch it again",
    rb"version https://git-lfs": "it is a Git LFS pointer. Run: git lfs pull",
}
_ANY_NOT_TEXT = re.compile(b"|".join(b"(%s)" % pattern for pattern in _NOT_TEXT), re.DOTALL)


def cut_short(place: str, fault: Exception) -> UnreadableError:
    if isinstance(fault, UnicodeDecodeError):
        return UnreadableError(
            f"cannot be read {place} as {fault.encoding} ({fault.reason}). Check --encoding"
        )
    return UnreadableError(f"cannot be read {place} ({fault}). Copy or download it again")


class TextFile:
    def __init__(self, file: BinaryIO, size: int, ending: str, encoding: str | None) -> None:
        self.file, self.size = file, size
        self.codec = next((codec for codec in (*_CODECS, "zst") if f".{codec}" in ending), None)
        start = self._start(HEAD_BYTES)
        self.encoding = name_of(encoding) if encoding else encoding_of(start)
        self.converted = self.encoding != "utf-8"
        self.seekable = not (self.codec or self.converted)
        self.head, self.whole = self._as_utf8(start), len(start) < HEAD_BYTES
        if found := _ANY_NOT_TEXT.match(self.head):
            raise UnreadableError(list(_NOT_TEXT.values())[(found.lastindex or 0) - 1])

    def heads(self) -> Iterator[tuple[bytes, bool]]:
        """Ever more of the file's start, up to the largest row, and whether that is all of it."""
        head, whole, size = self.head, self.whole, HEAD_BYTES
        yield head, whole
        while not whole and size < limits.LARGEST_ROW:
            size *= 4
            start = self._start(size)
            yield self._as_utf8(start), (whole := len(start) < size)

    def _start(self, size: int) -> bytes:
        start = bytearray()
        with suppress(*CORRUPT):  # A fault is named when the rows are read.
            for piece in self._unpacked(0, self.size, size):
                start += piece
                if len(start) >= size:
                    break
        return bytes(start[:size])

    def _as_utf8(self, start: bytes) -> bytes:
        return start.decode(self.encoding, "replace").encode(errors="replace") if self.converted else start

    def pieces(self, start: int, stop: int, size: int) -> Iterator[bytes]:
        """Stored bytes `start` to `stop` as UTF-8. Only a seekable file can be entered in the middle."""
        pieces = self._unpacked(start, stop, _INFLATE_BYTES if self.converted else size)
        return map(str.encode, codecs.iterdecode(pieces, self.encoding)) if self.converted else pieces

    def _unpacked(self, start: int, stop: int, size: int) -> Iterator[bytes]:
        self.file.seek(start)
        if not self.codec:
            for at in range(start, stop, size):
                yield self.file.read(min(size, stop - at))
            return
        # `read1` gives up what it has inflated before it meets a fault.
        if self.codec in _CODECS:
            read = _CODECS[self.codec][0](self.file).read1
        else:
            read = pa.CompressedInputStream(_KeptOpen(self.file), "zstd").read
        inflated = 0
        while piece := read(_INFLATE_BYTES):
            inflated += len(piece)
            limits.check_inflation(self.file.tell(), inflated)
            yield piece

    def check_inflation(self) -> None:
        """Refuse at the speed of unpacking, not of parsing. Real text shows its ratio in a few megabytes."""
        with suppress(*CORRUPT):
            for _ in self._unpacked(0, self.size, 0) if self.codec and not self.whole else ():
                if self.file.tell() > limits.LARGEST_ROW // limits.MOST_INFLATION:
                    return

    def pack(self, pieces: Pieces) -> Pieces:
        return [_CODECS[self.codec][1](b"".join(pieces))] if self.codec in _CODECS else pieces


class Chunk(NamedTuple):
    """Rows to write."""

    pieces: Pieces  # packed
    opening: bytes = b""  # what the file starts with, if these are its first rows
    joint: bytes = b""  # what stands between these and earlier ones


class TextWriter:
    def __init__(self, file: BinaryIO, text: TextFile, closing: Callable[[], bytes] = bytes) -> None:
        self._stream = pa.CompressedOutputStream(file, "zstd") if text.codec == "zst" else file
        self._pack, self._closing = text.pack, closing
        self._opened = self._filled = False

    def write(self, chunk: Chunk) -> None:
        if not self._opened:
            self._plain(chunk.opening)
        elif self._filled:
            self._plain(chunk.joint)
        self._stream.write(b"".join(chunk.pieces))
        self._opened, self._filled = True, self._filled or bool(chunk.joint)

    def close(self) -> None:
        try:
            self._plain(self._closing())
        finally:
            self._stream.close()

    def _plain(self, data: bytes) -> None:
        if data:
            self._stream.write(b"".join(self._pack([data])))


class _KeptOpen:
    """Arrow's streams close what they wrap, and a reader reads its file more than once."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self.read = file.read

    def close(self) -> None:
        pass
