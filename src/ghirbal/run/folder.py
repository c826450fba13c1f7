"""The output folder: whose it is, which shards are done, and how a file comes to be in it.

`.ghirbal/run.json` names the job and its input, and so every file that the job may write. A shard's files are
published first and its receipt last. Nothing is ever written in place.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Span
from ghirbal.run.inputs import MANIFEST, Source
from ghirbal.run.plan import WHOLE, Shard, part_names
from ghirbal.run.storage import Location, overlapped

FORMAT = 1
REPORTS = ("report.json", "report.html", "README.md")
_STAGING = ".ghirbal/tmp"

Manifest = dict[str, Any]
Receipt = dict[str, Any]


def outputs_of(shard_name: str) -> dict[str, str]:
    """Where each kind of a shard's output goes."""
    return {
        "kept": f"kept/{shard_name}",
        "dropped": f"dropped/{shard_name}",
        "changes": f"changes/{shard_name}.jsonl",
        "unreadable": f"unreadable/{shard_name}",
    }


def corrupt_copy_of(source_name: str) -> str:
    return f"unreadable/{source_name}.corrupt"


def receipt_of(shard_name: str) -> str:
    return f".ghirbal/receipts/{shard_name}.json"


def files_of(shard_name: str, *, rows: bool) -> list[str]:
    """All that a shard may write. The receipt is first, since it vouches for the rest."""
    data = [*outputs_of(shard_name).values(), corrupt_copy_of(shard_name)]
    return [receipt_of(shard_name), *data * rows]


def reports_of(*, rows: bool) -> tuple[str, ...]:
    return REPORTS if rows else REPORTS[:-1]  # Without rows there is no dataset card.


