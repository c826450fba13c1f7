"""A shard's output files, until they are published."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ghirbal.formats.base import Annotated, Reader, Writer
from ghirbal.formats.splice import dumps
from ghirbal.run import folder as layout
from ghirbal.run.plan import Shard

# Bytes. With Python's 8 KB, each page that `changes/` lists costs a system call.
_BUFFER = 1 << 18


class Staging:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.paths: dict[str, Path] = {}  # by name in the output folder

    @contextmanager
    def of(self, shard: Shard) -> Iterator[Outputs]:
        with ExitStack() as stack:
            yield Outputs(self, shard, stack)

    def open(self, name: str) -> BinaryIO:
        path = self.paths[name] = self._folder / f"{len(self.paths)}.partial"
        return path.open("wb", _BUFFER)


class Outputs:
    """The files of one input, or of one part of it, each opened when it is first needed."""

    def __init__(self, staging: Staging, shard: Shard, stack: ExitStack) -> None:
        self._staging, self._source, self._stack = staging, shard.source, stack
        self._names = layout.outputs_of(shard.name)
        self._writers: dict[str, Writer] = {}
        self._lists: dict[str, BinaryIO] = {}

    def write(
        self, reader: Reader, chunks: Mapping[str, Any], lists: Mapping[str, list[dict[str, Any]]]
    ) -> None:
        decisions: list[dict[str, Any]] = []
        for kind, chunk in chunks.items():
            if isinstance(chunk, Annotated):
                chunk, decisions = chunk.chunk, decisions + chunk.records
            if chunk is None:
                continue
            if kind not in self._writers:
                writer = reader.writer(self._open(self._names[kind]))
                self._writers[kind] = self._stack.enter_context(closing(writer))
            self._writers[kind].write(chunk)
        for kind, records in lists.items():
            self._list(kind, records)
        self._list("decisions", [{"file": self._source.name} | record for record in decisions])

    def _list(self, kind: str, records: list[dict[str, Any]]) -> None:
        if records:
            if kind not in self._lists:
                self._lists[kind] = self._open(self._names[kind])
            for record in records:
                self._lists[kind].writelines((dumps(record), b"\n"))

    def set_aside(self) -> None:
        try:
            original = self._source.location.open()
        except OSError:
            return  # The report already says that it cannot be opened.
        with original:
            shutil.copyfileobj(original, self._open(layout.corrupt_copy_of(self._source.output)), 8 << 20)

    def _open(self, name: str) -> BinaryIO:
        return self._stack.enter_context(self._staging.open(name))
