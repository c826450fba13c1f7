"""Excel workbooks. Each sheet is read, and written, as the CSV that it would be saved as."""

from __future__ import annotations

import csv
import io
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from hashlib import sha256
from threading import Lock
from typing import Any, BinaryIO

from cachetools import LRUCache, cached
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.csv import CsvReader
from ghirbal.formats.stream import TextFile

# A workbook is held in memory whole. A full sheet of labels, a million rows, unpacks to about 200 MB.
_LARGEST = 2 << 30


def sheets_of(file: BinaryIO) -> list[tuple[int, str]]:
    """The place and name of each sheet that has cells."""
    return [(at, name) for at, (name, data) in enumerate(_sheets(file)) if data.rstrip() != BOM_UTF8]


def reader(file: BinaryIO, size: int, name: str, reading: Reading) -> SheetReader:
    _, data = _sheets(file)[reading.sheet]
    text = TextFile(io.BytesIO(data), len(data), "sheet.csv", "utf-8")
    return SheetReader(text, replace(reading, delimiter=","), ",")


class SheetReader(CsvReader):
    def facts(self) -> dict[str, Any]:
        return {"header_line": super().facts()["header_line"]}


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise UnreadableError("it is locked with a password. Save it without one") from error
    except BaseException as error:
        # A panic in the reader is no `Exception`, and has no class that can be imported.
        faults = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
        if not isinstance(error, faults) and type(error).__name__ != "PanicException":
            raise
        raise UnreadableError(
            f"cannot be read as a workbook ({error}). Delete stray cells, or save it as CSV"
        ) from error


def _sheets(file: BinaryIO) -> list[tuple[str, bytes]]:
    if file.seek(0, io.SEEK_END) > _LARGEST:
        raise _too_large()
    file.seek(0)
    return _converted(file.read())


def _size_of(sheets: list[tuple[str, bytes]]) -> int:
    return sum(len(data) for _, data in sheets)


# A run opens a workbook several times: to name its sheets, to plan, and to read each.
@cached(LRUCache(256 << 20, _size_of), key=lambda data: sha256(data).digest(), lock=Lock())
def _converted(data: bytes) -> list[tuple[str, bytes]]:
    with _reading():
        if zipfile.is_zipfile(io.BytesIO(data)):
            inflated = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            limits.check_inflation(len(data), inflated)
            if inflated > _LARGEST:
                raise _too_large()
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        return [(sheet.name, _as_csv(sheet)) for sheet in sheets] or [("", BOM_UTF8)]


def _too_large() -> UnreadableError:
    return UnreadableError(f"it unpacks to over {_LARGEST >> 30} GiB, the limit. Save it as CSV")


def _as_csv(sheet: CalamineSheet) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out)
    for row in sheet.iter_rows(preserve_errors=True):
        empty = row.count("") == len(row)
        writer.writerow([] if empty else [cell if type(cell) is str else _spelt(cell) for cell in row])
        if 2 * out.tell() > _LARGEST:  # One shared string may stand in every cell.
            raise _too_large()
    return BOM_UTF8 + out.getvalue().encode()


def _spelt(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return format(Decimal(repr(cell)), "f" if 1 <= abs(cell) < 1e21 else "").removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)
