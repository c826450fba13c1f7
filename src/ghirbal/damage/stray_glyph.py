"""`stray-glyph`: a part of a letter, stored as a character of its own.

Some fonts draw one letter with two glyphs: a kaf and the stroke that joins it, or an alef and its hamza. The
PDF then names the second glyph with the same letter again, with a mark, or with nothing that makes sense.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from ghirbal.damage import detached_marks, language, ligatures
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import Found
from ghirbal.damage.memo import remembered
from ghirbal.damage.rule import Rule
from ghirbal.damage.tables import NAT

_NAME = "stray-glyph"

_LETTERS = f"[{ARABIC}][{ARABIC}{HARAKAT}]*+"
_WORD = re.compile(f"(?<![^\\W\\d]){_LETTERS}")
# A marker, a control character or a letter of another script. In a PDF, a lone ASCII character too.
_JUNK = "\\(cid:[0-9]+\\)|[\0-\x08\x0e-\x1a\xc0-\u024f]"
_HAS_JUNK = re.compile(_JUNK)
_MAY_BE_JUNK = re.compile("[\0-\x1a%A-Za-z\xc0-\u024f]")
_JUNK_INSIDE = re.compile(f"(?<![^\\W\\d])({_LETTERS}) ?({_JUNK}|(?<! )[A-Za-z%](?! )) ?({_LETTERS})")
_ALEFS, _HAMZA_ALEFS = "اأإآ", frozenset("أإآ")
# Finds at least as much as the next, in a tenth of the time.
_AT_AN_ALEF = re.compile(f"[(\0-\x1a!A-Z\xc0-\u04ff](?:(?<=[{_ALEFS}].)|[{_ALEFS}]|cid)")
_BESIDE_AN_ALEF = re.compile(
    f"(?<![\\w{HARAKAT}])([{ARABIC}]{{0,14}}+)(?:(?<=[{_ALEFS}])|(?=.[{_ALEFS}]|\\(cid:[0-9]+\\)[{_ALEFS}]))"
    f"({_JUNK}|[\u0370-\u04ff!A-Z])([{ARABIC}]{{0,14}}+)(?!\\w)"
)
_AFTER_A_MARKED_ALEF = re.compile(f"[أإآ][{HARAKAT}]++({_JUNK})")
# A piece of a line may have parted a few of them from their alefs.
_ALWAYS = 0.75
# A PDF names a hamza's glyph after the first letters that it was drawn with. Any other letter that many rare
# words share is more likely a poem's rhyme.
_NAMES_OF_A_HAMZA = spell("لاأإآ")
_BARE_ALEF, _TWO_ALEFS = spell("ا"), {spell(pair) for alef in "أإآ" for pair in ("ا" + alef, alef + "ا")}
_HAMZAS = "\u0653\u0654\u0655"
_HAS_HAMZA = re.compile(f"[{_HAMZAS}]")
# With the letters on each side of it, and the false space that it may bring.
_LOOSE_HAMZA = re.compile(f"([{ARABIC}]{{0,14}}) ?([{_HAMZAS}]) ?([{ARABIC}]{{0,14}})")
# The Qur'an is written with these marks on purpose.
_QURANIC = re.compile("[\u0671\u06d6-\u06ed]")

# A word that costs less than this is no fragment and no slip.
_A_WORD = 16 * NAT
# What the words that have one part too many must gain together, and each of them. A font repeats the letter
# itself far more often than it names another.
_PROOF_OF_A_REPEAT, _PROOF_OF_ANOTHER, _A_WITNESS = 7 * NAT, 22 * NAT, 4 * NAT
# What junk may stand for, and how much less likely each such word must be.
_KEYS, _MARGIN = [spell(letters) for letters in (*ARABIC, "لا", "لأ", "لإ")], 3 * NAT


def _finding(start: int, end: int, mended: str, evidence: str, characters: str) -> Finding:
    return Finding(_NAME, start, end, evidence, mended, characters, {"stray_glyphs": 1})


def _stands_for_nothing(left: bytes, right: bytes) -> bool:
    """Whether two parts make a word as they are, and no likelier one with a letter between them."""
    whole = language.cost(left + right)
    if whole > _A_WORD or whole > language.cost(left) + language.cost(right):
        return False
    rivals = [language.listed_cost(left + key + right) for key in _KEYS]
    return all(cost is None or cost >= whole + _MARGIN for cost in rivals)


def _junk(text: str, is_extracted: bool) -> Iterator[Finding]:
    for word in _JUNK_INSIDE.finditer(text):
        left, junk, right = word.groups()
        if (is_extracted or _HAS_JUNK.match(junk)) and _stands_for_nothing(spell(left), spell(right)):
            yield _finding(
                *word.span(), left + right, f"{junk!a} stands inside a word that is whole without it.", junk
            )


def _with_hamza(left: str, right: str, hamza: str) -> str | None:
    """A word whose junk stands for a hamza on the alef beside it, or for nothing if that has one."""
    if not hamza:
        return left + right if _HAMZA_ALEFS & {left[-1:], right[:1]} else None
    if right[:1] == "ا":
        return left + unicodedata.normalize("NFC", "ا" + hamza) + right[1:]
    return left[:-1] + unicodedata.normalize("NFC", "ا" + hamza) + right if left[-1:] == "ا" else None


def _junk_beside_alefs(document: Document) -> Found:
    """Each glyph of a font stands for one thing, so the words that hold it choose its meaning together."""
    cells = [cell for cell in document.cells() if _AT_AN_ALEF.search(cell.text)]
    found = {cell: list(_BESIDE_AN_ALEF.finditer(cell.text)) for cell in cells}
    words: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for word in chain.from_iterable(found.values()):
        words[word[2]].add((word[1], word[3]))
    meanings = {}
    for junk, some in words.items():
        readings = {hamza: [_with_hamza(*parts, hamza) for parts in some] for hamza in ("", *_HAMZAS)}
        cost, hamza = min(
            (sum([language.cost(spell(word)) if word else 2 * _A_WORD for word in mended]), hamza)
            for hamza, mended in readings.items()
        )
        # An ASCII character is often meant, so it needs two words, and both its sides in one of them.
        is_junk = not junk.isascii() or _HAS_JUNK.match(junk) or (len(some) > 1 and any(map(all, some)))
        rivals = (
            sum([language.cost(spell(left) + key + spell(right)) for left, right in some]) for key in _KEYS
        )
        if is_junk and cost <= _A_WORD * len(some) and cost + _MARGIN <= min(rivals):
            meanings[junk] = hamza
    for cell, matches in found.items() if meanings else ():
        if repairs := [
            _finding(*word.span(), mended, f"{word[2]!a} is a part of the alef beside it.", word[2])
            for word in matches
            if word[2] in meanings and (mended := _with_hamza(word[1], word[3], meanings[word[2]]))
        ]:
            document.found_out_late = True  # It may have brought a space into its word.
            yield cell, repairs


def _junk_after_marked_alefs(document: Document) -> Found:
    """A glyph that only ever follows an alef with its hamza and its vowel is a part of that alef."""
    text = "\n".join([cell.text for cell in document.cells()])
    counts = Counter(_AFTER_A_MARKED_ALEF.findall(text))
    if parts := {junk for junk, count in counts.items() if _ALWAYS * text.count(junk) <= count > 1}:
        for cell in document.cells():
            if found := [
                _finding(*word.span(1), "", f"{word[1]!a} is a part of the alef beside it.", word[1])
                for word in _AFTER_A_MARKED_ALEF.finditer(cell.text)
                if word[1] in parts
            ]:
                yield cell, found


def _hamzas(text: str) -> Iterator[Finding]:
    for word in _LOOSE_HAMZA.finditer(text):
        left, hamza, right = word.groups()
        readings = []
        for at in range(max(len(left) - 2, 0), len(left) + min(len(right), 2)):
            letters = left + right
            if len(composed := unicodedata.normalize("NFC", letters[at] + hamza)) == 1:
                mended = letters[:at] + composed + letters[at + 1 :]
                readings.append(mended)
                if " " in word[0] and left and right:
                    readings.append(f"{mended[: len(left)]} {mended[len(left) :]}")
        if readings:
            best = min(readings, key=lambda reading: sum(map(language.cost, spell(reading).split())))
            before, after = (" " * (not part and " " in word[0]) for part in (left, right))
            yield _finding(
                *word.span(), before + best + after, "A hamza is stored apart from its letter.", hamza
            )


@remembered
def _extra_letters(key: bytes) -> list[tuple[bytes, int, int, int]]:
    """Each way to make a word of `key` by taking letters out: the habit, the gain, the start and the end."""
    if (cost := language.cost(key)) < _A_WORD - NAT or len(key) > language.LONGEST_WORD:
        return []
    found = []
    for start in range(len(key) - 1):
        for end in (start + 1, start + 2):
            is_a_repeat = key[start:end] == key[end : end + 1]
            if not is_a_repeat and key[start:end].strip(_NAMES_OF_A_HAMZA):
                continue
            whole = language.listed_cost(key[:start] + key[end:])
            if end < len(key) and whole is not None and whole <= min(_A_WORD + 2 * NAT, cost - _A_WITNESS):
                # An alef with its hamza may be stored with a bare alef on either side, which is one habit.
                beside = {key[max(start - 1, 0) : end], key[start : end + 1]}
                is_alef = key[start:end] == _BARE_ALEF and not _TWO_ALEFS.isdisjoint(beside)
                found.append((_BARE_ALEF * 2 if is_alef else key[start : end + 1], cost - whole, start, end))
    return found


def _is_a_repeat(habit: bytes) -> bool:
    return len(habit) == 2 and habit[0] == habit[1]


def _repeats(document: Document) -> Found:
    gains: defaultdict[bytes, int] = defaultdict(int)
    for key in filter(_extra_letters, set(b" ".join([cell.spelt() for cell in document.cells()]).split())):
        if max(ligatures.testimony(key).values(), default=0) >= _A_WITNESS:
            continue  # A swapped ligature explains it.
        for habit, gain in {habit: gain for habit, gain, _, _ in _extra_letters(key)}.items():
            gains[habit] += min(gain, _PROOF_OF_ANOTHER // 2)
    words = sum([cell.text.count(" ") for cell in document.cells()])
    # A long text has room for a few slips of the finger.
    slips = _A_WITNESS * (words // 100)
    habits = {
        h
        for h, gain in gains.items()
        if gain - slips >= (_PROOF_OF_A_REPEAT if _is_a_repeat(h) else _PROOF_OF_ANOTHER)
    }
    for cell in document.cells() if habits else ():
        found = []
        for word in _WORD.finditer(cell.text):
            if ways := [way for way in _extra_letters(spell(word[0])) if way[0] in habits]:
                _, _, start, end = max(ways, key=lambda way: way[1])
                places = [at for at, char in enumerate(word[0]) if char not in HARAKAT]
                extra = word[0][places[start] : places[end]]
                marks = "".join([char for char in extra if char in HARAKAT])
                mended = word[0][: places[start]] + word[0][places[end]] + marks + word[0][places[end] + 1 :]
                evidence = f"A glyph is stored as letters of its own: {word[0]} for {mended}."
                found.append(_finding(*word.span(), mended, evidence, extra))
        if found:
            yield cell, found


def find(document: Document) -> Found:
    is_extracted = document.origin == EXTRACTED
    if is_extracted or document.may_be_a_page():
        yield from _junk_beside_alefs(document)
        yield from _junk_after_marked_alefs(document)
    for cell in document.cells() if is_extracted else document.suspects:
        # In vocalised text, such a glyph is mostly a mark.
        may_hold_junk = (_MAY_BE_JUNK if is_extracted else _HAS_JUNK).search(cell.text)
        if (
            may_hold_junk
            and not detached_marks.is_vocalised(cell.text)
            and (found := list(_junk(cell.text, is_extracted)))
        ):
            yield cell, found
        if (
            is_extracted
            and _HAS_HAMZA.search(cell.text)
            and not _QURANIC.search(cell.text)
            and (found := list(_hamzas(cell.text)))
        ):
            yield cell, found
    if is_extracted and document.is_arabic():
        yield from _repeats(document)


RULE = Rule(
    _NAME,
    finds="An extra character that a PDF made from one part of a drawn letter. It may repeat the letter, be "
    "a hamza that has come off its alef, or be a meaningless character inside a word that is whole without "
    "it.",
    harm="The word matches nothing, and a tokenizer cuts it at the stray character.",
    example="وصل المرش(cid:286)حون إلى القاعة",
    leaves_alone="A meaningless character that may stand for a lost letter or mark, which `lost-text` "
    "reports. Letters are taken out only in a text that has another fault of a PDF.",
    find=find,
)
