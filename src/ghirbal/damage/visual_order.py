"""`visual-order`: text stored left to right, as it is drawn.

Some tools turn whole lines round. Others turn each word, or some words, in their places.
"""

import re
from collections.abc import Callable
from functools import partial

from ghirbal.damage import (
    detached_marks,
    direction,
    joining,
    language,
    layout,
    reorder,
    split_lines,
    stray_form,
    turned_line,
    turned_words,
)
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import IN_PLACE, OF_PDFIUM, REVERSED, Cell
from ghirbal.damage.characters import RIGHT_TO_LEFT, TATWEEL
from ghirbal.damage.direction import TURN, WORD
from ghirbal.damage.document import DRAWN, EXTRACTED, Document
from ghirbal.damage.fields import fields
from ghirbal.damage.finding import NO_COUNTS, Finding, apply, rewritten
from ghirbal.damage.habit import WITNESS, Found, damaged_cells
from ghirbal.damage.language import STOP
from ghirbal.damage.model import LOOPS
from ghirbal.damage.rule import Rule
from ghirbal.damage.tables import NAT

_NAME = "visual-order"

#: A plain line is a suspect if the trigram odds of its first words reach this. All but 1 in 1,000 clean
#: documents stay below it.
SUSPECT = 5 * NAT
#: Those of a correct sentence are far below nothing, and those of a reversed one in dialect may be near it.
#: So a line of so many words needs less, which makes a suspect of one more clean document in 550.
A_SENTENCE, SUSPECT_SENTENCE = 5, -NAT
# What a sentence of plain letters must gain, and what fewer words must: two of them at least, or one that
# begins with teh marbuta. Of two million correct lines and fragments, three and one reached these.
_PROOF, _PROOF_OF_A_FEW_WORDS = 14 * NAT, 20 * NAT
# Shaped text is as often reversed as not.
_PROOF_IN_FORMS = 5 * NAT
# What a line needs beside one reversed line. Of correct fragments, 1 in 20,000 reaches it.
_DOUBT = 16 * NAT
# A word among others that are turned in place is itself turned three times in four.
_TURNED_IN_PLACE, _LEFT_IN_PLACE = NAT // 2, 3 * NAT // 2
# Few tools turn words in place.
_IN_PLACE_IS_RARE = 9 * NAT
# The model misjudges the order of dialect in line after line, so each line of forms must gain this much more.
_A_LINE_IN_PLACE = 2 * NAT
_UNSHAPED = 8 * NAT
# So many words settle which kind of tool it was.
_SAMPLE = 80
_A_SENTENCE_LONG = 90  # In characters.
# Drawn text has its colons and commas before its words, and its stop at the start.
_PUNCTUATION_FIRST = re.compile(f"(?:^ *[.!؟،:]| ،)[{RIGHT_TO_LEFT}]")
_FOR_PUNCTUATION = 4 * NAT
# It has no stop after its last letter, and no article that is joined on to what follows.
_WRITTEN_FORWARDS = re.compile(f"^[{ARABIC}].*[{ARABIC}][.!؟،:] *$|ال{TATWEEL}(?![{RIGHT_TO_LEFT}])")
# Correct Arabic goes few words without ending one in these, and reversed Arabic never does.
_FORWARD_ENDING = re.compile(f"[ةى](?![{RIGHT_TO_LEFT}])")
_HEAD = 8
# Words have this many letters on average. With its space, a character costs 1.8 nats in prose, 2.3 in
# dialect.
_SHORT_STRINGS = 4.2
_NOISE, _NOISE_IN_ONE_LINE = 2.9 * NAT, 3.2 * NAT
_LABEL = re.compile(f"[{ARABIC} ]{{3,30}}+: ")
# In letters. A paragraph is a suspect for its first words, and is read whole if they are backwards.
_A_PRINTED_LINE = 160
_A_FEW_WORDS = 24  # In characters. Their punctuation may count for more than their letters.


