"""Progress kept as appended lines of JSON, so that a kill loses only the line in hand."""

import json
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

from ghirbal.errors import GhirbalError


def replay(file: BinaryIO, take: Callable[[Any], object], advice: str) -> None:
    """Give each entry of a file opened with `a+b` to `take`, and leave the file ready for the next."""
    whole = file.seek(0)
    for number, line in enumerate(file, 1):
        if not line.endswith(b"\n"):  # A kill cut it short.
            file.truncate(whole)
            return
        try:
            take(json.loads(line))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise GhirbalError(f"{file.name}, line {number}, is not as ghirbal wrote it. {advice}") from None
        whole += len(line)


def append(file: BinaryIO, entry: Mapping[str, Any]) -> None:
    # A lone surrogate, which damaged text can hold, comes out as its JSON escape.
    line = json.dumps(entry, ensure_ascii=False, separators=(",", ":"))
    file.write(f"{line}\n".encode(errors="backslashreplace"))
    file.flush()
