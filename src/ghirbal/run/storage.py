"""Files on any fsspec store: reads that outlast a passing fault, and writes that appear whole or not at all."""

from __future__ import annotations

import io
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

import fsspec
from fsspec.implementations.local import LocalFileSystem

from ghirbal.errors import GhirbalError

T = TypeVar("T")

# With waits of 0.5, 1, 2, 4 and 8 seconds, on top of what the store's own client tries.
_ATTEMPTS = 6
_FINAL = (FileNotFoundError, PermissionError, IsADirectoryError, ValueError, TypeError, GhirbalError)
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
            return cls(*fsspec.core.url_to_fs(str(address)))
        except (ImportError, ValueError) as error:
            raise GhirbalError(
                f'{address}: cannot open this kind of address ({error}). For S3: pip install ".[s3]"'
            ) from error

    def __truediv__(self, name: str) -> Location:
        return Location(self.fs, f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path if self.local else self.fs.unstrip_protocol(self.path)

    @property
    def local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    def real(self) -> str:
        """The same for every way to spell one place."""
        return Path(self.path).resolve().as_posix() if self.local else str(self).rstrip("/")

    def attempt(self, action: Callable[[], T]) -> T:
        """`action`, tried again after a network fault."""
        if self.local:
            return action()
        import tenacity

        try:
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception(
                    lambda e: isinstance(e, Exception) and not isinstance(e, _FINAL)
                ),
                stop=tenacity.stop_after_attempt(_ATTEMPTS),
                wait=tenacity.wait_exponential(0.5),
            )(action)
        except tenacity.RetryError as error:
            cause = error.last_attempt.exception()
            raise GhirbalError(
                f"{self}: the store still fails after {_ATTEMPTS} tries ({cause}). Run the command again to go on."
            ) from cause

    def files(self) -> dict[str, dict[str, Any]]:
        """Every file below this folder as it is now, by relative name."""
        self.fs.invalidate_cache(self.path)
        found = self.attempt(lambda: self.fs.find(self.path, detail=True))
        prefix = self.path.rstrip("/") + "/"
        return {
            path.removeprefix(prefix): info
            for path, info in found.items()
            if path.startswith(prefix) and not path.endswith("/")
        }

    def read(self) -> bytes:
        return self.attempt(lambda: self.fs.cat_file(self.path))

    def open(self) -> BinaryIO:
        return Path(self.path).open("rb") if self.local else cast(BinaryIO, _RemoteFile(self))

    def publish(self, staged: Path) -> None:
        """Move a finished local file here."""
        if self.local:
            Path(self.path).parent.mkdir(parents=True, exist_ok=True)
            staged.replace(self.path)
        elif self.fs.async_impl or "hf" in self.fs.protocol:
            # Object stores cannot rename, and need not: an upload appears only once it is complete.
            self.attempt(lambda: self.fs.put_file(str(staged), self.path))
        else:
            folder = self.path.rpartition("/")[0]
            partial = f"{folder}/.{uuid.uuid4().hex}.partial"
            self.attempt(lambda: self.fs.makedirs(folder, exist_ok=True))
            self.attempt(lambda: self.fs.put_file(str(staged), partial))
            self.attempt(lambda: self.fs.mv(partial, self.path))

    def remove(self) -> None:
        try:
            self.attempt(lambda: self.fs.rm_file(self.path))
        except FileNotFoundError:
            return  # Another rank came first.


def stamp_of(info: dict[str, Any]) -> str:
    """Changes when the listed file does."""
    return str(next((info[key] for key in _STAMPS if info.get(key)), ""))


class _RemoteFile(io.RawIOBase):
    """Fetches exactly the bytes asked for. The readers ask in large pieces, and a sample must not read ahead."""

    def __init__(self, location: Location) -> None:
        self._location, self._at = location, 0
        self._file = location.attempt(lambda: location.fs.open(location.path, "rb", cache_type="none"))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._at)
        self._file.seek(offset, whence)
        self._at = self._file.tell()
        return self._at

    def tell(self) -> int:
        return self._at

    def read(self, size: int = -1) -> bytes:
        def fetch() -> bytes:
            self._file.seek(self._at)
            data = self._file.read(size)
            if 0 <= size < len(data):
                raise OSError("the server ignored a range request")
            return data

        try:
            data = self._location.attempt(fetch)
        except OSError as error:  # A reader would take it for corrupt content.
            raise GhirbalError(
                f"{self._location}: the store refused a read ({error}). Check access."
            ) from error
        self._at += len(data)
        return data
