"""Native documents to English and back: the pairs that a translation classifier learns from."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import httpx2

from ghirbal.errors import GhirbalError
from ghirbal.mt.evaluate import Progress, silently
from ghirbal.mt.examples import Example, digest
from ghirbal.mt.journal import Journal, open_journal
from ghirbal.mt.servers import Discard, Failure, System, Translator

CAUSES = ("cut_off", "empty", "too_long", "wrong_language", "wrong_length", "unchanged")
# Seed-X was trained on sentences and holds 2,048 tokens, prompt and answer together.
RAW_PASSAGE = 600
# Where to cut a text, best first.
BREAKS = (re.compile(r"\n\s*"), re.compile(r"[.!?؟؛]\s+"), re.compile(r"\s+"))
ARABIC_LETTER = re.compile("[ء-ي]")
# A round trip that halves or doubles a text has summarised it, refused it or rambled.
MAX_STRETCH = 2
# Failures in a row, each after its retries, that mean the server is at fault and not the documents.
MAX_FAILURES = 8
# Each request holds a socket and a task. The largest servers batch about a thousand.
MAX_CONCURRENCY = 10_000


@dataclass(frozen=True)
class Settings:
    """What shapes the pairs. A folder is only ever resumed with the same."""

    # The lengths on which the AraMix classifier was calibrated.
    min_characters: int = 500
    max_characters: int = 3000
    temperature: float = 0.0
    max_tokens: int | None = None


@dataclass
class _Run:
    systems: Sequence[System]
    settings: Settings
    journal: Journal
    progress: Progress
    skipped: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    streaks: Counter[str] = field(default_factory=Counter)
    last_failure: str | None = None

    def pending(self, documents: Iterable[Example]) -> Iterator[Example]:
        seen = set()
        for document in documents:
            native = next(passages(document.text.strip(), self.settings.max_characters), "").strip()
            pair = digest(native)
            if len(document.text.strip()) < self.settings.min_characters:
                self.skipped["too short"] += 1
            elif not _mostly_arabic(native):
                self.skipped["not mostly Arabic"] += 1
            elif pair in seen:
                self.skipped["repeated text"] += 1
            else:
                seen.add(pair)
                if pair not in self.journal.done:
                    yield document._replace(text=native, pair=pair)

    async def work(self, translator: Translator, documents: Iterator[Example]) -> None:
        for document in documents:
            # By its text, so that a document meets the same system in a resumed run.
            system = self.systems[int(document.pair, 16) % len(self.systems)]
            try:
                english, translated = await round_trip(translator, system, document.text)
            except Discard as discard:
                self.journal.discard(document.pair, system.model, str(discard))
            except Failure as failure:
                self._fail(system, str(failure))
                continue
            else:
                self.journal.keep(document, system.model, english, translated)
            self.streaks[system.model] = 0
            self.progress("Documents done", len(self.journal.done), 0)

    def _fail(self, system: System, cause: str) -> None:
        self.failed[system.model] += 1
        self.streaks[system.model] += 1
        self.last_failure = cause
        if self.streaks[system.model] >= MAX_FAILURES:
            raise GhirbalError(
                f"{MAX_FAILURES} documents in a row failed. The last: {cause}\n"
                "Check the server, then run the same command again to go on."
            )


def backtranslate(
    documents: Iterable[Example],
    output: str | Path,
    systems: Sequence[System],
    settings: Settings | None = None,
    *,
    concurrency: int = 16,
    retries: int = 6,
    timeout: float = 600,
    overwrite: bool = False,
    progress: Progress = silently,
) -> dict[str, Any]:
    """Append pairs to `output`/pairs.jsonl, each document through one of `systems`. Returns the report."""
    settings = settings or Settings()
    systems = sorted(systems, key=lambda system: system.model)
    if not systems or len({system.model for system in systems}) < len(systems):
        raise GhirbalError("Name each translation system once, with --system MODEL or --system MODEL@URL.")
    if settings.min_characters > settings.max_characters:
        raise GhirbalError("--min-characters is more than --max-characters.")
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise GhirbalError(f"--concurrency must lie between 1 and {MAX_CONCURRENCY:,}.")

    async def work_through(run: _Run) -> None:
        pending = run.pending(documents)
        limits = httpx2.Limits(max_connections=concurrency, max_keepalive_connections=concurrency)
        async with httpx2.AsyncClient(timeout=timeout, limits=limits) as client, asyncio.TaskGroup() as group:
            translator = Translator(client, settings.temperature, settings.max_tokens, retries)
            for _ in range(concurrency):
                group.create_task(run.work(translator, pending))

    # Addresses are left out: a server may move between two runs.
    identity = {"systems": {system.model: "raw" if system.raw else "chat" for system in systems}}
    with open_journal(output, identity | asdict(settings), overwrite) as journal:
        run, resumed = _Run(systems, settings, journal, progress), len(journal.done)
        try:
            asyncio.run(work_through(run))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
    rows = [
        {
            "name": system.model,
            "pairs": journal.outcomes[system.model, None],
            "discarded": {cause: journal.outcomes[system.model, cause] for cause in CAUSES},
            "failed": run.failed[system.model],
        }
        for system in systems
    ]
    return {
        "format": 1,
        "pairs": sum(journal.outcomes[system.model, None] for system in systems),
        "failed": run.failed.total(),
        "resumed": resumed,
        "systems": rows,
        "skipped": dict(run.skipped),
        "last_failure": run.last_failure,
    }


async def round_trip(translator: Translator, system: System, native: str) -> tuple[str, str]:
    """The English and the Arabic made from it. Raises `Discard` unless both are whole translations."""
    english = await _leg(translator, system, native, "ar", "en")
    translated = await _leg(translator, system, english, "en", "ar")
    if not 1 / MAX_STRETCH <= len(translated) / len(native) <= MAX_STRETCH:
        raise Discard("wrong_length")
    if translated.split() == native.split():
        raise Discard("unchanged")
    return english, translated


async def _leg(translator: Translator, system: System, text: str, source: str, target: str) -> str:
    answer = ""
    for passage in passages(text, RAW_PASSAGE if system.raw else len(text)):
        if words := passage.rstrip():
            answer += await translator.translate(system, words, source, target)
        answer += passage[len(words) :]
    if _mostly_arabic(answer) != (target == "ar"):
        raise Discard("wrong_language")
    return answer


def passages(text: str, limit: int) -> Iterator[str]:
    """`text` in pieces of at most `limit` characters, cut at the end of a line or sentence if possible."""
    start = 0
    while len(text) - start > limit:
        ends = (
            max(
                (found.end() for found in pattern.finditer(text, start + limit // 2, start + limit)),
                default=0,
            )
            for pattern in BREAKS
        )
        end = next(filter(None, ends), start + limit)
        yield text[start:end]
        start = end
    yield text[start:]


def _mostly_arabic(text: str) -> bool:
    return 2 * len(ARABIC_LETTER.findall(text)) > sum(map(str.isalpha, text))
