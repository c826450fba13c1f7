"""Run whole-corpus stages. Each step is tasks with receipts, so every engine runs it, and it resumes."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ghirbal.corpus.spill import SpillWriter
from ghirbal.corpus.stage import ROW_BITS, SLOTS, Homes, Partition, Records, Stage, Step
from ghirbal.errors import GhirbalError, UnreadableError
from ghirbal.formats.base import Unreadable
from ghirbal.formats.documents import Documents
from ghirbal.run import bundle
from ghirbal.run.engines import Schedule
from ghirbal.run.folder import FORMAT, Folder, Receipt, digest
from ghirbal.run.plan import Shard
from ghirbal.run.progress import progress
from ghirbal.run.results import Results, Spill, Spilled, by_id, home_of
from ghirbal.run.rows import Placed
from ghirbal.run.shard import Pass, blocks_of, check_unchanged
from ghirbal.run.staged import Staging
from ghirbal.run.tally import Tally
from ghirbal.run.task import Advance, Task, U
from ghirbal.run.threads import in_order

_FOLDER = ".ghirbal/stages"
_DONE = ".ghirbal/stages.json"
# A step holds a partition about four times over, which keeps a worker well under 2 GB.
PARTITION_BYTES = 128 << 20


class Slots(NamedTuple):
    """The unit of work of a step."""

    slots: range
    share: int

    def __str__(self) -> str:
        return f"slots {self.slots.start} to {self.slots.stop - 1} of a whole-corpus step"


@dataclass(frozen=True, kw_only=True)
class _Spilling(Task[U]):
    """A task that makes records."""

    stage: Stage
    step: str
    before: str  # The digest of all that it reads.
    is_shared: bool  # Other ranks may take the same unit.

    def __call__(self, unit: U, threads: int = 1, advance: Advance = int) -> Receipt:
        done = self.is_shared and self.folder and self.folder.receipt(self.receipt_name(unit))
        if done and done.key == self.key(unit) and not done.tally.unreadable_files and self._holds(done):
            return done
        return super().__call__(unit, threads, advance)

    def _holds(self, receipt: Receipt) -> bool:
        return all(self.folder and self.folder.location.holds(name) for name in receipt.files)

    def key(self, unit: U) -> str:
        return digest([self.before, self.receipt_name(unit)])

    def _spill(self, unit: U, made: Iterable[Records], staging: Staging | None) -> dict[str, Any]:
        assert staging
        writers: dict[str, SpillWriter] = {}
        with ExitStack() as files:
            for records in filter(lambda records: len(records.values), made):
                name = f"{self.receipt_name(unit).removesuffix('.json')}.{records.name}"
                if name not in writers:
                    writers[name] = SpillWriter(files.enter_context(staging.open(name)))
                writers[name].write(records)
            return {"runs": {name: writer.finish() for name, writer in writers.items()}}


@dataclass(frozen=True, kw_only=True)
class _Summarise(_Spilling[Shard]):
    names: Sequence[str]
    results: Results
    inputs: int  # Files from this number on are references.

    def receipt_name(self, unit: Shard) -> str:
        return f"{_FOLDER}/{self.stage.name}/{self.step}/{unit.number}-{unit.span.start}.json"

    def work(self, unit: Shard, threads: int, advance: Advance, staging: Staging | None) -> Tally:
        tally, is_reference = Tally(), unit.number >= self.inputs

        def summarise(block: Placed) -> tuple[list[Records], int]:
            return list(self.stage.summarise(block)), block.block.size

        def records() -> Iterator[Records]:
            left = unit.share
            for made, size in in_order(summarise, self._blocks(unit, tally, is_reference), threads):
                advance(min(size, left))
                left -= min(size, left)
                yield from made
            advance(left)

        tally.figures = self._spill(unit, records(), staging)
        check_unchanged(unit)
        # The last pass names the faults of the input. It does not read the references.
        for name, cause in tally.unreadable_files.items() if is_reference else ():
            raise GhirbalError(f"{name}: {cause}.")
        return tally

    def _blocks(self, shard: Shard, tally: Tally, is_reference: bool) -> Iterator[Placed]:
        known: dict[str, Any] = {
            "names": self.names,
            "results": self.results.of(shard),
            "is_reference": is_reference,
        }
        members, singly = bundle.members_of(shard)
        if members:
            documents, files = [one.document for one in members], [one.shard.number for one in members]
            yield Placed(Documents(documents), shard.columns, files=files, **known)
        for one in singly:
            try:
                with one.source.open() as reader:
                    for block in blocks_of(reader, one, media=False):
                        if isinstance(block, Unreadable):
                            tally.unreadable_files[one.source.name] = block.cause
                        else:
                            tally.rows += len(block)
                            yield Placed(block, one.columns, files=[one.number], **known)
            except UnreadableError as error:
                tally.unreadable_files[one.source.name] = str(error)


@dataclass(frozen=True, kw_only=True)
class _Reduce(_Spilling[Slots]):
    reduce: Step
    reads: Mapping[str, Spilled]
    homes: Homes

    @property
    def heavy(self) -> bool:
        return False

    def receipt_name(self, unit: Slots) -> str:
        return f"{_FOLDER}/{self.stage.name}/{self.step}/{unit.slots.start}-{unit.slots.stop}.json"

    def work(self, unit: Slots, threads: int, advance: Advance, staging: Staging | None) -> Tally:
        streams = {name: partial(self.reads[name].stream, unit.slots) for name in self.reduce.streams}
        held = {name: kind.read(unit.slots) for name, kind in self.reads.items() if name not in streams}
        partition = Partition(held, self.homes, streams)
        figures = self._spill(unit, self.reduce.reduce(partition), staging)
        advance(unit.share)
        return Tally(figures=figures)


@dataclass(frozen=True)
class Stages:
    last: Pass
    folder: Folder
    shards: Sequence[Shard]
    references: Sequence[Shard]
    schedule: Schedule
    show_progress: bool

    def finished(self) -> Results | None:
        """For a run that has ended, only the digest is left."""
        stored = self.folder.load(_DONE)
        return Results(stored["digest"]) if stored and stored["id"] == self.last.run_id else None

    def run(self) -> Results:
        results = Results()
        for stage in self.last.job.stages():
            results = self._run(stage, results)
        return results

    def clear(self, results: Results) -> None:
        """Give back the room, once every shard is written."""
        if self.finished() != Results(results.digest):
            done = {"format": FORMAT, "id": self.last.run_id, "digest": results.digest}
            self.folder.write(_DONE, json.dumps(done).encode())
        self.folder.remove_tree(_FOLDER)

    def _run(self, stage: Stage, earlier: Results) -> Results:
        last, spills = self.last, {name: list[Spill]() for name in stage.kinds}
        common: dict[str, Any] = {"job": last.job, "identity": last.identity, "folder": self.folder}
        common |= {"run_id": last.run_id, "stage": stage, "is_shared": self.schedule.ranked}
        shards = [*self.shards, *(self.references if stage.reads_references else ())]
        inputs = 1 + max(file.number for shard in self.shards for file in shard.files)
        before = digest([last.run_id, earlier.digest])
        summarise = _Summarise(
            **common, step="summary", before=before, names=last.names, results=earlier, inputs=inputs
        )
        before = self._complete(summarise, shards, spills)
        homes = _homes([*self.shards, *self.references])
        for step in stage.steps:
            reads = {name: Spilled(stage.kinds[name], list(spills[name])) for name in step.reads}
            size = sum(file.size for name in step.reads for file in spills[name])
            parts = 1 if step.whole else min(size // PARTITION_BYTES + 1, SLOTS)
            edges = [SLOTS * part // parts for part in range(parts + 1)]
            reduce = _Reduce(**common, step=step.name, before=before, reduce=step, reads=reads, homes=homes)
            self._complete(reduce, [Slots(range(*ends), size // parts) for ends in pairwise(edges)], spills)
        spilled = {name: Spilled(stage.kinds[name], spills[name]) for name in stage.results}
        return Results(before, {**earlier.spilled, **spilled})

    def _complete(self, task: _Spilling[U], units: Sequence[U], spills: dict[str, list[Spill]]) -> str:
        """Have a receipt for every unit, add their files to `spills`, and give a digest of them.

        A rank that has done its share goes on to what the others have not, so none ever waits for another.
        """
        names = {task.key(unit): task.receipt_name(unit) for unit in units}
        done: dict[str, Receipt] = {}
        for share in self.schedule.shares(units):
            step = f"{_FOLDER}/{task.stage.name}/{task.step}"
            sizes = {
                f"{step}/{name}": info["size"] for name, info in (self.folder.location / step).files().items()
            }
            stored = self.folder.receipts(
                {key: name for key, name in names.items() if key not in done}, sizes
            )
            done |= {receipt.key: receipt for receipt in stored if not receipt.tally.unreadable_files}
            if mine := [unit for unit in share if task.key(unit) not in done]:
                label = f"{task.stage.name}: {task.step}"
                with (
                    progress(sum(unit.share for unit in mine), label, show=self.show_progress) as advance,
                    closing(self.schedule.run(task, mine, advance)) as receipts,
                ):
                    done |= {receipt.key: receipt for receipt in receipts}
        for receipt in map(done.__getitem__, names):
            for name, size in sorted(receipt.files.items()):
                spill = Spill(self.folder.location / name, size, receipt.tally.figures["runs"][name])
                spills[name.rpartition(".")[2]].append(spill)
        return digest([task.before, [(done[key].files, done[key].tally.rows) for key in names]])


def _homes(shards: Sequence[Shard]) -> Homes:
    files = sorted(
        (file.number << ROW_BITS | file.span.first_row, home_of(shard))
        for shard in shards
        for file in shard.files
    )
    return Homes(np.array([first for first, _ in files]), np.array([slot for _, slot in files], np.uint16))


def in_memory(stages: Sequence[Stage], blocks: Sequence[Placed]) -> list[Placed]:
    """The blocks with their results, where they are all the corpus that there is, as in a sample."""
    homes, results = Homes(np.zeros(1, np.int64), np.zeros(1, np.uint16)), dict[str, np.ndarray]()
    for stage in stages:
        held = {name: [np.zeros(0, kind)] for name, kind in stage.kinds.items()}
        for block in blocks:
            for records in stage.summarise(replace(block, results=results)):
                held[records.name].append(records.values)
        for step in stage.steps:
            whole = {name: np.concatenate(held[name]) for name in step.reads}
            streams = {name: held[name].__iter__ for name in step.streams}
            for records in step.reduce(Partition(whole, homes, streams)):
                held[records.name].append(records.values)
        results |= {name: by_id(np.concatenate(held[name])) for name in stage.results}
    return [replace(block, results=results) for block in blocks]