def key_of(identity: dict[str, Any], shard: Shard) -> str:
    source = shard.source
    keyed = [identity, source.name, source.size, source.stamp, shard.span]
    return hashlib.sha256(json.dumps(keyed, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Folder:
    location: Location

    @contextmanager
    def staging(self, prefix: str) -> Iterator[Path]:
        """A local folder for files on their way here: on the same disk, where there is one."""
        parent = Path(self.location.path, _STAGING) if self.location.local else None
        try:
            if parent:
                parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(
                prefix=f"ghirbal-{prefix}-", dir=parent, ignore_cleanup_errors=True
            ) as staged:
                yield Path(staged)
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

    def remove(self, names: Iterable[str]) -> None:
        list(overlapped(lambda name: (self.location / name).remove(), names, local=self.location.local))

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

    def sizes(self) -> dict[str, int]:
        if not self.location.local:
            return {name: info["size"] for name, info in self.location.files().items()}
        # Other ranks stage files all the while, and a listing that met one half-way would fail.
        tops = ("kept", "dropped", "changes", "unreadable", ".ghirbal/receipts")
        below = {
            f"{top}/{name}": info for top in tops for name, info in (self.location / top).files().items()
        }
        reports = (Path(self.location.path, name) for name in REPORTS)
        sizes = {name: info["size"] for name, info in below.items()}
        for report in reports:
            with suppress(FileNotFoundError, NotADirectoryError):
                sizes[report.name] = report.stat().st_size
        return sizes


class Claim:
    """One run's hold on a folder: refuses one that is another's, and clears one when told to."""

    def __init__(self, folder: Folder, identity: dict[str, Any], sources: Sequence[Source]) -> None:
        self.folder, self._identity, self._sources = folder, json.loads(json.dumps(identity)), sources
        self._refuse_overlap()
        # In this order, a rank that starts beside another never sees its files without their manifest.
        self.sizes = folder.sizes()
        self._old: Manifest = folder.load(MANIFEST) or {}
        old_inputs = self._old.get("inputs", {})
        self._same = {
            source.name: [Span(*span) for span in old["spans"]]
            for source in sources
            if (old := old_inputs.get(source.name))
            and [old["size"], old["stamp"]] == [source.size, source.stamp]
        }
        self._changed = sorted(({source.name for source in sources} | set(old_inputs)) - set(self._same))

    def known_spans(self) -> dict[str, list[Span]]:
        if self._old.get("job") != self._identity:
            return {}
        return {name: spans for name, spans in self._same.items() if spans != [WHOLE]}

    def check(self, *, overwrite: bool, ranked: bool) -> None:
        difference = self._difference()
        if difference and not overwrite:
            raise GhirbalError(
                f"{self.folder.location} holds output made {difference}. "
                "Choose another folder, or pass --overwrite to replace it."
            )
        if difference and ranked:
            raise GhirbalError(
                f"{self.folder.location} holds output made {difference}, and ranks cannot clear a folder "
                "that they share. Delete it first, or choose another."
            )

    def take(self, shards: Sequence[Shard]) -> None:
        inputs: dict[str, Any] = {}
        for shard in shards:
            entry = {"size": shard.source.size, "stamp": shard.source.stamp, "spans": []}
            inputs.setdefault(shard.source.name, entry)["spans"].append(list(shard.span))
        manifest = {"format": FORMAT, "job": self._identity, "inputs": inputs}
        if manifest == self._old:
            return
        old_inputs = self._old.get("inputs", {})
        ours = set(_owned(self._old, old_inputs))
        for name in _owned(manifest, inputs):
            if name in self.sizes and name not in ours:
                raise GhirbalError(
                    f"{self.folder.location / name} was not written by ghirbal, and would be replaced. "
                    "Choose another folder."
                )
        everything = self._old.get("job") != self._identity
        stale = [name for name, old in old_inputs.items() if everything or old != inputs.get(name)]
        self._discard(_owned(self._old, stale))
        self.folder.write(MANIFEST, json.dumps(manifest).encode())

    def reopen(self, shards: Sequence[Shard]) -> None:
        """Remove what an earlier try of these shards left, and the reports that counted it."""
        rows = self._identity["writes_rows"]
        left = (name for shard in shards for name in files_of(shard.name, rows=rows))
        self._discard([*reports_of(rows=rows), *left])

    def _discard(self, names: Iterable[str]) -> None:
        self.folder.remove([name for name in names if self.sizes.pop(name, None) is not None])

    def _difference(self) -> str | None:
        if not self._old:
            return None
        old, new = _flat(self._old["job"]), _flat(self._identity)
        for key in [*new, *old]:
            if old.get(key) != new.get(key):
                return f"with other settings ({key} was {old.get(key)}, and is now {new.get(key)})"
        # A file that could not be read may be mended or taken away without costing the rest of the work.
        for name in self._changed:
            if not self._failed(name):
                now = any(source.name == name for source in self._sources)
                state = "is new" if name not in self._old["inputs"] else "has changed" if now else "is gone"
                return f"from other input ({name} {state})"
        return None

    def _failed(self, name: str) -> bool:
        spans = self._old["inputs"].get(name, {}).get("spans", [])
        receipts = (self.folder.load(receipt_of(part)) for part in part_names(name, len(spans)))
        return any(receipt and "unreadable_by_file" in receipt["tally"] for receipt in receipts)

    def _refuse_overlap(self) -> None:
        location = self.folder.location
        if location.attempt(lambda: location.fs.isfile(location.path)):
            raise GhirbalError(f"{location} is a file. Give a folder as the output.")
        inside = f"{location.real()}/"
        for source in self._sources:
            if source.location.real().startswith(inside):
                raise GhirbalError(
                    f"The input {source.location} is inside the output folder, and input is never written "
                    "to. Choose another folder."
                )


def _owned(manifest: Manifest, names: Iterable[str]) -> list[str]:
    """The reports of the job in `manifest`, and the files that it may write for these inputs."""
    if not manifest:
        return []
    rows, owned = manifest["job"]["writes_rows"], []
    for name in names:
        # The parts of a file share one copy of it, under the name of the whole.
        for part in dict.fromkeys([*part_names(name, len(manifest["inputs"][name]["spans"])), name]):
            owned += files_of(part, rows=rows)
    return [*reports_of(rows=rows), *owned]


def _flat(identity: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in identity.items() if key != "settings"} | identity.get("settings", {})
