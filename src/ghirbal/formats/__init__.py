"""A module per file format: batches in, batches out."""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

from ghirbal.errors import GhirbalError

if TYPE_CHECKING:
    from ghirbal.formats.base import Reader

_PACKED = r"(?:\.(?:gz|gzip|zst|zstd))?"
# Each group is named for the module that reads it, with `reader(file, size, name, reading)`.
_SUFFIX = re.compile(
    r"\.(?:(?P<parquet>parquet|parq|pq)|(?P<arrow>arrows?|feather|ipc)|(?P<workbook>xls[xm]?)"
    rf"|(?P<json>(?:jsonl|ndjson|json){_PACKED})|(?P<csv>[ct]sv{_PACKED})|(?P<text>txt{_PACKED}))\Z",
    re.IGNORECASE,
)
SUPPORTED = "Parquet, Arrow, Excel (.xlsx, .xls), or JSON, JSON Lines, CSV, TSV or .txt (plain, .gz or .zst)"


@dataclass(frozen=True)
class Reading:
    """What the user says of the files, where it would otherwise be learnt from their start."""

    encoding: str | None = None
    lines: bool = False  # plain text holds a document a line, not one a file
    delimiter: str | None = None
    header: bool | None = None
    sheet: int = 0  # of a workbook, each of whose sheets is an input of its own

    def __post_init__(self) -> None:
        if self.encoding:
            try:
                "a".encode(self.encoding).decode(self.encoding, "replace")
            except (LookupError, UnicodeError):
                raise GhirbalError(
                    f"There is no encoding {self.encoding!r}. Try utf-16 or windows-1256."
                ) from None
        if self.delimiter is not None and not re.fullmatch(r"[\x01-\t\x0e-!#-~]", self.delimiter):
            raise GhirbalError(f"{self.delimiter!r} cannot separate cells. Give one ASCII character, or tab.")

    def told(self) -> dict[str, object]:
        """What decides how a run reads its files."""
        return {
            "encoding": self.encoding,
            "lines": self.lines,
            "delimiter": self.delimiter,
            "header": self.header,
        }


def suffix_of(name: str) -> str:
    """The ending that gives a file's format, such as `.jsonl.gz`. Empty for a format that we do not read."""
    match = _SUFFIX.search(name)
    return match[0] if match else ""


def format_of(name: str) -> str | None:
    """`parquet`, `arrow`, `workbook`, `json`, `csv` or `text`."""
    match = _SUFFIX.search(name)
    return match and match.lastgroup


def reader_for(name: str, file: BinaryIO, size: int, reading: Reading) -> Reader:
    return import_module(f"{__name__}.{format_of(name)}").reader(file, size, name, reading)
