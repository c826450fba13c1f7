"""Identifiers, addresses and file names. Something else refers to them, so a repair would break the link."""

import re
from functools import lru_cache

_NAME_WORD = re.compile(r"(?i:md5)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+")
# A column whose name ends in one of these holds values that something else refers to.
_KEY_WORD = re.compile(
    r"(?:[gu]?u?id|doc_?id|idx|identifier|key|slug|hash|sha|md5|checksum|ur[il]|href|link|permalink|domain|host"
    r"|e_?mail|path|file|file_?name|fname|file_?path|dir|directory|folder|image|img|audio|video|wav"
    r"|(?:image|img|audio|video|user|dir|folder|host)_?name|معرف|المعرف|رابط|الرابط|ملف|الملف|مسار|المسار)s?"
)
_KEY_VALUE = re.compile(
    r"[a-z][a-z0-9+.-]*://\S+|www\.\S+|[^\s@]+@[^\s@]+\.\w+"
    r"|[^\n]+\.(?:png|jpe?g|gif|webp|tiff?|bmp|svg|pdf|docx?|xlsx?|pptx?|epub|txt|md|html?|xml|jsonl?|[ct]sv"
    r"|parquet|wav|mp[34]|m4a|flac|ogg|opus|mkv|webm|srt|vtt|zip|gz)",
    re.IGNORECASE,
)
_LONGEST_KEY = 2048  # what browsers take as an address


@lru_cache(maxsize=4096)
def is_key_name(name: str) -> bool:
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    return any(_KEY_WORD.fullmatch("_".join(words[-last:])) for last in (1, 2))


def is_key_value(text: str) -> bool:
    return len(text) <= _LONGEST_KEY and bool(_KEY_VALUE.fullmatch(text))


def is_row_key(text: str) -> bool:
    """Whether a table's first cell is what rows are known by: a number, a file name or an address."""
    return text.isdecimal() or is_key_value(text)
