"""A survey's outcomes, one appended line a dataset, so that a kill loses only the dataset in hand."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from ghirbal.errors import GhirbalError

FORMAT = 1


class Journal:
    def __init__(self, file: BinaryIO, settings: Mapping[str, Any], overwrite: bool) -> None:
        self._file = file
        file.seek(0)
        stored = b"" if overwrite else file.read()
        # What follows the last line break was cut short by a kill.
        whole = stored[: stored.rfind(b"\n") + 1]
        header = {"format": FORMAT, **settings}
        advice = "Choose another folder, or start again with --overwrite."
        try:
            first, *rest = [json.loads(line) for line in whole.splitlines()] or [header]
            changed = [key for key in header if first.get(key) != header[key]]
            self.entries: dict[str, dict[str, Any]] = {entry["asked"]: entry for entry in rest}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise GhirbalError(f"{file.name} is not as ghirbal wrote it. {advice}") from None
        if changed:
            raise GhirbalError(f"{file.name} is of a survey with another {changed[0]}. {advice}")
        file.truncate(len(whole))
        if not whole:
            self._write(header)

    def add(self, asked: str, entry: Mapping[str, Any]) -> None:
        self._write({"asked": asked, **entry})

    def clear(self) -> None:
        self._file.truncate(0)

    def _write(self, line: Mapping[str, Any]) -> None:
        self._file.write(f"{json.dumps(line)}\n".encode())
        self._file.flush()


@contextmanager
def open_journal(path: Path, settings: Mapping[str, Any], overwrite: bool) -> Iterator[Journal]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise GhirbalError(
            f"The same survey is already running, and holds {path}. Wait for it to end."
        ) from None
    with lock, path.open("a+b") as file:
        yield Journal(file, settings, overwrite)
