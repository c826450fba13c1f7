"""Damaged words, each beside its repair."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ghirbal.damage import Finding

Pair = tuple[str, str]

# Ordinary words, each with one letter stored as the glyph that it shows there anyway.
PROBES: tuple[Pair, ...] = (
    ("\N{ARABIC LETTER BEH INITIAL FORM}يت", "بيت"),
    ("ك\N{ARABIC LETTER TEH MEDIAL FORM}اب", "كتاب"),
    ("مدر\N{ARABIC LETTER SEEN INITIAL FORM}ة", "مدرسة"),
    ("\N{ARABIC LETTER QAF INITIAL FORM}لم", "قلم"),
    ("شم\N{ARABIC LETTER SEEN FINAL FORM}", "شمس"),
    ("طري\N{ARABIC LETTER QAF FINAL FORM}", "طريق"),
    ("ص\N{ARABIC LETTER BEH MEDIAL FORM}اح", "صباح"),
    ("سو\N{ARABIC LETTER QAF ISOLATED FORM}", "سوق"),
)
# ASCII spaces only: mojibake holds U+0085 and U+00A0 in the middle of its words.
WORD = re.compile(r"\S+", re.ASCII)
# Lost spaces glue a few words together, seldom a whole line.
MAX_GLUED = 12
# Longer than any run of glued words: this is data, and tokenizers give up on it damaged or not.
MAX_WORD = 200
# The commonest 30,000 words, damaged and repaired, are most of any text.
_COMMON_WORDS = 1 << 16


def word_pairs(text: str, findings: Iterable[Finding]) -> list[Pair]:
    """The words of `text` that its findings repair, each with what it becomes.

    A word is what stands between spaces. Words that only move, and findings without a repair, give no pair.
    """
    return [
        (damaged, repaired)
        for before, after in _stretches(text, findings)
        for damaged, repaired in _align(WORD.findall(before), WORD.findall(after))
        if damaged != repaired and len(damaged) <= MAX_WORD
    ]


def _stretches(text: str, findings: Iterable[Finding]) -> Iterator[Pair]:
    """Each run of whole words that repairs touch, before and after."""
    # Findings that share a span carry the same repair.
    edits = sorted({(found.start, found.end, found.repair) for found in findings if found.repair is not None})
    words = WORD.finditer(text)
    word = next(words, None)
    low = high = done = 0
    pieces: list[str] = []
    for start, end, repair in edits:
        if start < done:
            continue
        if pieces and start > high:
            yield text[low:high], "".join(pieces) + text[done:high]
            pieces = []
        if not pieces:
            while word and word.end() < start:
                word = next(words, None)
            low = done = min(start, word.start()) if word else start
        while word and word.end() < end:
            word = next(words, None)
        high = word.end() if word and word.start() <= end else end
        pieces += [text[done:start], repair]
        done = end
    if pieces:
        yield text[low:high], "".join(pieces) + text[done:high]


def _align(damaged: list[str], repaired: list[str]) -> Iterator[Pair]:
    """Words matched by their letters, since a repair may reverse their order or part them."""
    if len(damaged) == 1:
        yield damaged[0], " ".join(repaired)
        return
    keys = [_letters(word) for word in repaired]
    # Most repairs keep every word in its place, or turn the line round. Place also tells anagrams apart.
    own = [_letters(word) for word in damaged]
    if own in (keys, keys[::-1]):
        yield from zip(damaged, repaired if own == keys else repaired[::-1], strict=True)
        return
    free = set(range(len(repaired)))
    for width in range(1, MAX_GLUED + 1):
        runs = defaultdict(list)
        for start in sorted(free, reverse=True):
            if free.issuperset(range(start, start + width)):
                runs["".join(sorted("".join(keys[start : start + width])))].append(start)
        unmatched = []
        for word in damaged:
            starts = runs[_letters(word)]
            while starts and not free.issuperset(range(starts[-1], starts[-1] + width)):
                starts.pop()
            if not starts:
                unmatched.append(word)
                continue
            start = starts.pop()
            free.difference_update(range(start, start + width))
            yield word, " ".join(repaired[start : start + width])
        if not (damaged := unmatched):
            return
        if len(damaged) >= len(free):  # None of them can be several words glued together.
            break
    # Mojibake shares no letter with its repair, but keeps its words in order.
    if len(damaged) == len(free):
        yield from zip(damaged, (repaired[index] for index in sorted(free)), strict=True)


@lru_cache(maxsize=_COMMON_WORDS)
def _letters(word: str) -> str:
    """What reshaping and reversing leave the same."""
    return "".join(sorted(filter(str.isalnum, unicodedata.normalize("NFKC", word)))) or "".join(sorted(word))
