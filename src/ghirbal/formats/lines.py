"""A block of JSON lines. Lines are parsed only to look at them; what is written is their own bytes."""

from __future__ import annotations

import json
import math
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.json

from ghirbal import arrays
from ghirbal.formats import splice
from ghirbal.formats.base import Batch, Columns, Edits, Field, Kind, Steps, Unreadable, path_of
from ghirbal.formats.tables import TableBlock, columns_of
from ghirbal.formats.values import TooDeepError, kind_of, leaves, loads, text_fields

Pieces = Sequence[bytes | memoryview]
# Rows that a block's schema is guessed from. A wrong guess costs time only.
_SCHEMA_ROWS = 32
# Arrow gives every row a cell for every key, which is ruinous where rows use data as keys.
_SCHEMA_COLUMNS = 100
# Spreadsheets export numbers as strings.
_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]+)?")


@dataclass(frozen=True)
class LinesBlock:
    data: memoryview
    starts: np.ndarray  # of each line that is not blank
    stops: np.ndarray
    rows: np.ndarray  # line numbers, from 0
    lines: int
    size: int
    pack: Callable[[Pieces], Pieces]

    @classmethod
    def of(cls, data: bytes, first_row: int, size: int, pack: Callable[[Pieces], Pieces]) -> Self:
        codes = np.frombuffer(data, np.uint8)
        stops = np.flatnonzero(codes == 10) + 1
        if data and not data.endswith(b"\n"):
            stops = np.append(stops, len(data))
        starts = np.append(0, stops)[:-1]
        filled = codes[starts] == ord("{")
        for line in np.flatnonzero(~filled):
            filled[line] = bool(data[starts[line] : stops[line]].removeprefix(BOM_UTF8).strip())
        rows = np.flatnonzero(filled)
        return cls(memoryview(data), starts[rows], stops[rows], rows + first_row, len(stops), size, pack)

    def __len__(self) -> int:
        return len(self.rows)

    def slice(self, start: int, stop: int) -> Self:
        return self._only(np.arange(start, stop))

    def _only(self, chosen: np.ndarray) -> Self:
        return replace(self, starts=self.starts[chosen], stops=self.stops[chosen], rows=self.rows[chosen])

    def _line(self, index: int) -> memoryview:
        return self.data[self.starts[index] : self.stops[index]]

    def kinds(self) -> Columns:
        """Each path in these lines, with the kind of value that it holds."""
        seen: dict[Steps, set[Kind]] = defaultdict(set)
        for pairs in self._each(leaves, {}):
            for steps, value in pairs:
                seen[steps].add(kind_of(value))
                if isinstance(value, str) and _NUMBER.fullmatch(value):
                    seen[steps].add("number")
        order: tuple[Kind, ...] = ("text", "number", "other", "null")
        return {
            steps: "either" if {"text", "number"} <= kinds else min(kinds, key=order.index)
            for steps, kinds in seen.items()
        }

    def columns(self, wanted: Columns) -> Batch:
        if parsed := self._parse(_struct(wanted), "ignore"):
            return self._batch(parsed.columns(wanted).fields, {})
        failed: dict[int, str] = {}
        rows = list(self._each(lambda row: [_value(row, *column) for column in wanted.items()], failed))
        fields = [
            Field(steps, _array([row[index] for row in rows], kind), np.arange(len(rows)))
            for index, (steps, kind) in enumerate(wanted.items())
        ]
        return self._batch(fields, failed)

    def texts(self) -> Batch:
        try:
            guess = pa.infer_type(list(islice(self._each(dict, {}), _SCHEMA_ROWS)))
            narrow = len(columns_of(guess)) <= _SCHEMA_COLUMNS
        except (pa.ArrowException, UnicodeError, RecursionError):
            narrow = False
        if narrow and (parsed := self._parse(guess, "error")):
            return self._batch(parsed.texts().fields, {})
        failed: dict[int, str] = {}
        return self._batch(text_fields(self._each(leaves, failed)), failed)

    def _parse(self, row_type: pa.DataType, other_keys: str) -> TableBlock | None:
        """The whole block at Arrow's speed, or None where a line needs a closer look."""
        if not len(self) or not pa.types.is_struct(row_type):
            return None
        data = self.data[self.starts[0] : self.stops[-1]]
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                pyarrow.json.ParseOptions(pa.schema(row_type), unexpected_field_behavior=other_keys),
            )
        except pa.ArrowException:
            return None
        # Arrow counts objects, not lines. No object spans a break between "}" and "{", so if every break is
        # such a one and the counts agree, each line is one object.
        codes, ends = np.frombuffer(self.data, np.uint8), self.stops[:-1] - 2
        closes = codes[ends - (codes[ends] == ord("\r"))] == ord("}")
        if table.num_rows != len(self) or not (closes & (codes[self.starts[1:]] == ord("{"))).all():
            return None
        return TableBlock(table.combine_chunks().to_batches()[0])

    def _each(self, look: Callable[[dict[str, Any]], Any], failed: dict[int, str]) -> Iterator[Any]:
        """`look` at each line's object. Why a line has none goes into `failed`."""
        for index, (start, stop) in enumerate(zip(self.starts.tolist(), self.stops.tolist(), strict=True)):
            try:
                yield look(_loads(self.data[start:stop]))
            except UnicodeDecodeError:
                failed[index] = "not UTF-8. If the file has another encoding, pass --encoding"
            except json.JSONDecodeError as error:
                failed[index] = (
                    f"not valid JSON at character {error.pos + 1} ({error.msg.removesuffix(' at')})"
                )
            except (RecursionError, TooDeepError):
                failed[index] = str(TooDeepError())
            except ValueError as error:
                failed[index] = str(error)

    def _batch(self, fields: list[Field], failed: dict[int, str]) -> Batch:
        sound = self._only(np.delete(np.arange(len(self)), list(failed))) if failed else self
        unreadable = [
            Unreadable(f"line {row + 1}" if row >= 0 else "a line", cause, 1)
            for cause, row in zip(failed.values(), self.rows[list(failed)], strict=True)
        ]
        set_aside = self.pack([self._line(index) for index in failed]) if failed else None
        return Batch(sound.rows, fields, sound._select, unreadable, set_aside)

    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Pieces:
        chosen = np.flatnonzero(mask)
        if not len(chosen):
            return self.pack([])
        changes: dict[int, splice.Strings] = defaultdict(dict)
        for field, new in edits:
            for row, strings in splice.addressed(field.steps, field.values, field.owners, new).items():
                changes[row] |= strings
        lines: dict[int, bytes] = {
            row: splice.strings(bytes(self._line(row)), new) for row, new in changes.items() if mask[row]
        }
        if added:
            extras = arrays.take_rows(pa.table(added), mask).to_pylist()
            for row, extra in zip(chosen.tolist(), extras, strict=True):
                lines[row] = splice.keys(lines.get(row) or bytes(self._line(row)), extra)
        # Untouched neighbours leave as one piece, so that the common line costs no Python.
        touched = np.bincount(np.fromiter(lines, np.intp), minlength=len(mask))[chosen] > 0
        starts, stops = self.starts[chosen], self.stops[chosen]
        firsts = np.flatnonzero(np.append(True, (starts[1:] != stops[:-1]) | touched[1:] | touched[:-1]))
        lasts = np.append(firsts[1:], len(chosen)) - 1
        runs = zip(chosen[firsts].tolist(), starts[firsts].tolist(), stops[lasts].tolist(), strict=True)
        return self.pack([lines.get(row) or self.data[start:stop] for row, start, stop in runs])


def _loads(line: memoryview) -> dict[str, Any]:
    if not isinstance(row := loads(line), dict):
        raise ValueError("not a JSON object")
    return row


def _struct(wanted: Columns) -> pa.DataType:
    if () in wanted:
        return pa.string() if wanted[()] == "text" else pa.float64()
    inner: dict[str | None, Columns] = defaultdict(dict)
    for steps, kind in wanted.items():
        inner[steps[0]][steps[1:]] = kind
    return pa.struct([(name, _struct(columns)) for name, columns in inner.items()])


def _value(row: Any, steps: Steps, kind: Kind) -> str | float | None:
    for step in steps:
        row = row.get(step) if isinstance(row, dict) else None
    if row is None or kind_of(row) == kind:
        return row
    if kind == "number" and isinstance(row, str) and (not row or _NUMBER.fullmatch(row)):
        return float(row) if row else None
    raise ValueError(f"{path_of(steps)} is not {'text' if kind == 'text' else 'a number'}")


def _array(values: list[Any], kind: Kind) -> pa.Array:
    if kind == "text":
        return arrays.from_strings(values)
    return arrays.from_numpy(np.array([math.nan if value is None else value for value in values], np.float64))
