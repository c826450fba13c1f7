"""Native documents to English and back: the pairs that a translation classifier learns from."""

import asyncio
import re
from collections import Counter, defaultdict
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

# Why a round trip is discarded, and what to do where nearly all are.
_NO_TRANSLATOR = "Check that the model translates Arabic, and that Seed-X is given as --raw-system."
CAUSES = {
    "cut_off": "Raise --max-tokens, as a model that reasons needs, or the server's own limit.",
    "empty": "Turn the model's reasoning off, or choose another model.",
    "too_long": "Lower --max-characters, or give the server a longer context.",
    "wrong_language": _NO_TRANSLATOR,
    "wrong_length": _NO_TRANSLATOR,
    "unchanged": _NO_TRANSLATOR,
}
# Seed-X was trained on sentences and holds 2,048 tokens, prompt and answer together.
RAW_PASSAGE = 600
# Where to cut a text, best first.
BREAKS = (re.compile(r"\n\s*"), re.compile(r"[.!?؟؛]\s+"), re.compile(r"\s+"))
ARABIC_LETTER = re.compile("[ء-ي]")
# A round trip that halves or doubles a text has summarised it, refused it or rambled.
MAX_STRETCH = 2
# Failures in a row, each after its retries, that mean the server is at fault and not the documents.
MAX_FAILURES = 8
# Likewise a system that has this share of its round trips discarded, of this many or more.
NEARLY_ALL = 0.9
ENOUGH_TRIPS = 10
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
class _Outcomes:
    """One system's round trips in this run."""

    kept: int = 0
    discarded: int = 0
    # By pair, the discards that are not yet written off, since the fault may prove to be the system's.
    held: dict[str, Discard] = field(default_factory=dict)

    def nearly_all_discarded(self, in_flight: int = 0) -> bool:
        return self.discarded >= NEARLY_ALL * (self.kept + self.discarded + in_flight)


@dataclass
class _Run:
    systems: Sequence[System]
    settings: Settings
    journal: Journal
    progress: Progress
    concurrency: int
    outcomes: defaultdict[str, _Outcomes] = field(default_factory=lambda: defaultdict(_Outcomes))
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
            outcomes = self.outcomes[system.model]
            try:
                english, translated = await round_trip(translator, system, document.text)
            except Discard as discard:
                outcomes.discarded += 1
                outcomes.held[document.pair] = discard
            except Failure as failure:
                self._fail(system, str(failure))
                continue
            else:
                self.journal.keep(document, system.model, english, translated)
                outcomes.kept += 1
            # A refusal comes back sooner than a translation, so those in flight get the benefit of the doubt.
            self.settle(system.model, in_flight=self.concurrency)
            self.streaks[system.model] = 0
            self.progress("Documents done", len(self.journal.done), 0)

    def settle(self, model: str, in_flight: int) -> None:
        """Write off a system's discards once it has shown that it works, or stop if it does not."""
        outcomes = self.outcomes[model]
        if len(outcomes.held) >= ENOUGH_TRIPS and outcomes.nearly_all_discarded(in_flight):
            cause, times = Counter(one.cause for one in outcomes.held.values()).most_common(1)[0]
            detail = next(one.detail for one in outcomes.held.values() if one.cause == cause)
            raise GhirbalError(
                f"{outcomes.discarded:,} of {outcomes.discarded + outcomes.kept:,} round trips through "
                f"{model} were discarded, {times:,} of them as {cause}{detail and f' ({detail})'}.\n"
                f"{CAUSES[cause]} The next run tries these documents again."
            )
        if not (in_flight and outcomes.nearly_all_discarded()):
            for pair, discard in outcomes.held.items():
                self.journal.discard(pair, model, discard.cause)
            outcomes.held.clear()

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
        run, resumed = _Run(systems, settings, journal, progress, concurrency), len(journal.done)
        try:
            asyncio.run(work_through(run))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        for system in systems:
            run.settle(system.model, in_flight=0)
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
