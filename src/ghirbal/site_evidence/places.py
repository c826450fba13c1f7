"""Which pages are judged together: those of one site, or of its Arabic section."""

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ghirbal import arrays
from ghirbal.errors import GhirbalError
from ghirbal.web.boilerplate import Site
from ghirbal.web.site_lines import site_keys
from ghirbal.web.sites import LEAD, Names, hosts, site_of

# A site in many languages keeps its Arabic under /ar/, /ar-sa/ or /arabic/, or on a host such as
# ar.example.com. That part may be translated where the rest is not.
_FOLDER = rf"(?i){LEAD}(?:[a-z]*:?//)?[^/?#]+/(?:ar(?:[-_][a-z]{{2}})?|arabic)(?:[/?#>]|$)"
_SUBDOMAINS = ("ar.", "arabic.")


def places(pages: Site, exempt: Collection[str] = ()) -> Names:
    """Each row's place, such as `example.com` or `example.com/ar`. An exempt host's rows have none."""
    addresses, (names, codes) = pages.addresses, pages.hosts
    stored = pa.chunked_array(addresses.cast(pa.large_string())).combine_chunks().view(pa.large_binary())
    in_folder = arrays.scores(pc.match_substring_regex(stored, _FOLDER).cast(pa.int8())) == 1
    found, codes = np.unique(2 * codes + in_folder, return_inverse=True)
    return Names([_place(names[code // 2], bool(code % 2), exempt) for code in found.tolist()], codes)


def keys(places: Names) -> np.ndarray:
    """A number for each row's place, and 0 for none."""
    return np.where(np.array(list(map(bool, places.names)), bool), site_keys(places.names), 0)[places.codes]


def exemptions(given: str | Iterable[str] | None) -> frozenset[str]:
    """The hosts of what a user gave: domains, addresses, or places as the report names them."""
    listed = [given] if isinstance(given, str) else list(given or ())
    found = hosts(arrays.from_strings(listed)) if listed else None
    names = [found.row(index) for index in range(len(listed))] if found else []
    for name, host in zip(listed, names, strict=True):
        if not host or set(host) & set("*,"):
            raise GhirbalError(f"{name!r} is not a site. Give --exempt-site one domain, such as example.com.")
    return frozenset(host.removeprefix("www.") for host in names)


def _place(host: str, in_folder: bool, exempt: Collection[str]) -> str:
    labels = host.split(".") if exempt else []
    if not host or any(".".join(labels[start:]) in exempt for start in range(len(labels))):
        return ""
    site = site_of(host)
    if host != site and host.startswith(_SUBDOMAINS):
        return f"{host.partition('.')[0]}.{site}"
    return f"{site}/ar" if in_folder else site
