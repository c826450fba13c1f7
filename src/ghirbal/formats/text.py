"""What a `.txt` file holds: a document, a document a line or a paragraph, or a table."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading
from ghirbal.formats.base import Reader
from ghirbal.formats.documents import DocumentReader
from ghirbal.formats.stream import TextFile
from ghirbal.formats.text_lines import ParagraphsReader, TextLinesReader

_TABBED = re.compile(rb"\s*+[^\t\n]++\t")


def reader(file: BinaryIO, size: int, ending: str, reading: Reading) -> Reader:
    text = TextFile(file, size, ending, reading.encoding)
    if reading.paragraphs:
        return ParagraphsReader(text)
    # OCR tools, and Excel's "Unicode Text", save tables under this ending.
    if reading.delimiter or _TABBED.match(text.head):
        from ghirbal.formats.csv import CsvReader

        with suppress(UnreadableError):
            told = replace(reading, delimiter=reading.delimiter or "\t", header_if_unsure=False)
            table = CsvReader(text, told, "\t")
            # With --lines a header would be a line too, but a label's file name is a key all the same.
            if table.is_table(told=bool(reading.delimiter)) and not (
                reading.lines and table.facts()["header_line"]
            ):
                return table
    return TextLinesReader(text) if reading.lines else DocumentReader(text)
