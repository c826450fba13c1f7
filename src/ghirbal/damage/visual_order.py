"""`visual-order`: text stored left to right, as it is drawn.

Forms show it by how they join. Plain letters show it by their statistics.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ghirbal.damage import joining, reorder, run_order, spelling, stray_form, tables
from ghirbal.damage.alphabet import ARABIC, LAST_ARABIC, spell
from ghirbal.damage.cell import REVERSED, Cell, Support
from ghirbal.damage.characters import RIGHT_TO_LEFT, TATWEEL
from ghirbal.damage.fields import fields
from ghirbal.damage.finding import Finding, Note, apply
from ghirbal.damage.rule import Rule
from ghirbal.damage.spelling import ODDS_SHIFT
from ghirbal.damage.tables import NAT

_NAME = "visual-order"

#: No plain line is looked at unless the trigram odds of its first words reach this. The screen tests the
#: same sum, and passes all but 1 in 1,000 clean documents.
SUSPECT = 5 * NAT
# Trigram odds that need no second opinion. A reversed word gives about 5 nats.
_SURE, _SURE_A_WORD = 24 * NAT, 3 * NAT
# Trigram odds and the lexicon's together. No correct line of the corpus reaches it.
_PROVEN = 22 * NAT
# What is enough beside one reversed line. Of correct fragments 1 in 20,000 reaches it, and 1 in 200 one nat.
_ON_ONE_WITNESS = 14 * NAT
_MOST_FOR_A_WORD = 14 * NAT
_TEH_MARBUTA, _MARBUTA_FIRST = spell("ة"), 6 * NAT
# The lexicon knows nine tenths of Arabic text, half of Pashto or Kurdish, and a little of anything.
_LETTERS_A_KNOWN_ONE = 4
# A stretch of words that reads this much better forwards is correct text inside a reversed line.
_FORWARD_STRETCH = 12 * NAT
_FORWARD_WORD = -3 * NAT << ODDS_SHIFT

_WORD = re.compile(f"[{RIGHT_TO_LEFT}]+")
# Correct Arabic goes few words without ending one in these, and reversed Arabic never does.
_AS_MARBUTA = bytes.maketrans(spell("ى"), _TEH_MARBUTA)
_FORWARD_ENDING = re.compile(b"%b(?![^ ])" % re.escape(_TEH_MARBUTA))
_JOINED_PLAIN = re.compile(rb"p[pq]")
# Drawn text has its colons and commas before its words, and its stop at the start.
_STOP_FIRST = re.compile(f" *[.!؟،:][{ARABIC}]")
# It has no stop after its last letter, and no article that is joined on to what follows.
_WRITTEN_FORWARDS = re.compile(f"^[{ARABIC}].*[{ARABIC}][.!؟،:] *$|ال{TATWEEL}(?![{RIGHT_TO_LEFT}])")
_LABEL = re.compile(f"[{ARABIC} ]{{3,30}}+: ")
_PUNCTUATION_FIRST = re.compile(f"(?:^[.!؟]| ،)[{RIGHT_TO_LEFT}]+ ،[{RIGHT_TO_LEFT}]")


def _stretches(odds: list[int]) -> Iterator[tuple[int, int, int]]:
    """The first and last index and the sum of each run of odds that no long setback interrupts."""
    first = last = total = best = 0
    for at, value in enumerate([*odds, -_FORWARD_STRETCH]):
        if total <= 0:
            first = at
        total += value
        if total > best:
            best, last = total, at
        elif total <= max(best - _FORWARD_STRETCH, 0):
            if best:
                yield first, last, best
            total = best = 0


def _restore(cell: str, restore: Callable[[str], str]) -> str:
    if spans := fields(cell):
        return apply(cell, [(start, end, restore(cell[start:end])) for start, end in spans])
    if (label := _LABEL.match(cell)) and spelling.reversal_odds(label[0]) < -NAT:
        return label[0] + restore(cell[label.end() :])
    return restore(cell)


def _restore_stretches(field: str, odds_of: Callable[[str], int], enough: int) -> str:
    """Reverse only the words that are reversed, in a field that may also hold correct ones."""
    words = list(_WORD.finditer(field))
    odds = [odds_of(word[0]) for word in words]
    if sum(odds) > 0 and min(odds) >= 0:
        return reorder.to_logical(field)
    spans = [(words[a].start(), words[b].end()) for a, b, total in _stretches(odds) if total >= enough]
    return apply(field, [(start, end, reorder.to_logical(field[start:end])) for start, end in spans])


def _word_odds(keys: list[bytes]) -> int:
    """The lexicon's opinion. Each word counts once and only so much, so one odd name decides nothing."""
    return sum(
        max(-_MOST_FOR_A_WORD, min(spelling.cost(key) - spelling.cost(key[::-1]), _MOST_FOR_A_WORD))
        for key in set(keys)
        if len(key) <= spelling.LONGEST_WORD
    )


def _is_sure(keys: list[bytes], odds: int) -> bool:
    """High odds, and common words among the reversed ones: codes and invented names have none."""
    if odds < _SURE or odds < _SURE_A_WORD * len(keys):
        return False
    common = tables.words("word_classes").keys()
    return len(common & b" ".join(keys)[::-1].split()) >= len(common & keys) + 2


def _known(keys: Iterable[bytes]) -> int:
    """How many letters lie in words of the lexicon."""
    return sum(len(key) for key in keys if len(key) > 2 and spelling.known_cost(key) is not None)


def _follows_its_document(cell: str, keys: list[bytes], odds: int, doubt: float) -> bool:
    if not keys or _WRITTEN_FORWARDS.search(cell):
        return False
    if _STOP_FIRST.match(cell):
        doubt /= 2
    return _word_odds(keys) + odds >= NAT + doubt * _ON_ONE_WITNESS


