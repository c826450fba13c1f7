"""What every format offers the runner and the jobs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple, Protocol, Self, TypeVar

from ghirbal.errors import UnreadableError

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

# The way from a row to a value: a key for each struct, None for each list.
Steps = tuple[str | None, ...]
# "either" may serve as text or as numbers. "unread" may hold text that we cannot reach.
Kind = Literal["text", "number", "either", "bytes", "unread", "null", "other"]
Columns = dict[Steps, Kind]

# Large enough that per-batch overhead is under 2%, small enough to stay in a server's last-level cache.
BATCH_BYTES = 8 << 20


@lru_cache(maxsize=4096)
def path_of(steps: Steps) -> str:
    """Steps as users write them: `messages[].content`."""
    return "".join("[]" if step is None else f".{step}" for step in steps).removeprefix(".")


class Span(NamedTuple):
    """A part of one file, in the format's own unit: row groups or bytes."""

    start: int
    stop: int
    first_row: int


class Window(NamedTuple):
    """Rows that follow one another, to be read as a sample."""

    start: int
    rows: int


class Unreadable(NamedTuple):
    """Input that could not be read."""

    place: str
    cause: str
    rows: int


class Field(NamedTuple):
    """All values at one path of a batch. `owners[i]` is the batch row that holds `values[i]`."""

    steps: Steps
    values: pa.Array
    owners: np.ndarray
    # For strings inside a column of JSON documents: the document that holds each.
    documents: np.ndarray | None = None
    # For strings inside lists: the element of the outermost list, such as a chat's turn, that holds each.
    # Within a row, the fields of one list number its elements alike.
    elements: np.ndarray | None = None


# New text by index into each field's values.
Edits = Sequence[tuple[Field, Mapping[int, str]]]


class Annotated(NamedTuple):
    """Rows of a format that has no columns to add to, and a record for each of what was to be added."""

    chunk: Any  # None where there is no file to write
    records: list[dict[str, Any]]


class Select(Protocol):
    def __call__(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Any:
        """The masked rows, edited and with `added` columns, ready for the same format's writer."""


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray  # each row's number in its file, from 0; negative where a sample jumped over rows
    fields: list[Field]
    select: Select
    unreadable: list[Unreadable] = field(default_factory=list)
    heading: Sequence[str] = ()  # the cells of a table's header and title, in its first batch
    set_aside: Any = None  # the unreadable lines as they came, ready for the writer


class Block(Protocol):
    """Rows as read. Parsing is a step of its own so that threads can share it."""

    @property
    def size(self) -> int:
        """Stored bytes that these rows stand for, for the progress bar."""

    def __len__(self) -> int: ...

    def slice(self, start: int, stop: int) -> Self: ...

    def columns(self, wanted: Columns) -> Batch:
        """One field a wanted path, in order, with one value a row. What a row lacks is null."""

    def texts(self) -> Batch:
        """Every string at any depth, a field a path."""


class Writer(Protocol):
    def write(self, chunk: Any) -> None: ...

    def close(self) -> None: ...


class Reader(ABC):
    """One open file. Corrupt content raises `UnreadableError`, or is yielded where reading can go on.

    The defaults suit a file that can be read only from its start.
    """

    size: int

    @abstractmethod
    def columns(self) -> Columns:
        """Empty where the file has no row to learn them from."""

    @abstractmethod
    def read(self, span: Span | None = None, *, media: bool = True) -> Iterator[Any]:
        """At least one `Block` or `Unreadable`. Without `media`, images and the like may be left out."""

    @abstractmethod
    def writer(self, file: BinaryIO) -> Writer: ...

    def facts(self) -> dict[str, Any]:
        """How the file is read, where its name does not say: the `read_as` of docs/reference/output.md."""
        return {}

    def split(self, part_bytes: int) -> list[Span]:
        return [Span(0, self.size, 0)]

    def count(self, *, scan: bool) -> tuple[int, bool]:
        """The rows, and whether that is exact. Only with `scan` may the whole file be read to tell."""
        rows = size = 0
        # What stands before a fault can still be sampled, and `sample` names the fault if it meets it.
        with suppress(UnreadableError):
            for block in self.read(media=False):
                rows, size = rows + len(block), size + block.size
                if not scan and size < self.size:
                    return max(1, rows * self.size // max(1, size)), False
            return rows, True
        return rows + 1, True

    def nearby(self, windows: Sequence[Window]) -> Sequence[Window] | None:
        """The windows moved to where reading them fetches least. None if only the file's start is cheap."""
        return None

    def sample(self, windows: Sequence[Window], *, rows: int, exact: bool) -> Iterator[Block | Unreadable]:
        """The windows, which are sorted and disjoint, given what `count` answered."""
        return cut(self.read(), windows)


B = TypeVar("B", bound=Block)


def parts_for(size: int, part_bytes: int) -> int:
    """A power of two, so that parts share out evenly over cores. A file of under three parts stays whole."""
    return 1 if size < 3 * part_bytes else 1 << (size // part_bytes).bit_length()


def cut(blocks: Iterable[B], windows: Iterable[Window], position: int = 0) -> Iterator[B]:
    """The pieces of `blocks`, which start at row `position`, that lie in `windows`. Reads no further."""
    pending = list(windows)[::-1]
    for block in blocks if pending else ():
        end = position + len(block)
        while pending and pending[-1].start < end:
            start, stop = pending[-1].start, sum(pending[-1])
            if stop > position and len(block):
                yield block.slice(max(start, position) - position, min(stop, end) - position)
            if stop > end:
                break
            pending.pop()
        if not pending:
            return
        position = end
