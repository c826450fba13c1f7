"""`run-order`: the Arabic words are right, and what lies between them is out of place.

Each extractor has its habit. The inverse of each is tried on the document, and the model of the language
chooses the one that reads best.
"""

import re
from collections.abc import Callable
from functools import partial

from ghirbal.damage import brackets, drawn_gaps, language, outward_brackets, punctuation, swapped_runs
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import REVERSED, UNWRAPPED, Cell
from ghirbal.damage.document import EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, changed_part
from ghirbal.damage.habit import WITNESS, Found, damaged_cells
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import EDGE, SLIP, Sign, searcher
from ghirbal.damage.tables import NAT
from ghirbal.damage.word_gap import GAPS

_NAME = "run-order"

_DIGITS = "0123456789٠١٢٣٤٥٦٧٨٩"
_FOREIGN = _DIGITS + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_STOP_SIGN = Sign(".!،:", before=(EDGE,), after=(ARABIC + ' .()"',), strength=SLIP)
_RUN_SIGNS = (
    Sign(_FOREIGN, before=(ARABIC,) * 3, strength=SLIP),
    Sign(_FOREIGN, before=(ARABIC, ARABIC, '.،"()'), after=(_FOREIGN + " ",), strength=SLIP),
)
_GAP_SIGN = Sign(_DIGITS, after=(ARABIC,) * 2, strength=SLIP)
_BRACKET_SIGNS = (
    Sign(")]»", before=(" " + EDGE,), after=(ARABIC + _FOREIGN,)),
    Sign("(", before=(ARABIC,) * 3, after=(" .،" + EDGE,), strength=SLIP),
)
_shows_runs, _shows_gap = searcher(*_RUN_SIGNS), searcher(_GAP_SIGN)
_shows_brackets = searcher(*_BRACKET_SIGNS)

_PROOF_OF_RUNS = Proof(13, 12, 4)
_PROOF_OF_SPACES = Proof(22, 16, 4)
_PROOF_OF_GAPS = Proof(18, 18, 12)
_PROOF_OF_STOPS = Proof(8, 8, 5)
_NEARLY_PROOF = 7 * NAT
_PROOF_OF_BRACKETS = Proof(12, 12, 4)
_DOUBT = 3 * NAT
# An unproven habit that gains this much in one line is reported.
_LIKELY = 9 * NAT
_A_PRINTED_LINE = 120  # In characters.
# Nearly all PDFs draw a line from the left.
_FROM_THE_RIGHT = 2 * NAT
# For a bracket without its partner.
_LONE = 2 * NAT
# Most of the pairs that a cut makes were never seen, and their classes are a rough guide.
_TRUST_IN_WORDS = 0.7
_NO_WITNESS, _NO_WORD = 4 * NAT - 1, 19 * NAT
# A line that ends in a number or a Latin word starts with the space that came before it. Margins are wider.
_SPACE_FIRST, _A_STRAY_SPACE = re.compile(rf" [^ ].*[{IN_WORD}]{{2}}[^ {IN_WORD}]{{0,2}}[\dA-Za-z]"), 3 * NAT

_TWO_SPACES = re.compile(r"[\dA-Za-z]  [^ ]")
# A line that has shown either has its runs in order.
_SETTLED = REVERSED, UNWRAPPED
_ARABIC = re.compile(f"[{IN_WORD}]")
_WORDS = re.compile(f"([{IN_WORD}]+(?: [{IN_WORD}]+)*+)")
_CODE = re.compile(r"[`{}<>=|\\]|//|\);")
# Footnotes and typists glue a number to a word too, so a line is a witness only with more: a space or a stop
# first, two spaces after a number, or a word glued to each side of it.
_TELLTALE = re.compile(rf'^ [^ ]|^[.،:"()«»]|[\dA-Za-z]  [^ ]|[{ARABIC}]{{3}}[\dA-Za-z]+[{ARABIC}]{{2}}')
_COUNTED = re.compile(r"[\dA-Za-z]")
# A number is typed against what it counts, and never against a particle.
_GLUED_TO_A_PARTICLE = re.compile(rf"(?<=[{ARABIC}] )\d+(?:من|في|إلى|على|عن|منه) ")
# What a left-to-right paragraph shows at the wrong end: the closing stop, and a speaker's dash.
_STOP_FIRST = re.compile(
    rf'( *(?:- ?)?)((?:[.!،:]+|\.\.\.)["()\[\]»«]?|["()»«][.!،]) ?([{IN_WORD}\d].*?)( ?-)?( *)', re.DOTALL
)
_ENDS_IN_A_STOP = re.compile(r"[.!؟?،:…] *$")

#: What a reading of a line gains, and the reading.
_Reading = tuple[int, str]


def _finding(cell: Cell, repaired: str, evidence: str, habit: str) -> list[Finding]:
    start, end, new = changed_part(cell.text, repaired)
    return [Finding(_NAME, start, end, evidence, new, "", {habit: 1})]