def _is_proven(keys: list[bytes], odds: int) -> bool:
    if odds < SUSPECT or odds < len(keys) * NAT // 2:
        return False
    distinct = set(keys)
    letters = sum(map(len, distinct))
    # No word begins with teh marbuta, which the trigram odds understate.
    odds = _MARBUTA_FIRST * any(key[:1] == _TEH_MARBUTA and _known([key[::-1]]) for key in distinct)
    if odds + (sum(map(spelling.read, distinct)) >> ODDS_SHIFT) + _word_odds(keys) < _PROVEN:
        return False
    # Uyghur or Kashmiri words look backwards to Arabic statistics. Only known words can vouch for them.
    foreign = [key[::-1] for key in distinct if max(key) > LAST_ARABIC]
    if 3 * sum(map(len, foreign)) >= letters and tables.words("lexicon").keys().isdisjoint(foreign):
        return False
    backward = _known(key[::-1] for key in distinct)
    if len(distinct) < 5:  # Too few words for a share to mean much.
        return backward > 0
    return backward > _known(distinct) and backward * _LETTERS_A_KNOWN_ONE >= letters


def _reads_forwards_in_part(readings: list[int]) -> bool:
    if min(readings) > _FORWARD_WORD:
        return False
    forward = [-(reading >> ODDS_SHIFT) for reading in readings]
    return any(total >= _FORWARD_STRETCH and last > first for first, last, total in _stretches(forward))


def _reversed_line(cell: str, spelt: bytes, head: list[bytes], support: Support) -> list[Finding]:
    """A reversed line of plain letters. `head` is the first words of `spelt`."""
    odds = sum(map(spelling.read, head)) >> ODDS_SHIFT
    restore: Callable[[str], str] = reorder.to_logical
    if not _is_sure(head, odds) or _FORWARD_ENDING.search(spelt.translate(_AS_MARBUTA)):
        keys = spelt.split()
        readings = list(map(spelling.read, keys))
        odds = sum(readings) >> ODDS_SHIFT
        proven = _is_sure(keys, odds) or _is_proven(keys, odds)
        if not (
            proven or (REVERSED in support and _follows_its_document(cell, keys, odds, support[REVERSED]))
        ):
            return []
        if _reads_forwards_in_part(readings):
            restore = partial(_restore_stretches, odds_of=spelling.reversal_odds, enough=_SURE)
    if (logical := _restore(cell, restore)) == cell:
        return []
    evidence = f"The letters read better backwards, with log odds of {odds // NAT}."
    return [Finding(_NAME, 0, len(cell), evidence, logical, "", {REVERSED: 1})]


def find(cell: Cell) -> list[Finding]:
    spelt, head, reading = cell.words()
    suspect = reading >> ODDS_SHIFT >= SUSPECT or REVERSED in cell.support
    if suspect and (found := _reversed_line(cell.text, spelt, head, cell.support)):
        cell.habits.add(REVERSED)
        return found
    return run_order.outward_brackets(cell.text)


def _odds_by_joins(among_correct: bool, word: str) -> int:
    """`among_correct` says that the plain letters of the word's line read forwards."""
    shape = joining.shapes(word)
    forward, backward = joining.directions(shape)
    if forward != backward:
        return _FORWARD_STRETCH if backward > forward else -_FORWARD_STRETCH
    unshaped = among_correct and not stray_form.FORM.search(word)
    # Plain letters that would have joined were not shaped with the rest, so were not reversed with it.
    if _JOINED_PLAIN.search(shape) and (unshaped or spelling.reversal_odds(word) <= 0):
        return -_FORWARD_STRETCH
    return 0 if unshaped else 1


def among_forms(cell: str, shape: bytes, support: Support) -> tuple[str, bytes, list[Note]]:
    """A shaped cell in logical order, still shaped, and the shapes of its words."""
    forward, backward = joining.directions(shape)
    evidence = f"{backward} of {forward + backward} groups of forms join only when read backwards."
    restore: Callable[[str], str] = reorder.to_logical
    if not forward and not backward and REVERSED in support and not _JOINED_PLAIN.search(shape):
        evidence = "No forms join in this line, and those of the lines round it join only backwards."
    elif not forward and not backward and _PUNCTUATION_FIRST.search(cell) and joining.PLAIN not in shape:
        evidence = "No forms join in this line, and its punctuation stands before its words."
    elif backward <= min(forward, 1):
        return cell, shape, []
    elif forward or (joining.PLAIN in shape and _JOINED_PLAIN.search(shape)):
        odds_of = partial(_odds_by_joins, spelling.reversal_odds(cell) < 0)
        restore = partial(_restore_stretches, odds_of=odds_of, enough=_FORWARD_STRETCH)
    if (logical := _restore(cell, restore)) == cell:
        return cell, shape, []
    shape = shape[::-1] if restore is reorder.to_logical else joining.shapes(logical)
    return logical, shape, [(_NAME, evidence, {REVERSED: 1}, REVERSED)]


RULE = Rule(
    _NAME,
    finds="Text stored in the order in which it is drawn, left to right: whole lines, brackets that "
    "face outwards, runs swapped round a number, Latin words spelt backwards.",
    harm="Every word is spelt backwards, so a model learns a language that nobody writes.",
    example="رهنلا ةفض ىلع ةميدقلا ةنيدملا عقت",
    leaves_alone="Short lines that read both ways, unless the rest of the document is reversed. Cells, "
    "the other fields of a record, quoted strings, tags, colour codes, a setting's key and a correct "
    "label keep their places. Open intervals keep their brackets.",
    find=find,
    signs=(run_order.SIGN,),
    reads_words=True,
)
