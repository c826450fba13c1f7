"""Rows with several texts, as in a chat. Each text is repaired alone, and they are judged joined."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.formats.base import Columns, Field
from ghirbal.jobs.text_column import TextColumn, joined
from ghirbal.run.rows import Placed, Rows
from ghirbal.screen import Found, examine
from ghirbal.web.edit import Edited, edit, new_texts


class Part(NamedTuple):
    """One column that is judged, and what was found in it, by index into its values."""

    field: Field
    found: Found
    repairs: Found
    undecodable: list[int]
    edited: Edited | None = None  # Where lines are removed or contacts masked.

    def new_texts(self, rows: np.ndarray) -> dict[int, str]:
        """The values that changed, of the masked rows."""
        return new_texts(self.repairs, self.edited, rows[self.field.owners])


def read_joined(
    block: Placed, column: TextColumn, others: Columns, *, repair: bool, mask: bool
) -> tuple[Rows, list[Part]]:
    """A batch whose fields are each row's joined and repaired text, and then the `others`."""
    batch = column.parts(block)
    parts = [_part(field, repair, mask) for field in batch.fields]
    every = np.ones(len(batch.rows), bool)
    repaired = [
        part.field._replace(values=arrays.whole(arrays.replace(part.field.values, part.new_texts(every))))
        for part in parts
    ]
    owners = np.arange(len(batch.rows))
    fields = [Field((", ".join(column.names),), joined(repaired, len(owners)), owners)]
    # A row whose score has the wrong type is missing there, and gets nulls.
    rest = block.read(others)
    places = np.where(np.isin(batch.ids, rest.ids), np.searchsorted(rest.ids, batch.ids), np.nan)
    taken = arrays.from_numpy(places).cast(pa.int64())
    fields += [Field(field.steps, field.values.take(taken), owners) for field in rest.fields]
    return replace(batch, fields=fields), parts


def _part(field: Field, repair: bool, mask: bool) -> Part:
    examined = examine(field.values)
    found, repairs = (examined.found, examined.repaired) if repair else ({}, {})
    texts = {at: text for at, (text, _) in repairs.items()}
    edited = edit(arrays.utf8(field.values), texts, remove=False, mask=True) if mask else None
    return Part(field, found, repairs, examined.undecodable, edited)
