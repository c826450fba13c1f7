"""From what the user typed to the files to read, each with the name that its output will have."""

from __future__ import annotations

import codecs
import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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
# Files that may hold rows. One that is passed over is named, so that nobody takes it for read.
_OTHER_DATA = re.compile(r"\.(?:[ct]sv|txt|json|arrow|feather|xlsx?|xml|zip|tar|gz|bz2|xz|zst|lz4|7z)$", re.I)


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
            codecs.lookup(encoding)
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
        if (
            MANIFEST in listing
        ):  # Our own output stands for its kept rows, not for drops and change lists too.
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
        raise GhirbalError(f"{address}: no such file or folder. Check the path.")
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
    """The data files in a listing. Hidden files, and the `_temporary` folders of Spark, are not data."""
    inputs = Inputs()
    for name, info in listing.items():
        if any(part.startswith((".", "__MACOSX", "_temporary", "_delta_log")) for part in name.split("/")):
            continue
        place, suffix = root / name, formats.suffix_of(name).lower()
        if place.local and info.get("islink") and place.fs.isdir(place.path):
            if not f"{root.real()}/".startswith(f"{place.real()}/"):  # A link upwards would never end.
                linked = choose(root, {f"{name}/{below}": it for below, it in place.files().items()})
                inputs.sources += linked.sources
                inputs.skipped += linked.skipped
        elif suffix and (suffix != ".json" or _holds_lines(place)):
            inputs.sources.append(_source(name, place, info))
        elif _OTHER_DATA.search(name):
            inputs.skipped.append(name)
    return inputs


def _source(name: str, place: Location, info: dict[str, Any]) -> Source:
    if place.local and info.get("islink") and place.fs.exists(place.real()):
        info = place.fs.info(place.real())
    return Source(name, place, info["size"], stamp_of(info))


def _holds_lines(place: Location) -> bool:
    """Whether a `.json` file starts with an object on a line of its own and goes on, as metadata does not."""
    with place.open() as file:
        first, _, rest = file.read(1 << 20).lstrip().partition(b"\n")
    try:
        return isinstance(json.loads(first), dict) and bool(rest.strip())
    except (ValueError, RecursionError):
        return False
