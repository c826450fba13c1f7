"""What an address on a disk or a store holds, and which of it is data."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ghirbal import formats
from ghirbal.errors import GhirbalError
from ghirbal.formats import Reading, advice_on
from ghirbal.run.folder import MANIFEST, OUTPUT_FOLDERS, REPORTS
from ghirbal.run.inputs import Inputs, Source, shortened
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
# Hidden files, Excel's lock files, and the working folders of macOS and Spark.
_HIDDEN = re.compile(r"(?:^|/)(?:(?:\.|~\$)[^/]*/?|(?:__MACOSX|_temporary)/)")
_COMPANIONS = ("state.json", "dataset_info.json", "dataset_dict.json")
_ADVICE = f"Give {formats.SUPPORTED}, or say what it is with --format."


def find(address: str, reading: Reading, output: Location | None = None) -> tuple[Location, Inputs]:
    """The folder that names are relative to, and what the address holds apart from this run's `output`."""
    place = Location.of(address)
    # To ask whether a web address is a folder, fsspec downloads it.
    named_file = place.on_web and (place.bare_path != place.path or formats.suffix_of(place.path))
    if not named_file and place.attempt(lambda: place.fs.isdir(place.path)):
        listing = _through_links(place)
        # Our own output stands for its kept rows, not for drops and change lists too.
        if "" in _outputs(listing):
            if "report.json" not in listing:
                raise GhirbalError(
                    f"{address}: the run that writes this folder has not finished. Run it again."
                )
            place /= "kept"
            listing = _through_links(place)
        root, inputs = place.path, _choose(place, listing, reading)
    elif info := _file_at(place):
        root, name = posixpath.split(place.bare_path)
        if not reading.ending(name):
            raise GhirbalError(f"{address}: not a format that is read. {advice_on([name], _ADVICE)}")
        inputs = Inputs([_source(name, place, info, reading)])
    elif wildcard := _WILDCARD.search(place.bare_path):
        root = posixpath.dirname(place.path[: wildcard.start()])
        inputs = _choose(Location(place.fs, root), _matches(place, root), reading)
    else:
        raise GhirbalError(f"{address}: no such file or folder. Check the path; a pipe cannot be read.")
    if not inputs.sources:
        others = "".join(f" (found {name})" for name in [*inputs.skipped, *inputs.ignored][:1])
        raise GhirbalError(f"{address}: holds no file to read{others}. {advice_on(inputs.skipped, _ADVICE)}")
    folder = Location(place.fs, root)
    if output:  # Listed, it would make a resumed run's report differ from an unbroken one's.
        inputs.ignored = [name for name in inputs.ignored if (folder / name).real() != output.real()]
    return folder, inputs


def is_no_data(name: str) -> bool:
    return bool(_HIDDEN.search(name) or _NOT_DATA.search(name))


def _file_at(place: Location) -> dict[str, Any] | None:
    with suppress(OSError):
        info = place.attempt(lambda: place.fs.info(place.real() if place.local else place.path))
        return info if info["type"] == "file" else None
    return None


def _through_links(root: Location) -> Listing:
    """The files below `root` and below the folders that it links to, each of which is entered once."""
    listing, entered = root.files(), set()
    links = sorted(name for name, info in listing.items() if root.local and info["islink"])
    for link in links:
        if root.fs.isdir(real := (root / link).real()) and not _HIDDEN.search(link):
            del listing[link]
            if real not in entered and not f"{root.real()}/".startswith(f"{real}/"):  # Never upwards.
                entered.add(real)
                listing |= (below := {f"{link}/{name}": it for name, it in (root / link).files().items()})
                links += sorted(name for name, info in below.items() if info["islink"])
    return listing


def _matches(pattern: Location, root: str) -> Listing:
    listing = {}
    for path, info in pattern.attempt(lambda: pattern.fs.glob(pattern.path, detail=True)).items():
        name = path.removeprefix(root).strip("/")
        if info["type"] != "directory" and not (info.get("islink") and pattern.fs.isdir(path)):
            listing[name] = info
        elif "**" not in pattern.path or info.get("islink"):
            listing |= {
                f"{name}/{below}": it for below, it in _through_links(Location(pattern.fs, path)).items()
            }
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
        elif base in _COMPANIONS and folder in saved:
            inputs.companions.append(_source(name, place, info, reading))
        elif _NOT_DATA.search(name) or not (info["size"] or formats.suffix_of(name)):
            ignored.add(name)
        elif reading.ending(name) and (info["type"] == "file" or info.get("islink")):
            inputs.sources.append(replace(_source(name, place, info, reading), found=True))
        else:
            inputs.skipped.append(name)
    inputs.ignored += shortened(ignored)
    return inputs


def _source(name: str, place: Location, info: dict[str, Any], reading: Reading) -> Source:
    if place.local and info.get("islink") and place.fs.exists(place.real()):
        info = place.fs.info(place.real())
    return Source(name, place, info["size"], stamp_of(info), reading)
