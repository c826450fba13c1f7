"""A survey's outcomes: a line of settings, and then one appended line a dataset."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypeVar

from platformdirs import user_cache_path

from ghirbal.errors import GhirbalError
from ghirbal.journal import append, replay
from ghirbal.locks import alone

FORMAT = 1
# The one setting that may differ when a survey goes on. Days of requests are not lost to an upgrade.
RULES = "set of rules"
_ADVICE = "Choose another folder, or start again with --overwrite."

T = TypeVar("T")


class Entry(NamedTuple, Generic[T]):
    commit: str | None
    rules: str
    found: T


class Journal(Generic[T]):
    """`parse` makes an outcome of what `add` was given."""

    def __init__(self, file: BinaryIO, settings: Mapping[str, Any], parse: Callable[..., T]) -> None:
        self._file, self._parse, self.rules = file, parse, settings[RULES]
        self._header: dict[str, Any] = {}
        self._wanted = {"format": FORMAT, **settings}
        self.entries: dict[str, Entry[T]] = {}
        replay(file, self._take, _ADVICE)
        if not self._header:
            append(file, self._wanted)

    def _take(self, line: dict[str, Any]) -> None:
        if self._header:
            rules = line.get(RULES, self._header[RULES])
            self.entries[line["asked"]] = Entry(line["commit"], rules, self._parse(**line["found"]))
        elif changed := [key for key in self._wanted if key != RULES and line.get(key) != self._wanted[key]]:
            raise GhirbalError(f"{self._file.name} is of a survey with another {changed[0]}. {_ADVICE}")
        else:
            self._header = line

    def add(self, asked: str, commit: str | None, found: Mapping[str, Any]) -> None:
        append(self._file, {"asked": asked, "commit": commit, RULES: self.rules, "found": found})

    def clear(self) -> None:
        self._file.truncate(0)


@contextmanager
def open_journal(
    path: Path, settings: Mapping[str, Any], parse: Callable[..., T], *, overwrite: bool
) -> Iterator[Journal[T]]:
    with (
        alone(path.with_suffix(".lock"), f"The same survey is already running, and holds {path}."),
        path.open("a+b") as file,
    ):
        if overwrite:
            file.truncate(0)
        yield Journal(file, settings, parse)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def in_cache(settings: Mapping[str, Any], *scope: Any) -> Path:
    """Where a survey with no output folder keeps its journal, under whichever rules it was begun."""
    folder = user_cache_path("ghirbal") / "surveys"

    def path_for(rules: str) -> Path:
        return folder / f"{digest([{**settings, RULES: rules}, *scope])}.jsonl"

    for path in sorted(folder.glob("*.jsonl")):
        with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as file:
            if path == path_for(json.loads(file.readline())[RULES]):
                return path
    return path_for(settings[RULES])