class _Line:
    """The odds of each word of a cell, and what turning it round gains."""

    def __init__(self, cell: Cell, noise: float, is_printed: bool) -> None:
        text = cell.text
        self.odds: list[int] = []
        self.gain = 0
        self.is_shaped = self.is_joined = self.is_loose = False
        if shape := cell.shape():
            forward, backward = joining.directions(shape)
            unshaped = joining.has_unshaped_words(shape)
            self.is_shaped = not unshaped
            # Nearly all shaped lines are settled here, without a look at their words.
            is_plain = not backward or (not forward and joining.broken_joins(shape[::-1]) * 4 < backward)
            if not unshaped and is_plain and forward + backward > 1:
                self.gain, self.is_joined = (backward - forward) * direction.JOINED, True
                return
            if not stray_form.holds_forms(text):
                return
            if backward and _join_across_gaps(shape, backward):
                self.gain = -TURN
                return
        if detached_marks.is_in_pieces(text) or (is_printed and detached_marks.is_loose(text)):
            self.gain, self.is_loose = detached_marks.backwards_gain(joining.fold(text)) or -1, True
            return
        words = WORD.findall(text)
        if len(words) > _HEAD and not (stray_form.FORM.search(text) or _FORWARD_ENDING.search(text)):
            # So are most long lines of plain letters, by their first words and their last.
            head = list(map(direction.odds, dict.fromkeys(words[:_HEAD])))
            if sum(head) >= 3 * _PROOF and min(*head, *map(direction.odds, words[-2:])) > -WITNESS:
                self.odds, self.gain = head, sum(head) * len(words) // _HEAD
                return
        self.odds = odds = _odds(words, text)
        if not odds:
            return
        # A word that is repeated is still one piece of evidence.
        distinct = list(dict(zip(words, odds, strict=True)).values())
        self.gain = sum(distinct) + _FOR_PUNCTUATION * len(_PUNCTUATION_FIRST.findall(text)[:2]) or -1
        if min(odds) < 0 and max(odds) > NAT:
            if self.gain < 2 * _PROOF and _WRITTEN_FORWARDS.search(text):
                self.gain = min(self.gain, 0) - TURN
            if sum([value for value in distinct if value > 0]) > TURN:
                in_place = _gain_in_place(distinct) - _IN_PLACE_IS_RARE
                self.gain = max(
                    self.gain,
                    direction.reversed_stretches([value - NAT for value in distinct])[0] or self.gain,
                    in_place,
                )
        elif 0 < self.gain < 2 * _PROOF and _WRITTEN_FORWARDS.search(text):
            self.gain = -TURN
        if self.gain > 0 and not self.is_shaped and _cost_of_a_character(words) > noise:
            self.gain = -1
        if WITNESS < self.gain < _PROOF and len(words) >= A_SENTENCE:
            self.gain += _gain_of_pairs(words)


def _gain_of_pairs(words: list[str]) -> int:
    """Short words of dialect say little alone. Most pairs were never seen, so their gains count half."""
    keys = [key for key in map(joining.key_of, words) if key]
    backwards = [key[::-1] for key in reversed(keys)]
    return max(language.order_gain(backwards) - language.order_gain(keys), 0) // 2


def _join_across_gaps(shape: bytes, backward: int) -> bool:
    """Junk inside words and no space between them leave a last letter and a first, which join backwards."""
    return joining.broken_joins(shape[::-1]) > backward and not joining.broken_joins(shape.replace(b" ", b""))


def _cost_of_a_character(words: list[str]) -> float:
    """Numerals written in letters, and the noise of OCR, are short strings that read neither way."""
    if len(words) < 2 or sum(map(len, words)) > _SHORT_STRINGS * len(words):
        return 0
    keys = [key for key in map(joining.key_of, words) if key]
    cost = sum([min(language.cost(key), language.cost(key[::-1])) for key in keys])
    return cost / (sum(map(len, keys)) + len(keys) or 1)


def _odds(words: list[str], line: str) -> list[int]:
    """Words that were not shaped with the rest of their line were hardly reversed with it."""
    if not stray_form.FORM.search(line) or joining.directions(joining.shapes(line))[1] == 0:
        return list(map(direction.odds, words))
    return [
        direction.odds(word) - _UNSHAPED * (len(word) > 1 and not stray_form.FORM.search(word))
        for word in words
    ]


def _gain_in_place(odds: list[int]) -> int:
    """Odds below those of a witness add nothing, since half of any strange words have some."""
    return sum(
        [
            value - _TURNED_IN_PLACE if value > WITNESS else max(min(value, 0), -_LEFT_IN_PLACE)
            for value in odds
        ]
    )


def _turn_stretches(field: str) -> str:
    """Reverse only the words that are reversed, in a field that may also hold correct ones."""
    words = list(WORD.finditer(field))
    odds = _odds([word[0] for word in words], field)
    stretches = direction.reversed_stretches(odds)[1]
    if stretches == [(0, len(words) - 1)] or (not stretches and sum(odds) > -TURN):
        return reorder.to_logical(field)
    spans = [(words[first].start(), words[last].end()) for first, last in stretches]
    return apply(field, [(start, end, reorder.to_logical(field[start:end])) for start, end in spans])


def _turn_printed(field: str) -> str:
    return reorder.to_logical(field, layout.choose_on_a_page)


