"""A remote file, read by ranges.

Each of fsspec's caches reads ahead by a fixed amount, which is too little for a whole file or too much for a
sample. benchmarks/ranges.py compares them.
"""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

# A sample's window is a page or two, and reads nothing ahead. Past that, a run reads ahead by a third of
# what it has read, which brings a full read to the largest request within about twenty.
_NO_AHEAD_WITHIN, _AHEAD_SHARE = 3 << 20, 3
_LARGEST_AHEAD = 16 << 20
_SMALLEST = 64 << 10
# Parquet readers take turns between columns, each a run of its own.
_MOST_RUNS, _MOST_BYTES = 256, 64 << 20


class _Run(NamedTuple):
    origin: int
    start: int
    data: bytes


class RemoteFile(io.RawIOBase):
    def __init__(self, fetch: Callable[[int, int], bytes], size: int) -> None:
        self._fetch, self._size = fetch, size
        self._position = 0
        self._runs: list[_Run] = []

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        start = self._position
        stop = self._size if size is None or size < 0 else min(start + size, self._size)
        if start >= stop:
            return b""
        reaching = [run for run in self._runs if run.start <= start <= run.start + len(run.data)]
        found = max(reaching, key=lambda run: run.start + len(run.data), default=None)
        run = found or _Run(start, start, b"")
        if (end := run.start + len(run.data)) < stop:
            ahead = min(max(end - run.origin - _NO_AHEAD_WITHIN, 0) // _AHEAD_SHARE, _LARGEST_AHEAD)
            # What lies past the start of another run is another column, and has been fetched.
            limit = min((other.origin for other in self._runs if other.origin >= stop), default=self._size)
            fetched = self._fetch(end, min(max(stop + ahead, end + _SMALLEST), limit))
            run = _Run(run.origin, start, run.data[start - run.start :] + fetched)
        self._runs = [*(other for other in self._runs if other is not found), run][-_MOST_RUNS:]
        while len(self._runs) > 1 and sum(len(other.data) for other in self._runs) > _MOST_BYTES:
            del self._runs[0]
        self._position = stop
        return run.data[start - run.start : stop - run.start]

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
