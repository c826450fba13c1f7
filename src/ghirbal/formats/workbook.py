"""Excel workbooks. Each sheet is read, and written, as the CSV that it would be saved as."""

from __future__ import annotations

import csv
import io
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.csv import CsvReader
from ghirbal.formats.stream import TextFile

# A workbook is held in memory whole. A full sheet of labels, a million rows, unpacks to about 200 MB.
_LARGEST = 2 << 30
# The reader sets aside 32 bytes for each cell between a sheet's corners, filled or not.
_MOST_AREA = 50_000_000
_CELL = re.compile(rb' r="([A-Z]+)(\d+)"')


def sheets_of(file: BinaryIO) -> list[tuple[int, str]]:
    """The place and name of each sheet that has cells."""
    book = _opened(file.read(_LARGEST))
    with _reading():
        return [
            (at, name) for at, name in enumerate(book.sheet_names) if _as_csv(book, at).rstrip() != BOM_UTF8
        ]


def reader(file: BinaryIO, size: int, name: str, reading: Reading) -> SheetReader:
    data = _as_csv(_opened(file.read(_LARGEST)), reading.sheet)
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
        raise UnreadableError(f"cannot be read as a workbook ({error}). Save it again, or as CSV") from error


# A run opens each sheet three times: to name it, to plan and to read.
@lru_cache(maxsize=1)
def _opened(data: bytes) -> CalamineWorkbook:
    with _reading():
        if zipfile.is_zipfile(io.BytesIO(data)):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), len(data))
        return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _check_size(archive: zipfile.ZipFile, stored: int) -> None:
    inflated = sum(part.file_size for part in archive.infolist())
    limits.check_inflation(stored, inflated)
    if inflated > _LARGEST:
        raise UnreadableError(f"it unpacks to over {_LARGEST >> 30} GiB, the limit. Save it as CSV")
    for part in archive.namelist():
        if "sheet" in part.lower() and part.endswith(".xml"):
            xml = archive.read(part)
            last = _CELL.search(xml, max(0, xml.rfind(b"<c ")))
            rows, columns = int(last[2]) if last else 0, 26
            if rows * limits.MOST_CELLS > _MOST_AREA:
                wide = set(re.findall(rb' r="([A-Z]{2,})\d+"[^>/]*>', xml))
                columns = max(map(_column_number, wide), default=columns)
            if rows * columns > _MOST_AREA:
                raise UnreadableError(
                    f"a sheet spans over {_MOST_AREA:,} cells, the limit. Delete stray cells in its corners"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[:8][::-1]))


@lru_cache(maxsize=16)
def _as_csv(book: CalamineWorkbook, sheet: int) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\r\n")
    with _reading():
        for row in book.get_sheet_by_index(sheet, load_merged_cells=False).iter_rows(preserve_errors=True):
            writer.writerow(
                [cell if type(cell) is str else _spelt(cell) for cell in row]
                if row.count("") < len(row)
                else []
            )
            if out.tell() > _LARGEST // 4:  # One shared string may stand in every cell.
                raise UnreadableError(f"a sheet holds over {_LARGEST >> 22} million characters, the limit")
    return BOM_UTF8 + out.getvalue().encode()


def _spelt(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else repr(cell)
    return cell.value if isinstance(cell, CellError) else str(cell)
