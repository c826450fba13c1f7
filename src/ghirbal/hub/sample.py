"""Sample every config and split of a dataset: from the viewer where it can, and else from the files."""

import math
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from ghirbal.formats import Reading
from ghirbal.formats.base import Columns, Unreadable
from ghirbal.formats.json_rows import block_of
from ghirbal.hub import errors, viewer
from ghirbal.hub.client import Client, shared_client
from ghirbal.hub.errors import HubError, Later, Refused
from ghirbal.hub.files import DataFiles
from ghirbal.hub.layout import Split
from ghirbal.hub.repository import Address, Repository
from ghirbal.hub.shares import sample_files, share_out
from ghirbal.run.inputs import Source
from ghirbal.run.job import Piece
from ghirbal.run.sample import REMOTE_WINDOWS, Sample, spread

# Beyond a hundred requests to the viewer for one split, its files are the quicker way.
_MOST_FROM_VIEWER = 10_000
# A dataset with more configs than this has one for each language, or each subject.
_MANY_CONFIGS = 10


class Coverage(NamedTuple):
    """What became of one split."""

    config: str
    split: str
    status: Literal["read", "unreadable", "not_reached"]
    via: Literal["viewer", "files", None] = None
    revision: str | None = None
    population: int | None = None
    cause: str | None = None
    detail: str | None = None


def _in_language(splits: Collection[Split], languages: Collection[str]) -> list[Split]:
    """Of a dataset with a config for each of many languages, the configs named for one of ours."""
    ours = [split for split in splits if set(re.split(r"[^a-z]+", split.config.lower())) & set(languages)]
    return ours if ours and len({split.config for split in splits}) > _MANY_CONFIGS else list(splits)


class _Sampler:
    def __init__(
        self, client: Client, address: Address, repository: Repository | None, reading: Reading
    ) -> None:
        self.client, self.address, self.known, self.reading = client, address, repository, reading
        self.name = repository.name if repository else address.name
        # The viewer knows one revision, and no paths.
        self.asks_viewer = bool(client.viewer) and not address.revision and not address.path
        # Each split's first page, where the viewer gave one, and why it did not.
        self.heads: dict[Split, viewer.Page] = {}
        self.viewer_errors: dict[Split | None, HubError] = {}
        self.from_files: dict[Split, tuple[Repository, list[Source]]] = {}

    @cached_property
    def repository(self) -> Repository:
        return self.known or Repository.at(self.client, self.address.name, self.address.revision)

    @cached_property
    def files(self) -> DataFiles:
        return DataFiles(self.repository, self.address.path, self.reading)

    def splits(self) -> list[Split]:
        listed = self._viewer_splits() if self.asks_viewer else {}
        if not listed:
            self.asks_viewer = False
            if not self.files.splits:
                raise self._reason(None, self.files.nothing())
            return list(self.files.splits)
        found = []
        for split, error in listed.items():
            own = [other for other in self.files.splits if other.config == split.config] if error else []
            found += own or [split]
            self.viewer_errors |= dict.fromkeys(own or [split], error) if error else {}
        return found

    def _viewer_splits(self) -> dict[Split, HubError | None]:
        try:
            return viewer.splits(self.client, self.name)
        except HubError as error:
            if error.code == "RenamedDatasetError" and self.repository.name != self.name:
                self.name = self.repository.name
                return self._viewer_splits()
            self.viewer_errors[None] = error
            return {}

    def _reason(self, split: Split | None, error: Refused) -> HubError:
        """Where the files are of no use but the viewer may yet be, the split is not unreadable."""
        other = self.viewer_errors.get(split) or self.viewer_errors.get(None)
        if error.cause in (errors.GATED, errors.MISSING) or not other:
            return error
        if isinstance(other, Later):
            return other
        return Refused(error.cause, f"{error} The viewer answered {other.code or other.cause}.")

    def size(self, split: Split, *, alone: bool) -> int:
        """Settle where the split is read from, and say about how many rows it has."""
        if self.asks_viewer and split not in self.viewer_errors:
            try:
                head = self.heads[split] = viewer.page(self.client, self.name, split, 0, 1)
                if not head.partial:
                    return head.total
            except HubError as error:
                self.viewer_errors[split] = error
        try:
            sources = self._sources(split)
        except Refused:
            if split in self.heads:
                return self.heads[split].total
            raise
        return 1 << 62 if alone else max(sample_files(sources, 1, 1).population, 1)

    def _sources(self, split: Split) -> list[Source]:
        try:
            self.from_files[split] = self.files.sources(split, sampling=True)
        except Refused as error:
            raise self._reason(split, error) from None
        return self.from_files[split][1]

    def read(self, split: Split, rows: int, windows: int) -> tuple[Sample, Coverage]:
        if split not in self.from_files and (rows <= _MOST_FROM_VIEWER or not self._has_files(split)):
            try:
                return self._from_viewer(split, rows, windows)
            except HubError as error:
                self.viewer_errors[split] = error
        sample = sample_files(self._sources(split), rows, windows)
        if not sample.population:
            faults = [
                f"{name}: {block.cause}." for name, _, block in sample.pieces if isinstance(block, Unreadable)
            ]
            cause, said = (errors.CORRUPT, faults[0]) if faults else (errors.NO_DATA, f"{split} has no rows.")
            raise self._reason(split, Refused(cause, f"{self.name}, {said}"))
        commit = self.from_files[split][0].commit
        return sample, Coverage(*split, "read", "files", commit, sample.population)

    def _has_files(self, split: Split) -> bool:
        try:
            return bool(self.files.sources(split, sampling=True))
        except Refused:
            return False

    def _from_viewer(self, split: Split, rows: int, windows: int) -> tuple[Sample, Coverage]:
        head, name = self.heads[split], str(split)
        chosen = spread(head.total, rows, max(windows, math.ceil(rows / viewer.LONGEST)))
        found = viewer.windows(self.client, self.name, split, head, chosen)
        blocks = [block_of(some, window.start) for window, some in zip(chosen, found, strict=True)]
        columns: Columns = {}
        for block in blocks:
            columns |= {steps: kind for steps, kind in block.kinds().items() if columns.get(steps) != "text"}
        pieces = [(name, columns, block) for block in blocks]
        sample = Sample(
            pieces,
            {name: columns} if columns else {},
            population=head.total,
            exact=not head.partial,
            windows=len(chosen),
        )
        detail = None
        if head.partial:
            detail = (
                f"The viewer holds only the first {head.total:,} rows of {name}, and the sample is of those."
            )
            sample.notes.append(detail)
        return sample, Coverage(*split, "read", "viewer", head.revision, head.total, detail=detail)


