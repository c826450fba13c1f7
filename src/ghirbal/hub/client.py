"""Every request to the Hub and its viewer: the token, the pace, the retries and the class of each failure."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from time import monotonic
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx2
from huggingface_hub import constants
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from ghirbal import __version__
from ghirbal.errors import GhirbalError
from ghirbal.hub import errors
from ghirbal.hub.errors import Later, Refused
from ghirbal.hub.pace import Pace, asked_wait

log = logging.getLogger(__name__)

_PUBLIC_HUB, _PUBLIC_VIEWER = "https://huggingface.co", "https://datasets-server.huggingface.co"
# The viewer may take most of a minute over cold rows.
TIMEOUT = httpx2.Timeout(60, connect=10)
# The Hub's quota renews every five minutes, so this outlasts two windows.
MAX_WAIT = 660.0
# With no word from the server, waits double: two minutes in all for a 429, and 3.5 s for other faults.
FIRST_WAIT = 0.5
_TRIES, _TRIES_WHEN_LIMITED = 4, 9
_WORTH_TELLING = 5
# A viewer that is shut to us is left alone this long, so that each dataset does not wait for it anew.
_VIEWER_REST = 300
# The viewer gives up on a window at 300 MB. A page of a listing is under one.
LARGEST_ANSWER = 512 << 20
# The Hub lists 1,000 entries a page, and advises at most 100,000 files a repository.
MOST_PAGES = 10_000
_ADVICE = {
    errors.GATED: "Accept its terms on the Hub, then log in with `hf auth login` or set HF_TOKEN.",
    errors.MISSING: "Check the name. For private data, log in with `hf auth login` or set HF_TOKEN.",
    errors.RATE_LIMITED: "Run the same command again later. Logging in raises the limit.",
}


class _Again(Later):
    """A failure worth another try within this request."""


@cache
def _session(process: int) -> httpx2.Client:
    """One for each process, since a forked worker must not use its parent's connections.

    huggingface_hub's own session would not do: each of its major releases uses another HTTP library.
    """
    return httpx2.Client(follow_redirects=True, timeout=TIMEOUT)


def _origin(url: str | httpx2.URL) -> tuple[str, str, int | None]:
    parsed = httpx2.URL(url)
    return parsed.scheme, parsed.host, parsed.port


def _body(response: httpx2.Response, what: str, span: tuple[int, int] | None) -> bytes:
    """Never more than was asked for, or than an answer can need, however much the server sends."""
    wanted = span[1] - span[0] if span and response.is_success else None
    length = response.headers.get("Content-Length")
    if span and response.status_code == 200 and (span[0] or length != str(span[1])):
        message = f"{what}: the server ignores range requests. Download the file, and read it here."
        raise Later(errors.SERVER_ERROR, message)
    pieces, size, most = [], 0, LARGEST_ANSWER if wanted is None else wanted
    for piece in response.iter_bytes():
        pieces.append(piece)
        if (size := size + len(piece)) > most:
            break
    if wanted is not None and size != wanted:
        raise _Again(errors.SERVER_ERROR, f"{what}: the server sent other bytes than those asked for.")
    if size > most:
        raise Later(errors.SERVER_ERROR, f"{what}: the server's answer is over {most >> 20} MiB.")
    return b"".join(pieces)


class Client:
    """`rate` is the most requests a second to one service; `max_wait` the most seconds to wait for one."""

    def __init__(self, rate: float | None = None, max_wait: float = MAX_WAIT) -> None:
        self.hub = constants.ENDPOINT.rstrip("/")
        # The public viewer knows nothing of another Hub's datasets, and must not be given that Hub's token.
        default = _PUBLIC_VIEWER if self.hub == _PUBLIC_HUB else ""
        self.viewer = (os.environ.get("GHIRBAL_VIEWER_URL") or default).rstrip("/")
        for variable, address in (("HF_ENDPOINT", self.hub), ("GHIRBAL_VIEWER_URL", self.viewer)):
            if address and not address.startswith(("http://", "https://")):
                raise GhirbalError(f"{variable} must be an address that starts with https:// or http://.")
        if constants.HF_HUB_OFFLINE:
            raise GhirbalError("HF_HUB_OFFLINE is set, and this needs the Hub. Unset it, or use local files.")
        self._trusted = {_origin(address) for address in (self.hub, self.viewer) if address}
        self._headers = build_hf_headers(library_name="ghirbal", library_version=__version__)
        self._max_wait = max_wait
        self._paces: dict[str, Pace] = defaultdict(lambda: Pace(1 / rate if rate else 0))
        self._viewer_failure: tuple[float, Later] | None = None

    def __reduce__(self) -> tuple[Any, tuple[()]]:
        # A worker finds its own token. None is ever sent to it.
        return shared_client, ()

    def json(
        self, url: str, what: str, params: Mapping[str, Any] | None = None
    ) -> tuple[Any, httpx2.Response]:
        response, body = self._get(url, what, params, None)
        try:
            return json.loads(body), response
        except (ValueError, RecursionError):
            message = f"{what}: the answer was not JSON. Is a proxy or a sign-in page in the way?"
            raise Later(errors.SERVER_ERROR, message) from None

    def ask_viewer(self, route: str, what: str, params: Mapping[str, Any]) -> tuple[Any, httpx2.Response]:
        if self._viewer_failure and monotonic() < self._viewer_failure[0]:
            cause = self._viewer_failure[1].cause
            raise Later(cause, f"{what}: the viewer was not asked, after its last failure ({cause}).")
        try:
            return self.json(f"{self.viewer}/{route}", what, params)
        except Later as error:
            if error.cause == errors.RATE_LIMITED or error.code in ("ConnectError", "ConnectTimeout"):
                self._viewer_failure = monotonic() + _VIEWER_REST, error
            raise

    def wake_viewer(self) -> None:
        self._viewer_failure = None

    def pages(self, url: str, what: str, params: Mapping[str, Any]) -> Iterator[Any]:
        items, response = self.json(url, what, params)
        yield from items
        asked = {str(response.url)}
        while following := response.links.get("next", {}).get("url"):
            with errors.understood(what):
                url = urljoin(str(response.url), following)
            if url in asked or len(asked) >= MOST_PAGES:
                raise Later(errors.SERVER_ERROR, f"{what}: the server's list does not end. Try again later.")
            asked.add(url)
            items, response = self.json(url, what)
            yield from items

    def range(self, url: str, what: str, start: int, stop: int) -> bytes:
        return self._get(url, what, None, (start, stop))[1]

    def _get(
        self, url: str, what: str, params: Mapping[str, Any] | None, span: tuple[int, int] | None
    ) -> tuple[httpx2.Response, bytes]:
        # The Hub counts API calls and downloads apart, and the viewer has a quota of its own.
        service = "files" if span else "api" if url.startswith(f"{self.hub}/api/") else "viewer"
        pace = self._paces[service]
        waited = 0.0

        def wait(state: RetryCallState) -> float:
            return max(pace.due_in(), FIRST_WAIT * 2 ** (state.attempt_number - 1) * (not told))

        def enough(state: RetryCallState) -> bool:
            nonlocal waited
            waited += wait(state)
            tries = _TRIES_WHEN_LIMITED if limited else _TRIES
            return state.attempt_number >= tries or waited > self._max_wait

        if pace.due_in() > self._max_wait:
            message = f"{what}: the quota renews in {pace.due_in():.0f} s. {_ADVICE[errors.RATE_LIMITED]}"
            raise Later(errors.RATE_LIMITED, message)
        for attempt in Retrying(retry=retry_if_exception_type(_Again), wait=wait, stop=enough, reraise=True):
            with attempt:
                told = limited = False
                pace.take_turn()
                response, body = self._send(url, what, params, span)
                limited = response.status_code == 429
                if asked := asked_wait(response.headers):
                    told = True
                    pace.hold(asked)
                    if _WORTH_TELLING <= asked <= self._max_wait:
                        log.warning("The Hub's rate limit is reached. Waiting %.0f s.", asked)
                pace.slow_down() if limited else pace.speed_up()
                if not response.is_success:
                    raise self._failure(response, what)
        return response, body

    def _send(
        self, url: str, what: str, params: Mapping[str, Any] | None, span: tuple[int, int] | None
    ) -> tuple[httpx2.Response, bytes]:
        try:
            # A link to the next page may name any host. httpx2 itself drops the token when a redirect does.
            headers = httpx2.Headers(self._headers)
            if _origin(url) not in self._trusted:
                headers.pop("Authorization", None)
            if span:
                headers.update({"Range": f"bytes={span[0]}-{span[1] - 1}", "Accept-Encoding": "identity"})
            with _session(os.getpid()).stream("GET", url, params=params, headers=headers) as response:
                return response, _body(response, what, span)
        except httpx2.InvalidURL:
            raise Later(errors.SERVER_ERROR, f"{what}: the server named no valid address.") from None
        except (httpx2.RequestError, UnicodeError) as error:
            # Only the kind of error: its own words may quote a header, and so the token.
            message = (
                f"{what}: {urlsplit(url).hostname} did not answer ({type(error).__name__}). Try again later."
            )
            raise _Again(errors.NO_ANSWER, message, type(error).__name__) from None

    def _failure(self, response: httpx2.Response, what: str) -> errors.HubError:
        """Servers' own words are left out, since they may repeat the request."""
        action, cause = errors.classify(response)
        code = response.headers.get("X-Error-Code", "")
        advice = _ADVICE.get(cause, "" if action == "final" else "Try again later.")
        if code == "RevisionNotFound":
            advice = "There is no such branch, tag or commit."
        status = f"HTTP {response.status_code} {code if code.isalpha() else ''}".rstrip()
        kind = {"retry": _Again, "later": Later, "final": Refused}[action]
        return kind(cause, f"{what}: {cause} ({status}). {advice}".rstrip(), code)


@cache
def shared_client() -> Client:
    """One a process, so that all its requests keep one pace."""
    return Client()
