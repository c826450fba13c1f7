"""What text formats share: a row is bytes, parsed only to look at it, and written as it came."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, Generic, NamedTuple, Self, TypeVar

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import UnreadableError
from ghirbal.formats import limits
from ghirbal.formats.base import (
    BATCH_BYTES,
    Batch,
    Edits,
    Field,
    Span,
    Unreadable,
    Window,
    counted,
    cut,
)
from ghirbal.formats.stream import CORRUPT, Chunk, Pieces, TextFile, TextWriter, cut_short

NOT_UTF8 = "not UTF-8. If the file has another encoding, pass --encoding"


class At(NamedTuple):
    """A place in a file: the rows, lines and bytes of UTF-8 before it."""

    row: int = 0
    line: int = 0
    offset: int = 0


@dataclass(frozen=True, kw_only=True)
class Records(ABC):
    """Row `i` is `data[starts[i]:stops[i]]`. Up to `ends[i]` follows what is no row, such as blank lines."""

    data: memoryview
    starts: np.ndarray
    stops: np.ndarray
    ends: np.ndarray
    rows: np.ndarray
    lines: np.ndarray  # where each row starts, from 0
    following: At
    pack: Callable[[Pieces], Pieces]
    lead: Pieces = ()  # what stands before the first row, and is no row
    joint: bytes = b""  # between any two rows
    size: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def slice(self, start: int, stop: int) -> Self:
        return self._only(np.arange(start, stop))

    def _only(self, chosen: np.ndarray) -> Self:
        names = ("starts", "stops", "ends", "rows", "lines")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def _record(self, index: int) -> memoryview:
        return self.data[self.starts[index] : self.stops[index]]

    def _records(self) -> Iterator[memoryview]:
        return (self.data[a:b] for a, b in zip(self.starts.tolist(), self.stops.tolist(), strict=True))

    @abstractmethod
    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Any:
        """As `base.Select`."""

    def _batch(self, fields: list[Field], failed: Mapping[int, str]) -> Batch:
        """`fields` hold the rows that are not in `failed`, which gives each other row's fault."""
        if not failed:
            return Batch(self.rows, fields, self._select)
        faulty = np.fromiter(failed, np.intp, len(failed))
        sound = self._only(np.delete(np.arange(len(self)), faulty))
        unreadable = [
            Unreadable(f"line {line + 1}" if line >= 0 else "a line", cause, 1)
            for cause, line in zip(failed.values(), self.lines[faulty].tolist(), strict=True)
        ]
        return Batch(sound.rows, fields, sound._select, unreadable, set_aside=self._aside(faulty))

    def _before_breaks(self, chosen: np.ndarray) -> np.ndarray:
        """Where each of these rows stops without its line break."""
        codes, starts, stops = np.frombuffer(self.data, np.uint8), self.starts[chosen], self.stops[chosen]
        for space in b"\n\r\r":
            stops = stops - ((codes[stops - 1] == space) & (stops > starts))
        return stops

    def _inserted(
        self, chosen: np.ndarray, places: np.ndarray, insertions: Iterable[bytes]
    ) -> dict[int, bytes]:
        """These rows, each with something inserted at its place in `data`."""
        data = bytes(self.data)
        spans = zip(
            chosen.tolist(),
            self.starts[chosen].tolist(),
            places.tolist(),
            self.stops[chosen].tolist(),
            insertions,
            strict=True,
        )
        return {row: data[start:at] + more + data[at:stop] for row, start, at, stop, more in spans}

    def _aside(self, faulty: np.ndarray) -> Chunk:
        return Chunk(self.pack(self._pieces(faulty, {})))

    def _pieces(self, chosen: np.ndarray, new: Mapping[int, bytes], *, gaps: bool = False) -> Pieces:
        """The chosen rows, of which those in `new` are rewritten. With `gaps`, also what is no row."""
        pieces = list(self.lead) * gaps
        if not len(chosen):
            return pieces
        if len(new) == len(chosen) and not gaps and new.keys() == set(rows := chosen.tolist()):
            return [self.joint.join(map(new.__getitem__, rows))]
        # Untouched neighbours leave as one piece, so that the common row costs no Python.
        touched = np.bincount(np.fromiter(new, np.intp, len(new)), minlength=len(self))[chosen] > 0
        starts, ends = self.starts[chosen], (self.ends if gaps else self.stops)[chosen]
        apart = (starts[1:] != ends[:-1] + len(self.joint)) | touched[1:] | touched[:-1]
        firsts = np.flatnonzero(np.append(True, apart))
        lasts = np.append(firsts[1:], len(chosen)) - 1
        froms = np.where(touched, self.stops[chosen], starts)[firsts]
        for row, start, end in zip(
            chosen[firsts].tolist(), froms.tolist(), ends[lasts].tolist(), strict=True
        ):
            pieces += new.get(row, b""), self.data[start:end], self.joint
        return pieces[:-1]


R = TypeVar("R", bound=Records)


class RecordReader(ABC, Generic[R]):
    """Reads a text file from its start, in blocks of whole rows."""

    # What a user can do about a row that does not end.
    _advice: str

    def __init__(self, text: TextFile) -> None:
        self._text = text

    @abstractmethod
    def _cut(self, data: bytes, at: At, *, last: bool) -> R:
        """The whole rows that `data`, which begins at `at`, begins with. If `last`, nothing follows it."""

    def facts(self) -> dict[str, Any]:
        return {"encoding": self._text.encoding}

    def split(self, part_bytes: int) -> list[Span]:
        self._text.check_inflation()
        return [Span(0, self._text.size, 0)]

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

    def count(self, *, scan: bool) -> tuple[int, bool]:
        return counted(self.read(), self._text.size, scan=scan)

    def nearby(self, windows: Sequence[Window]) -> Sequence[Window] | None:
        return None

    def sample(self, windows: Sequence[Window], *, rows: int, exact: bool) -> Iterator[R]:
        return cut(self.read(), windows)

    def writer(self, file: BinaryIO) -> TextWriter:
        return TextWriter(file, self._text)


def spelt(
    added: Mapping[str, pa.Array], mask: np.ndarray, spell: Callable[[dict[str, Any]], bytes]
) -> list[bytes]:
    """The added columns of each masked row, as a format writes them. A decision is spelt only once."""
    table = arrays.take_rows(pa.table(added), mask)
    if table.num_columns > 1:
        return list(map(spell, table.to_pylist()))
    values = table.column(0).to_pylist()
    known = {value: spell(dict.fromkeys(added, value)) for value in set(values)}
    return list(map(known.__getitem__, values))


def ends_of(starts: np.ndarray, length: int) -> np.ndarray:
    """For rows that start there in `length` bytes, where the next one starts."""
    return np.append(starts, length)[1:]
