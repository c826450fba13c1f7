"""Files in Shift-JIS, Latin-1 and the like. A source tree holds them beside its Arabic ones."""

import re
from contextlib import suppress
from itertools import islice

from ghirbal.damage import language
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import HARAKAT, TATWEEL
from ghirbal.formats.encoding import detected, name_of

_ENCODINGS = ("utf_8", "cp1256", "iso8859_6", "cp720", "mac_arabic")
_ARABIC_IN_UTF_8 = re.compile(rb"(?:[\xd8-\xdb][\x80-\xbf]|\xef[\xad-\xbb][\x80-\xbf]){5}")
_MARKS = re.compile(f"[{HARAKAT}{TATWEEL}]")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_SAMPLE_BYTES = 64 << 10
_SAMPLE_RUNS = 2000
# Nearly any shorter string of letters is some word.
_LONG_WORD = 4
# Long words are about three quarters of the letters of Arabic text, and nearly all of them are known.
_LEAST_KNOWN = 1 / 3


def _reads_as_arabic(sample: bytes, encoding: str) -> bool:
    """In either direction, since the text may be reversed."""
    text = _MARKS.sub("", sample.decode(encoding, "replace"))
    keys = [key for key in spell(text).split() if len(key) >= _LONG_WORD]
    known = max(
        sum(len(key) for key in keys if language.known_cost(key[::step]) is not None) for step in (1, -1)
    )
    return known > _LEAST_KNOWN * len("".join(text.split()))


def encoding_of_another_script(data: bytes) -> str | None:
    """The encoding of a file that is not UTF-8, or None where it may hold Arabic after all.

    The detector knows few of the code pages of Arabic, and takes short Arabic for Cyrillic or Greek.
    """
    runs = (run[0] for run in _BEYOND_ASCII.finditer(data))
    sample = b" ".join(islice(runs, _SAMPLE_RUNS))[:_SAMPLE_BYTES]
    if 0 in data or _ARABIC_IN_UTF_8.search(data):  # UTF-16 with no mark, or UTF-8 with a bad byte.
        return None
    if any(_reads_as_arabic(sample, one) for one in _ENCODINGS):
        return None
    with suppress(LookupError):
        if (encoding := name_of(detected(data[:_SAMPLE_BYTES]) or "utf-8")) != "utf-8":
            return None if encoding == "iso8859-6" else encoding
    return "iso8859-1"  # It takes any byte, and keeps the ASCII in which escapes are written.
