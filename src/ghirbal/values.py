"""`scan` and `repair` as a program calls them: on the values of a column, some of which may be missing."""

import sys
from collections.abc import Callable
from typing import TypeVar

from ghirbal.damage.engine import Mended, mend
from ghirbal.damage.finding import Finding

Value = TypeVar("Value")

# Reading so many characters without the screen takes about as long as importing it, with Numba and Arrow.
_CHARACTERS_UNSCREENED = 5_000_000


class _Mender:
    """`damage.mend`, which takes the screen's help once a program has given it enough text to pay for it."""

    def __init__(self) -> None:
        self._characters = 0
        self._screened: Callable[[str], Mended] | None = None

    def mend(self, text: str) -> Mended:
        if self._screened is None:
            self._characters += len(text)
            if self._characters < _CHARACTERS_UNSCREENED:
                return mend(text)
            from ghirbal import screen

            self._screened = screen.mend
        return self._screened(text)


_MENDER = _Mender()


def _is_missing(value: object) -> bool:
    """Whether it is None, NaN or `pandas.NA`. Only a program that has imported pandas can hold the last."""
    return (
        value is None
        or value is getattr(sys.modules.get("pandas"), "NA", None)
        or (isinstance(value, float) and value != value)
    )


def _refuse_unless_missing(value: object, function: str) -> None:
    if not _is_missing(value):
        raise TypeError(
            f"{function} takes one str or a missing value, not {type(value).__name__}. "
            f"Decode bytes first, and for a column use column.map(ghirbal.{function})."
        )


def scan(text: object) -> list[Finding]:
    """What is damaged in `text`, in order of position. A missing value has no findings."""
    if isinstance(text, str):
        return _MENDER.mend(text)[1]
    _refuse_unless_missing(text, "scan")
    return []


def repair(text: Value) -> Value:
    """`text` with its damage undone. The same string if it has none, and a missing value stays as it is."""
    if isinstance(text, str):
        return _MENDER.mend(text)[0]  # type: ignore[return-value]  # `Value` is str here.
    _refuse_unless_missing(text, "repair")
    return text
