"""What a way to read a cell's bytes makes of it."""

from typing import NamedTuple

from ghirbal.damage.finding import Finding

NAME = "mojibake"
_ASCII = bytes(range(128))


class Reading(NamedTuple):
    #: Such as "UTF-8 read as Windows-1252". It is also the habit that the cell shows.
    how: str
    findings: list[Finding]

    @property
    def is_proven(self) -> bool:
        return self.findings[0].repair is not None

    @property
    def covered(self) -> int:
        return sum([len(finding.characters) for finding in self.findings])

    def doubted(self, why: str) -> "Reading":
        evidence = f"This reads as {self.how}, but {why}."
        return Reading(self.how, [one._replace(evidence=evidence, repair=None) for one in self.findings])


def beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def finding(text: str, start: int, end: int, decoded: str, how: str) -> Finding:
    misread = text[start:end].encode(errors="surrogatepass").translate(None, _ASCII)
    characters = misread.decode(errors="surrogatepass")
    return Finding(NAME, start, end, f"This is {how}.", decoded, characters, {how: len(characters)})
