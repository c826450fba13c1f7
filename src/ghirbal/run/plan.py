"""Cut the input into shards. The plan depends on the input alone, never on the workers or the engine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ghirbal import formats
from ghirbal.errors import GhirbalError, UnreadableError
from ghirbal.formats.base import BATCH_BYTES, Columns, Span
from ghirbal.run.inputs import Source
from ghirbal.run.storage import overlapped

# About half a second's work. Smaller parts would cost more in files than they gain in balance.
SMALLEST_PART = 16 << 20
# Parts grow with the corpus, so that one of a thousand like-sized files keeps its files as they are...
_ENOUGH_SHARDS = 256
# ...up to a size whose output a worker can stage on its own disk, and redo in seconds.
_LARGEST_PART = 512 << 20
# Plain text files up to this size go in bundles, each about a tenth of a second's work.
_BUNDLED_FILE, _BUNDLE_FILES = 1 << 20, 1000
# The span of a file that could not be opened when it was planned.
WHOLE = Span(0, -1, 0)


@dataclass(frozen=True)
class Shard:
    source: Source
    columns: Columns
    span: Span
    name: str  # of its output files
    share: int  # of the file's bytes
    facts: dict[str, Any]  # of how it is read
    number: int  # of its file in the run
    members: tuple[Shard, ...] = ()  # small files, or sheets, run as one shard under the first one's name

    def __str__(self) -> str:
        return str(self.source.location)

    @property
    def files(self) -> tuple[Shard, ...]:
        return self.members or (self,)


def part_names(name: str, parts: int) -> list[str]:
    if parts == 1:
        return [name]
    suffix, digits = formats.suffix_of(name), max(4, len(str(parts)))
    return [f"{name.removesuffix(suffix)}.part-{part:0{digits}}{suffix}" for part in range(parts)]


def plan(sources: Sequence[Source], known: Mapping[str, list[Span]], first: int = 0) -> list[Shard]:
    """Files in `known` are cut as before. A file that cannot be opened is one shard, which says so.

    Files are numbered from `first`.
    """
    total = sum(source.size for source in sources)
    part_bytes = min(max(total // _ENOUGH_SHARDS, SMALLEST_PART), _LARGEST_PART)

    def shards_of(number: int) -> list[Shard]:
        source = sources[number]
        try:
            with source.open() as reader:
                columns, spans = reader.columns(), known.get(source.name) or reader.split(part_bytes)
                facts = source.facts(reader)
        except UnreadableError:
            columns, spans, facts = {}, known.get(source.name) or [WHOLE], {}
        named = zip(spans, part_names(source.output, len(spans)), strict=True)
        return [
            Shard(source, columns, span, name, source.size // len(spans), facts, first + number)
            for span, name in named
        ]

    local = all(source.location.local for source in sources)
    shards = [shard for found in overlapped(shards_of, range(len(sources)), local=local) for shard in found]
    shards = _bundled(shards)
    for name, times in Counter(shard.name for shard in shards).items():
        if times > 1:
            raise GhirbalError(f"{name}: a part of a larger input would get this name too. Rename the file.")
    return shards


def _bundled(shards: Sequence[Shard]) -> list[Shard]:
    groups: list[list[Shard]] = []
    bundle: list[Shard] = []
    size = 0
    for shard in shards:
        if shard.source.written_as and groups and groups[-1][0].source.location == shard.source.location:
            groups[-1].append(shard)  # The sheets of a workbook.
            continue
        if (
            shard.facts.get("lines") is not False
            or shard.share > _BUNDLED_FILE
            or shard.source.ending != ".txt"
        ):
            groups.append([shard])
            continue
        if not bundle or len(bundle) == _BUNDLE_FILES or size > BATCH_BYTES:
            groups.append(bundle := [])
            size = 0
        bundle.append(shard)
        size += shard.share
    return [
        replace(first, share=sum(one.share for one in (first, *rest)), members=(first, *rest))
        if rest
        else first
        for first, *rest in groups
    ]
