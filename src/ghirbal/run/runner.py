"""A whole run: check, plan, skip what is done, schedule the rest, and add up the receipts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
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
from ghirbal.run.sample import sample_of
from ghirbal.run.shard import Task
from ghirbal.run.storage import Location, overlapped
from ghirbal.run.tally import Tally, merge

# What `Job.prepare` may look at.
_HEAD_FILES = 20
_SPREAD_ROWS = 1000


@dataclass
class Run:
    """What a run came to. Its tally covers the shards that have a receipt."""

    facts: dict[str, dict[str, Any]]  # how each file was read
    tally: Tally = field(default_factory=dict)
    folder: Folder | None = None
    shards: int = 0
    resumed: int = 0
    waiting: int = 0  # shards that other ranks have yet to finish
    kept_files: dict[str, tuple[Shard, int]] = field(default_factory=dict)  # with the rows in each
    # Reports that still hold, and that a user may have edited.
    standing: set[str] = field(default_factory=set)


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
    folder = None if output is None else Folder(Location.of(str(output)))
    claim = folder and Claim(folder, identity, inputs)
    if claim:
        claim.check(overwrite=overwrite, ranked=schedule.ranked)
    shards = plan(inputs.sources, claim.known_spans() if claim else {})
    sources = {source.name: source for source in inputs.sources}
    files = [file for shard in shards for file in shard.files]
    columns = {file.source.name: file.columns for file in files if file.columns}
    job = job.fitted(columns, lambda name: sources[name].head())

    result = Run({file.source.name: file.facts for file in files}, folder=folder, shards=len(shards))
    missing = {layout.key_of(identity, shard): shard for shard in shards}

    def accept(receipt: Receipt) -> None:
        shard = missing.pop(receipt["key"])
        merge(result.tally, receipt["tally"])
        rows = 1 if shard.members else receipt["tally"].get("kept", 0)
        kept = {f"kept/{file.name}": (file, rows) for file in shard.files}
        result.kept_files |= {name: kept[name] for name in receipt["files"] if name in kept}

    if claim:
        # A file that could not be read is tried again, since the fault may have passed.
        for receipt in _receipts(claim.folder, claim.sizes, missing):
            if not receipt["tally"].get("unreadable_files"):
                accept(receipt)
    result.resumed = len(shards) - len(missing)
    undone = {shard.name for shard in missing.values()}
    mine = [shard for shard in schedule.share(shards) if shard.name in undone]
    if mine:
        job.prepare(_glances(inputs, shards))
    if claim:
        claim.take(shards, held, ranked=schedule.ranked)
    if claim and mine:
        claim.reopen(mine)

    try:
        with progress(sum(shard.share for shard in mine), show=show_progress and bool(mine)) as advance:
            if mine:
                with closing(
                    schedule.run(Task(job, identity, folder, claim.id if claim else None), mine, advance)
                ) as receipts:
                    for receipt in receipts:
                        accept(receipt)
    finally:
        if folder and not schedule.ranked:
            folder.sweep()

    # Each rank looks after its own last receipt is out, so at least one of them sees them all.
    if folder and missing:
        for receipt in _receipts(folder, folder.sizes(), missing):
            accept(receipt)
    if missing and not schedule.ranked:
        raise GhirbalError(f"{len(missing)} shards have no receipt. Run the same command again to go on.")
    if folder and claim and not missing:
        folder.check_held(claim.id)
        folder.sweep("shard")
        for companion in inputs.companions if job.writes else ():
            folder.write(f"kept/{companion.name}", saved_dataset.for_output(companion, repr(identity)))
    result.standing = {name for name in layout.REPORTS if claim and claim.sizes.get(name)}
    result.waiting = len(missing)
    return result


def _receipts(folder: Folder, sizes: dict[str, int], shards: dict[str, Shard]) -> Iterator[Receipt]:
    """The receipts of these shards whose files are all there, at their full size."""
    names = {key: name for key, shard in shards.items() if (name := layout.receipt_of(shard.name)) in sizes}
    loaded = overlapped(folder.load, names.values(), local=folder.location.local)
    for key, receipt in zip(names, loaded, strict=True):
        if receipt and receipt["key"] == key and all(sizes.get(f) == n for f, n in receipt["files"].items()):
            yield receipt


def _glances(inputs: Inputs, shards: Sequence[Shard]) -> Iterator[list[Piece]]:
    """The first rows of the input; then, for a job that wants a second look, rows spread over all of it."""
    for shard in islice((shard for shard in shards if shard.columns), 1):
        yield [
            (one.source.name, one.columns, block)
            for one in shard.files[:_HEAD_FILES]
            for block in one.source.head()
        ]
    yield list(sample_of(inputs, _SPREAD_ROWS).pieces)
