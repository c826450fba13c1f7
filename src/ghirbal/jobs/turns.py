"""Rows with several texts, as in a chat. Each text is repaired alone, and they are judged joined."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.formats.base import Columns, Field
from ghirbal.jobs.text_column import TextColumn, joined
from ghirbal.run.rows import Placed, Rows
from ghirbal.screen import Found, examine, screen
from ghirbal.web.edit import Edited, edit, new_texts


class Part(NamedTuple):
    """One column that is judged, and what was found in it, by index into its values."""

    field: Field
    found: Found
    repairs: Found
    undecodable: list[int]
    edited: Edited | None = None  # Where lines are removed or contacts masked.
    system: np.ndarray | None = None  # The values that are system prompts.

    def new_texts(self, rows: np.ndarray) -> dict[int, str]:
        """The values that changed, of the masked rows."""
        return new_texts(self.repairs, self.edited, rows[self.field.owners])


def read_joined(
    block: Placed, column: TextColumn, others: Columns, *, repair: bool, mask: bool
) -> tuple[Rows, list[Part]]:
    """A batch whose fields are each row's joined and repaired text, and then the `others`."""
    batch, parts = read_parts(block, column, repair=repair, mask=mask)
    owners = np.arange(len(batch.rows))
    fields = [Field((", ".join(column.names),), joined(_written(parts, len(owners)), len(owners)), owners)]
    # A row whose score has the wrong type is missing there, and gets nulls.
    rest = block.read(others)
    places = np.where(np.isin(batch.ids, rest.ids), np.searchsorted(rest.ids, batch.ids), np.nan)
    taken = arrays.from_numpy(places).cast(pa.int64())
    fields += [Field(field.steps, field.values.take(taken), owners) for field in rest.fields]
    return replace(batch, fields=fields), parts


def read_parts(block: Placed, column: TextColumn, *, repair: bool, mask: bool) -> tuple[Rows, list[Part]]:
    batch, system = column.parts(block)
    return batch, [_part(*both, repair, mask) for both in zip(batch.fields, system, strict=True)]


def compared(parts: Sequence[Part], rows: int) -> Utf8:
    """What deduplication sees of each row."""
    system = [part.system for part in parts if part.system is not None]
    return arrays.utf8(joined(_written(parts, rows), rows, system))


def _written(parts: Sequence[Part], rows: int) -> list[Field]:
    every = np.ones(rows, bool)
    return [
        part.field._replace(values=arrays.whole(arrays.replace(part.field.values, part.new_texts(every))))
        for part in parts
    ]


def _part(field: Field, system: np.ndarray, repair: bool, mask: bool) -> Part:
    values = arrays.utf8(field.values)
    if repair:
        found, _, undecodable, repairs = examine(values)
    else:
        found, repairs, undecodable = {}, {}, screen(values).undecodable
    texts = {at: text for at, (text, _) in repairs.items()}
    edited = edit(values, texts, remove=False, mask=True) if mask else None
    return Part(field, found, repairs, undecodable, edited, system)
