"""A dataset's repository at one commit."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from ghirbal.errors import GhirbalError
from ghirbal.hub import errors
from ghirbal.hub.client import Client

CONVERTED = "refs/convert/parquet"
_PART = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,95}"
_NAME = f"{_PART}/{_PART}"
_ADDRESS = re.compile(
    rf"(?:hf://datasets/)?({_NAME})(?:@(refs/(?:convert|pr)/[\w.-]+|[^/]+))?(?:/(.*))?", re.DOTALL
)
# A step that is empty, `.` or `..`, a drive, or what no file name holds. Windows also parts at a backslash.
_ESCAPES = re.compile(r"(?:\A|[/\\])\.{0,2}(?:[/\\]|\Z)|\A[A-Za-z]:|[\0\ud800-\udfff]")


class Entry(NamedTuple):
    size: int
    # The file's own hash, so that a new card does not make a half-done run stale.
    stamp: str


def downloads_in(info: dict[str, Any]) -> int | None:
    return None if info.get("downloads") is None else errors.checked(info["downloads"], int)


class Address(NamedTuple):
    name: str
    revision: str = ""
    path: str = ""

    def __str__(self) -> str:
        revision = f"@{quote(self.revision, safe='')}" if self.revision else ""
        return f"{self.name}{revision}/{self.path}".rstrip("/")

    @classmethod
    def parse(cls, text: str) -> "Address":
        if not (match := _ADDRESS.fullmatch(text)):
            raise GhirbalError(f"{text}: not a dataset. Write hf://datasets/OWNER/NAME[@REVISION][/PATH].")
        revision = CONVERTED if match[2] == "~parquet" else unquote(match[2] or "")
        return cls(match[1], revision, (match[3] or "").strip("/"))


@dataclass(frozen=True)
class Repository:
    client: Client
    # As the Hub calls it now, which is not the name asked for if it was renamed.
    name: str
    commit: str
    downloads: int | None
    card: dict[str, Any]
    # A revision was asked for, where otherwise the newest will do.
    pinned: bool

    @classmethod
    def at(cls, client: Client, name: str, revision: str = "") -> "Repository":
        url = f"{client.hub}/api/datasets/{name}" + (
            f"/revision/{quote(revision, safe='')}" if revision else ""
        )
        info, _ = client.json(url, f"{name}@{revision}" if revision else name)
        with errors.understood(name):
            commit = errors.checked(info.get("sha") or revision or "main", str)
            if not re.fullmatch(_NAME, info["id"]):
                raise ValueError
            card = dict(info.get("cardData") or {})
            return cls(client, info["id"], commit, downloads_in(info), card, bool(revision))

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Every file, listed once: no later read has to ask the API for a size."""
        with errors.understood(self.name):
            url = f"{self.client.hub}/api/datasets/{self.name}/tree/{quote(self.commit, safe='')}"
            listed = self.client.pages(url, self.name, {"recursive": "true", "expand": "false"})
            return {
                self._inside(entry["path"]): Entry(
                    errors.checked(entry["size"], int), str(entry.get("oid") or self.commit)
                )
                for entry in listed
                if entry["type"] == "file"
            }

    def _inside(self, path: str) -> str:
        """A path becomes the name of an output file, and part of an address that gets the token."""
        if _ESCAPES.search(path):
            message = f"{self.name}: it lists {path[:200]!r}, which is no path inside a repository."
            raise errors.Refused(errors.CORRUPT, f"{message} Nothing of it is read.")
        return path

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {path: self.entries[path].size for path in sorted(self.entries)}

    def url(self, path: str) -> str:
        return f"{self.client.hub}/datasets/{self.name}/resolve/{quote(self.commit, safe='')}/{quote(path)}"
