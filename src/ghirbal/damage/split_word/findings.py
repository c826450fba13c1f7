"""The findings of `split-word`."""

from ghirbal.damage.cell import Cell
from ghirbal.damage.finding import Finding, rewritten

NAME = "split-word"


def marks_moved(cell: Cell, line: str, evidence: str, detached: int = 0) -> tuple[Cell, list[Finding]]:
    return cell, rewritten(NAME, cell.text, line, evidence, {"detached_marks": detached})


def spaces_taken_out(cell: Cell, line: str, where: str) -> tuple[Cell, list[Finding]]:
    count = cell.text.count(" ") - line.count(" ")
    return cell, rewritten(NAME, cell.text, line, f"{count} spaces stand {where}.", {"split_words": count})
