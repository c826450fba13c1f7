"""The files to read, each with the name that its output will have."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, BinaryIO

from ghirbal import formats
from ghirbal.errors import GhirbalError, UnreadableError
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
    written_as: str = ""  # the name of its output, where that is in another format

    @property
    def format(self) -> str | None:
        return formats.format_of(self.location.path)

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
            yield formats.reader_for(self.location.path, file, self.size, self.reading)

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


def addresses_of(inputs: Addresses) -> list[str]:
    return [os.fspath(one) for one in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]


def combined(found: Sequence[tuple[str, Inputs]]) -> Inputs:
    """From each address's folder and files. Names keep the tree below the deepest folder that holds all."""
    if not found:
        raise GhirbalError("No input was given. Name a file, a folder or a glob.")
    common = posixpath.commonpath([root.strip("/") for root, _ in found])
    prefixed = [(root.strip("/").removeprefix(common).strip("/"), here) for root, here in found]

    def named(kind: str) -> list[Source]:
        by_place = {
            str(one.location): replace(one, name=posixpath.join(prefix, one.name)) if prefix else one
            for prefix, here in prefixed
            for one in getattr(here, kind)
        }
        return sorted(by_place.values(), key=lambda source: source.name)

    files, companions = named("sources"), named("companions")
    taken = {source.name.lower() for source in files}
    sources = [sheet for source in files for sheet in _sheets(source, taken)]
    for name, times in Counter(source.output for source in [*sources, *companions]).items():
        if times > 1:
            raise GhirbalError(f"{name}: this name cannot be told from another input's. Run them apart.")
        # A store's keys are any text, and Windows takes a backslash for a slash.
        if ".." in re.split(r"[/\\]", name):
            raise GhirbalError(f"{name}: its output would be outside the output folder. Rename it.")
    read = {source.name for source in files}

    def listed(kind: str) -> list[str]:
        names = {posixpath.join(prefix, name) for prefix, here in prefixed for name in getattr(here, kind)}
        return sorted(names - read)

    return Inputs(sources, listed("skipped"), listed("ignored"), companions)


def file_of(name: str) -> str:
    """The name of an input's file: the same, but for a sheet."""
    return re.sub(r"(?is)(\.xls[xm]?)\[.*\]\Z", r"\1", name)


def _sheets(source: Source, taken: set[str]) -> list[Source]:
    """A workbook as an input for each sheet that has cells, named for a CSV file that is not `taken`."""
    if source.format != "workbook":
        return [source]
    from ghirbal.formats.workbook import sheets_of

    try:
        with source.file() as file:
            sheets = sheets_of(file) or [(0, "")]
    except UnreadableError:
        return [source]  # The run will name the fault.
    inputs, titles = [], Counter(title for _, title in sheets)
    for index, title in sheets:
        sheet = re.sub(r"[\x00-\x1f/\\:*?<>|\"]", "_", title[:31]) * (len(sheets) > 1)
        stem, dotted = source.name.removesuffix(formats.suffix_of(source.name)), f".{sheet}" * bool(sheet)
        stem = stem if len(os.fsencode(posixpath.basename(stem) + dotted)) < 240 else stem[:-50]
        names = (f"{stem}{dotted}.csv", f"{source.name}{dotted}.csv", f"{source.name}{dotted}.{index}.csv")
        output = next((name for name in names if name.lower() not in taken), names[-1])
        taken.add(output.lower())
        same_title = f" {index}" * (titles[title] > 1)
        name = f"{source.name}[{title}{same_title}]" if len(sheets) > 1 else source.name
        found = source.found or len(sheets) > 1
        inputs.append(
            replace(
                source,
                name=name,
                found=found,
                reading=replace(source.reading, sheet=index),
                written_as=output,
            )
        )
    return inputs
