"""A block of CSV rows. Every cell is text, and one that was not repaired is written as it came."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ghirbal.decisions import DECISION_COLUMN
from ghirbal.formats.base import Batch, Columns, Edits
from ghirbal.formats.cells import Dialect, Quotes, enclosed
from ghirbal.formats.layout import Layout
from ghirbal.formats.records import NOT_UTF8, Records, spelt
from ghirbal.formats.stream import Chunk
from ghirbal.formats.tables import TableBlock
from ghirbal.formats.values import NUMBER, column_fields, typed
from ghirbal.keys import is_key_value

# A spreadsheet runs a cell that starts with "=". After another sign, Arabic words can only make a list item
# or a mention, unless they come with a call or a link to a program.
_FORMULA = re.compile(r"=|[-+@](?:[^\u0600-\u06ff]++\Z|.*?(?:[A-Za-z]\(|\|))", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class CsvRows(Records):
    layout: Layout
    opening: bytes  # the header, and all above it
    dialect: Dialect
    quotes: dict[int, Quotes]  # by its start, each record that Arrow cannot parse as it is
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
        for index in range(len(self)):
            try:
                cells = [*self._texts(index), ""]
                rows.append([typed(cells[place] or None, steps, kind) for place, steps, kind in asked])
            except UnicodeDecodeError:
                failed[index] = NOT_UTF8
            except ValueError as error:
                failed[index] = str(error)
        return self._batch(column_fields(rows, wanted), failed)

    def _parse(self, wanted: Columns) -> TableBlock | None:
        """The whole block at Arrow's speed, or None where a row needs a closer look."""
        dialect, names = self.dialect, [name for (name,) in self.layout.columns]
        kinds = {steps[0]: kind for steps, kind in wanted.items() if steps in self.layout.columns}
        # Arrow would take a BOM, which files that were joined have in the middle, for no part of the cell.
        if not len(self) or not kinds or bytes(self._record(0)[:3]) == BOM_UTF8:
            return None
        try:
            regular = {
                row: f"{dialect.delimiter.join(map(enclosed, self._texts(row)))}\n".encode()
                for row in np.flatnonzero(np.isin(self.starts, list(self.quotes))).tolist()
            }
            pieces = list(filter(None, self._pieces(np.arange(len(self)), regular)))
            data = pieces[0] if len(pieces) == 1 else b"".join(pieces)
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=dialect.quoting != "none" and '"',
                    newlines_in_values=True,
                    ignore_empty_lines=False,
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

    def _texts(self, row: int) -> list[str]:
        quotes = self.quotes.get(self.starts[row], Quotes.REGULAR)
        written = self._written(str(self._record(row), "utf-8").rstrip("\r\n"), quotes)
        return [self.dialect.text_of(cell, quotes) for cell in written]

    def _written(self, record: str, quotes: Quotes) -> list[str]:
        """As many cells as the header has. Programs leave out empty ones at the end, or add some."""
        (delimiter, _, quoting, width), cells = self.dialect, self.dialect.written(record, quotes)
        # Half of a quoted cell: what follows the line break that a file was cut at, or what stands before it.
        half = quoting != "none" and record.count('"') % 2 and (quotes == Quotes.TEXT or len(cells) < width)
        if quotes == Quotes.UNCLOSED or (
            half and quotes != Quotes.BACKSLASHED and (quoting or delimiter != "\t")
        ):
            raise ValueError(
                "a quote opens a cell and is never closed. If the file is cut short, copy it again. If its "
                "quotes are only text, pass --quoting none"
            )
        if not any(self.dialect.text_of(cell, quotes).strip() for cell in cells[width:]):
            return [*cells, *[""] * (width - len(cells))][:width]
        # Label files are seldom quoted: all after the file name is the label.
        if (width == 1 or (width == 2 and is_key_value(cells[0]))) and (
            quotes == Quotes.TEXT or not cells[width - 1].startswith('"')
        ):
            return record.split(delimiter, width - 1)
        raise ValueError(
            f"it has {len(cells)} cells, not {width}. A cell that holds {delimiter!r} or a quote "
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
            np.isin(self.starts[chosen], list(self.quotes))
            | np.isin(chosen, list(changes))
            | (not self.parsed)
        )
        for at, row in zip(np.flatnonzero(odd).tolist(), chosen[odd].tolist(), strict=True):
            new[row] = self._rewritten(row, changes[row], more[at])
        header, pieces = self.opening.rstrip(b"\r\n"), self.pack(self._pieces(chosen, new))
        if self.layout.header:
            return Chunk(pieces, header + self._appended(fresh) + self.opening[len(header) :])
        # Tags and scores need their names, or the next run would not find them and add them again.
        names = self._appended([*(name for (name,) in places), *fresh])[1:] + bytes([self.dialect.newline])
        return Chunk(pieces, self.opening + names * (list(fresh) != [DECISION_COLUMN]))

    def _appended(self, values: Iterable[Any]) -> bytes:
        return "".join(self.dialect.delimiter + self.dialect.spelt(_cell(value)) for value in values).encode()

    def _rewritten(self, row: int, changes: Mapping[int, str], more: bytes) -> bytes:
        record, dialect = str(self._record(row), "utf-8", "surrogateescape"), self.dialect
        body, quotes = record.rstrip("\r\n"), self.quotes.get(self.starts[row], Quotes.REGULAR)
        old = self._written(body, quotes)
        new = list(old)
        for at, text in changes.items():
            uncovered = _FORMULA.match(text) and not _FORMULA.match(dialect.text_of(old[at], quotes))
            is_number = NUMBER.fullmatch(text)
            new[at] = dialect.spelt("'" + text if uncovered and not is_number else text, old[at], quotes)
        if more:  # A last cell that took in the rest of its line is last no more.
            if len(dialect.written(new[-1], quotes)) > 1:
                new[-1] = enclosed(new[-1])
            line = dialect.delimiter.join(new)
        else:  # Empty cells that were left out, or added, at the end stay so.
            whole = dialect.delimiter.join(old)
            line = (dialect.delimiter.join(new) + body[len(whole) :]).removesuffix(whole[len(body) :])
        return line.encode(errors="surrogateescape") + more + record[len(body) :].encode()


def _cell(value: Any) -> str:
    return "" if value is None else str(value)
