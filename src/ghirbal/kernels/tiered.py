"""Loops that Python interprets at first, and that are compiled once they have been called enough.

Numba takes a third of a second to import, which `lint` and `repair(text)` must not wait for. So this module
imports nothing heavy, and a loop is a plain function that keeps to what Numba can compile without allocating.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Tables = TypeVar("Tables", bound=tuple[Any, ...])

# Interpreting so many letters takes about as long as importing Numba does.
_LETTERS_INTERPRETED = 150_000

#: The functions that `loop` has marked, until the compiler is told of them.
LOOPS: list[Callable[..., Any]] = []


def loop(function: Function) -> Function:
    """Mark a function that compiled loops may call. Python calls it as it is."""
    LOOPS.append(function)
    return function


class Tiered(Generic[Tables]):
    """Each loop becomes a method. It is given the tables, and then a key and the caller's other arguments."""

    def __init__(self, tables: Callable[[], Tables], letters: int = _LETTERS_INTERPRETED) -> None:
        """`tables` gives named tuples of memoryviews. Keys of so many `letters` in all are interpreted."""
        self._tables, self._most_letters = tables, letters
        self._loops: dict[Callable[..., int], tuple[Any, ...]] = {}
        self.reset()

    def add(self, function: Callable[..., int], *examples: Any) -> None:
        """`examples` have the types of the arguments that follow the key."""
        self._loops[function] = (b"", *examples)
        self.reset()

    def reset(self) -> None:
        """Go back to interpreting, and ask for the tables again."""
        self._letters, self._is_compiled = 0, False
        for function in self._loops:
            setattr(self, function.__name__, partial(self._interpret, function))

    def compile(self) -> None:
        if not self._is_compiled:
            from ghirbal.kernels.compiled_loops import bound

            for function, examples in self._loops.items():
                setattr(self, function.__name__, bound(function, self._tables(), examples))
            self._is_compiled = True

    def _interpret(self, function: Callable[..., int], key: bytes, *others: Any) -> int:
        self._letters += len(key)
        if self._letters <= self._most_letters:
            return function(self._tables(), key, *others)
        self.compile()
        return int(getattr(self, function.__name__)(key, *others))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., int]: ...
