"""The record that a filter rule is. Settings, `explain`, the reports and the manual are made from these."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ghirbal.errors import GhirbalError

if TYPE_CHECKING:
    import numpy as np

# One array for each signal, with one value a row. NaN stands for no value.
Signals = dict[str, "np.ndarray"]

# These names become columns, settings and keys of reports.
_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")


def _require_name(kind: str, name: object) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise GhirbalError(f"{name!r} cannot name a {kind}. Use lower-case letters, digits and underscores.")


MOST_CLUES = 8  # Enough to tell what kind of page it is.


class Clue(NamedTuple):
    """Something in a document that counted against it."""

    text: str  # As the document writes it.
    gloss: str  # In English.
    times: int


@dataclass(frozen=True)
class Check:
    """A signal and its threshold. A row fails at the threshold or above, or under it if `drops_below`."""

    signal: str
    threshold: float
    _: KW_ONLY
    drops_below: bool = False
    label: str = ""  # The signal in a few words, for reports.
    setting: str = ""  # The name under which `--set` moves the threshold.
    about: str = ""  # The signal in a few sentences, for the manual.
    axis: float = 0  # The top of a sensible axis to draw the signal on.
    most: float = math.inf  # The highest threshold that makes sense.
    whole: bool = False  # Whether the signal is a count.
    requires: str = ""  # A setting that must be true for the check to be made.

    def __post_init__(self) -> None:
        _require_name("signal", self.signal)
        object.__setattr__(self, "label", self.label or self.signal.replace("_", " "))
        object.__setattr__(self, "setting", self.setting or f"{self.signal}_threshold")
        _require_name("setting", self.setting)
        if not isinstance(self.threshold, int | float) or not 0 <= self.threshold < math.inf:
            raise GhirbalError(f"{self.setting} must be a number of 0 or more, not {self.threshold!r}.")


@dataclass(frozen=True, eq=False)
class Rule:
    """A reason to drop a document: a row that fails one of the `checks` gets the `decision`.

    `measure` takes an Arrow record batch, with the repaired text as `text` and each of `columns`. It returns
    one value a row, or a dict of such arrays by signal. A rule without checks drops the rows for which its
    measure is true.
    """

    decision: str
    meaning: str
    measure: Callable[[Any], Any] | None = field(
        repr=False
    )  # None: `Assessment.overruled` gives the decision.
    checks: Sequence[Check] = ()
    _: KW_ONLY
    columns: Sequence[str] = ()
    # With "counts", `measure` takes `Documents`, which has the kernel's counts, and returns `Signals`.
    reads: Literal["batch", "counts"] = "batch"
    fails_on: Literal["any", "all"] = "any"  # How many of the checks a row must fail.
    rescues: str = ""  # The rule keeps those rows of this other decision that fail none of its checks.
    requires: str = ""  # A setting that must be true for the rule to apply.
    # From `Documents` and a row to what lies behind its decision, the weightiest first.
    clues: Callable[[Any, int], list[Clue]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        _require_name("decision", self.decision)
        if not isinstance(self.meaning, str) or not (self.measure is None or callable(self.measure)):
            raise GhirbalError(f"Write the rule as Rule({self.decision!r}, MEANING, FUNCTION).")
        checks = (self.checks,) if isinstance(self.checks, Check) else tuple(self.checks)
        if not all(isinstance(check, Check) for check in checks):
            raise GhirbalError(f"The checks of the rule {self.decision} must each be a ghirbal.Check.")
        if self.fails_on not in ("any", "all"):
            raise GhirbalError(f'fails_on must be "any" or "all", not {self.fails_on!r}.')
        if self.measure and not checks and self.reads == "batch":
            checks = (Check(self.decision, 1),)
        object.__setattr__(self, "checks", checks)
        object.__setattr__(
            self, "columns", (self.columns,) if isinstance(self.columns, str) else (*self.columns,)
        )