def _turn_line(text: str, line: _Line, is_printed: bool) -> str:
    if line.is_loose and not stray_form.FORM.search(text):
        at_marks = detached_marks.turned_at_marks(text)
        if detached_marks.line_cost(at_marks) + TURN < detached_marks.line_cost(text[::-1]):
            return at_marks
    has_correct_words = sum([value for value in line.odds if value < 0]) < -TURN
    turn: Callable[[str], str] = _turn_printed if is_printed else reorder.to_logical
    turn = _turn_stretches if has_correct_words else turn
    if spans := fields(text):
        return apply(text, [(start, end, turn(text[start:end])) for start, end in spans])
    if (label := _LABEL.match(text)) and sum(map(direction.odds, label[0][:-2].split())) < -NAT:
        return label[0] + turn(text[label.end() :])
    return turn(text)


def _keys(line: str) -> list[bytes]:
    return spell(joining.fold(line)).split()


def _turned_in_place(text: str, odds: list[int]) -> str:
    """A line whose words were not weighed is backwards throughout."""
    return turned_words.Turner([text]).undone(text) if odds else WORD.sub(lambda word: word[0][::-1], text)


def _in_place_gain(text: str, odds: list[int], turned: str) -> int:
    """How much likelier a line is with its words turned in place than as `turned`."""
    if min(odds, default=0) > -WITNESS and not _WRITTEN_FORWARDS.search(text):
        # Most reversed lines are cleared here, by their punctuation or the classes of their first words.
        first_words = spell(joining.fold(turned[:_A_SENTENCE_LONG])).split()
        if _PUNCTUATION_FIRST.match(text) or turned_line.backwards_odds(first_words) < 0:
            return -_IN_PLACE_IS_RARE
    in_place, whole = _keys(_turned_in_place(text, odds)), _keys(turned)
    # Most lines start and end where a sentence does.
    gain = language.order_gain([STOP, *in_place, STOP]) - language.order_gain([STOP, *whole, STOP])
    gain = (gain + turned_line.backwards_odds(whole) - turned_line.backwards_odds(in_place)) * 2 // 3
    if odds:
        words = WORD.findall(text)
        odds = list(map(turned_words.odds, words)) if len(words) == len(odds) else odds
        gain += _gain_in_place(odds) + _TURNED_IN_PLACE * len(odds) - direction.reversed_stretches(odds)[0]
    if _WRITTEN_FORWARDS.search(text):
        return gain + _IN_PLACE_IS_RARE
    return gain - 2 * _FOR_PUNCTUATION * bool(_PUNCTUATION_FIRST.search(text))


def _were_turned_in_place(document: Document, lines: list[tuple[Cell, _Line, str]]) -> bool:
    if detached_marks.is_vocalised(" ".join([cell.text[:1000] for cell, _, _ in lines[:_HEAD]])):
        return False  # Its pieces would pass for short words.
    gain = words = weighed = 0
    for cell, line, turned in lines:
        if len(cell.text) > 10 * _SAMPLE or (not line.is_shaped and stray_form.FORM.search(cell.text)):
            continue
        gain += _in_place_gain(cell.text, line.odds, turned) - _A_LINE_IN_PLACE * line.is_joined
        words, weighed = words + cell.text.count(" "), weighed + 1
        if words > _SAMPLE or gain <= -_IN_PLACE_IS_RARE * (1 if line.is_joined else 3):
            break
    # The model misjudges the order of one line of dialect in a hundred by that much.
    return gain > _IN_PLACE_IS_RARE + WITNESS * (weighed == 1 and document.is_arabic())


def _findings(cell: Cell, logical: str, evidence: str) -> list[Finding]:
    cell.habits.add(REVERSED)
    found = rewritten(_NAME, cell.text, logical, evidence, {REVERSED: 1})
    if "≥" in cell.text and "≤" not in cell.text:
        why = "Some tools draw both ≤ and ≥ as ≥, so the sign in this reversed line may be either."
        found.append(Finding(_NAME, 0, len(cell.text), why, None, "≥" * cell.text.count("≥"), NO_COUNTS))
    return found


def _join_pieces(document: Document, damaged: list[Cell]) -> Found:
    """The first piece of a line becomes the whole of it, and the others become empty."""
    if not any(split_lines.is_a_piece(cell.text) for cell in damaged):
        return
    groups = list(split_lines.groups(document.every_line(), set(damaged)))
    document.came_from(EXTRACTED, sum(map(len, groups)))
    evidence = "The pieces of one line stand on lines of their own, from left to right."
    for first, *others in groups:
        yield (
            first,
            _findings(first, _turn_printed("".join([cell.text for cell in (first, *others)])), evidence),
        )
        for cell in others:
            yield cell, _findings(cell, "", evidence)


