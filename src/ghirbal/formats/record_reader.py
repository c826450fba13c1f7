"""A text file read from its start, in blocks of whole rows."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO, Generic, TypeVar

from ghirbal.errors import UnreadableError
from ghirbal.formats import limits
from ghirbal.formats.base import BATCH_BYTES, Reader, Span
from ghirbal.formats.records import At, Records
from ghirbal.formats.stream import CORRUPT, TextFile, TextWriter, cut_short

R = TypeVar("R", bound=Records)


class RecordReader(Reader, Generic[R]):
    # What a user can do about a row that does not end.
    _advice: str

    def __init__(self, text: TextFile) -> None:
        self._text, self.size = text, text.size

    @abstractmethod
    def _cut(self, data: bytes, at: At, *, last: bool) -> R:
        """The whole rows that `data`, which begins at `at`, begins with. If `last`, nothing follows it."""

    def facts(self) -> dict[str, Any]:
        return {"encoding": self._text.encoding}

    def split(self, part_bytes: int) -> list[Span]:
        self._text.check_inflation()
        return super().split(part_bytes)

    def read(self, span: Span | None = None, *, media: bool = True) -> Iterator[R]:
        return self._blocks(BATCH_BYTES, span)

    def _blocks(self, size: int, span: Span | None = None) -> Iterator[R]:
        start, stop, row = span or Span(0, self._text.size, 0)
        first = at = At(row, row, start)
        held: list[bytes] = []
        held_bytes, wanted, told, failure = 0, size, start, None

        def block(*, last: bool) -> R:
            nonlocal at, held, held_bytes, told
            data, here = b"".join(held), self._text.file.tell()
            made = self._cut(data, at, last=last)
            held = [data[made.following.offset - at.offset :]]
            if len(held[0]) < len(data):
                made, told = replace(made, size=here - told), here
            at, held_bytes = made.following, len(held[0])
            return made

        try:
            for piece in self._text.pieces(start, stop, size):
                held.append(piece)
                held_bytes += len(piece)
                if held_bytes >= wanted:
                    before, made = at, block(last=False)
                    if at != before:
                        yield made
                    if held_bytes > limits.LARGEST_ROW:
                        raise limits.too_large(f"the row that starts on line {at.line + 1}", self._advice)
                    # A row that goes on is looked at again only when it has doubled, to keep time linear.
                    wanted = min(max(size, 2 * held_bytes), limits.LARGEST_ROW + 1)
        except CORRUPT as error:
            failure = error
        before, made = at, block(last=not failure)
        if at != before or (at == first and not failure and not held_bytes):
            yield made
        if failure:
            raise cut_short(f"past line {at.line}", failure) from failure
        if held_bytes:
            raise UnreadableError(f"is cut short or malformed from line {at.line + 1} on. {self._advice}")

    def writer(self, file: BinaryIO) -> TextWriter:
        return TextWriter(file, self._text)
