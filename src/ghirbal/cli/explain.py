import argparse
import codecs
import math
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ghirbal import formats
from ghirbal.cli import options, output
from ghirbal.errors import GhirbalError, UnreadableError

# Far past any one document. A corpus piped in by mistake is refused before it fills the memory.
MAX_BYTES = 64 << 20
_FOR_MORE = "For more, use audit or clean."
_FILE_NAME = re.compile(r"\S*[^\s.]\.[A-Za-z][A-Za-z0-9]{1,6}")


def _score(text: str) -> float:
    if not 0 <= (number := float(text)) < math.inf:
        raise ValueError(text)
    return number


_score.__name__ = "score"  # argparse names the type in its message.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text", metavar="TEXT|FILE", help="the document, a file that holds it, or - for standard input"
    )
    parser.add_argument("--score", type=_score, help="its translation score, as a score column would give it")
    options.add(parser, "--preset", "--scorer", "--blocklist", "--config", "--set", "--encoding")
    options.add(parser, "--json", nargs="?", const="-")


def _refuse_size(size: int) -> None:
    if size > MAX_BYTES:
        raise GhirbalError(f"explain takes one document of up to {MAX_BYTES >> 20} MB. {_FOR_MORE}")


def _read(name: str, file: BinaryIO, encoding: str | None) -> str:
    from ghirbal.lint import files

    formats.Reading(encoding)  # Refuses a name that is no encoding.
    data = file.read(MAX_BYTES + 1)
    _refuse_size(len(data))
    # Text that was cut by bytes, as with `head -c`, may end in half a letter.
    with suppress(UnicodeDecodeError):
        whole, size = codecs.utf_8_decode(data)
        data = data if whole.isascii() else data[:size]
    try:
        files.refuse_unless_text(name, data)
        return files.decode(name, data, encoding).text
    except UnreadableError as error:
        raise GhirbalError(f"{name}: {error}") from None


def _document(argument: str, encoding: str | None) -> str:
    """The text to judge. A name is never judged in place of its file."""
    if argument == "-":
        return _read("standard input", sys.stdin.buffer, encoding)
    if os.path.exists(argument):  # noqa: PTH110 (Path raises on a name that is too long)
        if Path(argument).is_dir() or formats.format_of(argument) not in (None, "text"):
            raise GhirbalError(f"{argument}: explain takes one document in plain text. {_FOR_MORE}")
        with Path(argument).open("rb") as file:
            return _read(argument, file, encoding)
    if _FILE_NAME.fullmatch(argument):
        raise GhirbalError(f"{argument}: there is no such file. To judge these very words, pipe them in.")
    data = argument.encode(errors="surrogateescape")
    _refuse_size(len(data))
    return data.decode(errors="replace")


def run(args: argparse.Namespace) -> int:
    from ghirbal.filter.settings import load
    from ghirbal.jobs.explain import explain
    from ghirbal.report.explanation import render

    settings = load(args.preset, args.config, args.settings, blocklist=args.blocklist)
    output.check_targets(args)
    fields = explain(_document(args.text, args.encoding), settings, args.score, args.scorer)
    output.emit(args, render(fields), fields)
    return 0
