"""What text formats share: a row is bytes, parsed only to look at it, and written as it came."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.formats.base import Batch, Columns, Edits, Field, Unreadable
from ghirbal.formats.stream import Chunk, Pieces

COLUMNS: Columns = {("text",): "text"}  # of plain text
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
    def columns(self, wanted: Columns) -> Batch: ...

    def texts(self) -> Batch:
        return self.columns(COLUMNS)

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