def _gap(split: Split, error: HubError) -> Coverage:
    """A split that cannot be had. A fault of the connection is not the split's, and ends the attempt."""
    if error.cause in (errors.RATE_LIMITED, errors.NO_ANSWER):
        raise error
    later = isinstance(error, Later)
    return Coverage(*split, "not_reached" if later else "unreadable", cause=error.cause, detail=str(error))


def sample_of(
    address: str,
    rows: int,
    reading: Reading | None = None,
    *,
    client: Client | None = None,
    repository: Repository | None = None,
    languages: Collection[str] = (),
) -> Sample:
    """`rows` rows in all. Raises `Refused` or `Later` where no split could be read."""
    sampler = _Sampler(client or shared_client(), Address.parse(address), repository, reading or Reading())
    every = sampler.splits()
    splits = _in_language(every, languages)
    whole = Sample()
    covered: list[Coverage] = []
    if len(splits) < len(every):
        whole.notes.append(
            f"Only the {len(splits):,} of {len(every):,} splits named for the language were read."
        )
    sizes, parts, failures = {}, [], {}
    for split in splits:
        try:
            sizes[split] = sampler.size(split, alone=len(splits) == 1)
        except HubError as error:
            failures[error] = _gap(split, error)
            covered.append(failures[error])
    shares = share_out(sizes, rows)
    for split in sizes:
        if not shares[split]:
            whole.population += sizes[split]
            continue
        try:
            part, coverage = sampler.read(
                split, shares[split], math.ceil(REMOTE_WINDOWS * shares[split] / rows)
            )
        except HubError as error:
            coverage = failures[error] = _gap(split, error)
        else:
            parts.append(part)
        covered.append(coverage)
    if not parts:
        empty = Refused(errors.NO_DATA, f"{sampler.name}: it has no rows.")
        raise max(failures, key=lambda error: isinstance(error, Later), default=empty)
    if unseen := sum(bool(sizes[split]) and not shares[split] for split in sizes):
        whole.notes.append(f"No row was read from {unseen:,} of the smallest splits. Raise --sample.")
    # The viewer can lag behind the files, and then each split has a revision of its own.
    revisions = ", ".join(dict.fromkeys(split.revision for split in covered if split.revision))
    whole.origin = {
        "dataset": sampler.name,
        "revision": revisions or None,
        "splits": [split._asdict() for split in covered],
    }
    return _joined(whole, parts, covered)


def _joined(whole: Sample, parts: list[Sample], covered: list[Coverage]) -> Sample:
    for part in parts:
        whole.columns |= part.columns
        whole.facts |= part.facts
        whole.population += part.population
        whole.exact &= part.exact
        whole.windows += part.windows
        whole.files += part.files

    def pieces() -> Iterator[Piece]:
        for gap in (split for split in covered if split.status != "read"):
            yield str(Split(gap.config, gap.split)), {}, Unreadable("", str(gap.detail), 0)
        yield from chain.from_iterable(part.pieces for part in parts)
        whole.notes += [note for part in parts for note in part.notes]

    whole.pieces = pieces()
    return whole
