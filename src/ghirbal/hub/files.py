"""From an `hf://datasets/` address to its data files, pinned to one commit."""

import io
import logging
import posixpath
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import BinaryIO, cast

from huggingface_hub import HfFileSystem

from ghirbal import formats
from ghirbal.errors import UnreadableError
from ghirbal.hub import errors, layout
from ghirbal.hub.client import Client, shared_client
from ghirbal.hub.errors import Refused
from ghirbal.hub.layout import Split
from ghirbal.hub.plain import is_plain
from ghirbal.hub.repository import CONVERTED, Address, Repository
from ghirbal.run.inputs import Inputs, Source
from ghirbal.run.ranges import RemoteFile
from ghirbal.run.storage import Location

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HubLocation(Location):
    """Opens without HfFileSystem, whose first call in each worker is an API request that a 429 aborts."""

    url: str
    size: int
    client: Client = field(compare=False)

    def open(self) -> BinaryIO:
        file: io.RawIOBase = RemoteFile(partial(self.client.range, self.url, str(self)), self.size)
        return cast(BinaryIO, file)


def _source(repository: Repository, path: str, folder: str) -> Source:
    size, url = repository.sizes[path], repository.url(path)
    pinned = f"datasets/{repository.name}@{repository.commit}/{path}"
    location = HubLocation(HfFileSystem(), pinned, url, size, repository.client)
    # The file's own hash, so that a new card does not make a half-done run stale.
    stamp = repository.entries[path].get("oid") or repository.commit
    return Source(path.removeprefix(folder), location, size, stamp)


def _is_one_document(source: Source) -> bool:
    """A `.json` file may hold lines, or one array or object, which the Hub reads and we do not."""
    if formats.suffix_of(source.name).lower().split(".")[1] != "json":
        return False
    try:
        with source.open() as reader:
            return not reader.columns()
    except UnreadableError:
        return True


class DataFiles:
    """The files of each split: the repository's own or, where we cannot read those, the Hub's Parquet."""

    def __init__(self, repository: Repository, path: str = "") -> None:
        self.repository, self._path = repository, path
        self.splits = layout.splits_of(repository.sizes, repository.card, path)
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
        """Text and tables will do for a sample, unless they are only what a loading script starts from."""
        repository, paths = self.repository, self.splits.get(split, [])
        other = [path for path in paths if not formats.suffix_of(path)]
        if not other and paths and _is_one_document(_source(repository, paths[0], "")):
            other = paths
        if (other or not paths) and self._converted and split in self._converted[1]:
            repository, paths = self._converted[0], self._converted[1][split]
        elif other and not (sampling and all(map(is_plain, paths)) and not self._scripted):
            message = f"{repository.name}: {other[0]} is not in a format that is read: {formats.SUPPORTED}."
            raise Refused(errors.UNSUPPORTED, message)
        elif not paths:
            raise Refused(errors.NO_DATA, f"{repository.name}, {split}: no data files.")
        return repository, [_source(repository, path, self.folder) for path in paths]

    def nothing(self) -> Refused:
        place = f"{self.repository.name}/{self._path}".rstrip("/")
        return Refused(errors.NO_DATA, f"{place}: no data files. Those read are {formats.SUPPORTED}.")


def data_files(address: str) -> tuple[str, Inputs]:
    """The folder that names are relative to, and the files of every config and split, each once."""
    name, revision, path = Address.parse(address)
    files = DataFiles(Repository.at(shared_client(), name, revision), path)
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
    others = [other for other in layout.matching(files.repository.sizes, path) if other not in accounted]
    root = posixpath.join("datasets", files.repository.name, files.folder)
    return root, Inputs(list(sources.values()), [other.removeprefix(files.folder) for other in others])
