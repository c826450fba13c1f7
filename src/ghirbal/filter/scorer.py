"""The one interface behind which every translation classifier sits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa


class Scorer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """Changes with the weights, so that a resumed run never mixes two models."""

    @property
    def threshold(self) -> float:
        """A score of this or more counts as translated."""

    @property
    def heavy(self) -> bool:
        """Whether it is a neural model, which takes a GPU or every core for itself."""

    def score(self, texts: pa.Array) -> np.ndarray:
        """One float64 in 0..1 a text, or NaN where the scorer abstains. Thread-safe."""
