"""When the next request may go out."""

import re
import threading
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from time import monotonic, sleep, time

# As in `RateLimit: "api";r=0;t=55`: no request remains, and the quota renews in 55 seconds.
_SPENT = re.compile(r";\s*r=0\s*;\s*t=([0-9]+)")
# After a 429 the gap between requests doubles, within these bounds, and each success narrows it a little.
_FIRST_GAP, _WIDEST_GAP, _RECOVERY = 0.05, 5.0, 0.95


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that a response tells us to hold off, by `Retry-After` or by a spent `RateLimit`."""
    waits = [float(seconds) for seconds in _SPENT.findall(headers.get("RateLimit", ""))]
    after = headers.get("Retry-After", "").strip()
    try:
        if after.isdecimal():
            waits.append(float(after))
        elif after:
            date = parsedate_to_datetime(after)
            waits.append(max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time(), 0))
    except (ValueError, OverflowError):
        pass  # Neither seconds nor a date: as good as absent.
    return max(waits, default=None)


class Pace:
    """One quota, shared by the threads of a process."""

    def __init__(self, gap: float = 0) -> None:
        self._least = self._gap = gap
        self._next = 0.0
        self._lock = threading.Lock()

    def due_in(self) -> float:
        return max(self._next - monotonic(), 0)

    def take_turn(self) -> None:
        with self._lock:
            wait = self.due_in()
            self._next = monotonic() + wait + self._gap
        if wait:
            sleep(wait)

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._next = max(self._next, monotonic() + seconds)

    def slow_down(self) -> None:
        self._gap = max(min(self._gap * 2, _WIDEST_GAP), _FIRST_GAP, self._least)

    def speed_up(self) -> None:
        self._gap = max(self._gap * _RECOVERY, self._least)
