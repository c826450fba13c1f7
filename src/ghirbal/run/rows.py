"""Rows as a job sees them: each knows its file, and what the whole-corpus stages found of it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.corpus.stage import ROW_BITS, mixed
from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Batch, Block, Columns, Edits


@dataclass(frozen=True, kw_only=True)
class Rows(Batch):
    names: Sequence[str]  # of all the files of the run
    files: np.ndarray  # for each row, an index into `names`

    @property
    def ids(self) -> np.ndarray:
        """A number for each row that no other row of the run has. They rise in the order of the input."""
        return self.files << ROW_BITS | self.rows & (1 << ROW_BITS) - 1

    def place(self, index: int | np.integer) -> dict[str, Any]:
        """Where a row is, as reports and lists give it."""
        row = int(self.rows[index])
        return {"file": self.names[self.files[index]], "row": row if row >= 0 else None}

    def parted(self, keep: np.ndarray, edits: Edits, reasons: Mapping[str, pa.Array]) -> dict[str, Any]:
        """The chunks of a job that drops rows. Those are written as they came, with the `reasons`."""
        kept = {"kept": self.alone(keep, edits)}
        return kept if keep.all() else kept | {"dropped": self.select(~keep, added=reasons)}

    def alone(self, keep: np.ndarray, edits: Edits, added: Mapping[str, pa.Array] | None = None) -> Any:
        """As `select`, with no value of any other row, whether it was dropped or has yet to be masked.

        Such values would show through the dictionaries that a batch shares with others.
        """
        chunk = self.select(keep, edits, added)
        if not isinstance(chunk, pa.Table):
            return chunk
        judged = {one.steps[0] for one in [*self.fields[:1], *(edited for edited, _ in edits)]}
        for column in chunk.schema:
            if arrays.lists_its_values(column, scales=column.name not in judged):
                raise GhirbalError(
                    f"The column {column.name!r} is a Polars Enum, whose type "
                    "would still list the values that are dropped or masked. Cast it to String."
                )
        return arrays.pruned(chunk, judged)

    def place_of(self, row_id: int) -> dict[str, Any]:
        """Likewise for any row of the run."""
        return {"file": self.names[row_id >> ROW_BITS], "row": row_id & (1 << ROW_BITS) - 1}

    def draw(self) -> np.ndarray:
        """A number in [0, 1) for each row that looks random, and is the same in every run."""
        starts = np.flatnonzero(np.diff(self.files, prepend=-1))
        names = (self.names[file].encode(errors="replace") for file in self.files[starts])
        seeds = np.frombuffer(
            b"".join(hashlib.blake2b(name, digest_size=8).digest() for name in names), ">u8"
        )
        seeded = self.rows.astype(np.uint64) + np.repeat(seeds, np.diff(starts, append=len(self.rows)))
        return (mixed(seeded) >> np.uint64(11)) / 2.0**53


@dataclass(frozen=True)
class Placed:
    """A block, and where it is from."""

    block: Block
    columns: Columns
    names: Sequence[str]
    files: Sequence[int] = (0,)  # one, or for a bundle of documents one a row
    results: Mapping[str, np.ndarray] = field(default_factory=dict)  # of earlier stages, by kind
    is_reference: bool = False  # It is only compared with the input.

    @property
    def name(self) -> str:
        return self.names[self.files[0]]

    def read(self, wanted: Columns) -> Rows:
        """As `Block.columns`."""
        return self._placed(self.block.columns(wanted))

    def texts(self) -> Rows:
        return self._placed(self.block.texts())

    def refuse_faults(self, batch: Rows) -> None:
        """A reference that is read only in part would let its copies through. No later pass would say so."""
        for fault in batch.unreadable if self.is_reference else ():
            raise GhirbalError(f"{self.name}, {fault.place}: {fault.cause}.")

    def _placed(self, batch: Batch) -> Rows:
        if len(self.files) == 1:
            return Rows(**vars(batch), names=self.names, files=np.full(len(batch.rows), self.files[0]))
        documents: dict[str, Any] = vars(batch) | {"rows": np.zeros_like(batch.rows)}
        return Rows(**documents, names=self.names, files=np.array(self.files))
