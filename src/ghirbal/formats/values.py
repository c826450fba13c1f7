"""Strings in parsed JSON, whose rows need not share a shape."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson

from ghirbal import arrays
from ghirbal.formats.base import Field, Kind, Steps

# Arrow's JSON reader has the same limit. Chat data with tool calls reaches about ten.
DEEPEST = 100

Leaves = list[tuple[Steps, Any]]


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"nested more than {DEEPEST} levels deep")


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


def leaves(value: Any, steps: Steps = (), found: Leaves | None = None) -> Leaves:
    """Each value that is neither an object nor a list, in the order written."""
    found = [] if found is None else found
    if len(steps) > DEEPEST:
        raise TooDeepError
    if isinstance(value, dict):
        for key, child in value.items():
            leaves(child, (*steps, key), found)
    elif isinstance(value, list):
        inner = (*steps, None)
        for child in value:
            leaves(child, inner, found)
    else:
        found.append((steps, value))
    return found


def text_fields(rows: Iterable[Leaves]) -> list[Field]:
    texts: dict[Steps, list[str]] = defaultdict(list)
    owners: dict[Steps, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        for steps, value in row:
            if isinstance(value, str):
                texts[steps].append(value)
                owners[steps].append(index)
    return [Field(steps, arrays.from_strings(texts[steps]), np.array(owners[steps])) for steps in texts]
