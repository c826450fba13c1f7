"""What an address on a disk or a store holds, and which of it is data."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from ghirbal import formats
from ghirbal.errors import GhirbalError
from ghirbal.formats import Reading
from ghirbal.run.folder import MANIFEST, OUTPUT_FOLDERS, REPORTS
from ghirbal.run.inputs import Inputs, Source
from ghirbal.run.storage import Location, stamp_of

Listing = dict[str, dict[str, Any]]

_WILDCARD = re.compile(r"[*?\[]")
_NOT_DATA = re.compile(
    r"(?:^|/)(?:(?:READ_?ME|requirements)(?:[-_. ][a-z]+)?\.txt|(?:README|LICEN[CS]E|_SUCCESS)[^/.]*"
    r"|(?:LICEN[CS]E|CHANGELOG|NOTICE|COPYING|CITATION|[اإ]قرأني|(?:md5|sha\d+)sums)(?:\.txt)?"
    r"|_(?:common_)?metadata|Thumbs\.db|desktop\.ini|dataset_infos\.json|tokenizer\.json"
    r"|cache-[0-9a-f]{16}\w*\.arrow)$"
    r"|\.(?:md|rst|html|py|ipynb|sh|toml|ya?ml|log|out|err|crc|png|jpe?g|gif|webp|tiff?|svg|wav|mp[34]|flac|ogg)$",
    re.IGNORECASE,
)
# Hidden files, Excel's lock files, and the working folders of macOS, Spark and Delta Lake.
_HIDDEN = re.compile(r"(?:^|/)(?:(?:\.|~\$)[^/]*/?|(?:__MACOSX|_temporary|_delta_log)/)")
_COMPANIONS = ("state.json", "dataset_info.json", "dataset_dict.json")
# More ignored files than this with one ending, such as a set's images, are listed as one entry.
_LISTED = 10


def find(address: str, reading: Reading, output: Location | None = None) -> tuple[str, Inputs]:
    """The folder that names are relative to, and what the address holds apart from this run's `output`."""
    place = Location.of(address)
    if place.attempt(lambda: place.fs.isdir(place.path)):
        listing = place.files()
        # Our own output stands for its kept rows, not for drops and change lists too.
        if "" in _outputs(listing):
            if "report.json" not in listing:
                raise GhirbalError(
                    f"{address}: the run that writes this folder has not finished. Run it again."
                )
            place /= "kept"
            listing = place.files()
        root, inputs = place.path, _choose(place, listing, reading)
    elif place.attempt(lambda: place.fs.isfile(place.path)):
        root, name = posixpath.split(place.path)
        if not formats.suffix_of(name):
            raise GhirbalError(f"{address}: not a format that is read. Give {formats.SUPPORTED}.")
        inputs = Inputs([_source(name, place, place.attempt(lambda: place.fs.info(place.path)), reading)])
    elif wildcard := _WILDCARD.search(place.path):
        root = posixpath.dirname(place.path[: wildcard.start()])
        inputs = _choose(Location(place.fs, root), _matches(place, root), reading)
    else:
        raise GhirbalError(f"{address}: no such file or folder. Check the path; a pipe cannot be read.")
    if not inputs.sources:
        others = "".join(f" (found {name})" for name in [*inputs.skipped, *inputs.ignored][:1])
        raise GhirbalError(f"{address}: holds no file to read{others}. Give {formats.SUPPORTED}.")
    if output:  # Listed, it would make a resumed run's report differ from an unbroken one's.
        folder, own = Location(place.fs, root), output.real()
        inputs.ignored = [name for name in inputs.ignored if (folder / name).real() != own]
    return root, inputs


def _matches(pattern: Location, root: str) -> Listing:
    listing = {}
    for path, info in pattern.attempt(lambda: pattern.fs.glob(pattern.path, detail=True)).items():
        name = path.removeprefix(root).strip("/")
        if info["type"] != "directory":
            listing[name] = info
        elif "**" not in pattern.path:
            listing |= {f"{name}/{below}": it for below, it in Location(pattern.fs, path).files().items()}
    # A pattern may match the files of an output folder, and not the manifest that marks it.
    below = (f"/{name}" for name in listing)
    tops = {
        name[1 : name.index(f"/{top}/") + 1] for name in below for top in OUTPUT_FOLDERS if f"/{top}/" in name
    }
    for manifest in (top + MANIFEST for top in tops):
        if pattern.attempt(partial(pattern.fs.exists, f"{root}/{manifest}")):
            listing[manifest] = {}
    return listing


def _outputs(listing: Listing) -> list[str]:
    """Our output folders, as prefixes of names. A copy may have lost its hidden files."""
    marked = {name.removesuffix(MANIFEST) for name in listing if f"/{name}".endswith(f"/{MANIFEST}")}
    tops = {name.removesuffix("report.html") for name in listing if f"/{name}".endswith("/report.html")}
    copies = (top for top in tops - marked if f"{top}report.json" in listing)
    return [*marked, *(top for top in copies if any(name.startswith(f"{top}kept/") for name in listing))]


def _choose(root: Location, listing: Listing, reading: Reading) -> Inputs:
    inputs, ignored = Inputs(), set()
    # Where the root is an output folder, a pattern has reached into it, and means its kept rows.
    beside_kept = (*(f"{top}/" for top in OUTPUT_FOLDERS[1:]), *REPORTS)
    outputs = tuple(prefix for top in _outputs(listing) for prefix in ([top] if top else beside_kept))
    saved = {name.rpartition("/")[0] for name in listing if name.endswith((".arrow", _COMPANIONS[-1]))}
    for name, info in listing.items():
        place, (folder, _, base) = root / name, name.rpartition("/")
        if name.startswith(outputs):
            ignored.add(next(output for output in outputs if name.startswith(output)))
        elif hidden := _HIDDEN.search(name):
            ignored.add(name[: hidden.end()])
        elif place.local and info.get("islink") and place.fs.isdir(place.path):
            if not f"{root.real()}/".startswith(f"{place.real()}/"):  # A link upwards would never end.
                linked = _choose(
                    root, {f"{name}/{below}": it for below, it in place.files().items()}, reading
                )
                for kind, found in vars(linked).items():
                    getattr(inputs, kind).extend(found)
        elif base in _COMPANIONS and folder in saved:
            inputs.companions.append(_source(name, place, info, reading))
        elif _NOT_DATA.search(name):
            ignored.add(name)
        elif formats.suffix_of(name) and (info["type"] == "file" or info.get("islink")):
            inputs.sources.append(replace(_source(name, place, info, reading), found=True))
        else:
            inputs.skipped.append(name)
    inputs.ignored += _shortened(ignored)
    return inputs


def _source(name: str, place: Location, info: dict[str, Any], reading: Reading) -> Source:
    if place.local and info.get("islink") and place.fs.exists(place.real()):
        info = place.fs.info(place.real())
    return Source(name, place, info["size"], stamp_of(info), reading)


def _shortened(names: set[str]) -> list[str]:
    endings = Counter(posixpath.splitext(name)[1] for name in names)
    many = {ending: files for ending, files in endings.items() if ending and files > _LISTED}
    few = [name for name in names if posixpath.splitext(name)[1] not in many]
    return [*few, *(f"*{ending} ({files:,} files)" for ending, files in many.items())]
