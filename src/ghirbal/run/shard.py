"""Run one shard. Every engine schedules this one function, and may repeat it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from ghirbal.errors import GhirbalError, UnreadableError
from ghirbal.formats.base import Block, Unreadable
from ghirbal.run import folder as layout
from ghirbal.run.bundle import run_bundle
from ghirbal.run.folder import Folder, Receipt
from ghirbal.run.job import Job, Outcome
from ghirbal.run.plan import WHOLE, Shard
from ghirbal.run.staged import Outputs, Staging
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
            with self.folder.staging("shard") as folder:
                staging = Staging(folder)
                receipt["tally"] = self._tally(shard, threads, advance, staging)
                # No lock reaches other machines, or a store.
                self.folder.check_held(self.run_id)
                receipt["files"] = self.folder.publish(staging.paths)
        else:
            receipt["tally"] = self._tally(shard, threads, advance, None)
        if self.folder:
            self.folder.check_held(self.run_id)
            self.folder.write(layout.receipt_of(shard.name), json.dumps(receipt, sort_keys=True).encode())
        return receipt

    def _tally(self, shard: Shard, threads: int, advance: Advance, staging: Staging | None) -> Tally:
        sheets = shard.source.format == "workbook"
        tally, singly = (
            ({}, shard.files) if sheets or not shard.members else run_bundle(self.job, shard, staging)
        )
        advance(shard.share - sum(one.share for one in singly))
        for together in [singly] if sheets else zip(singly):
            with staging.of(together[0]) if staging else nullcontext() as outputs:
                for one in together:
                    merge(tally, self._read(one, threads, advance, outputs))
        for source in (file.source for file in shard.files):
            if source.location.differs(source.size, source.stamp):
                raise GhirbalError(
                    f"{source.name} was saved again while it was read. "
                    "Once nothing writes to it, run the command again with --overwrite."
                )
        return tally

    def _read(self, shard: Shard, threads: int, advance: Advance, outputs: Outputs | None) -> Tally:
        source, tally, left = shard.source, Tally(), shard.share

        def work(block: Block | Unreadable) -> tuple[Outcome | Unreadable, int]:
            if isinstance(block, Unreadable):
                return block, 0
            return self.job.process(source.name, shard.columns, block), block.size

        try:
            with source.open() as reader:
                if shard.span == WHOLE:
                    # These raise what the plan met.
                    reader.columns()
                    reader.split(source.size + 1)
                span = None if shard.span == WHOLE else shard.span
                blocks = until_fault(reader.read(span, media=self.job.writes))
                for result, size in in_order(work, blocks, threads):
                    count(tally, source.name, result, [shard.span.start, tally.get("rows", 0)])
                    if outputs and isinstance(result, Outcome):
                        outputs.write(
                            reader, result.chunks | {"unreadable": result.batch.set_aside}, result.changes
                        )
                    advance(min(size, left))
                    left -= min(size, left)
        except UnreadableError as error:
            count(tally, source.name, Unreadable("", str(error), 0), [0, 0])
        if outputs and tally.get("unreadable_files"):
            outputs.set_aside()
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
