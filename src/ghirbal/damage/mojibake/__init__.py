"""`mojibake`: text decoded with the wrong code page.

Each pair of an encoding and a page in `pages.py` is a way to read a cell, and the best reading wins.
"""

from ghirbal.damage.cell import Cell
from ghirbal.damage.finding import Finding
from ghirbal.damage.mojibake import legacy, utf8
from ghirbal.damage.mojibake.reading import NAME, beyond_ascii
from ghirbal.damage.rule import Rule


def find(cell: Cell) -> list[Finding]:
    best = utf8.read(cell.text, cell.support)
    # A few valid sequences of UTF-8 turn up by chance in a line of any other reading.
    explained = best and 2 * best.covered > beyond_ascii(cell.text)
    if not explained and (other := legacy.read(cell.text, cell.support)):
        best = other if not best or other.covered > best.covered else best
    if best and best.is_proven:
        cell.habits.add(best.how)
    return best.findings if best else []


RULE = Rule(
    NAME,
    finds="Text decoded with the wrong code page: UTF-8, Windows-1256, ISO-8859-6 or CP720 read as a "
    "Windows, ISO, Macintosh or DOS page, and UTF-8 read as GBK. In spans, stacked, and with a byte lost "
    "to `?`, U+FFFD or the tidying of white space.",
    harm="The text is unreadable, and through Windows-1256 it still passes for Arabic.",
    example="ظƒظ„ظ…ط© ط§ظ„ظ…ط±ظˆط±",
    leaves_alone="French, Russian, Chinese and other real text in those letters, box drawing and dividers. "
    "A few sequences that people type, such as `ط²ط³`, are only reported unless they decode to a word. So is "
    "text that has lost many bytes. Where one lost letter cannot be told, U+FFFD stands in its place.",
    find=find,
    signs=utf8.SIGNS + legacy.SIGNS,
)
