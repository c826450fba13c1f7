"""Delta Lake, Iceberg and Hudi tables. Their Parquet files hold deleted rows and old versions too."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from ghirbal.errors import GhirbalError
from ghirbal.run.inputs import Source
from ghirbal.run.storage import Location, overlapped

_MARKS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


def refuse_tables(sources: Sequence[Source]) -> None:
    """A table's top is above its files, and so may be above the folder that the user named."""
    places = (one.location for one in sources if one.format == "parquet" and one.location.has_folders)
    folders = {(place.fs, place.path.rpartition("/")[0]) for place in places}
    above = {(fs, str(top)) for fs, path in folders for top in PurePosixPath(path, "file").parents[:-1]}
    tops = sorted(
        (Location(*top) for top in above if not re.search("=[^/]*$", top[1])), key=str
    )  # No partitions.
    for top, kind in zip(tops, overlapped(_kind, tops, local=all(t.local for t in tops)), strict=True):
        if kind:
            raise refusal(str(top), kind)


def refusal(place: str, kind: str) -> GhirbalError:
    return GhirbalError(
        f"{place} is a table of {kind}, whose files hold deleted rows too. Export its current rows to "
        "Parquet in another folder, with Spark, DuckDB or Polars, and give that."
    )


def _kind(top: Location) -> str | None:
    parent, _, name = top.path.rpartition("/")
    if name == "data" and Location(top.fs, parent).holds("metadata/*.metadata.json"):
        return "Iceberg"
    return next((kind for mark, kind in _MARKS.items() if top.holds(mark)), None)
