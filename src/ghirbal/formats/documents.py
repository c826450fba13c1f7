"""Plain text with a document a file."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.formats import limits
from ghirbal.formats.base import BATCH_BYTES, Annotated, Batch, Columns, Edits, Reader, Span, Unreadable
from ghirbal.formats.records import COLUMNS, NOT_UTF8
from ghirbal.formats.stream import CORRUPT, Chunk, TextFile, TextWriter, cut_short
from ghirbal.formats.text_lines import annotated, fields_of


@dataclass(frozen=True)
class Documents:
    """Row `i` is `documents[i]`. Where there are several, all are valid UTF-8."""

    documents: Sequence[bytes]
    size: int = 0

    def __len__(self) -> int:
        return len(self.documents)

    def slice(self, start: int, stop: int) -> Self:
        return type(self)(self.documents[start:stop])

    def texts(self) -> Batch:
        return self.columns(COLUMNS)

    def columns(self, wanted: Columns) -> Batch:
        try:
            texts = arrays.from_strings([document.decode("utf-8-sig") for document in self.documents])
        except UnicodeDecodeError:
            nothing, aside = Documents([]).columns(wanted), {0: self.documents[0]}
            return Batch(
                nothing.rows, nothing.fields, nothing.select, [Unreadable("", NOT_UTF8, 1)], (), aside
            )
        return Batch(np.arange(len(self)), fields_of(texts, wanted), self._select)

    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Annotated:
        chosen = {row: self.documents[row] for row in np.flatnonzero(mask).tolist()}
        for _, texts in edits:
            for row in texts.keys() & chosen:
                chosen[row] = BOM_UTF8 * chosen[row].startswith(BOM_UTF8) + texts[row].encode()
        return annotated(chosen or None, np.arange(len(self)), mask, added)


class DocumentReader(Reader):
    def __init__(self, text: TextFile) -> None:
        self._text, self.size = text, text.size

    def facts(self) -> dict[str, Any]:
        return {"encoding": self._text.encoding, "lines": False}

    def columns(self) -> Columns:
        return COLUMNS

    def document(self) -> bytes:
        pieces, size = [], 0
        try:
            for piece in self._text.pieces(0, self._text.size, BATCH_BYTES):
                pieces.append(piece)
                if (size := size + len(piece)) > limits.LARGEST_ROW:
                    raise limits.too_large("the document", "If it holds a document a line, pass --lines")
        except CORRUPT as error:
            raise cut_short("to its end", error) from error
        return b"".join(pieces)

    def read(self, span: Span | None = None, *, media: bool = True) -> Iterator[Documents]:
        yield Documents([self.document()], self._text.size)

    def count(self, *, scan: bool) -> tuple[int, bool]:
        return 1, True

    def writer(self, file: BinaryIO) -> DocumentWriter:
        return DocumentWriter(file, self._text)


class DocumentWriter(TextWriter):
    def write(self, chunk: Any) -> None:
        super().write(Chunk(self._pack(list(chunk.values()))))
