"""Which cells give cause to run the rules. This is all that sound text pays for.

`screen/` repeats these tests, compiled. It may name more cells than they do, and never fewer.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import repeat

from ghirbal.damage import (
    ligature_swap,
    short_page,
    spelling,
    turned_line,
    visual_order,
    word_gap,
    word_order,
)
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.characters import HARAKAT, one_of
from ghirbal.damage.codepage import ASCII, COMMON_PUNCTUATION
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import FAINT, SLIP, SURE, Sign, anchors, any_of

# Typists make some of the signs that extractors make. Such slips are cause only in a text whose lines are all
# as short as those of a page, or where they are this dense. That spares 96% of the sound documents that have
# one, and no PDF page in our test data loses a repair by it.
LONGEST_PRINTED_LINE = 160
CHARACTERS_A_SIGN = 200
FEWEST_FAINT = 3
# Where signs are that dense, the first comes soon.
_FIRST_SIGN = 2 * CHARACTERS_A_SIGN
_FIRST_LINES = 40
# So many characters hold the first words of nearly any cell.
_HEAD = 200


def reads_wrong(cell: str) -> bool:
    """The tests of a cell's words, which `screen/words.py` repeats."""
    may_be_turned = word_order.may_be_turned(cell)
    spelt = spell(cell if may_be_turned else cell[:_HEAD])
    if len(cell) > _HEAD and not may_be_turned and len(spelt.split(None, spelling.HEAD)) <= spelling.HEAD:
        spelt = spell(cell)
    head = spelt.split(None, spelling.HEAD)[: spelling.HEAD]
    reading = spelling.read_head(head, len(cell))
    odds = reading >> spelling.ODDS_SHIFT
    return bool(head) and (
        odds
        >= (visual_order.SUSPECT_SENTENCE if len(head) >= visual_order.A_SENTENCE else visual_order.SUSPECT)
        or reading & spelling.SWAP_MASK > 0
        or len(head[0]) >= word_gap.LONG_WORD
        or (odds >= spelling.GIVE_UP and spelling.is_gibberish(spelt))
        or ligature_swap.shows_sign(cell)
        or (may_be_turned and len(head) >= turned_line.FEWEST_WORDS and word_order.is_suspect(cell, spelt))
    )


class Gate:
    """The signs of some rules. One pattern for them all would be too slow to compile."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        signs = dict.fromkeys(sign for rule in rules if not rule.reads_words for sign in rule.signs)
        self._slips = [sign for sign in signs if sign.strength == SLIP]
        self._faint = [sign for sign in signs if sign.strength == FAINT]
        self._signs = [sign for sign in signs if sign.strength == SURE]
        common = set(ASCII + COMMON_PUNCTUATION + ARABIC + HARAKAT + "\r\n\t")
        self._unusual = re.compile(f"[^{one_of(common.difference(*(sign.anchor for sign in self._signs)))}]")
        self._alone = set("".join([sign.anchor for sign in self._signs if not (sign.before or sign.after)]))
        self._anchored_on = cache(self._signs_of)

    def _signs_of(self, anchor: str) -> list[Sign]:
        return [sign for sign in self._signs if anchor in sign.anchor]

    @cached_property
    def _anchors(self) -> re.Pattern[str]:
        return anchors(*self._signs)

    @cached_property
    def _slip(self) -> re.Pattern[str]:
        return any_of(*self._slips)

    @cached_property
    def _weak(self) -> list[re.Pattern[str]]:
        """Slips and faint signs. Each anchor is tried with a whole pattern, so common ones are apart."""
        by_anchor = defaultdict(list)
        for sign in (*self._slips, *self._faint):
            by_anchor[sign.anchor == " ", sign.anchor[0] in ARABIC].append(sign)
        return [any_of(*signs) for signs in by_anchor.values()]

    def shows_sign(self, text: str) -> bool:
        """Of the sure ones."""
        if not (first := self._unusual.search(text)):
            return False
        return first[0] in self._alone or any(
            sign.is_at(text, anchor.start())
            for anchor in self._anchors.finditer(text, first.start())
            for sign in self._anchored_on(anchor[0])
        )

    def _shows_weak_sign(self, text: str) -> bool:
        return any(map(re.Pattern.search, self._weak, repeat(text)))

    def _weak_signs_are_cause(self, texts: Sequence[str], numbers: Sequence[int]) -> bool:
        if len(texts) == 1:
            start, size, longest = texts[0][:_FIRST_SIGN], len(texts[0]) + 1, len(texts[0])
        else:
            sizes = list(map(len, texts))
            size, longest = sum(sizes) + len(sizes), max(sizes)
            start = "\n".join([text[:_FIRST_SIGN] for text in texts[:_FIRST_LINES]])[:_FIRST_SIGN]
        is_page, starts_so = longest <= LONGEST_PRINTED_LINE, self._shows_weak_sign(start)
        if not (starts_so or (is_page and size > len(start) + 1)):
            return False
        named = "\n".join([texts[number] for number in numbers if not texts[number].isascii()])
        slipped = (is_page or size < FEWEST_FAINT * CHARACTERS_A_SIGN) and self._slip.search(named)
        if is_page and slipped:
            return True
        weak = sum([len(pattern.findall(named)) for pattern in self._weak]) if starts_so else 0
        return weak * CHARACTERS_A_SIGN >= size and bool(weak >= FEWEST_FAINT or slipped)

    def suspects(self, texts: Sequence[str], numbers: Sequence[int]) -> list[int]:
        """Those of the numbered cells that the rules must see. `texts` are all the cells of a document."""
        suspects, weak = [], None
        for number in numbers:
            if not (text := texts[number]):
                continue
            if self.shows_sign(text) or (not text.isascii() and reads_wrong(text)):
                suspects.append(number)
            elif not text.isascii():
                weak = self._weak_signs_are_cause(texts, numbers) if weak is None else weak
                if weak and self._shows_weak_sign(text):
                    suspects.append(number)
        if not suspects and len(texts) > 1 and short_page.is_in_doubt(texts):
            return [number for number, text in enumerate(texts) if not text.isascii()]
        return suspects
