"""Deal vowel marks out to letters, in their stored order, as the model of vowels finds likeliest.

The loops are written so that Numba can compile them. A mark is one number: see `stored`.
"""

from array import array
from collections.abc import Sequence

from ghirbal.damage import light_marks, vowels
from ghirbal.damage.tables import NAT
from ghirbal.damage.vowels import BIT_OF, FATHATAN, LOOPS, SHADDA, Table, cost_of_set
from ghirbal.kernels.tiered import loop

# The parts of a mark's number: its bit in a set, the spaces beside it, and how many letters come before it.
_KINDS = len(vowels.MARKS)
_SET = (1 << _KINDS) - 1
_SPACE_BEFORE, _SPACE_AFTER, _LETTERS_SHIFT = _SET + 1, 2 * (_SET + 1), _KINDS + 2
A_LETTER = 1 << _LETTERS_SHIFT
_TANWIN = vowels.set_of(vowels.MARKS[:3])
# A letter may carry one of these as well as a vowel, so they are dealt from a pack of their own.
_SECOND_MARKS = SHADDA | BIT_OF["\N{ARABIC LETTER SUPERSCRIPT ALEF}"]

# What it costs for a mark to belong to a letter that it does not touch, to have been stored on the side that
# is not the habit of its line, and to have passed a letter. Lower prices moved the marks that writers place
# in their own way.
_ACROSS_A_SPACE, _AGAINST_THE_HABIT, _PAST_A_LETTER = NAT // 2, 4 * NAT, 6 * NAT
# Even vocalised text leaves some letters bare.
_BARE = 5 * NAT
_NEVER = 1 << 30
# In letters. No mark is stored further from its own.
_REACH = 2

# A path is four numbers: the marks of each pack that it has dealt, its cost, and the path before it.
_PATH = 4
_FIRSTS, _SECONDS, _COST, _BEFORE = range(_PATH)
# Only a heap of marks on one letter gives more.
_PATHS_A_LETTER = 16
# The first numbers of the work hold the cost of each set for the letter in hand, and which letter that is.
_PATHS_START = 2 * (_SET + 1)


def stored(mark: str, space_before: bool, space_after: bool) -> int:
    """A mark as the loops take it. Add `A_LETTER` for each letter that comes before it."""
    return BIT_OF[mark] | _SPACE_BEFORE * space_before | _SPACE_AFTER * space_after


@loop
def _move_cost(mark: int, letter: int, marks_first: bool) -> int:
    """What it costs for a mark to belong to a letter."""
    letters, space_before, space_after = (
        mark >> _LETTERS_SHIFT,
        mark & _SPACE_BEFORE > 0,
        mark & _SPACE_AFTER > 0,
    )
    if letter < letters:
        cost = _ACROSS_A_SPACE if space_before else _AGAINST_THE_HABIT * marks_first
        # A mark that starts a word is its first letter's, unless it can only end one.
        cost += _AGAINST_THE_HABIT * (space_before and not space_after and not mark & _TANWIN)
        passed = letters - 1 - letter
    else:
        cost = _ACROSS_A_SPACE * space_after
        cost += _AGAINST_THE_HABIT * (not marks_first and (space_after or not space_before))
        passed = letter - letters
    return cost + _PAST_A_LETTER * passed if passed < _REACH else _NEVER


@loop
def _take(pack: "array[int]", done: int, count: int, letter: int, marks_first: bool) -> tuple[int, int]:
    """What it costs for a letter to take so many of the next marks, and their set."""
    if done + count > len(pack):
        return _NEVER, 0
    if count == 0:
        return 0 if done == len(pack) or letter <= pack[done] >> _LETTERS_SHIFT else _NEVER, 0
    cost = _move_cost(pack[done], letter, marks_first)
    if count == 1:
        return cost, pack[done] & _SET
    # A mark from another line must go somewhere, and should not push the rest off their letters.
    is_near = pack[done + 1] >> _LETTERS_SHIFT <= letter + 1
    return cost + _PAST_A_LETTER if is_near else _NEVER, (pack[done] | pack[done + 1]) & _SET


@loop
def _marks_cost(table: Table, key: bytes, at: int, marks: int, vocalised: bool, room: memoryview) -> int:
    if not marks:
        return min(cost_of_set(table, key, at, 0, room), _BARE) if vocalised else 0
    return cost_of_set(table, key, at, marks, room) + _BARE * (vocalised and marks == SHADDA)


@loop
def _given_cost(given: "array[int]", letter: int, marks: int) -> int:
    """The vowel of a shadda comes with it."""
    if marks & SHADDA and not marks & FATHATAN:
        marks = SHADDA
    cost = 0
    for number in range(_KINDS):
        if marks >> number & 1:
            cost += given[letter * _KINDS + number]
    return cost


