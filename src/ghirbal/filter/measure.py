"""Calls a rule's measure. A user's function may return or raise anything, so its answer is checked here."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import GhirbalError
from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Rule, Signals


def measure(rule: Rule, documents: Documents) -> Signals:
    if rule.measure is None:
        return {}
    if rule.reads == "counts":
        return rule.measure(documents)
    if not documents.size:
        return {check.signal: np.empty(0) for check in rule.checks}
    batch = documents.batch(rule.columns)
    try:
        values = rule.measure(batch)
    except Exception as error:
        hint = " Name each column that it reads in `columns`." * isinstance(error, KeyError)
        raise GhirbalError(
            f"The rule {rule.decision} raised {type(error).__name__}: {error}.{hint}"
        ) from error
    if not isinstance(values, Mapping):
        values = {rule.checks[0].signal: values}
    if missing := [check.signal for check in rule.checks if check.signal not in values]:
        raise GhirbalError(
            f"The rule {rule.decision} gave no {missing[0]}. Return a dict of arrays by signal."
        )
    return {check.signal: _numbers(rule, values[check.signal], documents.size) for check in rule.checks}


def _numbers(rule: Rule, values: Any, rows: int) -> np.ndarray:
    """Always float64, so that `--tag` writes one type whatever a batch holds. True is 1, and null is NaN."""
    wanted = f"The rule {rule.decision} must give a number or a boolean for each row"
    try:
        if isinstance(values, pa.Array | pa.ChunkedArray):
            numbers = arrays.scores(values.cast(pa.int8()) if values.type == pa.bool_() else values)
        else:
            numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError, GhirbalError) as error:
        raise GhirbalError(f"{wanted}, and gave {values!r:.60}.") from error
    if numbers.shape != (rows,):
        raise GhirbalError(f"{wanted}, and gave {numbers.size:,} for {rows:,} rows.")
    # JSON has no infinity.
    return numbers.clip(np.finfo(np.float64).min, np.finfo(np.float64).max)
