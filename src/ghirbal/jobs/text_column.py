"""The one column that a job judges."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ghirbal import arrays
from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Batch, Block, Columns, Field, Steps, path_of
from ghirbal.jobs.columns import MAY_BE_TEXT, find, lookup
from ghirbal.run.job import Head
from ghirbal.run.tally import Figures

# Bytes of Arabic in a mean value. With under three words, a column is categories or names, and no rival.
_PHRASE = 30


@dataclass(frozen=True)
class TextColumn:
    """The column named, or `text`, or the only one with Arabic prose in it."""

    name: str | None
    chosen: Mapping[str, str] = field(default_factory=dict)  # by file, where it took a look at the rows

    def fitted(self, files: Mapping[str, Columns], head: Head) -> Self:
        unnamed = {file: found for file, found in files.items() if not (self.name or lookup(found, "text"))}
        candidates = {file: _candidates(head(file)) for file in unnamed}
        # A file whose first rows say nothing follows one with the same columns.
        alike = {tuple(unnamed[file]): some for file, some in candidates.items() if some}
        chosen = {}
        for file, columns in unnamed.items():
            some = candidates[file] or alike.get(tuple(columns), [])
            if len(some) != 1:
                raise _unclear(file, some, columns)
            chosen[file] = path_of(some[0])
        fitted = replace(self, chosen=chosen)
        for file, columns in files.items():
            fitted.of(file, columns)
        return fitted

    def of(self, file: str, columns: Columns) -> Steps:
        return find(columns, self.chosen.get(file) or self.name or "text", "text", file)

    def is_in(self, columns: Columns) -> bool:
        return bool(lookup(columns, self.name or "text"))

    @staticmethod
    def tally(judged: Field) -> Figures:
        return {"judged": {path_of(judged.steps): 1}}

    def reported(self, tally: Figures) -> str:
        return self.name or ", ".join(sorted(tally.get("judged", ["text"])))


def has_prose(batches: list[Batch]) -> bool:
    return max(_means(batches).values(), default=0) >= _PHRASE


def _means(batches: list[Batch]) -> dict[Steps, float]:
    """Bytes of Arabic, damaged or not, in a mean value of each column that has any."""
    arabic: Counter[Steps] = Counter()
    values: Counter[Steps] = Counter()
    for column in (column for batch in batches for column in batch.fields):
        data, starts, stops = arrays.utf8(column.values)
        text = data[starts[0] : stops.max()] if len(starts) else data[:0]
        lead, second = text[:-1], text[1:]
        letters = (lead >= 0xD8) & (lead <= 0xDB)
        forms = (lead == 0xEF) & (second >= 0xAD) & (second <= 0xBB)
        misread = (
            (lead == 0xC3) & (second >= 0x80) & (second <= 0x9A)
        )  # Either encoding's letters as Latin-1.
        arabic[column.steps] += 2 * int(np.count_nonzero(letters | forms | misread))
        values[column.steps] += int(np.sum(stops > starts))
    return {steps: size / values[steps] for steps, size in arabic.items() if size}


def _candidates(blocks: list[Block]) -> list[Steps]:
    means = _means([block.texts() for block in blocks])
    return [steps for steps, mean in means.items() if mean >= _PHRASE] or list(means)


def _unclear(file: str, candidates: list[Steps], columns: Columns) -> GhirbalError:
    if len(candidates) > 1 and all(
        str(steps[-1]).isdecimal() or str(steps[0]).isdecimal() for steps in candidates
    ):
        return GhirbalError(
            f"{file} is one JSON object, with its rows under numbers. Save it as an array of rows: in "
            "pandas, to_json(orient='records')."
        )
    listed = candidates or [steps for steps, kind in columns.items() if kind in MAY_BE_TEXT]
    names = ", ".join(map(path_of, listed[:30])) or "(none)"
    return GhirbalError(
        f"{file} has no column 'text', and {'several' if candidates else 'no other'} with Arabic in the "
        f"first rows. Leave it out with --exclude, or name one with --column. Choose from: {names}."
    )
