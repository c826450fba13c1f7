"""Plain text for the terminal. It has no markup, so nothing that a corpus holds can be taken for some."""

from collections.abc import Collection, Iterable, Sequence

from ghirbal.report.visible import visible


def table(rows: Iterable[Sequence[object]], right: Collection[int] = (), indent: str = "") -> str:
    """Aligned columns. Arabic belongs in the last one, where its direction cannot move its neighbours."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else visible(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(
            cell.rjust(width) if index in right else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in cells
    )
    return "\n".join(indent + line.rstrip() for line in lines)


def percent(part: float, whole: float = 1) -> str:
    """Never 0% of something that was seen, and never 100% of less than all."""
    share = 100 * part / whole if whole else 0
    return "<0.01%" if 0 < share < 0.005 else ">99.99%" if 99.995 <= share < 100 else f"{share:.2f}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def size(number: int) -> str:
    """Bytes, in units of a thousand."""
    power = min((len(str(number)) - 1) // 3, 4)
    return f"{number / 1000**power:,.1f} {'kMGT'[power - 1]}B" if power else f"{number} B"
