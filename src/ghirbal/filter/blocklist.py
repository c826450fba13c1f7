"""A user's `--blocklist`: a word, a phrase or a domain on each line."""

import codecs
import hashlib
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ghirbal import arrays
from ghirbal.errors import GhirbalError
from ghirbal.filter.phrases import Phrases

# Over ten million entries. Every worker holds the list.
MAX_BYTES = 256 << 20
# A domain: bare, as a wildcard, as an address, or as a line of a hosts file.
_DOMAIN = re.compile(
    r"(?:(?:0\.0\.0\.0|127\.0\.0\.1)\s+|https?://|\*?\.)?(?P<host>(?:[\w-]+\.)+(?:[^\W\d][\w-]+)|\d+(?:\.\d+){3})"
    r"\.?(?::\d+)?(?P<path>/\S*)?(?:\s+#.*)?",
    re.IGNORECASE,
)


class Entries(NamedTuple):
    phrases: Phrases
    phrase_lines: list[int]
    domains: dict[str, int]  # The line of each.


@dataclass(frozen=True)
class Blocklist:
    """It travels to workers with its text, so that no node needs the file."""

    digest: str
    name: str = field(compare=False)
    data: bytes = field(compare=False, repr=False)

    @staticmethod
    def load(path: str | Path) -> "Blocklist":
        try:
            status = Path(path).stat()
            return _load(Path(path).resolve(), (status.st_mtime_ns, status.st_size))
        except OSError as error:
            raise GhirbalError(
                f"{path}: cannot read the blocklist: {error.strerror}. Check the path."
            ) from error

    @property
    def entries(self) -> Entries:
        return _parse(self)

    def require_addresses(self, present: bool, how: str) -> None:
        """Refuse a run in which this list could block nothing. `how` says how to give addresses."""
        if not (present or self.entries.phrase_lines):
            raise GhirbalError(f"{self.name} lists only domains, and the rows have no addresses. {how}")

    def line_of(self, host: str) -> int:
        """The line that lists a `host_name`, or a domain above it. 0 if none does."""
        domains = self.entries.domains
        while host and host not in domains:
            host = host.partition(".")[2]
        return domains.get(host, 0)


@lru_cache(maxsize=2)
def _load(path: Path, stamp: tuple[int, int]) -> Blocklist:
    """`stamp` makes it read a changed file again."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise GhirbalError(f"{path}: a blocklist may have up to {MAX_BYTES >> 20} MB. Shorten it.")
    blocklist = Blocklist(hashlib.sha256(data).hexdigest()[:16], path.name, data)
    if not (blocklist.entries.phrase_lines or blocklist.entries.domains):
        raise GhirbalError(
            f"{path}: the blocklist is empty. Write a word, a phrase or a domain on each line."
        )
    return blocklist


@lru_cache(maxsize=2)
def _parse(blocklist: Blocklist) -> Entries:
    from ghirbal.web.sites import has_known_suffix, host_name

    wide = blocklist.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        lines = blocklist.data.decode("utf-16" if wide else "utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise GhirbalError(f"{blocklist.name}: the blocklist is not UTF-8. Save it as UTF-8.") from error
    phrases, numbers, domains = [], [], {}
    for number, line in enumerate(map(str.strip, lines), start=1):
        if not line or line.startswith("#"):
            continue
        found = _DOMAIN.fullmatch(line) if "." in line else None
        # An Arabic abbreviation has a dot too.
        if found and (found["host"].isascii() or has_known_suffix(found["host"])):
            if found["path"] not in (None, "/"):
                raise GhirbalError(
                    f"{blocklist.name}, line {number}: only whole domains can be blocked. Remove the path."
                )
            domains[host_name(found["host"])] = number
        else:
            phrases.append(re.sub(r"\s#(\s.*)?$", "", line))  # A hashtag is no comment.
            numbers.append(number)
    listed = Phrases(arrays.encode(phrases), pronouns=True)
    if not listed.words.all():
        raise GhirbalError(
            f"{blocklist.name}, line {numbers[listed.words.argmin()]}: there is no word. Remove it."
        )
    domains.pop("", None)  # Too long to be a host. Rows without an address have this one.
    return Entries(listed, numbers, domains)
