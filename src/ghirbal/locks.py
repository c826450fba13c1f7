"""One process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ghirbal.errors import GhirbalError


@contextmanager
def alone(lock: Path, busy: str, seconds: float = 0) -> Iterator[None]:
    """Hold `lock`, or after `seconds` stop with the message `busy`. A process that dies frees it."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=seconds)
    except Timeout:
        raise GhirbalError(f"{busy} Wait for it to end.") from None
    with held:
        yield
