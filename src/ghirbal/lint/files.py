"""Read a text file so that it can be written back with nothing but its fixes changed."""

import codecs
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ghirbal.errors import UnreadableError
from ghirbal.lint.syntaxes import BY_SUFFIX

# A file is held in memory several times over. Anything larger is a corpus, which `audit` streams.
LARGEST = 512 * 2**20
# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_DATA = {".parquet", ".pq", ".arrow", ".feather", ".gz", ".zst", ".zstd", ".bz2", ".xz", ".lz4"}
_DATA_SIGNATURES = (b"PAR1\x15", b"ARROW1\0", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
# As much as git looks at to call a file binary.
_HEAD = 8000
_PIECE = 1 << 20


class NotText(UnreadableError):
    """An image, a font, a program. Met in a folder, it is counted and passed over."""


class Pointer(UnreadableError):
    """What Git LFS keeps in place of a file that may hold text."""


class Source(NamedTuple):
    text: str
    encoding: str
    mark: bytes
    # Neither the file nor the user named the encoding.
    guessed: bool = False

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def _refuse_data(name: str, head: bytes) -> None:
    suffix = Path(name).suffix.lower()
    if head.startswith(_LFS_POINTER):
        kind = Pointer if suffix in BY_SUFFIX or suffix in _DATA else NotText
        raise kind("this is a Git LFS pointer, not the file. Run `git lfs pull`, or --exclude it.")
    if suffix in _DATA or head.startswith(_DATA_SIGNATURES):
        raise UnreadableError(
            "this is a Parquet, Arrow or compressed file. Use `ghirbal audit`, or --exclude it."
        )


def _binary(name: str, head: bytes) -> bool:
    if Path(name).suffix.lower() in BY_SUFFIX or head.startswith(tuple(_MARKS)):
        return False
    # Unmarked UTF-16 is full of NUL too, but there every other byte is the high one of Latin or Arabic.
    wide = any(not half.translate(None, b"\x00\x06\x20\xfb\xfc\xfd\xfe") for half in (head[::2], head[1::2]))
    # A PDF extractor or a fixed-width export leaves a few NUL in text that is otherwise sound.
    sound = head.count(0) * 20 < len(head) and "\ufffd" not in head.decode(errors="replace")[:-1]
    return head.startswith(b"%PDF-") or (0 in head and not wide and not sound)


def refuse_unless_text(name: str, start: bytes) -> None:
    _refuse_data(name, start[:_HEAD])
    if _binary(name, start[:_HEAD]):
        raise NotText("this is not a text file. Extract its text first.")


def read(path: str, *, named: bool) -> bytes:
    """The file's bytes. Of one that is not text, only the beginning is ever read."""
    status = Path(path).stat()
    # A pipe that is met by chance has nobody to write to it, and would never end.
    if not stat.S_ISREG(status.st_mode) and not (named and stat.S_ISFIFO(status.st_mode)):
        raise NotText("this is not a regular file.")
    with Path(path).open("rb") as file:
        head = file.read(_HEAD)
        refuse_unless_text(path, head)
        _refuse_size(status.st_size)
        return read_rest(file, head)


def read_rest(stream: BinaryIO, head: bytes = b"") -> bytes:
    """A pipe has no size to ask for, so it is counted as it comes."""
    pieces, size = [head], len(head)
    while piece := stream.read(_PIECE):
        _refuse_size(size := size + len(piece))
        pieces.append(piece)
    return b"".join(pieces)


def _refuse_size(size: int) -> None:
    if size > LARGEST:
        raise UnreadableError(f"it is over {LARGEST >> 20} MiB. Check it with `ghirbal audit`.")


def decode(name: str, data: bytes, encoding: str | None) -> Source:
    """A byte order mark is kept apart from the text, since a fix must write the same one back."""
    _refuse_data(name, data[:_HEAD])
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    # A tree holds both kinds of file, and UTF-8 read as a code page would be "fixed" as mojibake.
    if not mark and not (encoding and data.isascii()):
        with suppress(UnicodeDecodeError):
            return _narrow(Source(data.decode(), "utf-8", b""))
    from ghirbal.formats.encoding import encoding_of, name_of
    from ghirbal.lint.scripts import encoding_of_another_script

    guessed = not (mark or encoding)
    encoding = _MARKS.get(mark) or (name_of(encoding) if encoding else encoding_of(data[:_PIECE]))
    if guessed and encoding == "utf-8" and (other := encoding_of_another_script(data)):
        # Vendors added characters to these encodings. Passing over them loses nothing: no guess is written.
        return _narrow(Source(data.decode(other, "ignore"), other, b"", guessed))
    try:
        return _narrow(Source(data[len(mark) :].decode(encoding), encoding, mark, guessed))
    except UnicodeError as error:
        line = data.count(b"\n", 0, len(mark) + getattr(error, "start", 0)) + 1
        advice = "Name its encoding with --encoding, or leave it out."
        raise UnreadableError(f"line {line} is not valid {encoding}. {advice}") from None


def _narrow(source: Source) -> Source:
    head = source.text[:_HEAD]
    # In UTF-16 read a byte at a time, about every second character is U+0000 or U+0006.
    if (head.count("\0") + head.count("\x06")) * 4 > len(head):
        raise UnreadableError("it looks like UTF-16 with no byte order mark. Try --encoding utf-16-le.")
    return source


def replace(path: str, old: bytes, new: bytes) -> None:
    """Swap the contents in one step, behind any symbolic link, keeping the mode and the owner."""
    import shutil
    import tempfile

    target = Path(path).resolve()
    status = target.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("only a regular file can be fixed.")
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=".ghirbal-")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(handle)
        if (draft.stat().st_uid, draft.stat().st_gid) != (status.st_uid, status.st_gid):
            with suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
        shutil.copymode(target, draft)
        if target.read_bytes() != old:
            raise UnreadableError("it changed while it was being checked. Run the command again.")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
