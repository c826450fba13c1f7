"""A hashed linear model of translated Arabic, which the kernel evaluates. `mt.linear` fits one."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import GhirbalError
from ghirbal.filter import kernel
from ghirbal.filter.counters import Counts
from ghirbal.filter.features import BITS, MIN_WORDS

FORMAT = 2
BUILTIN = Path(__file__).parents[1] / "data" / "scorer"
DESCRIPTION, WEIGHTS = "linear.json", "weights.int8"

# A fitted line is at the AraMix card's, so a column of these scores needs no threshold of its own.
THRESHOLD = 0.1

# Chosen by cross-validation. At 80, 8 points fewer of short translations are caught, and no more long ones.
SHORT_TEXT = 40
# Format 1 did not store that number.
_FORMAT_1 = {"short_text": 80}
STEEPNESS = 8  # Only spreads the scores between 0 and 1.
# Far beyond any fitted number, and far from overflow.
_LARGEST = 1e30
_NUMBERS = ("scale", "bias", "line", "threshold", "short_text")


@dataclass(frozen=True, eq=False)
class LinearScorer:
    """A text's margin is `scale` times its mean weight, plus `bias`: 0 for a typical native text."""

    weights: np.ndarray = field(repr=False)
    scale: float
    bias: float
    line: float  # The margin that scores `THRESHOLD`.
    threshold: float = THRESHOLD
    name: str = "linear"
    short_text: float = SHORT_TEXT  # See `trust`.
    heavy: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.weights.shape != (1 << BITS,) or self.weights.dtype != np.int8:
            raise ValueError(f"expected {1 << BITS:,} one-byte weights, not {self.weights.size:,}")
        if not all(abs(number) < _LARGEST for number in self._numbers().values()) or self.short_text <= 0:
            raise ValueError("a number is out of range")

    @staticmethod
    @cache
    def builtin() -> "LinearScorer":
        return replace(LinearScorer.load(BUILTIN), name="builtin")

    @classmethod
    def load(cls, folder: str | Path) -> "LinearScorer":
        try:
            stored = json.loads(_read(folder, DESCRIPTION))
            if stored["format"] not in (1, FORMAT):
                raise ValueError(
                    f"its format is {stored['format']!r:.40}, and this version reads 1 and {FORMAT}"
                )
            stored |= _FORMAT_1 if stored["format"] == 1 else {}
            weights = np.frombuffer(_read(folder, WEIGHTS), np.int8)
            numbers = {key: float(stored[key]) for key in _NUMBERS}
            return cls(weights, **numbers, name=Path(folder).resolve().name)
        except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            cause = f"{DESCRIPTION} has no {error}" if isinstance(error, KeyError) else error
            raise GhirbalError(
                f"{folder} is not a usable scorer: {cause}. Make one with `ghirbal mt train`."
            ) from error

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, WEIGHTS).write_bytes(self.weights.tobytes())
        Path(folder, DESCRIPTION).write_text(
            json.dumps({"format": FORMAT} | self._numbers(), indent=2) + "\n"
        )

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.weights.tobytes() + repr(self._numbers()).encode()).hexdigest()[:16]

    def score(self, texts: pa.Array) -> np.ndarray:
        return self.from_margins(self.margins(kernel.count(arrays.utf8(texts), weights=self.weights)))

    def from_margins(self, margins: np.ndarray) -> np.ndarray:
        odds = np.exp(np.minimum(STEEPNESS * (margins - self.line), 50)) * THRESHOLD / (1 - THRESHOLD)
        return odds / (1 + odds)

    def margins(self, counts: Counts | dict[str, np.ndarray]) -> np.ndarray:
        """From a pass of the kernel with these weights. NaN where there is too little to judge."""
        margins = self.scale * counts["weight"] / np.maximum(counts["features"], 1) + self.bias
        return np.where(counts["arabic_words"] >= MIN_WORDS, margins * self.trust(counts), np.nan)

    def trust(self, counts: Counts | dict[str, np.ndarray]) -> np.ndarray:
        """What a margin is multiplied by. Short texts vary more by chance, and are drawn toward native."""
        return np.sqrt(counts["feature_tokens"] / (counts["feature_tokens"] + self.short_text))

    def _numbers(self) -> dict[str, float]:
        return {name: float(getattr(self, name)) for name in _NUMBERS}


def _read(folder: str | Path, name: str) -> bytes:
    """Neither file is larger than the weights. A pipe or a device might never end."""
    path = Path(folder, name)
    if not path.is_file():
        raise ValueError(f"it has no file {name}")
    with path.open("rb") as file:
        data = file.read((1 << BITS) + 1)
    if len(data) > 1 << BITS:
        raise ValueError(f"{name} is larger than {1 << BITS:,} bytes")
    return data
