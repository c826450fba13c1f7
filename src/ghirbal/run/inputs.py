"""From what the user typed to the files to read, each with the name that its output will have."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ghirbal import formats
from ghirbal.errors import GhirbalError, UnreadableError
from ghirbal.run.storage import Location, stamp_of

if TYPE_CHECKING:
    from ghirbal.formats.base import Reader

Address = str | os.PathLike[str]
Addresses = Address | Iterable[Address]

MANIFEST = ".ghirbal/run.json"
_WILDCARD = re.compile(r"[*?\[]")
# Any other file that is passed over may hold rows. It is named, so that nobody takes it for read.
_NOT_DATA = re.compile(
    r"(?:^|/)(?:LICEN[CS]E|README|_SUCCESS|_(?:common_)?metadata)[^/]*$"
    r"|\.(?:md|rst|html|py|ipynb|sh|toml|ya?ml|log|out|err|crc|png|jpe?g|gif|webp|tiff?|svg|wav|mp[34]|flac|ogg)$",
    re.IGNORECASE,
)
# Hidden files, and the working folders of macOS, Spark and Delta Lake.
_HIDDEN = re.compile(r"(?:^|/)(?:\.|(?:__MACOSX|_temporary|_delta_log)/)")


@dataclass(frozen=True)
class Source:
    name: str
    location: Location
    size: int
    stamp: str
    encoding: str | None = None

    @contextmanager
    def open(self) -> Iterator[Reader]:
        try:
            file = self.location.open()
        except OSError as error:
            raise UnreadableError(f"cannot be opened ({error.strerror or error}). Check access") from error
        with file:
            yield formats.reader_for(self.name, file, self.size, self.encoding)


@dataclass
class Inputs:
    sources: list[Source] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # in a format that we do not read


def addresses_of(inputs: Addresses) -> list[str]:
    return [os.fspath(one) for one in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]


def resolve(inputs: Addresses, encoding: str | None = None) -> Inputs:
    """Names are relative to the deepest folder that holds all the inputs, so the input's tree is kept."""
    if encoding:
        try:
            "".encode(encoding)
        except LookupError:
            raise GhirbalError(f"There is no encoding {encoding!r}. Try utf-16 or windows-1256.") from None
    found = [_find(address) for address in addresses_of(inputs)]
    if not found:
        raise GhirbalError("No input was given. Name a file, a folder or a glob.")
    common = posixpath.commonpath([root.strip("/") for root, _ in found])
    sources, skipped = {}, set()
    for root, here in found:
        prefix = root.strip("/").removeprefix(common).strip("/")
        skipped |= {posixpath.join(prefix, name) for name in here.skipped}
        for source in here.sources:
            named = replace(source, name=posixpath.join(prefix, source.name), encoding=encoding)
            sources[str(source.location)] = named
    for name, times in Counter(source.name for source in sources.values()).items():
        if times > 1 or ".." in name.split("/"):
            raise GhirbalError(f"{name}: this name cannot be told from another input's. Run them apart.")
    return Inputs(sorted(sources.values(), key=lambda source: source.name), sorted(skipped))


def _find(address: str) -> tuple[str, Inputs]:
    """The folder that names are relative to, and what the address holds."""
    if address.startswith("hf://datasets/"):
        from ghirbal.hub.files import data_files

        return data_files(address)
    place = Location.of(address)
    if place.attempt(lambda: place.fs.isdir(place.path)):
        listing = place.files()
        # Our own output stands for its kept rows, not for drops and change lists too.
        if MANIFEST in listing:
            if "report.json" not in listing:
                raise GhirbalError(
                    f"{address}: the run that writes this folder has not finished. Run it again."
                )
            place /= "kept"
            listing = place.files()
        root, inputs = place.path, choose(place, _without_outputs(listing))
    elif place.attempt(lambda: place.fs.isfile(place.path)):
        root, name = posixpath.split(place.path)
        if not formats.suffix_of(name):
            raise GhirbalError(f"{address}: not a format that is read. Give {formats.SUPPORTED}.")
        inputs = Inputs([_source(name, place, place.attempt(lambda: place.fs.info(place.path)))])
    elif wildcard := _WILDCARD.search(place.path):
        root = posixpath.dirname(place.path[: wildcard.start()])
        inputs = choose(Location(place.fs, root), _matches(place, root))
    else:
        raise GhirbalError(f"{address}: no such file or folder. Check the path; a pipe cannot be read.")
    if not inputs.sources:
        others = f" (found {inputs.skipped[0]})" if inputs.skipped else ""
        raise GhirbalError(f"{address}: holds no file to read{others}. Give {formats.SUPPORTED}.")
    return root, inputs


def _matches(pattern: Location, root: str) -> dict[str, dict[str, Any]]:
    listing = {}
    for path, info in pattern.attempt(lambda: pattern.fs.glob(pattern.path, detail=True)).items():
        name = path.removeprefix(root).strip("/")
        if info["type"] != "directory":
            listing[name] = info
        elif "**" not in pattern.path:
            listing |= {f"{name}/{below}": it for below, it in Location(pattern.fs, path).files().items()}
    return _without_outputs(listing)


def _without_outputs(listing: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    outputs = tuple(name.removesuffix(MANIFEST) for name in listing if name.endswith(f"/{MANIFEST}"))
    return {name: info for name, info in listing.items() if not name.startswith(outputs)}


def choose(root: Location, listing: dict[str, dict[str, Any]]) -> Inputs:
    """The data files in a listing."""
    inputs = Inputs()
    listing = {name: info for name, info in listing.items() if not _HIDDEN.search(name)}
    # A `.json` file holds rows if it starts as JSON Lines do, or if its one object has such a file's keys.
    starts = {name: _first_rows(root / name) for name in listing if name.lower().endswith(".json")}
    shapes = {keys for keys, more in starts.values() if keys and more}
    for name, info in listing.items():
        place, suffix = root / name, formats.suffix_of(name).lower()
        if place.local and info.get("islink") and place.fs.isdir(place.path):
            if not f"{root.real()}/".startswith(f"{place.real()}/"):  # A link upwards would never end.
                linked = choose(root, {f"{name}/{below}": it for below, it in place.files().items()})
                inputs.sources += linked.sources
                inputs.skipped += linked.skipped
        elif suffix and (suffix != ".json" or starts[name][0] in shapes):
            inputs.sources.append(_source(name, place, info))
        elif not _NOT_DATA.search(name):
            inputs.skipped.append(name)
    return inputs


def _source(name: str, place: Location, info: dict[str, Any]) -> Source:
    if place.local and info.get("islink") and place.fs.exists(place.real()):
        info = place.fs.info(place.real())
    return Source(name, place, info["size"], stamp_of(info))


def _first_rows(place: Location) -> tuple[frozenset[str] | None, bool]:
    """The keys of an object that has one of the first two lines to itself, and whether there are two."""
    with suppress(OSError), place.open() as file:
        lines = file.read(1 << 20).strip().split(b"\n", 2)[:2]
        for line in lines if not lines[0].startswith(b"[") else ():
            with suppress(ValueError, RecursionError):
                if isinstance(row := json.loads(line), dict):
                    return frozenset(row), len(lines) > 1
    return None, False
