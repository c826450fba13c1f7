"""Rows with several texts, as in a chat. Each text is repaired alone, and they are judged joined."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.damage import Finding
from ghirbal.filter.prepare import Known
from ghirbal.formats.base import Columns, Field
from ghirbal.jobs import remembered
from ghirbal.jobs.text_column import TextColumn, joined
from ghirbal.run.rows import Placed, Rows
from ghirbal.screen import Found, examine, screen
from ghirbal.web.edit import Edited, KnownEdits, edit, new_texts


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

    def damaged_rows(self) -> list[int]:
        return self.field.owners[[*self.found, *self.undecodable]].tolist()

    def masked_rows(self) -> list[int]:
        return self.field.owners[list(self.edited.contacts)].tolist() if self.edited else []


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
    known = remembered.of(block, batch).known
    return batch, [_part(*both, known, repair, mask) for both in zip(batch.fields, system, strict=True)]


def settled(parts: Sequence[Part], texts: Utf8) -> Known:
    """The joined `texts` need no search: what is left in them is what their parts could not repair."""
    left: dict[int, list[Finding]] = defaultdict(list)
    for part in parts:
        for at, (_, findings) in part.found.items():
            for one in (one for one in findings if one.repair is None):
                # The joined text no longer shows which words are contacts.
                evidence = part.edited.shown_evidence(at, one.evidence) if part.edited else one.evidence
                left[part.field.owners.item(at)].append(one._replace(evidence=evidence))
    found = {row: (texts.row(row).decode(errors="replace"), findings) for row, findings in left.items()}
    return Known(np.arange(len(texts.starts)), KnownEdits.masking(np.zeros(0, int)), found)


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


def _part(field: Field, system: np.ndarray, known: Known | None, repair: bool, mask: bool) -> Part:
    values = unsound = arrays.utf8(field.values)
    edits = None
    if known:
        unsound = values.without(np.flatnonzero(np.isin(field.owners, known.settled)).tolist())
        edits = KnownEdits.masking(np.flatnonzero(np.isin(field.owners, known.edits.masked)))
    if repair:
        found, _, undecodable, repairs = examine(unsound)
    else:
        found, repairs, undecodable = {}, {}, screen(unsound).undecodable
    texts = {at: text for at, (text, _) in repairs.items()}
    edited = edit(values, texts, remove=False, mask=True, known=edits) if mask else None
    return Part(field, found, repairs, undecodable, edited, system)
