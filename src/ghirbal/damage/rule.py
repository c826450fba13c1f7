"""What a damage rule is. The engine runs these records, and help, reports and docs are rendered from them."""

from collections.abc import Callable
from typing import NamedTuple

from ghirbal.damage.document import Document
from ghirbal.damage.habit import Found
from ghirbal.damage.signs import Sign


class Rule(NamedTuple):
    name: str
    finds: str
    harm: str
    #: Damaged text that the rule finds. `repair(example)` shows what it does about it.
    example: str
    leaves_alone: str
    #: Each cell in which the rule finds something, with the findings in order of position.
    find: Callable[[Document], Found]
    #: A cell that shows one of these is a suspect. No rule sees a text that has no suspect.
    signs: tuple[Sign, ...] = ()
    #: Whether its signs start with common letters, and so are left to `gate.reads_wrong`.
    reads_words: bool = False
    #: Whether it finds nothing in a text that shows none of its own signs, whatever else is wrong there.
    needs_sign: bool = False
    #: A notice is not damage: it is never repaired and never counted, and no later rule sees its cell.
    notice: bool = False
