"""How far a sample's rate may be from the whole's."""

import math
from collections.abc import Mapping
from typing import Any

_Z = 1.959964  # 95%, two-sided


def wilson(hits: float, total: float) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sound at 0% and 100%."""
    if not total:
        return 0.0, 1.0
    middle = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    low, high = (middle - reach) / (total + _Z**2), (middle + reach) / (total + _Z**2)
    return low if hits else 0.0, high if hits < total else 1.0


def window_sums(rows: int, hits: Mapping[str, int]) -> dict[str, Any]:
    """One window's part of the sums that `clustered_interval` needs."""
    products = {name: {"hits2": number**2, "both": number * rows} for name, number in hits.items()}
    return {"count": int(rows > 0), "rows": rows, "rows2": rows**2, "hits": products}


def clustered_interval(name: str, hits: int, sums: Mapping[str, Any], *, whole: bool) -> list[float]:
    """Rows read together are alike, and count for less than their number (Kish's design effect)."""
    rows, windows = sums["rows"], sums["count"]
    rate = hits / rows if rows else 0.0
    if whole:
        return [rate, rate]
    effect = 1.0
    if 0 < hits < rows and windows > 1:
        products = sums["hits"][name]
        scatter = products["hits2"] - 2 * rate * products["both"] + rate**2 * sums["rows2"]
        effect = max(1.0, windows / (windows - 1) * scatter / (rows * rate * (1 - rate)))
    return list(wilson(hits / effect, rows / effect))
