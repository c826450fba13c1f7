"""The host and the site of each address in a column.

A site is a registered domain by the public suffix list, private section included, so `a.blogspot.com` and
`b.blogspot.com` are two sites. The list is the one inside the installed `publicsuffixlist` package.
"""

import ipaddress
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from publicsuffixlist import PublicSuffixList

from ghirbal import arrays
from ghirbal.errors import GhirbalError

# A page that was fetched from the Wayback Machine belongs to the site that was archived.
_ARCHIVE = r"(?:(?:https?://)?web\.archive\.org/web/[\w*]+/)?"
#: Before an address may stand space, WARC's angle bracket, a quote, or in UTF-8 a direction mark or BOM.
LEAD = r"^(?:[\s<\"']|\xe2\x80[\x8e\x8f\xaa-\xae]|\xef\xbb\xbf)*"
# Web archives index a page by its SURT form, `com,example)/path` or `http://(com,example,)/path`.
_SURT = r"\(?[\w-]+(?:,[\w-]+)+,?(?::\d+)?\)"
# Crawls also store addresses with no scheme, or with JSON's `\/` for a slash. The host is empty, or not a
# domain, in anything else.
_HOST = (
    rf"{LEAD}{_ARCHIVE}(?:(?:[A-Za-z][A-Za-z0-9+.-]*:)?(?://|\\/\\/)(?:[^/?#\\]*@)?)?"
    rf"(?P<host>{_SURT}|\[[^\]/]*\]|[^/?#\\:@\s]*)"
)
# A front page, a numbered page of a list, or the usual names of tag, author and search pages. Without
# a slash after its host, an address may name only the page's site.
_INDEX = (
    rf"(?i)(?://[^/?#]+|{LEAD}{_SURT})/(?:[a-z]{{2}}/?)?(?:index\.\w+)?$"
    r"|/(?:tags?|category|categories|authors?|label|section|taxonomy/term)(?:/[^/?#]*)?/?(?:\?.*)?$"
    r"|/page/\d{1,3}/?$|/(?:search|archives?|login|register|contact(?:-us)?|404|forumdisplay)(?:\.\w+)?/?(?:\?.*)?$"
)
_LONGEST_HOST = 253  # RFC 1035


class Names(NamedTuple):
    """A name for each row, stored once: row `i` has `names[codes[i]]`. A row without one has ""."""

    names: list[str]
    codes: np.ndarray

    def row(self, index: int) -> str:
        return self.names[self.codes[index]]

    def unnamed(self) -> int:
        """How many rows have no name."""
        return int(np.sum(self.codes == self.names.index(""))) if "" in self.names else 0


def hosts(addresses: pa.Array | pa.ChunkedArray) -> Names:
    """Each address's host, as `host_name` writes it."""
    found = pc.extract_regex(_as_bytes(addresses), _HOST)
    coded = found.flatten()[0].dictionary_encode(null_encoding="encode")
    names = list(map(_stored_host, coded.dictionary.to_pylist()))
    return _merged(names, arrays.scores(coded.indices).astype(np.intp))


@lru_cache(1 << 16)
def _stored_host(host: bytes | None) -> str:
    """Where an address is percent-encoded, all of it looked like a host."""
    if host and b"%" in host and (found := re.match(_HOST.encode(), unquote_to_bytes(host))):
        host = found["host"]
    name = (host or b"").rstrip(b">\"'").decode(errors="replace")
    if name.endswith(")") and re.fullmatch(_SURT, name):
        name = ".".join(reversed(name.partition(":")[0].strip("(,)").split(",")))
    return host_name(name)


def sites(addresses: pa.Array | pa.ChunkedArray) -> Names:
    """Each address's site."""
    return sites_of(hosts(addresses))


def sites_of(hosts: Names) -> Names:
    return _merged(list(map(site_of, hosts.names)), hosts.codes)


def look_like_indexes(addresses: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Which addresses are like those of lists and forms. Some articles have such an address too."""
    return arrays.scores(pc.match_substring_regex(_as_bytes(addresses), _INDEX).cast(pa.uint8())) == 1


def host_name(host: str) -> str:
    """A host in lower case and in ASCII (punycode), with no final dot. Empty for what is no host."""
    host = host.lower().rstrip(".")
    if len(host) > _LONGEST_HOST or host.startswith(".") or not ("." in host or ":" in host):
        return ""
    if not host.isascii():
        with suppress(UnicodeError):
            return host.encode("idna").decode()
    return host


@lru_cache(1 << 16)
def site_of(host: str) -> str:
    """The registered domain of a `host_name`. A public suffix, or a numeric address, is its own site."""
    if host[-1:].isdigit() or host.endswith("]"):
        with suppress(ValueError):
            ipaddress.ip_address(host.strip("[]"))
            return host
    return _suffixes().privatesuffix(host) or host


def has_known_suffix(host: str) -> bool:
    return _suffixes().publicsuffix(host, accept_unknown=False) is not None


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def _as_bytes(addresses: pa.Array | pa.ChunkedArray) -> pa.Array:
    """They may be invalid UTF-8."""
    if not arrays.is_text(addresses.type):
        raise GhirbalError(f"Addresses must be text, but the column holds {addresses.type}. Name another.")
    plain = addresses.cast(pa.large_string())
    return (plain.combine_chunks() if isinstance(plain, pa.ChunkedArray) else plain).view(pa.large_binary())


def _merged(names: list[str], codes: np.ndarray) -> Names:
    places: dict[str, int] = {}
    merged = np.array([places.setdefault(name, len(places)) for name in names], np.intp)
    return Names(list(places), merged[codes])
