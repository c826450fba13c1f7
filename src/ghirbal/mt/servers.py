"""One translation from an OpenAI-compatible server: chat, or raw completion for Seed-X."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

import httpx2
import orjson
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_random_exponential,
)

from ghirbal.errors import GhirbalError

KEY_VARIABLE = "GHIRBAL_API_KEY"
LANGUAGES = {"ar": "Arabic", "en": "English"}
# A token a character is what a tokenizer with little Arabic needs. vLLM's own default is 16 tokens in all.
TOKENS_PER_CHARACTER = 1.25
SPARE_TOKENS = 64
# Long enough for a server to load a model or for a per-minute quota to renew.
LONGEST_WAIT = 60
# A hundred thousand tokens, escaped as JSON, are a few megabytes.
LARGEST_ANSWER = 32 << 20
# Servers say this of a prompt that does not fit, and also of one that fits but for the answer asked for.
TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|max_model_len|too (long|large)|tokens.* must be <="
    r"|must have less than \d+ tokens",
    re.IGNORECASE,
)
WANTS_NEW_NAME = re.compile(r"use .max_completion_tokens. instead", re.IGNORECASE)
# The model ended its answer itself. Text Generation Inference says `eos_token`.
FINISHED = ("stop", "eos", "eos_token", "stop_sequence", "end_turn")
THINKING_START, THINKING_END = "<think>", "</think>"


class Discard(Exception):
    """The server answered, and the answer would teach a classifier something other than translation."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause)
        self.cause, self.detail = cause, detail


class Failure(Exception):
    """No answer came. The document is tried again by the next run."""


class _WantsNewName(Failure):
    """The server knows `max_tokens` only as `max_completion_tokens`."""


class _Passing(Failure):
    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.wait = min(float(retry_after), LONGEST_WAIT) if retry_after.isdecimal() else None


@dataclass(frozen=True)
class System:
    model: str
    url: str
    # Seed-X has no chat template.
    raw: bool = False
    # The environment variable that may hold its API key.
    key_variable: str = KEY_VARIABLE

    @classmethod
    def parse(cls, spec: str, server: str | None, raw: bool = False) -> "System":
        """From `MODEL` and `server`, or from `MODEL@URL`."""
        model, *rest = re.split(r"@(?=https?://)", spec, maxsplit=1)
        url = (rest[0] if rest else server or "").rstrip("/")
        if "@" in url or "?" in url or "://" in model:
            raise GhirbalError(
                f"A system is MODEL or MODEL@URL, with no key in the URL. Put a key in {KEY_VARIABLE}."
            )
        try:
            parts = urlsplit(url)
            usable = model and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
            httpx2.URL(url)
        except (ValueError, httpx2.InvalidURL):
            usable = False
        if not usable:
            raise GhirbalError(
                f"The system {model!r} needs a server's address, such as --server http://localhost:8000/v1."
            )
        return cls(model, url if parts.path else f"{url}/v1", raw or "seed-x" in model.lower())

    @property
    def key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise GhirbalError(f"{self.key_variable} holds a character that no API key has. Set it again.")
        return key


def with_keys(systems: Sequence[System], server: str | None) -> list[System]:
    """A key belongs to one host: that of `server`, or the only one. Any other has a variable of its own."""
    hosts = [urlsplit(system.url).hostname for system in systems]
    if server:
        main = urlsplit(System.parse("any", server).url).hostname
    else:
        main = hosts[0] if len(set(hosts)) == 1 else None
    return [
        system if host == main else replace(system, key_variable=_key_variable_of(str(host)))
        for system, host in zip(systems, hosts, strict=True)
    ]


def _key_variable_of(host: str) -> str:
    return f"{KEY_VARIABLE}_{re.sub('[^A-Z0-9]', '_', host.upper())}"