@loop
def _keep(work: "array[int]", start: int, end: int, path: tuple[int, int, int, int]) -> int:
    """Add a path to those from `start` to `end`, unless one does as much for less. Returns the new end."""
    at = start
    while at < end and (work[at + _FIRSTS] != path[_FIRSTS] or work[at + _SECONDS] != path[_SECONDS]):
        at += _PATH
    if at < start + _PATH * _PATHS_A_LETTER and (at == end or path[_COST] < work[at + _COST]):
        work[at + _FIRSTS], work[at + _SECONDS], work[at + _COST], work[at + _BEFORE] = path
        return max(end, at + _PATH)
    return end


@loop
def deal_packs(
    table: Table,
    key: bytes,
    words: "array[int]",
    firsts: "array[int]",
    seconds: "array[int]",
    marks_first: bool,
    given: "array[int]",
    work: "array[int]",
    room: memoryview,
) -> int:
    """The Viterbi algorithm. Returns the place in `work` of the path that deals every mark, or 0.

    `words` holds the start and end of each word in `key`, and whether it is vocalised. `given` is empty, or
    holds the cost of each of `vowels.MARKS` on each letter.
    """
    start, end = _PATHS_START, _PATHS_START + _PATH
    for number in range(0, len(words), 3):
        word, vocalised = key[words[number] : words[number + 1]], words[number + 2] > 0
        for at in range(len(word)):
            letter, new_end = words[number] + at, end
            for path in range(start, end, _PATH):
                first, second = work[path + _FIRSTS], work[path + _SECONDS]
                for count in range(3):
                    price, one = _take(firsts, first, count, letter, marks_first)
                    for more in range(3 if price < _NEVER else 0):
                        extra, other = _take(seconds, second, more, letter, marks_first)
                        if extra >= _NEVER:
                            continue
                        known = 2 * (one | other)
                        if work[known] != letter + 1:
                            work[known] = letter + 1
                            work[known + 1] = (
                                _given_cost(given, letter, one | other)
                                if len(given)
                                else _marks_cost(table, word, at, one | other, vocalised, room)
                            )
                        cost = work[path + _COST] + price + extra + work[known + 1]
                        new_end = _keep(work, end, new_end, (first + count, second + more, cost, path))
            start, end = end, new_end
    for path in range(start, end, _PATH):
        if work[path + _FIRSTS] == len(firsts) and work[path + _SECONDS] == len(seconds):
            return path
    return 0


_NUMBERS = array("q")
LOOPS.add(deal_packs, _NUMBERS, _NUMBERS, _NUMBERS, False, _NUMBERS, _NUMBERS, vowels.room_for(b""))


def light_costs(key: bytes, words: Sequence[int], marks: Sequence[int]) -> "array[int]":
    """What the marks of a phrase that has few cost on the letters within their reach."""
    costs = array("q", [0]) * (len(key) * _KINDS)
    for mark in marks:
        letters, number = mark >> _LETTERS_SHIFT, (mark & _SET).bit_length() - 1
        for start, end in zip(words[::3], words[1::3], strict=True):
            for letter in range(max(start, letters - _REACH), min(end, letters + _REACH)):
                cost = light_marks.cost(key[start:end], letter - start, vowels.MARKS[number])
                costs[letter * _KINDS + number] = cost
    return costs


class Deal:
    """The likeliest letter for each mark of a phrase."""

    def __init__(
        self, key: bytes, words: Sequence[int], marks: Sequence[int], marks_first: bool, given: "array[int]"
    ) -> None:
        self._marks, self._letters = marks, len(key)
        firsts = array("q", [mark for mark in marks if not mark & _SECOND_MARKS])
        seconds = array("q", [mark for mark in marks if mark & _SECOND_MARKS])
        # Compiled code checks no bounds, so there is room for as many paths as `_keep` allows.
        self._work = array("q", [0]) * (_PATHS_START + _PATH * (1 + _PATHS_A_LETTER * len(key)))
        room = vowels.room_for(key)
        self._path = LOOPS.deal_packs(
            key, array("q", words), firsts, seconds, marks_first, given, self._work, room
        )
        #: None if there are too many marks for the letters.
        self.cost = self._work[self._path + _COST] if self._path else None

    def letters(self) -> list[int]:
        """The place of each mark's letter."""
        work, path = self._work, self._path
        firsts: list[int] = []
        seconds: list[int] = []
        for letter in reversed(range(self._letters)):
            before = work[path + _BEFORE]
            firsts += [letter] * (work[path + _FIRSTS] - work[before + _FIRSTS])
            seconds += [letter] * (work[path + _SECONDS] - work[before + _SECONDS])
            path = before
        return [(seconds if mark & _SECOND_MARKS else firsts).pop() for mark in self._marks]
