"""The records that whole-corpus stages have spilled to the output's store."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ghirbal.corpus import spill
from ghirbal.corpus.stage import SLOTS, taken
from ghirbal.errors import GhirbalError
from ghirbal.run.plan import Shard
from ghirbal.run.storage import Location, overlapped


class Spill(NamedTuple):
    location: Location
    size: int
    runs: int


class Spilled(NamedTuple):
    """All the records of one kind."""

    kind: np.dtype
    files: Sequence[Spill]

    def read(self, slots: range) -> np.ndarray:
        data = bytearray()
        for piece in self._pieces(slots):
            data += piece
        return np.frombuffer(data, self.kind)

    def stream(self, slots: range) -> Iterator[np.ndarray]:
        """The same records, some at a time."""
        return (np.frombuffer(piece, self.kind) for piece in self._pieces(slots))

    def _pieces(self, slots: range) -> Iterator[bytes]:
        def fetch(file: Spill) -> list[bytes]:
            try:
                return list(spill.fetch(file.location.between, file.size, file.runs, slots))
            except OSError as error:
                raise GhirbalError(
                    f"{file.location} went away while it was read. Run the command again."
                ) from error

        for pieces in overlapped(
            fetch, self.files, local=all(file.location.local for file in self.files[:1])
        ):
            yield from pieces


def home_of(shard: Shard) -> int:
    """The slot of a shard's results. The parts of one file differ in where they start."""
    return (shard.number + zlib.crc32(b"%d" % shard.span.start)) % SLOTS


@dataclass(frozen=True)
class Results:
    """What the stages so far have come to."""

    digest: str = ""  # Changes with any of it. Empty before the first stage.
    spilled: Mapping[str, Spilled] = field(default_factory=dict)

    @property
    def identity(self) -> dict[str, str]:
        return {"stages": self.digest} if self.digest else {}

    def of(self, shard: Shard) -> dict[str, np.ndarray]:
        slot = range(home_of(shard), home_of(shard) + 1)
        return {name: by_id(spilled.read(slot)) for name, spilled in self.spilled.items()}


def by_id(records: np.ndarray) -> np.ndarray:
    return taken(records, np.argsort(records["id"], kind="stable"))
