"""A backtranslation folder: each outcome is an appended line, so a kill loses only what was in flight."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from ghirbal.errors import GhirbalError
from ghirbal.journal import append, replay
from ghirbal.locks import alone
from ghirbal.mt.examples import Example

FORMAT = 1
PAIRS = "pairs.jsonl"
# Hidden, so that the folder can be given to `mt train` as it is.
DISCARDED, SETTINGS, LOCK = ".discarded.jsonl", ".backtranslate.json", ".backtranslate.lock"


class Journal:
    def __init__(self, pairs: BinaryIO, discarded: BinaryIO) -> None:
        self._pairs, self._discarded = pairs, discarded
        self.done: set[str] = set()
        # By system and cause of discarding; a kept pair has no cause.
        self.outcomes: Counter[tuple[str, str | None]] = Counter()
        for file in (pairs, discarded):
            replay(file, self._count, "Delete that line.")

    def keep(self, document: Example, system: str, english: str, translated: str) -> None:
        origin = {"publisher": document.publisher, "source": document.source, "genre": document.genre}
        texts = {"native": document.text, "english": english, "translated": translated}
        self._append(self._pairs, {"pair": document.pair, "system": system, **origin, **texts})

    def discard(self, pair: str, system: str, cause: str) -> None:
        self._append(self._discarded, {"pair": pair, "system": system, "cause": cause})

    def _append(self, file: BinaryIO, entry: dict[str, str]) -> None:
        append(file, entry)
        self._count(entry)

    def _count(self, entry: Mapping[str, str]) -> None:
        self.done.add(entry["pair"])
        self.outcomes[entry["system"], entry.get("cause")] += 1


@contextmanager
def open_journal(output: str | Path, settings: Mapping[str, Any], overwrite: bool) -> Iterator[Journal]:
    if "://" in str(output):
        raise GhirbalError(
            f"{output} is not a local folder. Pairs are appended as they come, which needs one."
        )
    folder = Path(output)
    with alone(folder / LOCK, f"Another backtranslation is writing to {output}."):
        _claim(folder, orjson.dumps({"format": FORMAT, **settings}), overwrite)
        with (folder / PAIRS).open("a+b") as pairs, (folder / DISCARDED).open("a+b") as discarded:
            yield Journal(pairs, discarded)


def _claim(folder: Path, settings: bytes, overwrite: bool) -> None:
    recorded, journals = folder / SETTINGS, (folder / PAIRS, folder / DISCARDED)
    if not recorded.exists() and journals[0].exists():
        raise GhirbalError(f"{journals[0]} was not written by ghirbal. Choose another output folder.")
    if overwrite:
        for journal in journals:
            journal.unlink(missing_ok=True)
    # A run that failed before its first outcome, say on a misspelt model, binds the folder to nothing.
    if not any(journal.exists() and journal.stat().st_size for journal in journals):
        recorded.write_bytes(settings)
    elif (earlier := recorded.read_bytes()) != settings:
        raise GhirbalError(
            f"{folder} holds a run with other settings: {earlier.decode(errors='replace')}\n"
            "Use those, choose another folder, or add --overwrite."
        )
