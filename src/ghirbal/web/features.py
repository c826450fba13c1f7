"""What the model is told of each line: small counts of its characters, its words and its place in the page.

tests/support/plain_lines.py states the same in plain Python.
"""

from functools import cache

import numpy as np

from ghirbal.kernels.compiled import entry, i64, stage, u8, u32, u64, unsigned
from ghirbal.kernels.decode import DECODER, character_start, decode
from ghirbal.kernels.records import Record, Scratch, layout, packed
from ghirbal.web import characters, vocabulary
from ghirbal.web.characters import ELLIPSIS, IGNORED, SPACE, STOP
from ghirbal.web.lines import Lines

# Only this many bytes from the start of a line are read, about 20 words, and `TAIL` from its end. No count
# passes 255, and a paragraph costs no more than a headline.
HEAD, TAIL = 240, 24
# Bytes. A line this long is a paragraph, whose words show what the page is about.
PARAGRAPH = 200
_ENDINGS = ("digit", "stop", "question", "comma", "colon", "ellipsis", "separator", "bracket", "quote")
_OPENINGS = ("digit", "separator", "bullet", "bracket")
FEATURES = (
    *characters.KINDS,
    *(f"{kind} words" for kind in ("other", *vocabulary.KINDS)),
    *(f"ends with {kind}" for kind in _ENDINGS),
    *(f"starts with {kind}" for kind in _OPENINGS),
    "starts with waw",
    "starts alike",  # How many of the three lines before it have the same first word.
    "ends with more",  # Its last word is one such as "more", as a teaser's is.
    "rhymes",  # How many of the two lines before it have the same last letter.
    "length",  # In units of 16 bytes.
    # From each of the three lines before, in sixteenths of the longer. A list of teasers has a period.
    *(f"length change {back}" for back in (1, 2, 3)),
    "stands earlier",  # The same words make another line of the page.
    "stands later",
    "title words",  # Words of no listed kind that the page's first line has too.
    "topic words",  # Those that an earlier paragraph has.
    "title length",  # How many words of no listed kind the first line has.
    "paragraphs",  # In the whole page.
    "lines before",
    "lines after",
    "index address",  # The page's address is like that of a list of articles.
    "site pages",  # How many other pages of the site were compared.
    "site repeats",  # How many of them have this line.
    "site share",  # The same, in sixteenths.
    "unused",  # Where the kinds of ending and opening that have no column are counted.
)
_WORDS, _MORE_WORDS = FEATURES.index("other words"), FEATURES.index("more words")
_FIRST_WEB_WORDS, _LAST_WEB_WORDS = FEATURES.index("navigation words"), FEATURES.index("error words")
WAW, ALIKE, MORE, RHYMES, LENGTH, CHANGE = (FEATURES.index("starts with waw") + i for i in range(6))
EARLIER, LATER, TITLE, TOPIC, TITLE_LENGTH, PARAGRAPHS, BEFORE, AFTER = (CHANGE + 3 + i for i in range(8))
INDEX_ADDRESS, SITE_PAGES, SITE_REPEATS, SITE_SHARE, UNUSED = range(AFTER + 1, len(FEATURES))

# What Markdown and text browsers put before the item of a list, or a heading. The bullet is U+2022.
_MARKERS, _BULLET = tuple(b" *+-#"), tuple("\N{BULLET}".encode())
WORD_MULTIPLIER = 0x9E3779B1
# A page's words and lines are remembered in this many slots, each of which holds the last that fell in it.
SLOTS = 1 << 12
_LISTED_SLOTS = 1 << 14
_scratch = Scratch(
    layout(
        decoder=DECODER,
        words=(u32, HEAD + 1),
        uncounted=(u8, len(FEATURES)),
        title=(u64, SLOTS),
        topic=(u64, SLOTS),
        lines=(i64, SLOTS),
        line_keys=(u32, SLOTS),
    )
)


def measure(lines: Lines) -> np.ndarray:
    """A row of `FEATURES` for each line. Those of the address and the site are 0."""
    counts = np.zeros((len(lines.starts), len(FEATURES)), np.uint8)
    _measure(lines.data, lines.firsts, lines.starts, lines.stops, _tables(), _scratch.memory, counts)
    return counts


def add_site(counts: np.ndarray, pages: np.ndarray, repeats: np.ndarray) -> None:
    """Fill in the site's features. Both arrays have a number for each line."""
    counts[:, SITE_PAGES], counts[:, SITE_REPEATS] = pages, repeats
    counts[:, SITE_SHARE] = repeats * np.float32(16) / np.maximum(pages, 1)


