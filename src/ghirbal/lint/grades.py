"""Grade a fix: safe where the text is plainly a message or prose, and otherwise unsafe, with the reason.

The rules prove what a text should have been. They cannot know whether something depends on it as it is: a
lookup, a pattern, a test, an example, a renderer that draws only glyph forms. That is judged here, from the
role that the syntax gives the passage and from the rest of its file.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ghirbal.damage import Finding
from ghirbal.damage.finding import apply
from ghirbal.lint.passages import TAG, TEXT, Passage, Role, Syntax

_ARABIC = "\u0600-\u06ff\u0750-\u077f\u08a0-\u08ff\ufb50-\ufdff\ufe70-\ufefc"
_ARABIC_WORD = re.compile(f"[{_ARABIC}]{{2,}}")
_OTHER_WORD = re.compile(rf"[^\W\d_{_ARABIC}]{{2,}}")
_TOKEN = re.compile(f"[{_ARABIC}]+|[A-Za-z]+|[0-9]+")
_NOT_WORDS = re.compile(rf"{TAG}|\]\([^)\s]*+|https?://\S++|&\w++;")
_PATTERN = re.compile(r"\S\|\S|\(\?|\\[bdswBDSW]|\A\^|\$\Z|[.\])][*+]|\[[^\]\s\[]-")
_CONTROL = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_QUOTED_WORD = re.compile(r"""[«"'“]([^\s«»"'“”]++)[»"'”]""")
_CODE_SPAN = re.compile(r"`[^`]*+`")
# How people who handle this damage speak of it.
_SUBJECT = re.compile(
    r"reshap|get_display|python.bidi|fribidi|presentation.form|mojibake|ftfy|nfk[cd]|U\+F[B-E][0-9A-F]{2}",
    re.IGNORECASE,
)
_FOR_DISPLAY = {"shaped", "visual-order"}

# Fewer words are a name, a label or an entry of a table as often as they are prose.
_SENTENCE = 3
# A page in Arabic and English side by side has a little under half of its letters in Arabic.
_LEAST_ARABIC = 1 / 3
# Accidents touch some strings of a file. What holds for nearly all of so many is by design.
_MANY, _NEARLY_ALL = 20, 0.8
# Enough to know a share to within a few hundredths.
_SAMPLE_LINES = 1000

_PROGRAM = "it is not plainly a message or prose, and a program may depend on it"
_EXAMPLE = "it may be an example, set off as code or quoted in a text of another language"
_ON_PURPOSE = "the file seems to be about such damage, and may hold it on purpose"
_TWIN = "its repair stands in the file too, so the two may differ on purpose"
_PRE_SHAPED = "the whole file is stored ready to draw, as some games and PDF libraries need it"
_DIRECTION = "a translator may have set these controls for a screen that runs left to right"
_BY_HAND = "a translator may have placed its Latin words or numbers by hand, which no rule can undo exactly"
_ESCAPES = "whatever reads the text may decode its escapes"


class Reading(NamedTuple):
    """A passage, its text with the syntax's escapes decoded, and the findings in that text."""

    passage: Passage
    value: str
    findings: Sequence[Finding]

    @property
    def repaired(self) -> str:
        edits = {
            (found.start, found.end, found.repair) for found in self.findings if found.repair is not None
        }
        return apply(self.value, sorted(edits))


def _is_arabic(texts: Iterable[str]) -> bool:
    arabic = other = 0
    for text in texts:
        words = _NOT_WORDS.sub(" ", text)
        arabic += sum(map(len, _ARABIC_WORD.findall(words)))
        other += sum(map(len, _OTHER_WORD.findall(words)))
    return arabic >= _LEAST_ARABIC * (arabic + other)


def _words(text: str) -> int:
    return len(_ARABIC_WORD.findall(text))


def _moves_runs(stored: str, repaired: str) -> bool:
    """Whether the same words, some of them Latin or numbers, come in another order."""
    before, after = _TOKEN.findall(stored), _TOKEN.findall(repaired)
    return before != after and sorted(before) == sorted(after) and any(map(str.isascii, before))


