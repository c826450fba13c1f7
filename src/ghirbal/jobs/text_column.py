"""The one column that a job judges."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from ghirbal.errors import GhirbalError
from ghirbal.formats.base import Block, Columns, Field, Steps, path_of
from ghirbal.jobs.arabic_columns import amounts
from ghirbal.jobs.columns import MAY_BE_TEXT, find, lookup
from ghirbal.run.inputs import Source
from ghirbal.run.job import Head
from ghirbal.run.tally import Tally

# Bytes of Arabic in a mean value. With under three words, a column is categories or names, and no rival.
_PHRASE = 30
# The twenty words that `clean` asks of a document.
_DOCUMENT = 200


@dataclass(frozen=True)
class TextColumn:
    """The column named, or `text`, or the only one with Arabic prose in it."""

    name: str | None
    beside: str | None = None  # a column that the job cannot do without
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

    def is_in(self, source: Source, columns: Columns) -> bool:
        """Whether the file has this column or, if none is named, documents in another."""
        if self.beside and not lookup(columns, self.beside):
            return False
        if lookup(columns, self.name or "text"):
            return True
        return not self.name and max(_means(source.head()).values(), default=0) >= _DOCUMENT

    @staticmethod
    def tally(judged: Field) -> Tally:
        return {"judged": {path_of(judged.steps): 1}}

    def reported(self, tally: Tally) -> str:
        return self.name or ", ".join(sorted(tally.get("judged", ["text"])))


def _means(blocks: list[Block]) -> dict[Steps, float]:
    found = amounts(column for block in blocks for column in block.texts().fields)
    return {steps: amount.arabic / amount.values for steps, amount in found.items() if amount.arabic}


def _candidates(blocks: list[Block]) -> list[Steps]:
    means = _means(blocks)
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
        f"first rows. Name one with --column. Choose from: {names}."
    )
