"""A block of JSON rows."""

from __future__ import annotations

import json
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from ghirbal.formats import splice
from ghirbal.formats.base import Batch, Columns, Edits, Kind, Steps, path_of
from ghirbal.formats.limits import DEEPEST, TooDeepError
from ghirbal.formats.lines import line_stops, lines_of
from ghirbal.formats.records import NOT_UTF8, At, Records, spelt
from ghirbal.formats.stream import Chunk, Pieces
from ghirbal.formats.tables import OLD_ARROW, TableBlock
from ghirbal.formats.values import column_fields, kind_among, leaves, loads, text_fields, typed

# Rows that a block's schema is guessed from. A wrong guess costs time only.
_SCHEMA_ROWS = 32
# Arrow gives every row a cell for every key, which is ruinous where rows use data as keys.
_SCHEMA_COLUMNS = 100
# A bare row is read as the object that this begins.
_WRAPPED = b'{"text":'
_PROSE = re.compile(r"(?:[^\x00-\x7f]++\s++){2}[^\x00-\x7f]")


def block_of(rows: Sequence[dict[str, Any]], first_row: int) -> JsonRows:
    """Rows that came parsed, and will not be written."""
    lines = "".join(f"{json.dumps(row)}\n" for row in rows).encode()
    stops = line_stops(lines, ord("\n"), last=True)
    return JsonRows(**lines_of(lines, At(first_row), ord("\n"), stops), pack=list, size=len(lines))


@dataclass(frozen=True, kw_only=True)
class JsonRows(Records):
    opening: bytes = b""
    by_line: bool = True  # if not, the reader has seen that each row's brackets match
    bare: bool = False  # strings or lists, not objects

    def kinds(self) -> Columns:
        """Each path in these rows, with the kind of value that it holds."""
        seen: dict[Steps, list[Any]] = defaultdict(list)
        for row in self._each(leaves, {}):
            for steps, value, _ in row:
                seen[steps].append(value)
        return {steps: kind_among(values) for steps, values in seen.items()}

    def columns(self, wanted: Columns) -> Batch:
        if parsed := self._parse(_struct(wanted), "ignore"):
            fields = parsed.columns(wanted).fields
            if any(wanted[field.steps] == "text" and not field.values.null_count for field in fields[:1]):
                return self._batch(fields, {})
        failed: dict[int, str] = {}
        rows = list(self._each(lambda row: _values(row, wanted), failed))
        return self._batch(column_fields(rows, wanted), failed)

    def texts(self) -> Batch:
        first = self.slice(0, min(len(self), _SCHEMA_ROWS))
        # Python looks first, since Arrow follows any depth and any number of keys.
        guess = len(first.kinds()) <= _SCHEMA_COLUMNS and first._parse(pa.struct([]), "infer")
        if guess and (parsed := self._parse(pa.struct(guess.data.schema), "error")):
            return self._batch(parsed.texts().fields, {})
        failed: dict[int, str] = {}
        return self._batch(text_fields(self._each(leaves, failed)), failed)

    def _parse(self, row_type: pa.DataType, other_keys: str) -> TableBlock | None:
        """The whole block at Arrow's speed, or None where a row needs a closer look."""
        if not len(self) or self.bare or not pa.types.is_struct(row_type):
            return None
        # Arrow counts objects, not rows. No object spans a break between "}" and "{", so if every break is
        # such a one and the counts agree, each line is one object.
        codes, ends = np.frombuffer(self.data, np.uint8), self._before_breaks(np.arange(len(self))) - 1
        if (codes[ends] != ord("}")).any() or (self.by_line and (codes[self.starts[1:]] != ord("{")).any()):
            return None
        data = codes[self.starts[0] : self.stops[-1]]
        if not self.by_line:
            data = np.append(data, np.uint8(ord("\n")))
        if self.joint:
            data[self.stops - self.starts[0]] = ord("\n")
        try:
            if OLD_ARROW:  # It lets invalid UTF-8 and any depth of nesting through.
                str(data.data, "utf-8")
                opened = np.flatnonzero(data | 0x20 == ord("{"))
                if np.diff(np.searchsorted(opened, self.stops - self.starts[0]), prepend=0).max() > DEEPEST:
                    return None
            table = pyarrow.json.read_json(
                pa.BufferReader(pa.py_buffer(data)),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                pyarrow.json.ParseOptions(pa.schema(row_type), unexpected_field_behavior=other_keys),
            )
        except (pa.ArrowException, UnicodeError):
            return None
        return TableBlock(table.combine_chunks().to_batches()[0]) if table.num_rows == len(self) else None

    def _object(self, record: memoryview) -> bytes | memoryview:
        if not self.bare:
            return record
        value = bytes(record).removeprefix(BOM_UTF8)
        end = len(value.rstrip())
        return b"".join([_WRAPPED, value[:end], b"}", value[end:]])

    def _each(self, look: Callable[[dict[str, Any]], Any], failed: dict[int, str]) -> Iterator[Any]:
        """`look` at each row's object. Why a row has none goes into `failed`."""
        for index, record in enumerate(self._records()):
            try:
                yield look(_loads(self._object(record)))
            except UnicodeDecodeError:
                failed[index] = NOT_UTF8
            except json.JSONDecodeError as error:
                failed[index] = (
                    f"not valid JSON at character {error.pos + 1} ({error.msg.removesuffix(' at')})"
                )
            except (RecursionError, TooDeepError):
                failed[index] = str(TooDeepError())
            except ValueError as error:
                failed[index] = str(error)

    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Chunk:
        chosen = np.flatnonzero(mask)
        changes: dict[int, splice.Strings] = defaultdict(dict)
        for field, texts in edits:
            for row, strings in splice.addressed(field.steps, field.values, field.owners, texts).items():
                changes[row] |= strings
        new = {
            row: splice.strings(bytes(self._object(self._record(row))), strings)
            for row, strings in changes.items()
            if mask[row]
        }
        if added:
            new = self._with_keys(mask, new, added)
        elif self.bare:
            new = {row: b"".join(record[len(_WRAPPED) :].rsplit(b"}", 1)) for row, record in new.items()}
        return self._chunk(self._pieces(chosen, new))

    def _with_keys(
        self, mask: np.ndarray, new: dict[int, bytes], added: Mapping[str, pa.Array]
    ) -> dict[int, bytes]:
        """The masked rows, of which some are `new`, with the added keys."""
        chosen, codes = np.flatnonzero(mask), np.frombuffer(self.data, np.uint8)
        members = spelt(added, mask, lambda values: b"," + splice.dumps(values)[1:-1])
        ends = self._before_breaks(chosen) - 1
        rows = self._inserted(chosen, ends, members)
        # The rest need a closer look: they may be empty, or have such a key already.
        plain = (codes[ends] == ord("}")) & (codes[ends - 1] > ord(" ")) & (codes[ends - 1] != ord("{"))
        if self.bare or splice.any_of(tuple(added)).search(self.data):
            plain[:] = False
        plain[np.searchsorted(chosen, list(new))] = False
        for at in np.flatnonzero(~plain).tolist():
            record = new.get(row := int(chosen[at])) or bytes(self._object(self._record(row)))
            rows[row] = splice.keys(record, loads(b"{%s}" % members[at][1:]))
        return rows

    def _aside(self, faulty: np.ndarray) -> Chunk:
        return self._chunk(self._pieces(faulty, {}))

    def _chunk(self, pieces: Pieces) -> Chunk:
        return Chunk(self.pack(pieces), self.opening, self.joint if pieces else b"")