@dataclass(frozen=True)
class Translator:
    client: httpx2.AsyncClient
    temperature: float
    max_tokens: int | None
    retries: int
    # The systems whose servers have refused `max_tokens` by that name.
    _renamed: set[System] = field(default_factory=set)

    async def translate(self, system: System, text: str, source: str, target: str) -> str:
        """Where the context has no room for the limit on the answer, a lower limit is found by bisection.

        Only the server knows its context and its tokenizer, and each words its refusal differently.
        """
        limit = self.max_tokens or int(TOKENS_PER_CHARACTER * len(text)) + SPARE_TOKENS
        too_few, too_many, refusal = 0, 0, None
        while True:
            try:
                return _translation(await self._answer(system, text, source, target, limit), text)
            except Discard as discard:
                if discard.cause == "too_long":
                    too_many, refusal = limit, discard
                elif discard.cause == "cut_off" and refusal:
                    too_few = limit
                else:
                    raise
            if too_many - too_few <= SPARE_TOKENS:
                raise refusal
            limit = (too_few + too_many) // 2

    async def _answer(self, system: System, text: str, source: str, target: str, limit: int) -> str:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_Passing),
            stop=stop_after_attempt(self.retries + 1),
            wait=_wait,
            reraise=True,
        )
        route, request = _request(system, text, source, target)
        name = "max_completion_tokens" if system in self._renamed else "max_tokens"
        request |= {"model": system.model, "temperature": self.temperature, name: limit}
        try:
            body: bytes = await retrying(self._post, system, route, request)
        except _WantsNewName:
            self._renamed.add(system)
            return await self._answer(system, text, source, target, limit)
        try:
            choice = orjson.loads(body)["choices"][0]
            answer = str.strip((choice["text"] if system.raw else choice["message"]["content"]) or "")
        except (ValueError, LookupError, TypeError):
            raise Failure(f"{system.url}/{route} did not answer in the OpenAI format") from None
        # A cut-off answer is still a 200.
        if (reason := choice.get("finish_reason")) not in FINISHED:
            raise Discard("cut_off", f"the finish reason was {reason!r:.40}, at a limit of {limit} tokens")
        return answer

    async def _post(self, system: System, route: str, request: dict[str, object]) -> bytes:
        url = f"{system.url}/{route}"
        headers = {"Authorization": f"Bearer {system.key}"} if system.key else {}
        try:
            async with self.client.stream("POST", url, json=request, headers=headers) as response:
                body = bytearray()
                async for piece in response.aiter_bytes():
                    body += piece
                    if len(body) > LARGEST_ANSWER:
                        raise Failure(f"{url} sent an answer of over {LARGEST_ANSWER >> 20} MiB")
        except httpx2.RequestError as error:
            raise _Passing(f"{url} did not answer ({type(error).__name__})") from None
        if response.is_success:
            return bytes(body)
        status, complaint = response.status_code, self._complaint(bytes(body), system.key)
        said = f"{url} answered {status} for {system.model}: {complaint}"
        if status == 429 or status >= 500:
            raise _Passing(said, response.headers.get("Retry-After", ""))
        if status in (401, 403):
            raise GhirbalError(f"{said}\nPut the server's API key in {system.key_variable}.")
        if status in (404, 405) or response.is_redirect:
            raise GhirbalError(f"{said}\nCheck the model's name, and the address, which usually ends in /v1.")
        if status == 413 or TOO_LONG.search(complaint):
            raise Discard("too_long", complaint)
        if "max_tokens" in request and WANTS_NEW_NAME.search(complaint):
            raise _WantsNewName(said)
        raise Failure(said)

    def _complaint(self, body: bytes, key: str) -> str:
        """The server's own words, less the key, which some servers repeat."""
        try:
            error = orjson.loads(body)["error"]
            words = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError):
            words = body.decode(errors="replace")
        return " ".join((words.replace(key, "[key]") if key else words).split())[:300]


def _translation(answer: str, text: str) -> str:
    """The answer less its reasoning. Some chat templates open that themselves, so only its end shows."""
    if answer.startswith(THINKING_START) or answer.count(THINKING_END) > text.count(THINKING_END):
        answer = answer.partition(THINKING_END)[2].strip()
    if not answer:
        raise Discard("empty")
    return answer


def _request(system: System, text: str, source: str, target: str) -> tuple[str, dict[str, object]]:
    start, end = LANGUAGES[source], LANGUAGES[target]
    if system.raw:
        prompt = f"Translate the following {start} sentence into {end}:\n{text} <{target}>"
        return "completions", {"prompt": prompt}
    direction = f"from {start} into {end}"
    # One user turn, since some chat templates refuse a system turn.
    ask = f"Translate the following text {direction}. Keep its line breaks. Reply with the translation only."
    return "chat/completions", {"messages": [{"role": "user", "content": f"{ask}\n\n{text}"}]}


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.wait if isinstance(error, _Passing) else None
    return wait_random_exponential(max=LONGEST_WAIT)(state) if asked is None else asked
