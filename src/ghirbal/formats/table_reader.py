"""What the readers of Parquet and Arrow files share."""

import re
from contextlib import suppress
from functools import cached_property

import pyarrow as pa

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading
from ghirbal.formats.base import Columns, Reader, Steps
from ghirbal.formats.tables import TableBlock, schema_columns
from ghirbal.pandas_index import RangeIndex, range_index

# Images, hashes and pickles hold these. UTF-16 does too, and is told by its byte order mark.
_BINARY = re.compile(rb"(?!\xff\xfe|\xfe\xff).*?[\0-\x08\x0e-\x1a]", re.DOTALL)


class TableReader(Reader):
    def __init__(self, size: int, schema: pa.Schema, reading: Reading) -> None:
        self.size, self._schema, self._reading = size, schema, reading
        self._columns = schema_columns(schema)
        self.stored_index = range_index(schema)

    def columns(self) -> Columns:
        """Old writers store text as plain bytes. Such a column is not read, and must not pass for media."""
        # `datasets` keeps images and audio in a field `bytes`, and a look at them would be a long download.
        binary = [s for s, kind in self._columns.items() if kind == "bytes" and s[1:][-1:] != ("bytes",)]
        unread = [s for s in binary if s[-1] == "value" and (*s[:-1], "metadata") in binary]  # A VARIANT.
        with suppress(UnreadableError):
            if binary and isinstance(first := next(self.read()), TableBlock):
                unread += [steps for steps in binary if _holds_text(first.data, steps)]
        return self._columns | dict.fromkeys(unread, "unread")

    @cached_property
    def _index(self) -> RangeIndex | None:
        """The index of pandas, if it says more than the rows' places do, and still matches them."""
        index = self.stored_index
        return (
            index
            if index and not index.is_default and len(index.values) == self.count(scan=True)[0]
            else None
        )

    def _block(self, data: pa.RecordBatch, row: int, size: int, part: range | None = None) -> TableBlock:
        """Rows that may be written, to a file that holds this `part` of them."""
        wanted = self._reading.index
        if self._index and (wanted == "any" or (wanted == "named" and self._index.name is not None)):
            data = self._index.as_column(data, row)
        elif self._index and part:
            data = self._index.of_part(data, part.start, part.stop)
        return TableBlock(data, row, size)


def _holds_text(data: pa.RecordBatch, steps: Steps) -> bool:
    array = data.column(steps[0])
    for step in steps[1:]:
        array = array.values if step is None else array.field(step)
    values = list(filter(None, array.drop_null().slice(0, 100).to_pylist()))
    return bool(values) and 2 * sum(bool(_BINARY.match(value, 0, 4096)) for value in values) < len(values)
