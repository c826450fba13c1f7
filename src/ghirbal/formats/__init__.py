"""A module per file format: batches in, batches out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO, Literal

from ghirbal.errors import GhirbalError, suggestion

if TYPE_CHECKING:
    from ghirbal.formats.base import Reader

_PACKED = r"(?:\.(?:gz|gzip|zst|zstd|xz|bz2))?"
# Each group is named for the module that reads it, with `reader(file, size, ending, reading)`.
_SUFFIX = re.compile(
    r"\.(?:(?P<parquet>parquet|parq|pq)|(?P<arrow>arrows?|feather|ipc)|(?P<workbook>xls[xm]?)"
    rf"|(?P<json>(?:jsonl|ndjson|json){_PACKED})|(?P<csv>[ct]sv{_PACKED})|(?P<text>txt{_PACKED}))\Z",
    re.IGNORECASE,
)
SUPPORTED = "Parquet, Arrow, Excel, or JSON, JSON Lines, CSV, TSV or .txt (plain, .gz, .zst, .xz or .bz2)"
FORMATS = ("parquet", "arrow", "jsonl", "json", "csv", "tsv", "txt", "xlsx")
QUOTINGS = ("double", "backslash", "none")


@dataclass(frozen=True)
class Reading:
    """What is known of the files beforehand. None is learnt from each file's start."""

    encoding: str | None = None
    lines: bool | None = None  # plain text holds a document a line, not one a file
    delimiter: str | None = None
    header: bool | None = None
    quoting: str | None = None
    format: str | None = None  # of a file whose ending does not say

    # The rest are not options. A dataset card gives these three.
    header_if_unsure: bool | None = None
    paragraphs: bool = False  # plain text holds a document a paragraph
    field: str | None = None  # the key of a JSON object that holds the rows
    sheet: int = 0  # of a workbook, each of whose sheets is an input of its own
    # Which indexes that pandas stored as a range are written as a column, because rows are dropped.
    index: Literal["none", "named", "any"] = "none"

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
        if self.quoting not in (None, *QUOTINGS):
            raise GhirbalError(f"There is no quoting {self.quoting!r}. {suggestion(self.quoting, QUOTINGS)}")
        if self.format is not None and not suffix_of(self.ending("")):
            raise GhirbalError(f"There is no format {self.format!r}. {suggestion(self.format, FORMATS)}")

    def told(self) -> dict[str, object]:
        """The options that decide how a run reads its files."""
        names = ("encoding", "lines", "delimiter", "header", "quoting", "format")
        return {name: getattr(self, name) for name in names}

    def ending(self, name: str) -> str:
        """The ending by which this file is read, in lower case: its own, or that of `format`."""
        if (own := suffix_of(name)) or not self.format:
            return own.lower()
        told = "." + self.format.lower().lstrip(".").replace("text", "txt")
        return suffix_of(f"{told}.{name.rpartition('.')[2].lower()}") or told


def suffix_of(name: str) -> str:
    """The ending that gives a file's format, such as `.jsonl.gz`. Empty for a format that we do not read."""
    match = _SUFFIX.search(name)
    return match[0] if match else ""


def format_of(name: str) -> str | None:
    """`parquet`, `arrow`, `workbook`, `json`, `csv` or `text`."""
    match = _SUFFIX.search(name)
    return match and match.lastgroup


def advice_on(names: Iterable[str], otherwise: str) -> str:
    """What to do with files that are in no format of rows."""
    if any(re.search(r"(?i)\.(?:srt|vtt|ass|ssa|sub|sbv)\Z", name) for name in names):
        return "Check subtitles with `ghirbal lint`, and repair them with `ghirbal lint --fix`."
    return otherwise


def reader_for(name: str, file: BinaryIO, size: int, reading: Reading) -> Reader:
    ending = reading.ending(name)
    return import_module(f"{__name__}.{format_of(ending)}").reader(file, size, ending, reading)
