"""Why the Hub or its viewer gave no data, classed by what to do next."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ghirbal.errors import GhirbalError

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")


class HubError(GhirbalError):
    """`cause` is a few words that are the same for every dataset, so that a survey can count by them."""

    def __init__(self, cause: str, message: str, code: str = "") -> None:
        super().__init__(cause, message, code)
        self.cause, self.message, self.code = cause, message, code

    def __str__(self) -> str:
        return self.message


class Refused(HubError):
    """Asking again will not help."""


class Later(HubError):
    """It says nothing about the dataset: a rate limit, a timeout, or work that the server has yet to do."""


RATE_LIMITED = "rate limited"
NO_ANSWER = "no answer"
SERVER_ERROR = "server error"
NOT_READY = "viewer not ready"
GATED = "gated"
MISSING = "missing or private"
VIEWER_FAILED = "viewer failed"
UNSUPPORTED = "unsupported format"
NO_DATA = "no data files"
CORRUPT = "corrupt files"

_SOON = {"ResponseNotReady", "AuthCheckHubRequestError"}
# The viewer recomputes these by itself, but not within seconds.
_RECOMPUTED = {
    "CreateCommitError",
    "ExternalServerError",
    "HfHubError",
    "JobManagerCrashedError",
    "LockedDatasetTimeoutError",
    "PreviousStepStillProcessingError",
    "RetryableConfigNamesError",
    "StreamingRowsError",
}


@contextmanager
def understood(what: str) -> Iterator[None]:
    """Round the code that takes an answer apart."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError):
        raise Later(SERVER_ERROR, f"{what}: the server's answer is not in its published form.") from None


def checked(value: Any, kind: type[T]) -> T:
    """For use within `understood`, so that a value of another kind cannot fail later, far from its cause."""
    if not isinstance(value, kind) or (isinstance(value, int) and not 0 <= value < 1 << 62):
        raise TypeError
    return value


def classify(response: "httpx2.Response") -> tuple[Literal["retry", "later", "final"], str]:
    """What to do about a failed response, and its cause. The viewer stores its own failures as 500s."""
    status, code = response.status_code, response.headers.get("X-Error-Code", "")
    if status == 429:
        return "retry", RATE_LIMITED
    if code in _SOON or code in _RECOMPUTED:
        return "retry" if code in _SOON else "later", NOT_READY
    if status == 408 or (status >= 500 and status != 501 and code in ("", "UnexpectedApiError")):
        return "retry", SERVER_ERROR
    if code == "GatedRepo":
        return "final", GATED
    if status in (401, 403, 404):
        return "final", MISSING
    return "final", VIEWER_FAILED if code else f"HTTP {status}"
