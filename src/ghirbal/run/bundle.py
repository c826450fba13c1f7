"""Many files of one document each, given to a job as one block. Apart, each costs as much as 100 kB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ghirbal.errors import UnreadableError
from ghirbal.formats.base import Annotated
from ghirbal.formats.documents import DocumentReader, Documents
from ghirbal.run.job import Job, Outcome
from ghirbal.run.plan import Shard
from ghirbal.run.staged import Staging
from ghirbal.run.storage import overlapped
from ghirbal.run.tally import Tally, merge


def run_bundle(job: Job, bundle: Shard, staging: Staging | None) -> tuple[Tally, Sequence[Shard]]:
    """The tally of the files that could be read, and the others, which are then run one by one."""
    loaded = list(overlapped(_load, bundle.members, local=bundle.source.location.local))
    sound = [(member, *found) for member, found in zip(bundle.members, loaded, strict=True) if found]
    names = [member.source.name for member, _, _ in sound]
    outcome = job.process(bundle.name, bundle.columns, Documents([document for _, _, document in sound]))
    tally = merge({"rows": len(sound)}, outcome.tally)
    _place(tally, names)
    if unexamined := tally.get("unexamined"):
        tally["unexamined"] = {what.replace(bundle.name, name, 1): 1 for what in unexamined for name in names}
    if "by_file" in tally:
        tally["by_file"] = {
            name: {"rows": 1, "damaged_rows": int(row in outcome.damaged)} for row, name in enumerate(names)
        }
    if staging:
        chunks, changes = _by_row(outcome, names)
        for row, (member, reader, _) in enumerate(sound):
            with staging.of(member) as outputs:
                outputs.write(reader, chunks[row], changes[row])
    return tally, [member for member, found in zip(bundle.members, loaded, strict=True) if not found]


def _load(member: Shard) -> tuple[DocumentReader, bytes] | None:
    with suppress(UnreadableError, UnicodeDecodeError), member.source.open() as reader:
        if isinstance(reader, DocumentReader):
            (document := reader.document()).decode()
            return reader, document
    return None


def _place(found: Any, names: list[str]) -> None:
    """Give each example and change in `found` its own file, of which it is row 0."""
    if isinstance(found, list):
        for record in (record for record in found if "row" in record):
            record |= {"file": names[record["row"]], "row": 0}
    elif isinstance(found, dict):
        for value in found.values():
            _place(value, names)


def _by_row(outcome: Outcome, names: list[str]) -> tuple[dict[int, dict[str, Any]], dict[int, list[Any]]]:
    chunks: dict[int, dict[str, Any]] = defaultdict(dict)
    for kind, (documents, records) in outcome.chunks.items():
        added = {record["row"]: [record | {"row": 0}] for record in records}
        for row, document in (documents or {}).items():
            chunks[row][kind] = Annotated({row: document}, added.get(row, []))
    changes = defaultdict(list, {change["row"]: [change] for change in outcome.changes})
    _place(outcome.changes, names)
    return chunks, changes
