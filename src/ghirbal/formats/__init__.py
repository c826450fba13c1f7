"""A module per file format: batches in, batches out."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from ghirbal.formats.base import Reader

_SUFFIX = re.compile(
    r"\.(?:parquet|parq|pq|(?:jsonl|ndjson|json)(?:\.(?:gz|gzip|zst|zstd))?)$", re.IGNORECASE
)
SUPPORTED = "Parquet (.parquet) and JSON Lines (.jsonl, .ndjson or .json; plain, .gz or .zst)"


def suffix_of(name: str) -> str:
    """The ending that gives a file's format, such as `.jsonl.gz`. Empty for a format that we do not read."""
    match = _SUFFIX.search(name)
    return match[0] if match else ""


def is_parquet(name: str) -> bool:
    return suffix_of(name).lower().startswith(".p")


def reader_for(name: str, file: BinaryIO, size: int, encoding: str | None = None) -> Reader:
    if is_parquet(name):
        from ghirbal.formats.parquet import ParquetReader

        return ParquetReader(file, size)
    from ghirbal.formats.jsonl import LinesReader

    return LinesReader(file, size, name, encoding)
