"""From an `hf://datasets/` address to its data files, pinned to one commit."""

import io
import logging
import posixpath
import re
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import BinaryIO, cast

from huggingface_hub import HfFileSystem

from ghirbal import formats
from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading
from ghirbal.hub import errors, layout
from ghirbal.hub.client import Client, shared_client
from ghirbal.hub.errors import Refused
from ghirbal.hub.layout import Split
from ghirbal.hub.repository import CONVERTED, Address, Repository
from ghirbal.run import lakehouse
from ghirbal.run.discover import is_no_data
from ghirbal.run.inputs import Inputs, Source, shortened
from ghirbal.run.ranges import RemoteFile
from ghirbal.run.storage import Location

log = logging.getLogger(__name__)

# Two requests for the Hub's copy cost less than fetching this much to count its rows.
_FETCHED_WHOLE = 4 << 20
_BY_LINE = re.compile(r"\.(?:jsonl|ndjson|txt)\Z", re.IGNORECASE)


@dataclass(frozen=True)
class HubLocation(Location):
    """Opens without HfFileSystem, whose first call in each worker is an API request that a 429 aborts."""

    url: str
    size: int
    client: Client = field(compare=False)

    def open(self) -> BinaryIO:
        file: io.RawIOBase = RemoteFile(partial(self.client.range, self.url, str(self)), self.size)
        return cast(BinaryIO, file)

    @property
    def has_folders(self) -> bool:
        return False

    def differs(self, size: int, stamp: str) -> bool:
        return False  # It is read at one commit.


def _source(repository: Repository, path: str, folder: str, reading: Reading) -> Source:
    size, stamp = repository.entries[path]
    pinned = f"datasets/{repository.name}@{repository.commit}/{path}"
    location = HubLocation(HfFileSystem(), pinned, repository.url(path), size, repository.client)
    return Source(path.removeprefix(folder), location, size, stamp, reading, found=True)


def _is_one_object(source: Source) -> bool:
    """As in `{"version": 1, "data": [...]}`, which is one row to us and many to the Hub."""
    from ghirbal.formats import json

    if source.ending.split(".")[1] != "json" or source.reading.field is not None:
        return False
    try:
        with source.open() as reader:
            return isinstance(reader, json.JsonReader) and reader.lone_object()
    except UnreadableError:
        return True


def _only_from_the_start(sources: list[Source]) -> bool:
    """Whether a sample of these would be of their first rows, or else cost a long download."""
    others = (one for one in sources if one.format != "parquet" and not _BY_LINE.search(one.name))
    return sum(source.size for source in others) > _FETCHED_WHOLE


class DataFiles:
    """The files of each split: the repository's own or, where those will not do, the Hub's Parquet."""

    def __init__(self, repository: Repository, path: str, reading: Reading) -> None:
        self.repository, self._path = repository, path
        self._reading, self.configs = reading, layout.configs_of(repository.card)
        self.splits = layout.splits_of(repository.sizes, repository.card, path)
        assigned = layout.declared(list(repository.sizes), repository.card) if path else self.splits
        self._splits_of = layout.by_file(assigned)
        if not any(self.splits.values()) and self._converted:
            self.splits = {split: [] for split in self._converted[1]}
        self.folder = layout.folder_of(repository.sizes, path)

    @cached_property
    def _converted(self) -> tuple[Repository, dict[Split, list[str]]] | None:
        if self._path or self.repository.pinned:
            return None  # The copy is of whole splits, at whichever commit the Hub last converted.
        try:
            copy = Repository.at(self.repository.client, self.repository.name, CONVERTED)
            return copy, layout.converted_splits(copy.sizes)
        except Refused:
            return None

    @property
    def _scripted(self) -> bool:
        return not self._path and f"{self.repository.name.partition('/')[2]}.py" in self.repository.sizes

    def sources(self, split: Split, *, sampling: bool = False) -> tuple[Repository, list[Source]]:
        own = [self.source(path) for path in self.splits.get(split, [])]
        refusal = self._refusal(split, own)
        second_best = refusal or _is_one_object(own[0]) or (sampling and _only_from_the_start(own))
        if second_best and self._converted and split in self._converted[1]:
            copy, paths = self._converted[0], self._converted[1][split]
            return copy, [replace(_source(copy, path, "", self._reading), splits=(split,)) for path in paths]
        if refusal:
            raise refusal
        return self.repository, own

    def source(self, path: str) -> Source:
        source, splits = _source(self.repository, path, self.folder, self._reading), self._splits_of.get(path)
        # What a card does not assign is still read as the Hub would read it.
        read = layout.in_splits(source, splits or [Split("", "")], self.configs)
        return read if splits else replace(read, splits=None)

    def _refusal(self, split: Split, own: list[Source]) -> Refused | None:
        name = self.repository.name
        for source in own:
            if not source.format:
                cause = f"is not in a format that is read: {formats.SUPPORTED}."
            elif self._scripted and source.format not in ("parquet", "json"):
                cause = "may be only what its loading script starts from. To read it, add it to the address."
            else:
                continue
            return Refused(errors.UNSUPPORTED, f"{name}: {source.name} {cause}")
        return None if own else Refused(errors.NO_DATA, f"{name}, {split}: no data files.")

    def nothing(self) -> Refused:
        place = f"{self.repository.name}/{self._path}".rstrip("/")
        return Refused(errors.NO_DATA, f"{place}: no data files. Those read are {formats.SUPPORTED}.")


def data_files(address: str, reading: Reading) -> tuple[str, Inputs]:
    """The folder that names are relative to, and the files of every config and split, each once."""
    name, revision, path = Address.parse(address)
    files = DataFiles(Repository.at(shared_client(), name, revision), path, reading)
    sources: dict[str, Source] = {}
    accounted: set[str] = set()
    refusals = []
    for split, own in files.splits.items():
        try:
            repository, found = files.sources(split)
        except Refused as refusal:
            refusals.append(refusal)
            continue
        if repository is not files.repository:
            log.warning("%r is read from the Hub's Parquet copy of it.", f"{name}, {split}")
        sources |= {source.name: source for source in found}
        accounted.update(own)
    if refusals and sources:
        # Going on would give an output that passes for the whole dataset.
        advice = f"Name the folders to read, as in hf://datasets/{name}/FOLDER."
        raise Refused(refusals[0].cause, f"{refusals[0]} {advice}")
    if not sources:
        raise refusals[0] if refusals else files.nothing()
    paths = list(files.repository.sizes)
    if any("/_delta_log/" in f"/{one}" and one.startswith(files.folder) for one in paths):
        raise lakehouse.refusal(name, "Delta Lake")
    inputs = Inputs(list(sources.values()), configs=layout.passed_on(files.configs))
    for other in layout.matching(paths, path, lambda one: one not in accounted and not is_no_data(one)):
        source = files.source(other)
        if files.configs and not path:  # The card leaves it out.
            inputs.ignored.append(source.name)
        elif source.format and not formats.suffix_of(other):  # By --format.
            inputs.sources.append(source)
        elif not layout.is_bookkeeping(other):
            inputs.skipped.append(source.name)
    inputs.ignored = shortened(inputs.ignored)
    return posixpath.join("datasets", files.repository.name, files.folder), inputs
