"""Files on any fsspec store: reads that outlast a passing fault, and writes that appear whole or never."""

from __future__ import annotations

import os
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

import fsspec
from fsspec.implementations.local import LocalFileSystem

from ghirbal.errors import GhirbalError
from ghirbal.run.ranges import RemoteFile
from ghirbal.run.threads import in_order

A = TypeVar("A")
T = TypeVar("T")

# With waits of 0.5, 1, 2, 4 and 8 seconds, on top of what the store's own client tries.
_ATTEMPTS = 6
_ANSWERS = (FileNotFoundError, IsADirectoryError, NotADirectoryError, TypeError, GhirbalError)
# The clients raise classes of their own for keys that are missing, and importing each client costs a second.
_NO_CREDENTIALS = re.compile("Credential|Authentication|ProfileNotFound|SSO|Token")
# Hides a store's latency. botocore keeps 10 connections, so many more would only queue.
_REQUESTS = 16
# These cannot rename, and need not: an upload appears only once it is complete.
_OBJECT_STORES = frozenset({"s3", "gs", "abfs", "az", "oss", "oci", "hf"})
# What stores call a file's version, best first.
_STAMPS = (
    "ETag",
    "etag",
    "blob_id",
    "md5Hash",
    "mtime",
    "LastModified",
    "last_modified",
    "updated",
    "created",
)


@dataclass(frozen=True)
class Location:
    fs: fsspec.AbstractFileSystem
    path: str

    @classmethod
    def of(cls, address: str | Path) -> Location:
        try:
            place = cls(*fsspec.core.url_to_fs(str(address)))
        except (ImportError, ValueError) as error:
            raise GhirbalError(
                f'{address}: cannot open this kind of address ({error}). For S3: pip install ".[s3]"'
            ) from error
        place._forget()
        return place

    def __truediv__(self, name: str) -> Location:
        return Location(self.fs, f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path if self.local else self.fs.unstrip_protocol(self.path)

    @property
    def local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    @property
    def on_web(self) -> bool:
        return self.path.startswith(("http://", "https://"))

    @property
    def has_folders(self) -> bool:
        """Whether it is cheap to ask what lies beside it."""
        return not self.on_web

    @property
    def bare_path(self) -> str:
        """Without a web address's query, which hides the file's ending and may hold a token."""
        return re.split("[?#]", self.path)[0] if self.on_web else self.path

    @property
    def private(self) -> bool:
        """Whether only this process can see it."""
        return self.fs.protocol == "memory"

    def real(self) -> str:
        """The same for every way to spell one place."""
        return os.path.realpath(self.path).replace(os.sep, "/") if self.local else str(self).rstrip("/")

    def attempt(self, action: Callable[[], T]) -> T:
        """`action`, tried again after a network fault."""
        if self.local:
            return action()
        import tenacity

        try:
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception(_may_pass),
                stop=tenacity.stop_after_attempt(_ATTEMPTS),
                wait=tenacity.wait_exponential(0.5),
                reraise=True,
            )(action)
        except _ANSWERS as error:
            if error.__cause__ and _refused(error.__cause__):  # fsspec calls any web page that fails missing.
                raise GhirbalError(f"{self}: {_failure(error.__cause__)}") from error
            raise
        except Exception as error:
            raise GhirbalError(f"{self}: {_failure(error)}") from error

    def files(self) -> dict[str, dict[str, Any]]:
        """Every file below this folder as it is now, by relative name."""
        self._forget()
        try:
            found = self.attempt(lambda: self.fs.find(self.path, detail=True, withdirs=self.local))
        except FileNotFoundError as error:  # A missing folder lists as empty. A missing bucket does not.
            raise GhirbalError(f"{self}: cannot be listed ({error}). Check the bucket's name.") from error
        for folder in [
            path
            for path, info in found.items()
            if self.local and info["type"] == "directory" and not info["islink"]
        ]:
            _check_listed(folder)
            del found[folder]
        prefix = self.path.rstrip("/") + "/"
        return {
            path.removeprefix(prefix): info
            for path, info in found.items()
            if path.startswith(prefix) and not path.endswith("/")
        }

    def holds(self, pattern: str) -> bool:
        """Whether this folder has such a file or folder. One that we may not look into has none."""

        def look() -> bool:
            path = f"{self.path}/{pattern}"
            with suppress(PermissionError):
                return bool(self.fs.glob(path) if "*" in pattern else self.fs.exists(path))
            return False

        return self.has_folders and self.attempt(look)

    def differs(self, size: int, stamp: str) -> bool:
        """Whether the file is another than the one that was listed with this size and stamp."""
        self._forget()
        try:
            info = self.attempt(lambda: self.fs.info(self.real() if self.local else self.path))
        except OSError:
            return False  # Reading it names the fault.
        # Stores spell times in one way in a listing, and in another for one file.
        return info["size"] != size or ((self.local or "ETag" in info) and stamp not in ("", stamp_of(info)))

    def read(self, most: int | None = None) -> bytes:
        return self.attempt(lambda: self.fs.cat_file(self.path, start=0 if most else None, end=most))

    def open(self) -> BinaryIO:
        if self.local:
            return open(self.path, "rb")  # noqa: PTH123 (a Path costs as much as reading a small file)
        return cast(BinaryIO, RemoteFile(self.between, self.attempt(lambda: self.fs.size(self.path))))

    def publish(self, staged: Path) -> None:
        """Move a finished local file here."""
        protocols = [self.fs.protocol] if isinstance(self.fs.protocol, str) else self.fs.protocol
        if self.local:
            try:
                staged.replace(self.path)
            except FileNotFoundError:  # Asking first would double the cost of a small file.
                Path(self.path).parent.mkdir(parents=True, exist_ok=True)
                staged.replace(self.path)
        elif _OBJECT_STORES.intersection(protocols):
            self.attempt(lambda: self.fs.put_file(str(staged), self.path))
        else:
            folder = self.path.rpartition("/")[0]
            partial = f"{folder}/.{uuid.uuid4().hex}.partial"

            def upload_and_rename() -> None:
                self.fs.makedirs(folder, exist_ok=True)
                self.fs.put_file(str(staged), partial)
                self.fs.mv(partial, self.path)

            self.attempt(upload_and_rename)

    def remove(self) -> None:
        try:
            self.attempt(lambda: self.fs.rm_file(self.path))
        except FileNotFoundError:
            return  # Another rank came first.

    def between(self, start: int, stop: int) -> bytes:
        def fetch() -> bytes:
            data = self.fs.cat_file(self.path, start=start, end=stop)
            if len(data) != stop - start:
                raise OSError(f"it sent {len(data):,} bytes where {stop - start:,} were asked for")
            return data

        try:
            return self.attempt(fetch)
        except OSError as error:  # A reader would take it for corrupt content.
            raise GhirbalError(f"{self}: it went away while it was read. Run the command again.") from error

    def _forget(self) -> None:
        """Drop the listings that fsspec holds of this place: other processes write there."""
        start = re.split(r"[*?\[]", self.path)[0].rstrip("/")
        self.fs.invalidate_cache(self.path)
        for folder in [folder for folder in self.fs.dircache if folder.startswith(start)]:
            self.fs.dircache.pop(folder, None)


