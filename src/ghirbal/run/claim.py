"""One run's hold on an output folder.

`.ghirbal/run.json` names the job and its input, and so every file that the job may write.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Span
from ghirbal.locks import alone
from ghirbal.run.folder import FORMAT, MANIFEST, Folder, digest, files_of, receipt_of, reports_of
from ghirbal.run.inputs import Inputs, file_of
from ghirbal.run.plan import WHOLE, Shard, part_names

Manifest = dict[str, Any]

_LOCK = ".ghirbal/lock"
# The workers of a killed run take a moment to follow it. Ranks that start together queue to look.
_WAIT_SECONDS, _RANKS_WAIT_SECONDS = 1, 120


class Claim:
    """Refuses a folder that is another's, and clears one when told to."""

    def __init__(self, folder: Folder, identity: dict[str, Any], inputs: Inputs) -> None:
        sources = self._sources = inputs.sources
        self.folder, self._identity = folder, json.loads(json.dumps(identity))
        self._companions = [f"kept/{one.name}" for one in inputs.companions if identity["writes_rows"]]
        self.id = digest([identity, [(one.name, one.size, one.stamp) for one in sources]])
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

    def take(self, shards: Sequence[Shard], run: ExitStack, *, ranked: bool) -> None:
        """Make the folder this job's. A local one is locked until `run` closes, unless ranks share it."""
        location, manifest = self.folder.location, self._manifest(shards)
        if manifest != self._old:
            self._refuse_to_replace(manifest)
        with ExitStack() as now:
            if location.local:
                lock = alone(
                    Path(location.path, _LOCK),
                    f"Another run is writing to {location}.",
                    _RANKS_WAIT_SECONDS if ranked else _WAIT_SECONDS,
                )
                with self.folder.writing():
                    (now if ranked else run).enter_context(lock)
            # A run of the same job may have come first. One of another job may not.
            # The holder is read once, since on a store another rank may write between two looks.
            holder, before = self.folder.holder(), self._old.get("id")
            if before == self.id or holder != self.id:
                if holder != before:
                    raise self.folder.taken()
                if manifest != self._old:
                    self._replace(manifest)

    def _manifest(self, shards: Sequence[Shard]) -> Manifest:
        inputs: dict[str, Any] = {}
        for shard in shards:
            for file in shard.files:
                entry = {"size": file.source.size, "stamp": file.source.stamp, "spans": []}
                entry |= {"output": file.source.written_as} if file.source.written_as else {}
                entry |= {"bundle": shard.name} if shard.members else {}
                inputs.setdefault(file.source.name, entry)["spans"].append(list(file.span))
        manifest = {"format": FORMAT, "id": self.id, "job": self._identity, "inputs": inputs}
        return manifest | ({"companions": self._companions} if self._companions else {})

    def _refuse_to_replace(self, manifest: Manifest) -> None:
        foreign = self.sizes.keys() - _owned(self._old, self._old.get("inputs", {}))
        for name in _owned(manifest, manifest["inputs"]) if foreign else ():
            if name in foreign:
                raise GhirbalError(
                    f"{self.folder.location / name} was not written by ghirbal, and would be replaced. "
                    "Choose another folder."
                )

    def _replace(self, manifest: Manifest) -> None:
        everything = self._old.get("job") != self._identity
        old_inputs, inputs = self._old.get("inputs", {}), manifest["inputs"]
        stale = [name for name, old in old_inputs.items() if everything or old != inputs.get(name)]
        self._discard(_owned(self._old, stale))
        self.folder.write(MANIFEST, json.dumps(manifest).encode())

    def reopen(self, shards: Sequence[Shard]) -> None:
        """Remove what an earlier try of these shards left, and the reports that counted it."""
        rows = self._identity["writes_rows"]
        left = (name for shard in shards for file in shard.files for name in files_of(file.name, rows=rows))
        self._discard([*reports_of(rows=rows), *left])

    def _discard(self, names: Iterable[str]) -> None:
        self.folder.remove([name for name in names if self.sizes.pop(name, None) is not None])

    def _difference(self) -> str | None:
        if not self._old:
            return None
        old, new = _flat(self._old["job"]), _flat(self._identity)
        if any(old.get(key) != new[key] for key in ("version", "rules")):
            return "by another version of ghirbal or its rules"
        for key in [*new, *old]:
            if old.get(key) != new.get(key):
                was, now = ("not set" if value is None else value for value in (old.get(key), new.get(key)))
                return f"with other settings ({key} was {was}, and is now {now})"
        # A file that could not be read may be mended or taken away without costing the rest of the work.
        failed = {file_of(name) for name in self._changed if self._failed(name)}
        for name in self._changed:
            if file_of(name) not in failed:
                there = any(source.name == name for source in self._sources)
                state = "is new" if name not in self._old["inputs"] else "has changed" if there else "is gone"
                return f"from other input ({name} {state})"
        return None

    def _failed(self, name: str) -> bool:
        if not (entry := self._old["inputs"].get(name)):
            return False
        parts = [entry["bundle"]] if "bundle" in entry else _parts(self._old, name)
        receipts = (self.folder.receipt(receipt_of(part)) for part in parts)
        return any(receipt and name in receipt.tally.unreadable_by_file for receipt in receipts)

    def _refuse_overlap(self) -> None:
        location = self.folder.location
        if location.attempt(lambda: location.fs.isfile(location.path)):
            raise GhirbalError(f"{location} is a file. Give a folder as the output.")
        inside = f"{location.real()}/"
        for source in self._sources if self.folder.exists() else ():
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
        for part in _parts(manifest, name):
            owned += files_of(part, rows=rows)
    return [*reports_of(rows=rows), *manifest.get("companions", ()), *owned]


def _parts(manifest: Manifest, name: str) -> list[str]:
    """What an input's shards are named, and the whole, under whose name they share a copy of it."""
    entry = manifest["inputs"][name]
    output = entry.get("output", name)
    return list(dict.fromkeys([*part_names(output, len(entry["spans"])), output]))


def _flat(identity: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in identity.items() if key != "settings"} | identity.get("settings", {})
