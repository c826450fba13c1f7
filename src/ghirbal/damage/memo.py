"""Remember what a function said of a word. Text repeats its words, so this is most of the rules' speed."""

from collections.abc import Callable, Sized
from typing import TypeVar

Word = TypeVar("Word", bound=Sized)
Answer = TypeVar("Answer")

# Together these keep one memory under about 50 MB.
_MOST_WORDS = 200_000
_LONGEST = 48


class _Memory(dict[Word, Answer]):
    def __init__(self, function: Callable[[Word], Answer]) -> None:
        self._function = function

    def __missing__(self, word: Word) -> Answer:
        answer = self._function(word)
        if len(word) <= _LONGEST:
            if len(self) >= _MOST_WORDS:
                self.clear()
            self[word] = answer
        return answer


def remembered(function: Callable[[Word], Answer]) -> Callable[[Word], Answer]:
    """Like `lru_cache`, but twice as fast, and it never holds on to a long text."""
    return _Memory(function).__getitem__
