"""Many files of one document each, given to a job as one block. Apart, each costs as much as 100 kB."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ghirbal.errors import UnreadableError
from ghirbal.formats.base import Annotated
from ghirbal.formats.documents import DocumentReader
from ghirbal.run.job import Outcome
from ghirbal.run.plan import Shard
from ghirbal.run.storage import overlapped


class Member(NamedTuple):
    shard: Shard
    reader: DocumentReader
    document: bytes


def members_of(shard: Shard) -> tuple[list[Member], list[Shard]]:
    """The documents of a bundle that can be read, and the other files, which are then run one by one."""
    if not shard.members or shard.source.format != "text":
        return [], list(shard.files)
    loaded = list(overlapped(_load, shard.members, local=shard.source.location.local))
    return list(filter(None, loaded)), [
        one for one, found in zip(shard.members, loaded, strict=True) if not found
    ]


def _load(shard: Shard) -> Member | None:
    with suppress(UnreadableError, UnicodeDecodeError), shard.source.open() as reader:
        if isinstance(reader, DocumentReader):
            (document := reader.document()).decode()
            return Member(shard, reader, document)
    return None


def apart(
    outcome: Outcome, members: Sequence[Member]
) -> Iterator[tuple[Member, dict[str, Any], dict[str, Any]]]:
    """Each member, with its own chunks and lists."""
    chunks: dict[int, dict[str, Any]] = defaultdict(dict)
    for kind, (documents, records) in outcome.chunks.items():
        added = {record["row"]: [record | {"row": 0}] for record in records}
        for index, document in (documents or {}).items():
            chunks[index][kind] = Annotated({index: document}, added.get(index, []))
    lists: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for kind, records in outcome.lists.items():
        for record in records:
            lists[record["file"]][kind].append(record)
    return ((member, chunks[index], lists[member.shard.source.name]) for index, member in enumerate(members))