def words_of(counts: np.ndarray, lines: Lines) -> np.ndarray:
    """About how many words each line has. Its head stands for the rest."""
    words = counts[:, SPACE] + np.int64(1)
    return np.maximum(words, words * (lines.stops - lines.starts) // HEAD)


@entry
def has_web_words(row: np.ndarray) -> bool:
    """Whether a line has a word of the kinds that furniture has."""
    words = 0
    for column in range(_FIRST_WEB_WORDS, _LAST_WEB_WORDS + 1):
        words += row[column]
    return words > 0


@stage
def is_repeated(row: np.ndarray) -> bool:
    """Whether a line is on half of its site's other pages, and on at least two."""
    return (row[SITE_REPEATS] >= 2) & (row[SITE_SHARE] >= 8)


def word_key(letters: list[int]) -> int:
    key = 0
    for letter in letters:
        key = (key + letter) * WORD_MULTIPLIER & 0xFFFFFFFF
    return key


@cache
def _tables() -> np.ndarray:
    letters = characters.letters()
    keys, columns = np.zeros(_LISTED_SLOTS, np.uint32), np.full(_LISTED_SLOTS, _WORDS, np.uint8)
    for word, kind in vocabulary.words().items():
        key = word_key([letter for character in word if (letter := letters.item(ord(character)))])
        slot = (key >> 18) % _LISTED_SLOTS
        while keys[slot] not in (0, key):
            slot = (slot + 1) % _LISTED_SLOTS
        keys[slot], columns[slot] = key, FEATURES.index(f"{kind} words")

    def columns_of(place: str) -> np.ndarray:
        names = (f"{place} with {kind}" for kind in characters.KINDS)
        return np.array([FEATURES.index(name) if name in FEATURES else UNUSED for name in names], np.uint8)

    return packed(
        kinds=characters.kinds(),
        letters=letters,
        listed_keys=keys,
        listed_columns=columns,
        endings=columns_of("ends"),
        openings=columns_of("starts"),
    )


@stage
def _read(
    data: np.ndarray, start: int, stop: int, known: Record, work: Record, row: np.ndarray
) -> tuple[int, int]:
    """Count each kind of character in `row`, and put the words' keys in `work.words`.

    Returns the number of characters and of words. No branch depends on the text.
    """
    size, _ = decode(data, start, stop, True, work.decoder)
    key, words = u32(0), 0
    for i in range(size):
        unit = work.decoder.units[unsigned(i)]
        kind, letter = known.kinds[unit], known.letters[unit]
        row[kind] += 1
        work.words[unsigned(words)] = key
        words += (kind > IGNORED) & (key != 0)
        key = u32(u32(key + letter) * u32(WORD_MULTIPLIER if letter else kind <= IGNORED))
    work.words[unsigned(words)] = key
    return size, words + (key != 0)


@stage
def _listed_column(key: int, known: Record) -> int:
    slot = unsigned(key >> 18)
    while (known.listed_keys[slot] != key) & (known.listed_keys[slot] != 0):
        slot = (slot + unsigned(1)) % unsigned(_LISTED_SLOTS)
    return known.listed_columns[slot]


@stage
def _count_words(words: int, page: int, known: Record, work: Record, row: np.ndarray) -> int:
    """Returns a key for all the words together."""
    title, topic, together = 0, 0, u32(0)
    for i in range(words):
        key = work.words[unsigned(i)]
        column, slot, stamp = _listed_column(key, known), unsigned(key >> 20), u64(page) << u64(32) | u64(key)
        row[column] += 1
        together = u32(u32(together + key) * u32(WORD_MULTIPLIER))
        title += (column == _WORDS) & (work.title[slot] == stamp)
        topic += (column == _WORDS) & (work.topic[slot] == stamp)
    row[TITLE], row[TOPIC] = title, topic
    return together


@stage
def _remember(words: int, page: int, work: Record, seen: np.ndarray) -> None:
    for i in range(words):
        seen[unsigned(work.words[i] >> 20)] = u64(page) << u64(32) | u64(work.words[i])


@stage
def _ending(units: np.ndarray, size: int, known: Record) -> tuple[int, int]:
    """The kind of character that ends the line, and its last letter. `..` and `[…]` end in an ellipsis."""
    end = size - 1
    while end > 0 and (known.kinds[units[end]] == IGNORED or known.kinds[units[end]] == SPACE):
        end -= 1
    kind = known.kinds[units[max(end, 0)]]
    for i in range(max(end - 1, 0), end + 1):
        if known.kinds[units[i]] == ELLIPSIS or (
            i > 0 and known.kinds[units[i]] == STOP and known.kinds[units[i - 1]] == STOP
        ):
            kind = u8(ELLIPSIS)
    for i in range(end, max(end - 4, -1), -1):
        if known.letters[units[i]]:
            return kind, known.letters[units[i]]
    return kind, 0


@stage
def _after_markers(data: np.ndarray, start: int, stop: int) -> int:
    """Where a line goes on after the markers at its start, of which the last must be a space."""
    place = start
    while place < stop - 1:
        byte = data[unsigned(place)]
        if byte in _MARKERS:
            place += 1
            start = place if byte == ord(" ") else start
        elif byte == _BULLET[0] and place + 2 < stop and (data[place + 1], data[place + 2]) == _BULLET[1:]:
            place += len(_BULLET)
        else:
            break
    return start


@stage
def _own_text(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    """A line without the marker of a list or a heading. If the rest is one Markdown link, only its text.

    Some crawlers write Markdown, where a menu looks like an article's list, with items as long as sentences.
    """
    opening = start = _after_markers(data, start, stop)
    if data[stop - 1] != ord(")") or data[opening] != ord("["):
        return start, stop
    closing = opening + 1
    while closing < stop - 2 and data[closing] != ord("]"):
        closing += 1
    is_link = opening + 1 < closing < stop - 2 and data[closing + 1] == ord("(")
    for place in range(closing + 1, stop if is_link else 0):
        is_link &= data[place] != ord("[")
    return (opening + 1, closing) if is_link else (start, stop)


@stage
def _measure_line(
    data: np.ndarray,
    start: int,
    stop: int,
    page: int,
    is_title: bool,
    known: Record,
    work: Record,
    row: np.ndarray,
) -> tuple[int, int, int]:
    """What the line shows alone. Returns the keys of its words and of its first word, and its last letter."""
    long, units = stop - start > HEAD, work.decoder.units
    size, words = _read(data, start, character_start(data, start + HEAD) if long else stop, known, work, row)
    together, first_word = _count_words(words, page, known, work, row), work.words[0]
    if is_title:
        _remember(words, page, work, work.title)
    if stop - start >= PARAGRAPH:
        _remember(words, page, work, work.topic)
    row[known.openings[known.kinds[units[0]]]] = 1
    row[WAW] = units[0] == ord("و")
    if long:
        size, words = _read(data, character_start(data, stop - TAIL), stop, known, work, work.uncounted)
    ending, letter = _ending(units, size, known)
    row[known.endings[ending]] = 1
    row[MORE] = words > 0 and _listed_column(work.words[words - 1], known) == _MORE_WORDS
    row[LENGTH], row[UNUSED] = min((stop - start) // 16, 255), 0
    return together, first_word, letter


@entry
def _measure(
    data: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    tables: np.ndarray,
    memory: np.ndarray,
    counts: np.ndarray,
) -> None:
    known, work = tables[0], memory[0]
    for slot in range(SLOTS):
        work.title[slot], work.topic[slot], work.lines[slot] = 0, 0, -1
    for page in range(len(firsts) - 1):
        first, end, paragraphs = firsts[page], firsts[page + 1], 0
        for line in range(first, end):
            start, stop = _own_text(data, starts[line], stops[line])
            paragraphs += stop - start >= PARAGRAPH
        openers, rhymes, lengths = (0, 0, 0), (0, 0), (0, 0, 0)  # Of the lines before, the nearest first.
        for line in range(first, end):
            (start, stop), row = _own_text(data, starts[line], stops[line]), counts[line]
            key, opener, rhyme = _measure_line(data, start, stop, page, line == first, known, work, row)
            for back in range(3):
                row[ALIKE] += (opener != 0) & (opener == openers[back])
                row[CHANGE + back] = 16 * abs(stop - start - lengths[back]) / max(stop - start, lengths[back])
            row[RHYMES] = (rhyme != 0) * (i64(rhyme == rhymes[0]) + i64(rhyme == rhymes[1]))
            openers, rhymes = (i64(opener), openers[0], openers[1]), (i64(rhyme), rhymes[0])
            lengths = (stop - start, lengths[0], lengths[1])

            row[BEFORE], row[AFTER] = min(line - first, 255), min(end - 1 - line, 255)
            row[TITLE_LENGTH], row[PARAGRAPHS] = counts[first, _WORDS], min(paragraphs, 255)
            slot = key >> 20
            if key and work.lines[slot] >= first and work.line_keys[slot] == key:
                row[EARLIER] = counts[work.lines[slot], LATER] = 1
            work.lines[slot], work.line_keys[slot] = line, key
