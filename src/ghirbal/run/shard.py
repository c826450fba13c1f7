"""Run one shard. Every engine schedules this one function, and may repeat it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ghirbal.errors import UnreadableError
from ghirbal.formats.base import Annotated, Block, Reader, Unreadable, Writer
from ghirbal.formats.splice import dumps
from ghirbal.run import folder as layout
from ghirbal.run.folder import Folder, Receipt
from ghirbal.run.job import Job, Outcome
from ghirbal.run.plan import WHOLE, Shard
from ghirbal.run.tally import EXAMPLES, Tally, merge
from ghirbal.run.threads import in_order

Advance = Callable[[int], object]


@dataclass(frozen=True)
class Task:
    job: Job
    identity: dict[str, Any]
    folder: Folder | None
    run_id: str | None = None

    def __call__(self, shard: Shard, threads: int = 1, advance: Advance = int) -> Receipt:
        """`advance` hears of the shard's bytes as they are done."""
        receipt: Receipt = {"format": layout.FORMAT, "key": layout.key_of(self.identity, shard), "files": {}}
        if self.folder and self.job.writes:
            with self.folder.staging("shard") as staging:
                with ExitStack() as stack:
                    staged = _Staged(staging, shard, stack)
                    receipt["tally"] = self._read(shard, threads, advance, staged)
                # No lock reaches other machines, or a store.
                self.folder.check_held(self.run_id)
                for name, path in staged.paths.items():
                    receipt["files"][name] = path.stat().st_size
                    (self.folder.location / name).publish(path)
        else:
            receipt["tally"] = self._read(shard, threads, advance, None)
        if self.folder:
            self.folder.check_held(self.run_id)
            self.folder.write(layout.receipt_of(shard.name), json.dumps(receipt, sort_keys=True).encode())
        return receipt

    def _read(self, shard: Shard, threads: int, advance: Advance, staged: _Staged | None) -> Tally:
        source, tally, left = shard.source, Tally(), shard.share

        def work(block: Block | Unreadable) -> tuple[Outcome | Unreadable, int]:
            if isinstance(block, Unreadable):
                return block, 0
            return self.job.process(source.name, shard.columns, block), block.size

        try:
            with source.open() as reader:
                if shard.span == WHOLE:
                    reader.columns(), reader.split(1 << 62)  # These raise what the plan met.
                span = None if shard.span == WHOLE else shard.span
                blocks = until_fault(reader.read(span, media=self.job.writes))
                for result, size in in_order(work, blocks, threads):
                    count(tally, source.name, result, [shard.span.start, tally.get("rows", 0)])
                    if staged and isinstance(result, Outcome):
                        staged.write(reader, result)
                    advance(min(size, left))
                    left -= min(size, left)
        except UnreadableError as error:
            count(tally, source.name, Unreadable("", str(error), 0), [0, 0])
        if staged and tally.get("unreadable_files"):
            staged.set_aside()
        advance(left)
        return tally


def until_fault(blocks: Iterable[Block | Unreadable]) -> Iterator[Block | Unreadable]:
    """The blocks before a fault, and then the fault, so that work under way is not lost to it."""
    try:
        yield from blocks
    except UnreadableError as error:
        yield Unreadable("", str(error), 0)


def count(tally: Tally, name: str, result: Outcome | Unreadable, position: list[int]) -> None:
    """Add one result of the file `name`. This is where rows read = rows judged + rows unreadable."""
    if isinstance(result, Outcome):
        merge(tally, result.tally | {"rows": len(result.batch.rows)})
        faults = result.batch.unreadable
    else:
        merge(tally, {"unreadable_files": {name: result.cause}})
        faults = [result]
    if faults:
        lost = sum(fault.rows for fault in faults)
        problems = [
            {"rank": [name, *position, index], "file": name, "place": fault.place, "cause": fault.cause}
            for index, fault in enumerate(faults[:EXAMPLES])
        ]
        merge(
            tally,
            {"rows": lost, "unreadable": lost, "unreadable_by_file": {name: lost}, "problems": problems},
        )


class _Staged:
    """A shard's output files, each opened when it is first needed."""

    def __init__(self, staging: Path, shard: Shard, stack: ExitStack) -> None:
        self._staging, self._source, self._stack = staging, shard.source, stack
        self._names = layout.outputs_of(shard.name)
        self._writers: dict[str, Writer] = {}
        self._lists: dict[str, BinaryIO] = {}
        self.paths: dict[str, Path] = {}

    def write(self, reader: Reader, outcome: Outcome) -> None:
        chunks = dict(outcome.chunks)
        if outcome.batch.set_aside:
            chunks["unreadable"] = outcome.batch.set_aside
        decisions: list[dict[str, Any]] = []
        for kind, chunk in chunks.items():
            if isinstance(chunk, Annotated):
                chunk, decisions = chunk.chunk, decisions + chunk.records
            if chunk is None:
                continue
            if kind not in self._writers:
                writer = reader.writer(self._open(self._names[kind]))
                self._writers[kind] = self._stack.enter_context(closing(writer))
            self._writers[kind].write(chunk)
        self._list("changes", outcome.changes)
        self._list("decisions", [{"file": self._source.name} | record for record in decisions])

    def _list(self, kind: str, records: list[dict[str, Any]]) -> None:
        if records:
            if kind not in self._lists:
                self._lists[kind] = self._open(self._names[kind])
            self._lists[kind].writelines(dumps(record) + b"\n" for record in records)

    def set_aside(self) -> None:
        try:
            original = self._source.location.open()
        except OSError:
            return  # The report already says that it cannot be opened.
        with original:
            shutil.copyfileobj(original, self._open(layout.corrupt_copy_of(self._source.output)), 8 << 20)

    def _open(self, name: str) -> BinaryIO:
        path = self.paths[name] = self._staging / f"{len(self.paths)}.partial"
        return self._stack.enter_context(path.open("wb"))
