"""A block of CSV rows. Every cell is text, and one that was not repaired is written as it came."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ghirbal.formats.base import Batch, Columns, Edits
from ghirbal.formats.cells import UNCLOSED, enclosed
from ghirbal.formats.layout import Layout
from ghirbal.formats.records import NOT_UTF8, Records, spelt
from ghirbal.formats.stream import Chunk
from ghirbal.formats.tables import TableBlock
from ghirbal.formats.values import column_fields, typed
from ghirbal.keys import is_key_value


@dataclass(frozen=True, kw_only=True)
class CsvRows(Records):
    layout: Layout
    opening: bytes  # the header, and all above it
    literal: frozenset[int]  # the starts of records whose quotes are text
    parsed: bool = False  # by Arrow, which shows that each row is as wide as the header

    def texts(self) -> Batch:
        batch = self.columns(dict.fromkeys(self.layout.columns, "text"))
        return batch if len(self) and self.rows[0] else replace(batch, heading=self.layout.heading)

    def columns(self, wanted: Columns) -> Batch:
        if table := self._parse(wanted):
            return replace(self, parsed=True)._batch(table.columns(wanted).fields, {})
        order = {steps: place for place, steps in enumerate(self.layout.columns)}
        asked = [(order.get(steps, -1), steps, kind) for steps, kind in wanted.items()]
        rows: list[list[Any]] = []
        failed: dict[int, str] = {}
        for index, (start, record) in enumerate(zip(self.starts.tolist(), self._records(), strict=True)):
            try:
                cells = [*self._cells(str(record, "utf-8"), start), ""]
                rows.append([typed(cells[place] or None, steps, kind) for place, steps, kind in asked])
            except UnicodeDecodeError:
                failed[index] = NOT_UTF8
            except ValueError as error:
                failed[index] = str(error)
        return self._batch(column_fields(rows, wanted), failed)

    def _parse(self, wanted: Columns) -> TableBlock | None:
        """The whole block at Arrow's speed, or None where a row needs a closer look."""
        dialect, names = self.layout.dialect, [name for (name,) in self.layout.columns]
        kinds = {steps[0]: kind for steps, kind in wanted.items() if steps in self.layout.columns}
        # Arrow would take a BOM, which files that were joined have in the middle, for no part of the cell.
        if not len(self) or not kinds or bytes(self._record(0)[:3]) == BOM_UTF8:
            return None
        try:
            regular = {}
            for row in np.flatnonzero(np.isin(self.starts, list(self.literal))).tolist():
                cells = self._cells(str(self._record(row), "utf-8"), self.starts[row])
                regular[row] = f"{dialect.delimiter.join(map(enclosed, cells))}\n".encode()
            pieces = list(filter(None, self._pieces(np.arange(len(self)), regular)))
            data = pieces[0] if len(pieces) == 1 else b"".join(pieces)
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types={
                        n: pa.string() if kind == "text" else pa.float64() for n, kind in kinds.items()
                    },
                    include_columns=list(kinds),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except ValueError:
            return None
        return TableBlock(table.combine_chunks().to_batches()[0]) if table.num_rows == len(self) else None

    def _cells(self, record: str, start: int) -> list[str]:
        """As many cells as the header has. Programs leave out empty ones at the end, or add some."""
        dialect, width, literal = self.layout.dialect, len(self.layout.columns), start in self.literal
        cells = dialect.cells(record, literal=literal)
        # Labels and sentences in TSV are seldom quoted. Elsewhere this is how a file looks when cut short.
        if literal and dialect.delimiter != "\t" and record.count('"') % 2 and width > 1:
            raise ValueError(UNCLOSED)
        if len(cells) == width:
            return cells
        if not any(cell.strip() for cell in cells[width:]):
            return [*cells, *[""] * width][:width]
        # Label files are seldom quoted: all after the file name is the label.
        if width == 1 or (width == 2 and is_key_value(cells[0]) and not record.startswith('"')):
            return record.rstrip("\r\n").split(dialect.delimiter, width - 1)
        raise ValueError(
            f"it has {len(cells)} cells, not {width}. A cell that holds {dialect.delimiter!r} or a quote "
            "must be in quotes, with no space before them, and with its own quotes doubled"
        )

    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Chunk:
        chosen, places = np.flatnonzero(mask), {steps: at for at, steps in enumerate(self.layout.columns)}
        changes: dict[int, dict[int, str]] = defaultdict(dict)
        for column, texts in edits:
            for row, text in texts.items():
                changes[row][places[column.steps]] = text
        fresh = {name: column for name, column in (added or {}).items() if (name,) not in places}
        for name in (added or {}).keys() - fresh.keys():  # From an earlier run.
            values = (added or {})[name].to_pylist()
            for row in chosen.tolist():
                changes[row][places[name,]] = _cell(values[row])
        if not fresh:
            new = {row: self._rewritten(row, cells, b"") for row, cells in changes.items()}
            return Chunk(self.pack(self._pieces(chosen, new, gaps=not added)), self.opening)
        more = spelt(fresh, mask, lambda values: self._appended(values.values()))
        new = self._inserted(chosen, self._before_breaks(chosen), more)
        odd = (
            np.isin(self.starts[chosen], list(self.literal))
            | np.isin(chosen, list(changes))
            | (not self.parsed)
        )
        for at, row in zip(np.flatnonzero(odd).tolist(), chosen[odd].tolist(), strict=True):
            new[row] = self._rewritten(row, changes[row], more[at])
        header = self.opening.rstrip(b"\r\n")
        opening = header + self._appended(fresh) + self.opening[len(header) :]
        return Chunk(self.pack(self._pieces(chosen, new)), opening if self.layout.header else self.opening)

    def _appended(self, values: Iterable[Any]) -> bytes:
        dialect = self.layout.dialect
        return "".join(dialect.delimiter + dialect.quoted(_cell(value)) for value in values).encode()

    def _rewritten(self, row: int, changes: Mapping[int, str], more: bytes) -> bytes:
        record, dialect = str(self._record(row), "utf-8", "surrogateescape"), self.layout.dialect
        body, cells = record.rstrip("\r\n"), self._cells(record, self.starts[row])
        old = dialect.written(body, cells)
        new = list(old)
        for at, text in changes.items():
            new[at] = dialect.quoted(text, old[at]) if old[at] == cells[at] else enclosed(text)
        if more:
            last = changes.get(len(cells) - 1, cells[-1])
            line = dialect.delimiter.join(
                [*new[:-1], enclosed(last) if dialect.delimiter in last else new[-1]]
            )
        else:  # Empty cells that were left out, or added, at the end stay so.
            whole = dialect.delimiter.join(old)
            line = (dialect.delimiter.join(new) + body[len(whole) :]).removesuffix(whole[len(body) :])
        return line.encode(errors="surrogateescape") + more + record[len(body) :].encode()


def _cell(value: Any) -> str:
    return "" if value is None else str(value)
