"""`mojibake`: text decoded with the wrong code page.

Each pair of an encoding and a page in `pages.py` is a way to read a cell, and the best reading wins.
"""

from ghirbal.damage.cell import Cell, Support
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import cell_by_cell
from ghirbal.damage.mojibake import legacy, utf8
from ghirbal.damage.mojibake.reading import NAME, Reading, beyond_ascii
from ghirbal.damage.rule import Rule


def _best_reading(text: str, support: Support) -> Reading | None:
    best = utf8.read(text, support)
    # A few valid sequences of UTF-8 turn up by chance in a line of any other reading.
    explained = best and 2 * best.covered > beyond_ascii(text)
    if not explained and (other := legacy.read(text, support)):
        return other if not best or other.covered > best.covered else best
    return best


def find(cell: Cell) -> list[Finding]:
    best = _best_reading(cell.text, cell.support)
    if best and best.is_proven:
        cell.habits.add(best.how)
    return best.findings if best else []


def findings_in(text: str) -> list[Finding]:
    """Of a text that is judged as it stands. Each line speaks for itself, and places are within it."""
    readings = (_best_reading(line, {}) for line in text.split("\n") if not line.isascii())
    return [finding for reading in readings if reading for finding in reading.findings]


RULE = Rule(
    NAME,
    finds="Text that was decoded with the wrong encoding: UTF-8, Windows-1256, ISO-8859-6 or CP720 read as "
    "a Windows, ISO, Macintosh or DOS code page, or UTF-8 read as GBK. It may fill only part of a line, "
    "have happened several times, or have lost a byte on the way.",
    harm="The text is unreadable. If it was read as Windows-1256, it still passes for Arabic.",
    example="ظƒظ„ظ…ط© ط§ظ„ظ…ط±ظˆط±",
    leaves_alone="French, Russian, Chinese and other real text in those letters, box drawing and dividers. "
    "A few sequences that people type, such as `ط²ط³`, are only reported unless they decode to a word. So is "
    "text that has lost many bytes. Where one lost letter cannot be told, U+FFFD stands in its place.",
    find=cell_by_cell(find),
    signs=utf8.SIGNS + legacy.SIGNS,
    needs_sign=True,
)
