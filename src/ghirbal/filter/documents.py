"""A batch of texts as the rules see it: repaired, and counted in one pass."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.errors import GhirbalError
from ghirbal.filter import kernel, unrepaired
from ghirbal.filter.composed import composed
from ghirbal.filter.counters import COUNTS
from ghirbal.filter.linear import LinearScorer
from ghirbal.filter.prepare import Known, prepare
from ghirbal.web import boilerplate
from ghirbal.web.boilerplate import Site
from ghirbal.web.edit import new_texts

if TYPE_CHECKING:
    from ghirbal.filter.settings import Settings

# A row's other columns, by name.
Columns = Mapping[str, pa.Array | pa.ChunkedArray]
# Where `Columns` hold the addresses, when no `Site` does.
ADDRESS = "ghirbal_address"


class Documents:
    """What a measure that reads "counts" is given. Each array has one value a row."""

    def __init__(
        self,
        rows: Utf8,
        settings: Settings,
        scores: np.ndarray | None = None,
        columns: Columns | None = None,
        builtin: LinearScorer | None = None,
        site: Site | None = None,
        joined: bool = False,
        known: Known | None = None,
    ) -> None:
        self.settings, self.columns = settings, columns or {}
        self.size = len(rows.starts)
        self.scores = np.full(self.size, np.nan) if scores is None else scores
        self._builtin = builtin
        self.model = (builtin or LinearScorer.builtin()) if settings.uses_builtin else None

        self.site, self.joined, self.prepared = site, joined, prepare(rows, settings, site, joined, known)
        rows, self.pending, self.found, self.repairs, _, self.edited = self.prepared
        self.stored, remaining = rows, self.found
        if self.edited:
            self.found, remaining = unrepaired.after_removal(self.found, rows, self.edited.removed_lines)
        weights = self.model.weights if self.model else None
        count = partial(
            kernel.count, repetition=settings.extended, language=settings.extended, weights=weights
        )
        counted, earlier = (known and known.counted) or (np.zeros(0, int), np.zeros(0, COUNTS))
        uncounted = rows.without([*self.pending, *counted.tolist()])
        self.counts = counts = count(uncounted, signs=not settings.repairs)
        counts[counted] = earlier
        self.undecodable: list[int] = counts["undecodable"].nonzero()[0].tolist()
        # Invalid UTF-8 is judged as a reader would show it, with U+FFFD, and is never rewritten.
        lossy = {row: self._decoded(row) for row in self.undecodable}
        signed = {row: self._decoded(row) for row in counts["mojibake_signs"].nonzero()[0].tolist()}
        replaced = self.pending | lossy
        # The rows that are not judged as they are stored.
        self.replaced = composed(rows, replaced) if settings.extended else replaced
        if self.replaced:
            counts[list(self.replaced)] = count(self._replacements)
        self.damage = unrepaired.measure(self.size, remaining, signed | lossy)

        # At least 1, to divide by.
        self.words = np.maximum(counts["arabic_words"], 1)
        self.letters = np.maximum(counts["arabic_letters"], 1)
        # Translators mark a passive or a shadda here and there. Vocalising adds fatha, kasra and sukun.
        self.vocalisation = counts["short_vowels"] / self.letters
        self.margins = self.model.margins(counts) if self.model else np.zeros(self.size)
        # 0 for a native style, and 1 at the built-in scorer's line. Without that scorer, all are 0.
        self.foreignness = np.fmax(self.margins / self.model.line, 0) if self.model else self.margins

    @property
    def addresses(self) -> pa.Array | pa.ChunkedArray | None:
        return self.site.addresses if self.site else self.columns.get(ADDRESS)

    def text(self, row: int) -> str:
        """One text as it is judged."""
        return self.replaced[row] if row in self.replaced else self._decoded(row)

    def shown(self, row: int) -> str:
        """One text with all its lines, repaired and masked."""
        if self.edited is None:
            return self.text(row)
        return self.edited.shown(row, self.edited.whole.row(row).decode(errors="replace"))

    def new_texts(self, among: np.ndarray | None = None) -> dict[int, str]:
        """What is written in place of the texts that changed, for all rows or for the masked `among`."""
        if not (self.edited or self.repairs):
            return {}
        return new_texts(self.repairs, self.edited, np.ones(self.size, bool) if among is None else among)

    @cached_property
    def page_sizes(self) -> np.ndarray:
        """How much of each text is article and how much boilerplate, as `boilerplate.SIZES`."""
        if self.joined:
            return np.zeros(self.size, boilerplate.SIZES)
        if self.edited and self.edited.removal:
            return self.edited.removal.sizes
        return self.apply(boilerplate.surveyed)

    def apply(self, function: Callable[[Utf8], np.ndarray], rows: np.ndarray | None = None) -> np.ndarray:
        """What a kernel makes of each text as it is judged, or of those `rows`, which are in order."""
        stored = self.stored.without(list(self.replaced))
        values = function(stored if rows is None else stored.take(rows))
        if self.replaced:
            rows, replaced = np.arange(self.size) if rows is None else rows, np.array(list(self.replaced))
            wanted = np.isin(replaced, rows)
            values[np.searchsorted(rows, replaced[wanted])] = function(self._replacements.take(wanted))
        return values

    def foreignness_of(self, wanted: np.ndarray) -> np.ndarray:
        """`foreignness` for a few rows, in a run without the built-in scorer. The others get 0."""
        values, rows = np.zeros(self.size), np.flatnonzero(wanted).tolist()
        if rows:
            model = self._builtin or LinearScorer.builtin()
            counts = kernel.count(arrays.encode([self.text(row) for row in rows]), weights=model.weights)
            values[rows] = np.fmax(model.margins(counts) / model.line, 0)
        return values

    def batch(self, names: Sequence[str]) -> pa.RecordBatch:
        """The judged texts as `text`, with these other columns. A null text is an empty one."""
        columns = {"text": self._texts}
        for name in names:
            if name not in columns and name not in self.columns:
                raise GhirbalError(f"A rule reads the column {name!r}, and there is none.")
            column = columns.get(name, self.columns.get(name))
            columns[name] = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        return pa.RecordBatch.from_arrays(list(columns.values()), list(columns))

    @cached_property
    def _texts(self) -> pa.Array:
        data, starts, stops = self.stored
        if not self.size or self.replaced or (starts[1:] != stops[:-1]).any():
            texts = [
                self.replaced[r].encode() if r in self.replaced else self.stored.row(r)
                for r in range(self.size)
            ]
            data, edges = b"".join(texts), np.cumsum([0, *map(len, texts)])  # type: ignore[assignment]
        else:
            edges = np.append(starts, stops[-1])
        return pa.Array.from_buffers(
            pa.large_string(), self.size, [None, pa.py_buffer(edges), pa.py_buffer(data)]
        )

    @cached_property
    def _replacements(self) -> Utf8:
        return arrays.encode(list(self.replaced.values()))

    def _decoded(self, row: int) -> str:
        return self.stored.row(row).decode(errors="replace")
