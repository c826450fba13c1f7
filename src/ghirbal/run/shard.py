"""One pass over a shard: read it, give each block to a job, and write what comes back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

from ghirbal.errors import GhirbalError, UnreadableError
from ghirbal.formats.base import Block, Reader, Unreadable
from ghirbal.formats.documents import Documents
from ghirbal.run import bundle
from ghirbal.run import folder as layout
from ghirbal.run.job import Outcome
from ghirbal.run.plan import WHOLE, Shard
from ghirbal.run.results import Results
from ghirbal.run.rows import Placed
from ghirbal.run.staged import Outputs, Staging
from ghirbal.run.tally import Tally
from ghirbal.run.task import Advance, Task
from ghirbal.run.threads import in_order


@dataclass(frozen=True, kw_only=True)
class Pass(Task[Shard]):
    """The last pass, which decides and writes. The summary of a whole-corpus stage is another."""

    names: Sequence[str]  # of all the files of the run
    results: Results

    def key(self, unit: Shard) -> str:
        return layout.key_of(self.identity | self.results.identity, unit)

    def receipt_name(self, unit: Shard) -> str:
        return layout.receipt_of(unit.name)

    def work(self, unit: Shard, threads: int, advance: Advance, staging: Staging | None) -> Tally:
        place = partial(Placed, names=self.names, results=self.results.of(unit))
        tally, (members, singly) = Tally(), bundle.members_of(unit)
        if members:
            documents = Documents([member.document for member in members])
            outcome = self.job.process(
                place(documents, unit.columns, files=[one.shard.number for one in members])
            )
            tally.add(outcome.tally())
            if staging:
                for member, chunks, lists in bundle.apart(outcome, members):
                    with staging.of(member.shard) as own:
                        own.write(member.reader, chunks, lists)
        advance(unit.share - sum(one.share for one in singly))
        for together in [singly] if unit.source.format == "workbook" else zip(singly):
            with staging.of(together[0]) if staging else nullcontext() as outputs:
                for one in together:
                    placed = partial(place, columns=one.columns, files=[one.number])
                    tally.add(self._read(one, placed, threads, advance, outputs))
        check_unchanged(unit)
        return tally

    def _read(
        self,
        shard: Shard,
        place: Callable[[Block], Placed],
        threads: int,
        advance: Advance,
        outputs: Outputs | None,
    ) -> Tally:
        source, tally, left = shard.source, Tally(), shard.share

        def work(block: Block | Unreadable) -> tuple[Outcome | Unreadable, int]:
            return (
                (block, 0) if isinstance(block, Unreadable) else (self.job.process(place(block)), block.size)
            )

        try:
            with source.open() as reader:
                for result, size in in_order(
                    work, until_fault(blocks_of(reader, shard, self.job.writes)), threads
                ):
                    count(tally, source.name, result, [shard.span.start, tally.rows])
                    if outputs and isinstance(result, Outcome):
                        outputs.write(
                            reader, result.chunks | {"unreadable": result.batch.set_aside}, result.lists
                        )
                    advance(min(size, left))
                    left -= min(size, left)
        except UnreadableError as error:
            count(tally, source.name, Unreadable("", str(error), 0), [0, 0])
        if outputs and tally.unreadable_files:
            outputs.set_aside()
        advance(left)
        return tally


def blocks_of(reader: Reader, shard: Shard, media: bool) -> Iterator[Block | Unreadable]:
    if shard.span == WHOLE:  # These raise what the plan met.
        reader.columns()
        reader.split(shard.source.size + 1)
    yield from reader.read(None if shard.span == WHOLE else shard.span, media=media)


def check_unchanged(shard: Shard) -> None:
    for source in (file.source for file in shard.files):
        if source.location.differs(source.size, source.stamp):
            raise GhirbalError(
                f"{source.name} was saved again while it was read. "
                "Once nothing writes to it, run the command again with --overwrite."
            )


def until_fault(blocks: Iterable[Block | Unreadable]) -> Iterator[Block | Unreadable]:
    """The blocks before a fault, and then the fault, so that work under way is not lost to it."""
    try:
        yield from blocks
    except UnreadableError as error:
        yield Unreadable("", str(error), 0)


def count(tally: Tally, name: str, result: Outcome | Unreadable, position: list[int]) -> None:
    """Add one result of the file `name`."""
    if isinstance(result, Outcome):
        tally.add(result.tally())
    else:
        tally.add(Tally(unreadable_files={name: result.cause}))
    tally.add_faults(name, result.batch.unreadable if isinstance(result, Outcome) else [result], position)
