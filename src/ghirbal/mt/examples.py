"""Rows of any of the three accepted shapes, turned into labelled examples."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ghirbal.decisions import PUBLISHED_THRESHOLD
from ghirbal.errors import GhirbalError

NATIVE_LABELS = frozenset({"0", "false", "human", "native", "original", "not-translated"})
TRANSLATED_LABELS = frozenset(
    {"1", "true", "mt", "catalog-mt", "machine", "machine-translated", "translated", "backtranslated"}
)
# From the most telling to the least: `source` often names a whole crawl.
PUBLISHER_COLUMNS = ("publisher", "repo", "domain", "url", "source")
# Examples are held in memory. This is three times the card's 600,000, about 8 GB of web pages.
MAX_EXAMPLES = 2_000_000
# Labels and publishers come back row after row.
_REPEATED = 4096
# Crawls also store addresses with no scheme.
_BARE_ADDRESS = re.compile(r"[\w-]+(?:\.[\w-]+)+/")

Row = Mapping[str, Any]


class Example(NamedTuple):
    text: str
    label: str
    # None for a label that is neither native nor machine-translated, such as `human-translated`.
    translated: bool | None
    # What training aims at: 0 or 1, or the teacher's score with its line moved to a half.
    target: float
    publisher: str = ""
    pair: str = ""
    source: str = ""
    system: str = ""
    genre: str = ""
    trainable: bool = True


@dataclass
class Examples:
    rows: list[Example] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    _pairs: set[str] = field(default_factory=set)

    def add(self, row: Row, place: str) -> None:
        """Take a row with `native` and `translated`, or with `text` and a `label` or a `score`."""
        example, native, translated = described(row, place), row.get("native"), row.get("translated")
        if isinstance(native, str) and isinstance(translated, str) and native.strip() and translated.strip():
            self._add_pair(native, translated, example)
        elif not example.text.strip():
            self.skipped["no text"] += 1
        elif not example.label:
            self.skipped["no label or score"] += 1
        else:
            self.rows.append(example)
        if len(self.rows) > MAX_EXAMPLES:
            raise GhirbalError(f"{place}: more than {MAX_EXAMPLES:,} examples in all. Use --sample N.")

    def advice(self) -> str:
        """What was found and what is wanted, for an error about too few examples."""
        labels = Counter(f"labelled {example.label[:40]}" for example in self.rows if example.trainable)
        found = [f"{count:,} {kind}" for kind, count in labels.most_common(5)]
        found += [f"{count:,} with {cause}" for cause, count in self.skipped.items()]
        return (
            f"Rows found: {', '.join(found) or 'none'}. Give pairs (columns native and translated), "
            "text with a label (native or mt; see --column and --label-column), or text with --score-column."
        )

    def _add_pair(self, native: str, translated: str, origin: Example) -> None:
        origin = origin._replace(pair=digest(native))
        # Several systems may have translated one document, which is still one native example.
        if origin.pair not in self._pairs:
            self._pairs.add(origin.pair)
            self.rows.append(
                origin._replace(text=native, label="native", translated=False, target=0.0, system="")
            )
        self.rows.append(origin._replace(text=translated, label="mt", translated=True, target=1.0))


def described(row: Row, place: str) -> Example:
    """What one row says of itself. Its label is empty where it has neither a label nor a score."""
    label, score = str(row.get("label", "")).strip(), row.get("score")
    translated = label_meaning(label)
    target = float(bool(translated))
    if label == "" and score is not None:
        if isinstance(score, str) or not 0 <= score <= 1:
            raise GhirbalError(
                f"{place} holds the score {str(score)[:40]!r}, not a number from 0 to 1. "
                "Name the right column with --score-column."
            )
        translated = bool(score >= PUBLISHED_THRESHOLD)
        target = moved(float(score), PUBLISHED_THRESHOLD, 0.5)
        label = "mt" if translated else "native"
    text = row.get("text")
    return Example(
        text if isinstance(text, str) else "",
        label,
        translated,
        target,
        _publisher(row),
        str(row.get("pair", "")).strip(),
        str(row.get("source", "")).strip(),
        str(row.get("system", "")).strip(),
        str(row.get("genre", "")).strip(),
        trainable=row.get("train") is not False,
    )


def moved(score: Any, line: float, to: float) -> Any:
    """A score, or an array of them, with its odds scaled so that `line` becomes `to`."""
    odds = score * to * (1 - line)
    return odds / (odds + (1 - score) * (1 - to) * line)


def digest(text: str) -> str:
    """A key for a text. Identifiers will not do: AraMix's own collide."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


@lru_cache(maxsize=_REPEATED)
def label_meaning(label: str) -> bool | None:
    """Whether a label says machine-translated, native, or neither."""
    name = label.strip().lower().replace("_", "-").replace(" ", "-").removesuffix(".0")
    return True if name in TRANSLATED_LABELS else False if name in NATIVE_LABELS else None


def _publisher(row: Row) -> str:
    for column in PUBLISHER_COLUMNS:
        if name := str(row.get(column, "")).strip():
            return _host(name)
    return ""


@lru_cache(maxsize=_REPEATED)
def _host(name: str) -> str:
    try:
        address = f"//{name}" if _BARE_ADDRESS.match(name) else name
        return (urlsplit(address).hostname or name).removeprefix("www.")
    except ValueError:
        return name