def _report(cell: Cell, evidence: str) -> list[Finding]:
    return [Finding(_NAME, 0, len(cell.text), evidence, None, "", NO_COUNTS)]


def _by_words(document: Document, cell: Cell, line: str) -> int:
    """A sentence runs on from line to line, so the words round a line help to show its ends."""
    before = punctuation.read(document.beside(cell, -1)[-40:]).keys[-1:]
    after = punctuation.read(document.beside(cell, 1)[:40]).keys[:1]
    gain = language.order_gain(before + punctuation.read(line).keys + after)
    return round(gain * _TRUST_IN_WORDS) - _LONE * brackets.lone(line)


def _as_runs(document: Document, from_the_left: bool, cell: Cell) -> _Reading:
    text = cell.text
    if len(text) > swapped_runs.LONGEST or not _ARABIC.search(text) or _CODE.search(text):
        return 0, text
    readings = swapped_runs.readings(text, from_the_left, document.origin != TYPED)
    if not readings or _is_scrambled(cell):
        return 0, text
    gain, reading = max((_by_words(document, cell, line) - cost, line) for cost, line in readings)
    if reading == text.strip(" "):
        return -WITNESS, text
    gain += punctuation.cost(text) - _by_words(document, cell, text) - _FROM_THE_RIGHT * (not from_the_left)
    is_glued = _shows_runs(text)
    gain += _A_STRAY_SPACE * (
        bool(_SPACE_FIRST.match(text)) + 2 * bool(is_glued and _TWO_SPACES.search(text))
    )
    # What a simpler habit explains is no sign of this one.
    simpler = [_with_brackets_turned(pair, cell)[0] for pair in ("()", "«»")]
    gain -= max(0, *simpler, 0 if document.is_printed else _with_stop_last(cell)[0]) * (not is_glued)
    is_witness = _TELLTALE.search(text) and (document.is_printed or is_glued)
    # Where spaces were lost, the extractor's own are all that is left, and they show nothing.
    return (gain if is_witness or GAPS in cell.habits else min(gain, _NO_WITNESS)), reading


def _is_scrambled(cell: Cell) -> bool:
    """Parts of words have changed places, so the words say nothing of the order."""
    keys = cell.words()[0].split()
    return 4 * sum([language.cost(key) > _NO_WORD for key in keys]) > len(keys) > 3


def _with_habit(
    document: Document, read: Callable[[Cell], _Reading], proof: Proof, suspects: list[Cell]
) -> dict[Cell, _Reading]:
    if not suspects:
        return {}
    readings: dict[Cell, _Reading] = {}

    def gain_of(cell: Cell) -> int:
        readings[cell] = read(cell)
        return readings[cell][0]

    damaged = damaged_cells(document, gain_of, document.needs(proof), _DOUBT, suspects)
    return {cell: readings[cell] for cell, _ in damaged}


def _as_drawn_gaps(line: str) -> tuple[dict[str, int], str]:
    """What each gap with a number or Latin in it gains, and the line with its gaps read as pdftotext's."""
    parts, gains = ["", *_WORDS.split(line.strip(" ")), ""], {}
    for at in range(1, len(parts) if len(parts) > 3 else 0, 2):
        before, gap, after = parts[at - 1].rpartition(" ")[2], parts[at], parts[at + 1].partition(" ")[0]
        if at == 1 and line.startswith(" "):
            gap = " " + gap
        ends = (word if len(word) < 3 else drawn_gaps.WORD for word in (before, after))
        reading = drawn_gaps.likeliest(gap, *ends)
        if _COUNTED.search(gap):
            gains[gap] = reading[1] if reading else -WITNESS
        if reading:
            parts[at] = reading[0]
    return gains, "".join(parts).strip(" ")


def _drawn_gaps(document: Document, suspects: list[Cell]) -> dict[Cell, _Reading]:
    """Typists leave out a space here and there. pdftotext moves every one."""
    if not any(sum(_as_drawn_gaps(cell.text)[0].values()) > 0 for cell in suspects):
        return {}
    readings = {cell: _as_drawn_gaps(cell.text) for cell in document.cells()}
    gains = {gap: gain for some, _ in readings.values() for gap, gain in some.items()}
    against = sum([gain == -WITNESS for gain in gains.values()])
    if sum(gains.values()) < document.needs(_PROOF_OF_GAPS) or against * 5 > len(gains):
        return {}
    return {
        cell: (sum(some.values()), line)
        for cell, (some, line) in readings.items()
        if line != cell.text.strip(" ") and -WITNESS not in some.values()
    }


