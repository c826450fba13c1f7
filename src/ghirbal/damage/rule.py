"""What a damage rule is. The engine runs these records, and help, reports and docs are rendered from them."""

from collections.abc import Callable
from typing import NamedTuple

from ghirbal.damage.cell import Cell
from ghirbal.damage.finding import Finding
from ghirbal.damage.signs import Sign


class Rule(NamedTuple):
    name: str
    finds: str
    harm: str
    #: Damaged text that the rule finds. `repair(example)` shows what it does about it.
    example: str
    leaves_alone: str
    #: The rule's findings in order of position: either all with a repair, or all without.
    find: Callable[[Cell], list[Finding]]
    #: Unless its document supports the rule, a cell in which it finds anything shows one of these.
    signs: tuple[Sign, ...] = ()
    #: Whether the words alone can give the fault away. Then the rule sees every cell that is not ASCII,
    #: and `screen/words.py` must repeat its first test.
    reads_words: bool = False
    #: A notice is not damage: it is never repaired and never counted, and no later rule sees its cell.
    notice: bool = False
