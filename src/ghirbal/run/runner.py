"""A whole run: check, plan, skip what is done, schedule the rest, and add up the receipts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from ghirbal import __version__
from ghirbal.errors import GhirbalError
from ghirbal.formats import Reading
from ghirbal.run import folder as layout
from ghirbal.run import saved_dataset
from ghirbal.run.claim import Claim
from ghirbal.run.engines import Schedule
from ghirbal.run.folder import Folder, Receipt
from ghirbal.run.inputs import Address, Inputs
from ghirbal.run.job import Job, Piece
from ghirbal.run.plan import Shard, plan
from ghirbal.run.progress import progress
from ghirbal.run.results import Results
from ghirbal.run.sample import sample_of
from ghirbal.run.shard import Pass
from ghirbal.run.stages import Stages
from ghirbal.run.storage import Location
from ghirbal.run.tally import Tally

# What `Job.prepare` may look at.
_HEAD_FILES = 20
_SPREAD_ROWS = 1000


@dataclass
class Run:
    """What a run came to. Its tally covers the shards that have a receipt."""

    facts: dict[str, dict[str, Any]]  # how each file was read
    missing: dict[
        str, Shard
    ]  # by key, the shards that have no receipt. At the end, those are with other ranks.
    folder: Folder | None
    shards: int
    resumed: int = 0
    tally: Tally = field(default_factory=Tally)
    kept_files: dict[str, tuple[Shard, int]] = field(default_factory=dict)  # with the rows in each
    # Reports that still hold, and that a user may have edited.
    current_reports: set[str] = field(default_factory=set)

    def accept(self, receipts: Iterable[Receipt]) -> None:
        for receipt in receipts:
            shard = self.missing.pop(receipt.key)
            self.tally.add(receipt.tally)
            kept = {
                f"kept/{file.name}": (file, 1 if shard.members else receipt.tally.kept)
                for file in shard.files
            }
            self.kept_files |= {name: kept[name] for name in receipt.files if name in kept}

    def undone(self, shards: Iterable[Shard]) -> list[Shard]:
        names = {shard.name for shard in self.missing.values()}
        return [shard for shard in shards if shard.name in names]

    def receipt_names(self) -> dict[str, str]:
        return {key: layout.receipt_of(shard.name) for key, shard in self.missing.items()}


def run(
    job: Job,
    inputs: Inputs,
    reading: Reading,
    output: Address | None,
    schedule: Schedule,
    held: ExitStack,
    *,
    overwrite: bool = False,
    show_progress: bool = False,
) -> Run:
    """The output folder stays locked until `held` closes, so that the caller can add the reports."""
    if schedule.ranked and output is None:
        raise GhirbalError("Ranks meet in a folder that they share. Add -o DIR.")
    identity = job.identity() | reading.told() | {"version": __version__, "writes_rows": job.writes}
    if inputs.references:
        identity["against"] = layout.digest([(one.name, one.size, one.stamp) for one in inputs.references])[
            :12
        ]
    folder = None if output is None else Folder(Location.of(str(output)))
    claim = Claim(folder, identity, inputs) if folder else None
    if claim:
        claim.check(overwrite=overwrite, ranked=schedule.ranked)
    shards = plan(inputs.sources, claim.known_spans() if claim else {})
    sources = {source.name: source for source in inputs.sources}
    files = [file for shard in shards for file in shard.files]
    columns = {file.source.name: file.columns for file in files if file.columns}
    job = job.fitted(columns, lambda name: sources[name].head())

    references = plan(inputs.references, {}, len(inputs.sources))
    names = [source.name for source in [*inputs.sources, *inputs.references]]
    task = Pass(
        job=job,
        identity=identity,
        folder=folder,
        run_id=claim.id if claim else None,
        names=names,
        results=Results(),
    )
    stages = (
        Stages(task, folder, shards, references, schedule, show_progress) if folder and job.stages() else None
    )
    task = replace(task, results=(stages and stages.finished()) or task.results)
    result = _resumed(task, shards, claim)
    if mine := result.undone(schedule.share(shards)):
        job.prepare(_previews(inputs, shards))
    if claim:
        claim.take(shards, held, ranked=schedule.ranked)
    try:
        with schedule.session() if mine else nullcontext():
            if stages and mine:
                task = replace(task, results=stages.run())
                result = _resumed(task, shards, claim)
                mine = result.undone(mine)
            if claim and mine:
                claim.reopen(mine)
            with progress(sum(shard.share for shard in mine), show=show_progress and bool(mine)) as advance:
                if mine:
                    with closing(schedule.run(task, mine, advance)) as receipts:
                        result.accept(receipts)
    finally:
        if folder and not schedule.ranked:
            folder.sweep()

    # Each rank looks after its own last receipt is out, so at least one of them sees them all.
    if folder and result.missing:
        result.accept(folder.receipts(result.receipt_names(), folder.sizes()))
    if result.missing and not schedule.ranked:
        raise GhirbalError(
            f"{len(result.missing)} shards have no receipt. Run the same command again to go on."
        )
    if folder and claim and not result.missing:
        folder.check_held(claim.id)
        folder.sweep("shard")
        if stages:
            stages.clear(task.results)
        for companion in inputs.companions if job.writes else ():
            folder.write(f"kept/{companion.name}", saved_dataset.for_output(companion, repr(identity)))
    result.current_reports = {name for name in layout.REPORTS if claim and claim.sizes.get(name)}
    return result


def _resumed(task: Pass, shards: Sequence[Shard], claim: Claim | None) -> Run:
    facts = {file.source.name: file.facts for shard in shards for file in shard.files}
    result = Run(facts, {task.key(shard): shard for shard in shards}, task.folder, len(shards))
    if claim:
        # A file that could not be read is tried again, since the fault may have passed.
        stored = claim.folder.receipts(result.receipt_names(), claim.sizes)
        result.accept(receipt for receipt in stored if not receipt.tally.unreadable_files)
    result.resumed = len(shards) - len(result.missing)
    return result


def _previews(inputs: Inputs, shards: Sequence[Shard]) -> Iterator[list[Piece]]:
    """The first rows of the input; then, for a job that wants a second look, rows spread over all of it."""
    for shard in islice((shard for shard in shards if shard.columns), 1):
        yield [
            (one.source.name, one.columns, block)
            for one in shard.files[:_HEAD_FILES]
            for block in one.source.head()
        ]
    yield list(sample_of(inputs, _SPREAD_ROWS).pieces)
