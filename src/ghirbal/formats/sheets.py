"""The cells of a workbook, each with its value and its number format."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from hashlib import sha256
from threading import Lock
from typing import Any, BinaryIO, NamedTuple

from cachetools import LRUCache, cached

from ghirbal.errors import UnreadableError
from ghirbal.formats import limits

# A workbook is held in memory whole. A full sheet of labels, a million rows, unpacks to about 200 MB.
_LARGEST, _MOST_CELLS = 2 << 30, 100_000_000
_STATES = ("visible", "hidden", "veryHidden")


class Cell(NamedTuple):
    value: Any
    number_format: str = "General"

    @property
    def text(self) -> str:
        return "" if self.value is None else str(self.value)


Row = list[Cell]


class Sheet(NamedTuple):
    title: str
    state: str
    rows: list[Row]


def sheets_of(file: BinaryIO) -> list[Sheet]:
    """The sheets that have cells, or else one empty sheet."""
    _check(file.seek(0, io.SEEK_END) <= _LARGEST)
    file.seek(0)
    return _loaded(file.read())


def _check(fits: bool) -> None:
    if not fits:
        raise UnreadableError(
            f"it has over {_LARGEST >> 30} GiB of text or {_MOST_CELLS:,} cells, the limit. "
            "Delete stray cells, or save it as CSV"
        )


def _cells(sheets: list[Sheet]) -> int:
    return sum(len(row) for sheet in sheets for row in sheet.rows)


# A run opens a workbook several times: to name its sheets, to plan, and to read each.
@cached(
    LRUCache(10_000_000, _cells),
    key=lambda data: sha256(data).digest(),
    lock=Lock(),
)
def _loaded(data: bytes) -> list[Sheet]:
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl names each feature that it leaves out.
            sheets = list(_xls(data) if data.startswith(b"\xd0\xcf\x11\xe0") else _xlsx(data))
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # Neither library has a class of its own for malformed files.
        raise UnreadableError(
            f"cannot be read as a workbook ({error}). If it has a password, save it without one"
        ) from error
    for sheet in sheets:
        _check(len(sheet.rows) * max(map(len, sheet.rows), default=0) <= _MOST_CELLS)
        # One shared string may stand in every cell.
        _check(2 * sum(len(cell.text) for row in sheet.rows for cell in row) <= _LARGEST)
    filled = [sheet for sheet in sheets if any(cell.text for row in sheet.rows for cell in row)]
    return filled or [Sheet("Sheet1", "visible", [])]


def _xlsx(data: bytes) -> Iterator[Sheet]:
    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_inflation(len(data), inflated := sum(part.file_size for part in archive.infolist()))
    _check(inflated <= _LARGEST)
    # pandas stores a text that starts with "=" as a formula, which has no value until Excel has saved it.
    parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
    unsaved = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml") and any(
        b"</f>" in xml for xml in parts
    )
    values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True) if unsaved else None
    for page in values.worksheets:
        rows = _rows(page)
        for row, typed in zip(rows, _rows(formulas[page.title]) if formulas else (), strict=False):
            row[:] = [cell if cell.value else as_typed for cell, as_typed in zip(row, typed, strict=True)]
        yield Sheet(page.title, page.sheet_state, rows)


def _rows(page: Any) -> list[Row]:
    page.reset_dimensions()  # Writers state them wrongly, and the rows beyond would be left out.
    rows, cells = [], 0
    for row in page.iter_rows():
        rows.append([Cell(_unescaped(cell.value), cell.number_format or "General") for cell in row])
        _check((cells := cells + len(row) + 1) <= _MOST_CELLS)
    return rows


def _unescaped(value: Any) -> Any:
    """XML cannot hold control characters, so Excel writes `_x000D_`. An array formula has its own class."""
    value = getattr(value, "text", value)
    return (
        re.sub("_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
        if type(value) is str
        else value
    )


def _xls(data: bytes) -> Iterator[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )

    def cell_of(cell: Any) -> Cell:
        kinds: dict[int, Any] = {
            xlrd.XL_CELL_BOOLEAN: bool,
            xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
            xlrd.XL_CELL_DATE: lambda days: xlrd.xldate_as_datetime(days, book.datemode),
        }
        value = kinds[cell.ctype](cell.value) if cell.ctype in kinds else cell.value
        shown = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        return Cell(None if value == "" else value, shown or "General")

    for page in book.sheets():
        yield Sheet(page.name, _STATES[page.visibility], [list(map(cell_of, row)) for row in page.get_rows()])
