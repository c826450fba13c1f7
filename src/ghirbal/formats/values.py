"""Values parsed in Python, from JSON or from cells, as Arrow fields. Rows need not share a shape."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson

from ghirbal import arrays
from ghirbal.formats.base import Columns, Field, Kind, Steps, path_of
from ghirbal.formats.limits import DEEPEST, TooDeepError

# Each value with its path, and the element of the outermost list that it lies in, or -1.
Leaves = list[tuple[Steps, Any, int]]

# Spreadsheets export numbers as strings, in much of the world with a decimal comma.
NUMBER = re.compile(r"\s*[+-]?(?:\d++[.,\N{ARABIC DECIMAL SEPARATOR}]?\d*+|\.\d++)(?:[eE][+-]?\d+)?\s*")
_NO_NUMBER = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
_POINTS = str.maketrans(",\N{ARABIC DECIMAL SEPARATOR}", "..")


def loads(document: bytes | memoryview) -> Any:
    try:
        return orjson.loads(document)
    except orjson.JSONDecodeError:
        # Python's own `json.dumps` writes NaN and lone surrogates, which orjson refuses.
        return json.loads(str(document, "utf-8-sig"), parse_int=float)


def kind_of(value: Any) -> Kind:
    if isinstance(value, str):
        return "text"
    return "null" if value is None else "number" if type(value) in (int, float) else "other"


def leaves(value: Any, steps: Steps = (), found: Leaves | None = None, element: int = -1) -> Leaves:
    """Each value that is neither an object nor a list, in the order written."""
    found = [] if found is None else found
    if len(steps) > DEEPEST:
        raise TooDeepError
    if isinstance(value, dict):
        for key, child in value.items():
            leaves(child, (*steps, key), found, element)
    elif isinstance(value, list):
        inner = (*steps, None)
        for place, child in enumerate(value):
            leaves(child, inner, found, place if element < 0 else element)
    else:
        found.append((steps, value, element))
    return found


def text_fields(rows: Iterable[Leaves]) -> list[Field]:
    texts: dict[Steps, list[str]] = defaultdict(list)
    owners: dict[Steps, list[int]] = defaultdict(list)
    elements: dict[Steps, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        for steps, value, element in row:
            if isinstance(value, str):
                texts[steps].append(value)
                owners[steps].append(index)
                if element >= 0:
                    elements[steps].append(element)
    numbered = {steps: np.array(places) for steps, places in elements.items()}
    return [
        Field(steps, arrays.from_strings(texts[steps]), np.array(owners[steps]), None, numbered.get(steps))
        for steps in texts
    ]


def kind_among(values: Iterable[Any]) -> Kind:
    """The kind of a column that holds these."""
    kinds: set[Kind] = set()
    for value in values:
        kinds.add(kind_of(value))
        if isinstance(value, str) and (NUMBER.fullmatch(value) or (len(value) < 5 and _is_null(value))):
            kinds.add("number")
    order: tuple[Kind, ...] = ("text", "number", "other", "null")
    return "either" if {"text", "number"} <= kinds else min(kinds, key=order.index, default="null")


def _is_null(value: str) -> bool:
    return value.strip().lower() in _NO_NUMBER


def typed(value: Any, steps: Steps, kind: Kind) -> str | float | None:
    if value is None or kind_of(value) == kind:
        return value
    if kind == "number" and isinstance(value, str):
        if NUMBER.fullmatch(value):
            return float(value.translate(_POINTS))
        if _is_null(value):
            return None
    raise ValueError(f"{path_of(steps)} is not {'text' if kind == 'text' else 'a number'}")


def column_fields(rows: Sequence[Sequence[Any]], wanted: Columns) -> list[Field]:
    """A field for each wanted column, from rows of `typed` values."""
    fields = []
    for index, (steps, kind) in enumerate(wanted.items()):
        values = [row[index] for row in rows]
        array = arrays.from_strings(values) if kind == "text" else arrays.from_numpy(np.array(values, float))
        fields.append(Field(steps, array, np.arange(len(rows))))
    return fields
