"""Which encoding a text file has."""

import codecs
import re
from contextlib import suppress

# Those that Arabic is saved in. With the world's other code pages on offer, short files are guessed wrong.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "cp1256"]
_SAMPLE_BYTES = 64 << 10
# Keys, numbers and paths read alike in UTF-8 and Windows-1256, and would outvote the Arabic among them. A
# stray byte or two in them is no word.
_NO_WORDS = re.compile(rb"[\t\n\r -~]{8,}+(?:[\x80-\xff]{1,2}+[\t\n\r -~]++)*+")


def encoding_of(start: bytes) -> str:
    """The encoding of a file that begins with `start`. UTF-8 unless another reads better."""
    # The library weighs how well a text reads, and damaged text reads badly in its own encoding.
    with suppress(UnicodeDecodeError):
        codecs.utf_8_decode(start)
        return "utf-8"
    from charset_normalizer import from_bytes

    # UTF-16 keeps its place only if what is left out has an even length.
    words = _NO_WORDS.sub(lambda run: b"  "[len(run[0]) % 2 :], start)[:_SAMPLE_BYTES]
    best = from_bytes(words, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best()
    return name_of(best.encoding if best else "utf-8")


def name_of(encoding: str) -> str:
    """One spelling for each encoding, as Python takes it and as people know it."""
    return re.sub(r"^cp(?=125)", "windows-", codecs.lookup(encoding).name.removesuffix("-sig"))