def _restore(document: Document, damaged: list[tuple[Cell, _Line]]) -> Found:
    lines = [(cell, line, _turn_line(cell.text, line, document.is_printed)) for cell, line in damaged]
    if _were_turned_in_place(document, lines):
        document.came_from(EXTRACTED, len(lines))
        # Each word is its own evidence, so the short lines of such a document are read too.
        cells = document.cells() if document.origin == EXTRACTED else [cell for cell, _ in damaged]
        turner = turned_words.Turner(cell.text for cell in cells)
        for cell in cells:
            is_in_doubt = max(map(direction.odds, WORD.findall(cell.text)), default=0) > NAT
            if is_in_doubt and (logical := turner.undone(cell.text)) != cell.text:
                cell.habits.update([IN_PLACE, OF_PDFIUM] if turner.is_of_pdfium() else [IN_PLACE])
                yield cell, _findings(cell, logical, "Words are spelt backwards, each in its right place.")
        return
    document.came_from(DRAWN, sum([len(cell.text) < line.gain for cell, line in damaged]))
    yield from _join_pieces(document, [cell for cell, _ in damaged])
    for cell, line, logical in lines:
        if logical != cell.text and REVERSED not in cell.habits:
            evidence = f"The letters read better backwards, with log odds of {line.gain // NAT}."
            if line.is_joined:
                evidence = f"{line.gain // direction.JOINED} groups of forms join only when read backwards."
            yield cell, _findings(cell, logical, evidence)


def _is_worth_reading(cell: Cell, is_page: bool) -> bool:
    """A compiled loop tells sooner than `_Line` that no words of a sentence are backwards."""
    text, shape = cell.text, cell.shape()
    # A paste is forms among plain words, all but one of which join forwards.
    if shape and not (joining.has_unshaped_words(shape) and joining.broken_joins(shape) < 2):
        return True
    if len(text) < _A_FEW_WORDS or detached_marks.is_in_pieces(text):
        return True
    if is_page and detached_marks.is_loose(text):
        return True
    spelt = spell(joining.fold(text)) if shape else cell.spelt()[:_A_PRINTED_LINE]
    return bool(LOOPS.has_backward_stretch(spelt, WITNESS, _LEFT_IN_PLACE))


def _stands_alone(line: _Line) -> bool:
    """Whether a line is to be turned even where many lines are sound."""
    return line.is_shaped or len(line.odds) > 1 or line.gain >= _PROOF_OF_A_FEW_WORDS


def find(document: Document) -> Found:
    noise = _NOISE_IN_ONE_LINE if len(document.suspects) == 1 else _NOISE
    is_page = document.is_printed or document.has_short_lines()
    lines = {
        cell: _Line(cell, noise, is_page) for cell in document.suspects if _is_worth_reading(cell, is_page)
    }

    def gain_among(shaped: bool, cell: Cell) -> int:
        if (line := lines.get(cell)) is None:
            line = lines[cell] = _Line(cell, noise, is_page)
        return line.gain if line.is_shaped == shaped else 0

    is_sentence = any(len(line.odds) >= A_SENTENCE and line.gain > WITNESS for line in lines.values())
    # A line that was not shaped with the others was not reversed with them.
    damaged = [
        (cell, lines[cell])
        for shaped in {line.is_shaped for line in lines.values() if line.gain > 0}
        for cell, _ in damaged_cells(
            document,
            partial(gain_among, shaped),
            _PROOF_IN_FORMS if shaped else _PROOF if is_sentence else _PROOF_OF_A_FEW_WORDS,
            0 if shaped or document.is_printed else _DOUBT,
            document.suspects,
        )
    ]
    if not document.is_printed and 2 * sum([line.gain <= -WITNESS for line in lines.values()]) > len(damaged):
        # A list of rare words has many that spell commoner ones backwards, and they prove nothing together.
        damaged = [(cell, line) for cell, line in damaged if _stands_alone(line)]
    if damaged:
        yield from _restore(document, damaged)


RULE = Rule(
    _NAME,
    finds="Text stored in the order in which it is drawn, left to right: whole lines, parts of lines, or "
    "words that are spelt backwards in their places.",
    harm="Every word is spelt backwards, so a model learns a language that nobody writes.",
    example="رهنلا ةفض ىلع ةميدقلا ةنيدملا عقت",
    leaves_alone="Short lines that read both ways, unless the rest of the document is reversed. Cells, "
    "the other fields of a record, quoted strings, tags, colour codes, a setting's key and a correct "
    "label keep their places. Where `≤` and `≥` cannot be told apart, the line keeps a finding.",
    find=find,
)
