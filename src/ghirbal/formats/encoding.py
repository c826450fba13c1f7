"""Which encoding a text file has."""

import codecs
import re

import cchardet

# The others that Arabic is saved in. A verdict of any other code page is nearly always UTF-8 with a bad byte,
# whose rows are then set aside one by one.
_OF_ARABIC = ("UTF-16", "UTF-32", "WINDOWS-1256")


def detected(start: bytes) -> str | None:
    """What uchardet makes of a file that begins with `start`, among all the encodings that it knows."""
    return cchardet.detect(start)["encoding"]


def encoding_of(start: bytes) -> str:
    """The encoding of an Arabic file that begins with `start`."""
    return name_of(found if (found := str(detected(start)).upper()) in _OF_ARABIC else "utf-8")


def name_of(encoding: str) -> str:
    """One spelling for each encoding, as Python takes it and as people know it."""
    return re.sub(r"^cp(?=125)", "windows-", codecs.lookup(encoding).name.removesuffix("-sig"))