def _check_listed(folder: str) -> None:
    """fsspec passes over a folder that it may not list, and its files would go unread and unnamed."""
    if not os.access(folder, os.R_OK | os.X_OK) and not re.search(r"/(lost\+found|\.[^/]*)$", folder):
        raise GhirbalError(f"{folder}: cannot be listed. Give access, or name the other folders.")


def _refused(error: BaseException) -> bool:
    denied = isinstance(error, PermissionError) or getattr(error, "status", None) in (401, 403)
    return denied or bool(_NO_CREDENTIALS.search(type(error).__name__))


def _misspelt(error: BaseException) -> bool:
    return isinstance(error, ValueError) or type(error).__name__ == "ParamValidationError"


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Exception) and not (
        isinstance(error, _ANSWERS) or _refused(error) or _misspelt(error)
    )


def _failure(error: BaseException) -> str:
    cause = str(error).partition(": Bucket name must")[0].replace("\n", " ") or type(error).__name__
    if _refused(error):
        return f"the store refused access ({cause}). Check the credentials, and what they allow."
    if _misspelt(error):
        return f"the store cannot be asked for this ({cause}). Check the address and the store's settings."
    return f"the store still fails after {_ATTEMPTS} tries ({cause}). Run the command again to go on."


def overlapped(request: Callable[[A], T], items: Iterable[A], *, local: bool) -> Iterator[T]:
    """`map`, with several requests to a store under way at once."""
    return in_order(request, items, 1 if local else _REQUESTS)


def stamp_of(info: dict[str, Any]) -> str:
    """Changes when the listed file does."""
    return str(next((info[key] for key in _STAMPS if info.get(key)), ""))
