"""Which columns a job reads, and which of them are keys rather than text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from ghirbal.errors import GhirbalError, suggestion
from ghirbal.formats.base import Block, Columns, Field, Kind, Steps, path_of
from ghirbal.formats.prose import prose_columns
from ghirbal.keys import is_key_name, is_key_value
from ghirbal.run.job import Head
from ghirbal.run.tally import Tally

# Rows keyed by an identifier give a path a row. Real schemas have tens of text columns.
MOST_COLUMNS = 2000
# Three Arabic words. A column of categories or names beside the text has fewer, and is no rival.
_PROSE_BYTES = 30
_MAY_BE_TEXT = ("text", "either", "null")


def find(columns: Columns, path: str, kind: Kind, file: str) -> Steps:
    """The column with one value a row that `path` names, in any letter case."""
    if not columns:  # No line at the start of the file could be read, so the name is taken as it is.
        return (path,)
    steps = lookup(columns, path)
    if steps is None:
        alike = [path_of(steps) for steps, found in columns.items() if found in (kind, "either")]
        option = "--column" if kind == "text" else "--score-column"
        raise GhirbalError(
            f"{file} has no column {path!r}. Name one with {option}. {suggestion(path, alike[:30])}"
        )
    if None in steps:
        raise GhirbalError(
            f"{file}: {path} holds many values a row, and this job takes one. "
            "Join them into one column, or use `ghirbal repair`, which takes lists."
        )
    if columns[steps] not in (kind, "either", "null"):
        raise GhirbalError(
            f"{file}: the column {path!r} does not hold {'text' if kind == 'text' else 'numbers'}."
        )
    return steps


def lookup(columns: Columns, path: str) -> Steps | None:
    if (path,) in columns:
        return (path,)
    alike = [steps for steps in columns if _bare(path_of(steps)).lower() == _bare(path).lower()]
    return next((steps for steps in alike if path_of(steps) == path), alike[0] if len(alike) == 1 else None)


@dataclass(frozen=True)
class TextColumn:
    """The one column that a job judges: that named, or `text`, or the only one with Arabic prose in it."""

    name: str | None
    chosen: Mapping[str, Steps] = field(default_factory=dict)  # by file, where it took a look at the rows

    def fitted(self, files: Mapping[str, Columns], head: Head) -> Self:
        unnamed = {file: found for file, found in files.items() if not (self.name or lookup(found, "text"))}
        candidates = {file: _candidates(head(file)) for file in unnamed}
        # A file whose first rows say nothing follows one with the same columns.
        alike = {tuple(unnamed[file]): some for file, some in candidates.items() if some}
        chosen = {}
        for file, columns in unnamed.items():
            some = candidates[file] or alike.get(tuple(columns), [])
            if len(some) != 1:
                listed = some or [steps for steps, kind in columns.items() if kind in _MAY_BE_TEXT]
                raise GhirbalError(
                    f"{file} has no column 'text', and {'several' if some else 'no other'} with Arabic in "
                    f"the first rows. Name one with --column. "
                    f"Choose from: {', '.join(map(path_of, listed[:30])) or '(none)'}."
                )
            chosen[file] = some[0]
        fitted = replace(self, chosen=chosen)
        for file, columns in files.items():
            fitted.of(file, columns)
        return fitted

    def of(self, file: str, columns: Columns) -> Steps:
        return find(
            columns, path_of(self.chosen[file]) if file in self.chosen else self.name or "text", "text", file
        )

    @staticmethod
    def tally(judged: Field) -> Tally:
        return {"judged": {path_of(judged.steps): 1}}

    def reported(self, tally: Tally) -> str:
        return self.name or ", ".join(sorted(tally.get("judged", ["text"])))


def _candidates(blocks: list[Block]) -> list[Steps]:
    found = {steps: size for block in blocks for steps, size in prose_columns(block).items()}
    return [steps for steps, size in found.items() if size >= _PROSE_BYTES] or list(found)


def names_of(columns: str | Sequence[str] | None) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(columns or ())


@dataclass(frozen=True)
class Selection:
    """The text columns that the user named, each with all below it. No name selects them all."""

    names: tuple[str, ...]

    def check(self, files: Mapping[str, Columns]) -> None:
        kinds = {path_of(steps): kind for columns in files.values() for steps, kind in columns.items()}
        texts = [path for path, kind in kinds.items() if kind in _MAY_BE_TEXT]
        if files and not texts:
            raise GhirbalError(f"{next(iter(files))} has no text column, so there is nothing to check.")
        for name in self.names if files else ():
            if not any(_covers(name, path) for path in texts):
                raise GhirbalError(
                    f"The input has no text column {name!r}, going by each file's schema or first lines. "
                    f"{suggestion(name, texts[:30])}"
                )
        for file, columns in files.items():
            chosen = [steps for steps, kind in columns.items() if kind == "text" and self._selects(steps)]
            _refuse_too_many(len(chosen), file)

    def passed_over(self, file: str, columns: Columns) -> list[str]:
        """What a user could take for examined, and is not."""
        if self.names:
            found = not columns or any(
                kind in _MAY_BE_TEXT and self._selects(s) for s, kind in columns.items()
            )
            return [] if found else [f"{file} (it lacks the columns named)"]
        return [
            f"the binary column {steps[0]}"
            for steps, kind in columns.items()
            if kind == "bytes" and not steps[1:]
        ]

    def choose(self, fields: list[Field], file: str) -> list[Field]:
        fields = [one for one in fields if self._selects(one.steps)]
        _refuse_too_many(len(fields), file)
        return fields

    def _selects(self, steps: Steps) -> bool:
        return not self.names or any(_covers(name, path_of(steps)) for name in self.names)

    def spares(self, column: Field, text: str) -> bool:
        """Whether this value is an identifier, an address or a file name that was not asked for."""
        if _named(self.names, column.steps):
            return False
        # The categories of an ordered or Enum column are listed in its type too.
        if getattr(column.values.type, "ordered", False):
            return True
        return is_key_name(next(step for step in column.steps[::-1] if step is not None)) or is_key_value(
            text
        )


def _refuse_too_many(columns: int, file: str) -> None:
    if columns > MOST_COLUMNS:
        raise GhirbalError(
            f"{file} has over {MOST_COLUMNS} text columns, as when rows use data as keys. "
            "Name the ones to read with --column."
        )


@lru_cache(maxsize=MOST_COLUMNS)
def _named(names: tuple[str, ...], steps: Steps) -> bool:
    return any(_bare(name).lower() == _bare(path_of(steps)).lower() for name in names)


def _bare(path: str) -> str:
    return path.replace("[]", "")


def _covers(name: str, path: str) -> bool:
    return f"{_bare(path).lower()}.".startswith(f"{_bare(name).lower()}.")