class Grader:
    """Grades the fixes of one file. What it needs to know of the whole file is worked out on first use."""

    def __init__(self, text: str, syntax: Syntax, readings: Sequence[Reading], *, locale: bool) -> None:
        self.text = text
        self.syntax = syntax
        self.readings = readings
        self.locale = locale
        # A program's comments quote a word to speak of its spelling. A document quotes names and speech.
        self._quotations = [_CODE_SPAN] if syntax.document else [_CODE_SPAN, _QUOTED_WORD]

    def doubt(self, reading: Reading, *, unescapes: bool) -> str | None:
        """Why a fix of this passage is unsafe, or None where it is safe."""
        role = reading.passage.role
        if role is Role.CODE or (role is Role.CONSTANT and reading.value in self._operands):
            return _PROGRAM
        if self.syntax.document and role is Role.MESSAGE:
            return None  # Subtitles are only ever read by people.
        if unescapes and role is not Role.PROSE:
            return _ESCAPES
        if (self.locale or not self.syntax.document) and self._pre_shaped:
            return _PRE_SHAPED
        repaired = reading.repaired
        if role is not Role.PROSE and _PATTERN.search(repaired):
            return _PROGRAM
        if role is not Role.PROSE and _CONTROL.findall(reading.value) != _CONTROL.findall(repaired):
            return _DIRECTION
        if self.locale and _moves_runs(reading.value, repaired):
            return _BY_HAND
        if self.locale and (role is not Role.PROSE or self.syntax is TEXT):
            # Stop words and lexicons are filed by language too.
            return _PROGRAM if role is not Role.MESSAGE and self._lexicon else None
        if role is Role.CONSTANT or (role is Role.FIELD and _words(repaired) < _SENTENCE):
            return _PROGRAM
        if role is Role.PROSE and (doubt := self._doubt_of_prose(reading, repaired)):
            return doubt
        if self._has_twin(reading, repaired):
            return _TWIN
        return _ON_PURPOSE if self._about_damage else None

    def _doubt_of_prose(self, reading: Reading, repaired: str) -> str | None:
        """Prose in the file's own language is damaged by accident. What it quotes may not be."""
        if any(quoted.findall(reading.value) != quoted.findall(repaired) for quoted in self._quotations):
            return _EXAMPLE
        if not (self._arabic_prose and _is_arabic([repaired])):
            return _EXAMPLE
        # A few words are prose in a document of sentences, but not in a comment or in a list of words.
        if _words(repaired) < _SENTENCE and (not self.syntax.document or self._word_list):
            return _PROGRAM
        return None

    def _has_twin(self, reading: Reading, repaired: str) -> bool:
        """Whether the right spelling stands near the wrong one, as in a table of examples.

        A long text repeats its own sentences, so in plain text only a twin on the same line counts.
        """
        before, after = (_ARABIC_WORD.findall(text) for text in (reading.value, repaired))
        mended = set(Counter(after) - Counter(before))
        # A page from a PDF may hold a word both ways by accident, so there each repaired word needs a twin.
        twinned = mended <= set(before) if self.syntax.document else not mended.isdisjoint(before)
        if mended and twinned:
            return True
        twins = self._sound.get(repaired.strip(), ())
        if self.syntax is not TEXT:
            return bool(twins)
        return self._line_of(reading) in twins

    def _line_of(self, reading: Reading) -> int:
        return bisect_left(self._line_ends, reading.passage.start)

    @cached_property
    def _operands(self) -> set[str]:
        """The strings that the program works with. A constant may have to stay equal to one."""
        return {one.value for one in self.readings if one.passage.role is Role.CODE}

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.start() for end in re.finditer("[\r\n]", self.text)]

    @cached_property
    def _sound(self) -> dict[str, set[int]]:
        """The text of each passage that has no finding, with the lines that it stands on."""
        lines: dict[str, set[int]] = {}
        for reading in self.readings:
            if not reading.findings:
                lines.setdefault(reading.value.strip(), set()).add(self._line_of(reading))
        return lines

    @cached_property
    def _prose(self) -> list[str]:
        """A sample of the file's prose as it should read, with the lines in ASCII that no rule has seen."""
        lines = [passage for passage in self.syntax.passages(self.text) if passage.role is Role.PROSE]
        read = {one.passage.start: one for one in self.readings}
        return [
            read[line.start].repaired if line.start in read else self.text[line.start : line.end]
            for line in lines[:: len(lines) // _SAMPLE_LINES + 1]
        ]

    @cached_property
    def _arabic_prose(self) -> bool:
        return _is_arabic(self._prose)

    @cached_property
    def _word_list(self) -> bool:
        counts = [count for count in map(_words, self._prose) if count]
        return len(counts) >= _SENTENCE and sum(counts) < _SENTENCE * len(counts)

    @cached_property
    def _about_damage(self) -> bool:
        return bool(_SUBJECT.search(self.text))

    def _nearly_all(self, holds: Callable[[Reading], bool]) -> bool:
        arabic = [one for one in self.readings if not one.passage.key and _ARABIC_WORD.search(one.value)]
        return sum(map(holds, arabic)) >= max(_MANY, _NEARLY_ALL * len(arabic))

    @cached_property
    def _pre_shaped(self) -> bool:
        return self._nearly_all(lambda one: any(found.rule in _FOR_DISPLAY for found in one.findings))

    @cached_property
    def _lexicon(self) -> bool:
        return self._nearly_all(lambda one: _words(one.value) == 1)
