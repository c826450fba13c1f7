"""pandas stores an index of consecutive numbers as a range in a table's metadata, and not as a column.

The range stops matching once a row is dropped or the file is cut into parts, and pandas then discards it.
"""

import json
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal import arrays


class RangeIndex(NamedTuple):
    name: Any
    values: range

    @property
    def is_default(self) -> bool:
        """Whether it only counts the rows, as the index of a new data frame does."""
        return self.name is None and (self.values.start, self.values.step) == (0, 1)

    def as_column(self, data: pa.RecordBatch | pa.Table, first_row: int = 0) -> pa.RecordBatch | pa.Table:
        """`data`, which starts at `first_row`, as `preserve_index=True` would have stored it."""
        taken = self.name is None or str(self.name) in data.schema.names
        column = "__index_level_0__" if taken else str(self.name)
        described = {"name": self.name, "field_name": column, "pandas_type": "int64", "numpy_type": "int64"}
        columns = [*data.schema.pandas_metadata["columns"], described | {"metadata": None}]
        values = self.values.start + self.values.step * np.arange(first_row, first_row + data.num_rows)
        indexed = data.append_column(column, arrays.from_numpy(values))
        return _described(indexed, index_columns=[column], columns=columns)

    def of_part(self, data: pa.RecordBatch, start: int, stop: int) -> pa.RecordBatch:
        """`data` with the range of the file that will hold rows `start` to `stop`."""
        part = self.values[start:stop]
        stored = {
            "kind": "range",
            "name": self.name,
            "start": part.start,
            "stop": part.stop,
            "step": part.step,
        }
        return _described(data, index_columns=[stored])


def range_index(schema: pa.Schema) -> RangeIndex | None:
    try:
        (index,) = schema.pandas_metadata["index_columns"]
        list(schema.pandas_metadata["columns"])
        return RangeIndex(index["name"], range(index["start"], index["stop"], index["step"]))
    except (TypeError, ValueError, KeyError):  # No metadata of pandas, or an index that is stored in columns.
        return None


def _described(data: pa.RecordBatch | pa.Table, **changes: Any) -> pa.RecordBatch | pa.Table:
    pandas = json.dumps(data.schema.pandas_metadata | changes)
    return data.replace_schema_metadata(data.schema.metadata | {b"pandas": pandas})