def _runs(document: Document) -> Found:
    glued = [cell for cell in document.suspects if cell.habits.isdisjoint(_SETTLED) and _shows_gap(cell.text)]
    suspects = [
        cell
        for cell in document.doubted()
        if cell.habits.isdisjoint(_SETTLED)
        and (document.origin != TYPED or (len(cell.text) < 2 * _A_PRINTED_LINE and _shows_runs(cell.text)))
    ]
    if not (suspects or glued):
        return
    habits = {
        (
            "runs_swapped",
            "The runs on each side of a number or a Latin word have changed places.",
        ): _with_habit(document, partial(_as_runs, document, True), _PROOF_OF_RUNS, suspects),
        ("displaced_spaces", "Spaces and stops stand at the wrong end of their Arabic run."): _with_habit(
            document, partial(_as_runs, document, False), _PROOF_OF_SPACES, suspects
        ),
        ("displaced_spaces", "Numbers and stops are stored as drawn, with their spaces."): _drawn_gaps(
            document, glued
        ),
    }
    (habit, evidence), readings = max(
        habits.items(), key=lambda item: sum([gain for gain, _ in item[1].values()])
    )
    document.came_from(EXTRACTED, 2 * len(readings))
    for cell, (_, reading) in readings.items():
        yield cell, _finding(cell, reading, evidence, habit)
    for cell in () if readings else glued:
        if len(cell.text) < _A_PRINTED_LINE and (
            _GLUED_TO_A_PARTICLE.search(cell.text) or sum(_as_drawn_gaps(cell.text)[0].values()) >= _LIKELY
        ):
            yield cell, _report(cell, "A number touches the word after it, as if its space had been moved.")


def _with_stop_last(cell: Cell) -> _Reading:
    text = cell.text
    if not (parts := _STOP_FIRST.fullmatch(text)):
        return -WITNESS * bool(_ENDS_IN_A_STOP.search(text[-3:])), text
    margin, stop, words, dash, end = parts.groups("")
    if _ENDS_IN_A_STOP.search(words[-3:]) or not _ARABIC.search(words):
        return 0, text
    start = "- " if dash and "-" not in margin else margin
    readings = [start + words + turned + end for turned in (stop[::-1], brackets.mirror(stop[::-1]))]
    cost, reading = min((punctuation.cost(line) + WITNESS * brackets.lone(line), line) for line in readings)
    gain = punctuation.cost(text) + WITNESS * brackets.lone(text) - cost
    # People start a line with an ellipsis to go on from the last, and wrap a line before its comma.
    if stop[:2] == ".." or stop[0] in "،:":
        return min(gain, WITNESS), reading
    # A stop and a space may be a bullet, and a word with its count is a row of a list.
    is_plain = f"{stop} " not in text[:8] and not words[-1].isdigit()
    return (gain if is_plain else min(gain, _NEARLY_PROOF)), reading


def _stops(document: Document) -> Found:
    suspects = [cell for cell in document.doubted() if _STOP_FIRST.match(cell.text)]
    readings = _with_habit(document, _with_stop_last, _PROOF_OF_STOPS, suspects)
    if document.origin != TYPED:  # Subtitles are typed so.
        document.came_from(EXTRACTED, 2 * len(readings))
    for cell, (_, reading) in readings.items():
        if reading != cell.text:
            yield cell, _finding(cell, reading, "The closing stop is stored first.", "stops_stored_first")


def _with_brackets_turned(pair: str, cell: Cell) -> _Reading:
    has_one = pair[0] in cell.text or pair[1] in cell.text
    return (
        outward_brackets.likeliest(cell.text, pair)
        if has_one and not _CODE.search(cell.text)
        else (0, cell.text)
    )


def _brackets(document: Document) -> Found:
    for pair in ("()", "[]") if document.origin == TYPED else ("()", "[]", "«»"):  # German points them so.
        suspects = [cell for cell in document.doubted() if pair[0] in cell.text or pair[1] in cell.text]
        if not suspects:
            continue
        if document.origin != EXTRACTED:
            suspects = [
                cell
                for cell in suspects
                if outward_brackets.faces_outwards(cell.text, pair)
                and (document.origin != TYPED or _shows_brackets(cell.text))
            ]
        read = partial(_with_brackets_turned, pair)
        readings = _with_habit(document, read, _PROOF_OF_BRACKETS, suspects)
        if document.origin != TYPED:
            document.came_from(EXTRACTED, len(readings))
        for cell, (gain, reading) in readings.items():
            if gain > 0:
                yield cell, _finding(cell, reading, "The brackets face outwards.", "outward_brackets")


def find(document: Document) -> Found:
    yield from _runs(document)
    yield from _stops(document)
    yield from _brackets(document)


RULE = Rule(
    _NAME,
    finds="What lies between Arabic words, out of its place: runs swapped round a number or a Latin word, "
    "spaces on the wrong side of a number, a closing stop stored first, brackets that face outwards.",
    harm="Sentences lose their order and their ends, and numbers fuse with words.",
    example="2019  زائرا في عام1250 بلغ عدد الزوار",
    leaves_alone="A space that a typist left out, a line that goes on from an ellipsis, faces and open "
    "intervals. A habit that one line suggests and does not prove is only reported.",
    find=find,
    signs=(_STOP_SIGN, *_RUN_SIGNS, _GAP_SIGN, *_BRACKET_SIGNS),
)
