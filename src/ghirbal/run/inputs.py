"""The files to read, each with the name that its output will have."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ghirbal import formats
from ghirbal.errors import GhirbalError, RefusedError, UnreadableError
from ghirbal.formats import Reading
from ghirbal.formats.base import Block, Unreadable
from ghirbal.run.storage import Location

if TYPE_CHECKING:
    from ghirbal.formats.base import Reader

Address = str | os.PathLike[str]
Addresses = Address | Iterable[Address]

_HEAD_ROWS = 100


@dataclass(frozen=True)
class Source:
    name: str
    location: Location
    size: int
    stamp: str
    reading: Reading = field(default_factory=Reading)
    found: bool = False  # in a folder or a workbook, and not named by the user
    written_as: str = ""  # the name of its output, where that is another
    # Each config and split that it belongs to. None until that is known, and for a side file.
    splits: tuple[tuple[str, str], ...] | None = None

    @property
    def ending(self) -> str:
        return self.reading.ending(self.location.bare_path)

    @property
    def format(self) -> str | None:
        return formats.format_of(self.ending)

    @property
    def output(self) -> str:
        return self.written_as or self.name

    def file(self) -> BinaryIO:
        try:
            return self.location.open()
        except OSError as error:
            raise UnreadableError(f"cannot be opened ({error.strerror or error}). Check access") from error

    @contextmanager
    def open(self) -> Iterator[Reader]:
        with self.file() as file:
            try:
                yield formats.reader_for(self.ending, file, self.size, self.reading)
            except RefusedError as error:
                raise GhirbalError(f"{self.name}: {error}") from None

    def facts(self, reader: Reader) -> dict[str, Any]:
        return {"format": self.format} | reader.facts()

    def head(self) -> list[Block]:
        """Its first rows, if any can be read: fewer where they are books."""
        with suppress(UnreadableError), self.open() as reader:
            for block in reader.read(media=False):
                if not isinstance(block, Unreadable) and len(block):
                    return [block.slice(0, min(len(block), _HEAD_ROWS))]
        return []


@dataclass
class Inputs:
    sources: list[Source] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # may hold rows, and were not read
    ignored: list[str] = field(default_factory=list)  # are no data
    companions: list[Source] = field(default_factory=list)  # what `datasets` saves beside its Arrow files
    configs: dict[str, dict[str, Any]] = field(default_factory=dict)  # what a card says of each, to pass on
    references: list[Source] = field(default_factory=list)  # are compared with the sources, and not written

    def ignoring(self, names: Collection[str]) -> Inputs:
        return replace(
            self,
            sources=[source for source in self.sources if source.name not in names],
            skipped=[name for name in self.skipped if name not in names],
            ignored=sorted([*self.ignored, *shortened(names)]),
        )


def shortened(names: Collection[str]) -> list[str]:
    """With one entry for more than ten files of one ending, such as a set's images."""
    endings = Counter(posixpath.splitext(name)[1] for name in names)
    many = {ending: files for ending, files in endings.items() if ending and files > 10}
    few = [name for name in names if posixpath.splitext(name)[1] not in many]
    return [*few, *(f"*{ending} ({files:,} files)" for ending, files in many.items())]


def addresses_of(inputs: Addresses) -> list[str]:
    return [os.fspath(one) for one in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]


def combined(found: Sequence[tuple[str, Inputs]]) -> Inputs:
    """From each address's folder and files. Names keep the tree below the deepest folder that holds all."""
    if not found:
        raise GhirbalError("No input was given. Name a file, a folder or a glob.")
    found = [(re.sub("/+", "/", root).strip("/"), here) for root, here in found]
    common = posixpath.commonpath([root for root, _ in found])
    prefixed = [(root.removeprefix(common).strip("/"), here) for root, here in found]

    def named(kind: str) -> list[Source]:
        return _once_each(
            [
                replace(one, name=posixpath.join(prefix, one.name)) if prefix else one
                for prefix, here in prefixed
                for one in getattr(here, kind)
            ]
        )

    files, companions = named("sources"), named("companions")
    read = {source.name for source in files}
    for name, times in Counter(source.name for source in [*files, *companions]).items():
        if times > 1:
            raise GhirbalError(f"{name}: this name cannot be told from another input's. Run them apart.")
        # A store's keys are any text, and Windows takes a backslash for a slash.
        if ".." in re.split(r"[/\\]", name):
            raise GhirbalError(f"{name}: its output would be outside the output folder. Rename it.")

    def listed(kind: str) -> list[str]:
        names = {posixpath.join(prefix, name) for prefix, here in prefixed for name in getattr(here, kind)}
        return sorted(names - read)

    sources = [sheet for source in files for sheet in _sheets(source, read)]
    configs = {name: config for _, here in found for name, config in here.configs.items()}
    return Inputs(sources, listed("skipped"), listed("ignored"), companions, configs)


def _once_each(sources: list[Source]) -> list[Source]:
    """By name, without a second way to any file. Two links to a file that is no input, as in the Hub's cache,
    are two files."""
    real_folder = cache(os.path.realpath)

    def place(one: Source) -> str:
        folder, base = posixpath.split(one.location.path)
        return f"{real_folder(folder)}/{base}" if one.location.local else str(one.location)

    by_place: dict[str, Source] = {}
    for one in sorted(sources, key=lambda one: (not one.splits, place(one) != one.location.path)):
        by_place.setdefault(place(one), one)
    once = (
        one
        for at, one in by_place.items()
        if not (Path(at).is_symlink() and os.path.realpath(at) in by_place)
    )
    return sorted(once, key=lambda source: source.name)


def file_of(name: str) -> str:
    """The name of an input's file: the same, but for a sheet."""
    return re.sub(r"(?is)(\.xls[xm]?)\[.*\]\Z", r"\1", name)


def _sheets(source: Source, taken: set[str]) -> list[Source]:
    """A workbook as an input for each sheet. They share one `.xlsx` file, whose name is not `taken`."""
    if source.format != "workbook":
        return [source]
    from ghirbal.formats.sheets import sheets_of

    try:
        with source.file() as file:
            titles = [sheet.title for sheet in sheets_of(file)]
    except UnreadableError:
        return [source]  # The run will name the fault.
    output, several = re.sub(r"(?i)\.xlsm?\Z", ".xlsx", source.name), len(titles) > 1
    return [
        replace(
            source,
            name=f"{source.name}[{title}]" if several else source.name,
            found=source.found or several,
            reading=replace(source.reading, sheet=index),
            written_as=f"{source.name}.xlsx" if output != source.name and output in taken else output,
        )
        for index, title in enumerate(titles)
    ]