def _loads(record: bytes | memoryview) -> dict[str, Any]:
    if not isinstance(row := loads(record), dict):
        raise ValueError("not a JSON object")
    return row


def _struct(wanted: Columns) -> pa.DataType:
    if () in wanted:
        return pa.string() if wanted[()] == "text" else pa.float64()
    inner: dict[str | None, Columns] = defaultdict(dict)
    for steps, kind in wanted.items():
        inner[steps[0]][steps[1:]] = kind
    return pa.struct([(name, _struct(columns)) for name, columns in inner.items()])


def _values(row: dict[str, Any], wanted: Columns) -> list[str | float | None]:
    """A row that has its text under another key than the others is set aside, and not judged as empty."""
    first, kind = next(iter(wanted.items()))  # The others, such as an address, are only read beside it.
    if kind == "text" and first[0] not in row:
        texts = ((steps, value) for steps, value, _ in leaves(row) if isinstance(value, str))
        prose = [steps for steps, value in texts if _PROSE.search(value, 0, 1000)]
        if prose and wanted.keys().isdisjoint(prose):  # Rows to train on may be pairs or single texts.
            raise ValueError(
                f"it has no {path_of(first)!r}, but has text under {path_of(prose[0])!r}. "
                "Give all rows one key, or run again on those set aside"
            )
    return [_value(row, *column) for column in wanted.items()]


def _value(row: Any, steps: Steps, kind: Kind) -> str | float | None:
    for step in steps:
        row = row.get(step) if isinstance(row, dict) else None
    return typed(row, steps, kind)
