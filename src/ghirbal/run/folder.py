"""The output folder: which shards are done, and how a file comes to be in it.

A shard's files are published first and its receipt last. Nothing is ever written in place.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ghirbal.errors import GhirbalError
from ghirbal.run.plan import Shard
from ghirbal.run.storage import Location, overlapped
from ghirbal.run.tally import Tally

FORMAT = 1
REPORTS = ("report.json", "report.html", "README.md")
MANIFEST = ".ghirbal/run.json"
OUTPUT_FOLDERS = ("kept", "dropped", "changes", "decisions", "duplicates", "unreadable")
_STAGING = ".ghirbal/tmp"


class Receipt(NamedTuple):
    """What vouches for the files of one task."""

    key: str
    files: dict[str, int]  # with their sizes
    tally: Tally


def outputs_of(shard_name: str) -> dict[str, str]:
    """Where each kind of a shard's output goes."""
    return {
        "kept": f"kept/{shard_name}",
        "dropped": f"dropped/{shard_name}",
        "unreadable": f"unreadable/{shard_name}",
    } | {kind: _short(f"{kind}/{shard_name}", ".jsonl") for kind in ("changes", "decisions", "duplicates")}


def corrupt_copy_of(source_name: str) -> str:
    return _short(f"unreadable/{source_name}", ".corrupt")


def receipt_of(shard_name: str) -> str:
    return _short(f".ghirbal/receipts/{shard_name}", ".json")


def _short(path: str, ending: str) -> str:
    """The two joined. A file's name may have 255 bytes, which an Arabic title reaches at 127 letters."""
    folder, _, name = path.rpartition("/")
    if len(os.fsencode(name + ending)) > 255:
        name = f"{name[:50]}-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}"
    return f"{folder}/{name}{ending}"


def files_of(shard_name: str, *, rows: bool) -> list[str]:
    """All that a shard may write. The receipt is first, since it vouches for the rest."""
    data = [*outputs_of(shard_name).values(), corrupt_copy_of(shard_name)]
    return [receipt_of(shard_name), *data * rows]


def reports_of(*, rows: bool) -> tuple[str, ...]:
    return REPORTS if rows else REPORTS[:-1]  # Without rows there is no dataset card.


def key_of(identity: dict[str, Any], shard: Shard) -> str:
    files = ((one.source, one.span) for one in shard.files)
    return digest(
        [identity, [(one.name, one.size, one.stamp, repr(one.reading), span) for one, span in files]]
    )


def digest(keyed: Any) -> str:
    return hashlib.sha256(json.dumps(keyed, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Folder:
    location: Location

    @contextmanager
    def staging(self, prefix: str) -> Iterator[Path]:
        """A local folder for files on their way here: on the same disk, where there is one."""
        parent = Path(self.location.path, _STAGING) if self.location.local else None
        with self.writing():
            if parent:
                parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(
                prefix=f"ghirbal-{prefix}-", dir=parent, ignore_cleanup_errors=True
            ) as staged:
                yield Path(staged)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise GhirbalError(
                f"{self.location}: cannot write ({error.strerror or error}). "
                "Make room or give access, then run the same command again to go on."
            ) from error

    def sweep(self, prefix: str = "") -> None:
        """Remove what killed workers had staged."""
        if self.location.local:
            for staged in Path(self.location.path, _STAGING).glob(f"ghirbal-{prefix}*"):
                shutil.rmtree(staged, ignore_errors=True)

    def write(self, name: str, data: bytes) -> None:
        with self.staging("file") as staged:
            (staged / "file").write_bytes(data)
            (self.location / name).publish(staged / "file")

    def publish(self, staged: Mapping[str, Path]) -> dict[str, int]:
        """Move finished files here, and give their sizes."""
        sizes = {name: path.stat().st_size for name, path in staged.items()}
        list(
            overlapped(
                lambda name: (self.location / name).publish(staged[name]), staged, local=self.location.local
            )
        )
        return sizes

    def remove(self, names: Iterable[str]) -> None:
        list(overlapped(lambda name: (self.location / name).remove(), names, local=self.location.local))

    def remove_tree(self, name: str) -> None:
        if self.location.local:
            shutil.rmtree(Path(self.location.path, name), ignore_errors=True)
        else:
            self.remove(f"{name}/{below}" for below in (self.location / name).files())

    def load(self, name: str) -> dict[str, Any] | None:
        """A manifest or a receipt. One that a power cut left short counts as absent."""
        try:
            stored = json.loads((self.location / name).read())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        if stored["format"] > FORMAT:
            raise GhirbalError(
                f"{self.location}: a newer ghirbal wrote this folder. Upgrade, or choose another."
            )
        return stored

    def receipt(self, name: str) -> Receipt | None:
        stored = self.load(name)
        return Receipt(stored["key"], stored["files"], Tally.from_json(stored["tally"])) if stored else None

    def receipts(self, names: Mapping[str, str], sizes: Mapping[str, int]) -> Iterator[Receipt]:
        """The receipts of these `names` by key whose files are all there, going by the folder's `sizes`."""
        there = {key: name for key, name in names.items() if name in sizes}
        for key, found in zip(
            there, overlapped(self.receipt, there.values(), local=self.location.local), strict=True
        ):
            if found and found.key == key and found.files.items() <= sizes.items():
                yield found

    def write_receipt(self, name: str, receipt: Receipt) -> None:
        stored = {
            "format": FORMAT,
            "key": receipt.key,
            "files": receipt.files,
            "tally": receipt.tally.as_json(),
        }
        self.write(name, json.dumps(stored, sort_keys=True).encode())

    def exists(self) -> bool:
        return not self.location.local or Path(self.location.path).exists()

    def holder(self) -> str | None:
        """The `id` that the manifest begins with. The rest of it may be megabytes."""
        try:
            found = re.search(rb'"id": "(\w+)"', (self.location / MANIFEST).read(100))
        except (FileNotFoundError, NotADirectoryError):
            return None
        return found[1].decode() if found else None

    def check_held(self, run_id: str | None) -> None:
        if self.holder() != run_id:
            raise self.taken()

    def taken(self) -> GhirbalError:
        return GhirbalError(
            f"{self.location}: another run, with other input or settings, has taken this folder. "
            "Let it end, and choose another folder."
        )

    def sizes(self) -> dict[str, int]:
        if not self.location.local:
            return {name: info["size"] for name, info in self.location.files().items()}
        # Other ranks stage files all the while, and a listing that met one half-way would fail.
        tops = (*OUTPUT_FOLDERS, ".ghirbal/receipts")
        below = {
            f"{top}/{name}": info for top in tops for name, info in (self.location / top).files().items()
        }
        reports = (Path(self.location.path, name) for name in REPORTS)
        sizes = {name: info["size"] for name, info in below.items()}
        for report in reports:
            with suppress(FileNotFoundError, NotADirectoryError):
                sizes[report.name] = report.stat().st_size
        return sizes
