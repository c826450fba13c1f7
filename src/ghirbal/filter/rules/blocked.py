from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.filter.blocklist import Blocklist
from ghirbal.filter.documents import Documents
from ghirbal.filter.rule import Check, Clue, Rule, Signals

if TYPE_CHECKING:
    from ghirbal.web.sites import Names


def _listed_hosts(blocklist: Blocklist, addresses: pa.Array | pa.ChunkedArray) -> tuple[Names, np.ndarray]:
    """The hosts, and for each row the line of the blocklist that holds its domain, or 0."""
    from ghirbal.web.sites import hosts  # It loads Arrow's compute module, which other runs do without.

    found = hosts(addresses)
    return found, np.array(list(map(blocklist.line_of, found.names)), np.int64)[found.codes]


def _measure(documents: Documents) -> Signals:
    blocklist = documents.settings.blocklist
    assert blocklist

    def count(texts: Utf8) -> np.ndarray:
        return np.bincount(blocklist.entries.phrases.find(texts)["row"], minlength=len(texts.starts))

    words, domain = np.zeros((2, documents.size), np.int64)
    if blocklist.entries.phrase_lines:
        words = documents.apply(count)
    if blocklist.entries.domains and documents.addresses is not None:
        domain = np.minimum(_listed_hosts(blocklist, documents.addresses)[1], 1)
    return {"blocked_words": words, "blocked_domain": domain}


def _clues(documents: Documents, row: int) -> list[Clue]:
    blocklist, text, clues = documents.settings.blocklist, arrays.encode([documents.text(row)]), []
    assert blocklist
    if documents.addresses is not None:
        hosts, (line,) = _listed_hosts(blocklist, documents.addresses.slice(row, 1))
        clues += [Clue(hosts.row(0), f"line {line} of the blocklist", 1)] if line else []
    matches = blocklist.entries.phrases.find(text)
    spans = {entry: slice(start, stop) for _, entry, start, stop in reversed(matches.tolist())}
    for entry, times in Counter(matches["entry"].tolist()).most_common():
        line = blocklist.entries.phrase_lines[entry]
        clues.append(
            Clue(
                text.data[spans[entry]].tobytes().decode(errors="replace"),
                f"line {line} of the blocklist",
                times,
            )
        )
    return clues


_WORDS = Check(
    "blocked_words",
    1,
    label="words of the blocklist",
    setting="blocked_words",
    about="How often the words and phrases of the [blocklist](#a-blocklist) occur.",
    axis=20,
    whole=True,
)
_DOMAIN = Check(
    "blocked_domain",
    1,
    label="domain on the blocklist",
    setting="blocked_domain",
    about="1 if the row's address is in a domain of the blocklist.",
    most=1,
    whole=True,
)

RULE = Rule(
    "blocked",
    "Holds a word of the blocklist, or is from one of its domains.",
    _measure,
    [_WORDS, _DOMAIN],
    reads="counts",
    requires="blocklist",
    clues=_clues,
)
