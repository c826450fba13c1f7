"""Which columns a job reads, and which of them are keys rather than text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ghirbal.errors import GhirbalError, suggestion
from ghirbal.formats.base import Columns, Field, Kind, Steps, path_of
from ghirbal.keys import is_key_name, is_key_value

# Rows keyed by an identifier give a path a row. Real schemas have tens of text columns.
MOST_COLUMNS = 2000
MAY_BE_TEXT = ("text", "either", "null")


def find(columns: Columns, path: str, kind: Kind, file: str, option: str = "") -> Steps:
    """The column with one value a row that `path` names, in any letter case."""
    if not columns:  # No line at the start of the file could be read, so the name is taken as it is.
        return (path,)
    steps = lookup(columns, path)
    if steps is None:
        alike = [path_of(steps) for steps, found in columns.items() if found in (kind, "either")]
        option = option or ("--column" if kind == "text" else "--score-column")
        raise GhirbalError(
            f"{file} has no column {path!r}. Name one with {option}, or --exclude the file. "
            + suggestion(path, alike[:30])
        )
    if None in steps:
        raise GhirbalError(
            f"{file}: {path} holds many values a row, and this job takes one. "
            f"`clean` and `dedup` join them with --column '{path_of(steps)}', and `repair` takes lists."
        )
    if columns[steps] not in (kind, "either", "null"):
        raise GhirbalError(
            f"{file}: the column {path!r} does not hold {'text' if kind == 'text' else 'numbers'}."
        )
    return steps


def for_rule(columns: Columns, path: str, file: str) -> tuple[Steps, Kind]:
    """A column that a user's rule reads, and whether to read it as text or as numbers."""
    steps = lookup(columns, path) if columns else (path,)
    if steps is None:
        raise GhirbalError(
            f"{file} has no column {path!r}, which a rule reads. {suggestion(path, map(path_of, columns))}"
        )
    kind = columns.get(steps, "text")
    if None in steps or kind not in (*MAY_BE_TEXT, "number"):
        raise GhirbalError(
            f"{file}: a rule can read one text or number a row, and {path!r} holds something else."
        )
    return steps, "number" if kind == "number" else "text"


def lookup(columns: Columns, path: str) -> Steps | None:
    if (path,) in columns:
        return (path,)
    alike = [steps for steps in columns if _bare(path_of(steps)).lower() == _bare(path).lower()]
    return next((steps for steps in alike if path_of(steps) == path), alike[0] if len(alike) == 1 else None)


def names_of(columns: str | Sequence[str] | None) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(columns or ())


@dataclass(frozen=True)
class Selection:
    """The text columns that the user named, each with all below it. No name selects them all."""

    names: tuple[str, ...]

    def check(self, files: Mapping[str, Columns]) -> None:
        kinds = {path_of(steps): kind for columns in files.values() for steps, kind in columns.items()}
        texts = [path for path, kind in kinds.items() if kind in MAY_BE_TEXT]
        if files and not texts:
            raise GhirbalError(
                f"{next(iter(files))} has no text column. If text is stored as bytes, cast it."
            )
        for name in self.names if files else ():
            if not any(_covers(name, path) for path in texts):
                raise GhirbalError(
                    f"The input has no text column {name!r}, going by each file's schema or first lines. "
                    f"{suggestion(name, texts[:30])}"
                )
        for file, columns in files.items():
            chosen = [steps for steps, kind in columns.items() if kind == "text" and self._selects(steps)]
            _refuse_too_many(len(chosen), file)

    def __bool__(self) -> bool:
        return bool(self.names)

    def is_in(self, columns: Columns) -> bool:
        return any(kind in MAY_BE_TEXT and self._selects(steps) for steps, kind in columns.items())

    def passed_over(self, file: str, columns: Columns) -> list[str]:
        """What may hold text, and is not examined."""
        if self.names and columns and not self.is_in(columns):
            return [f"{file} (it lacks the columns named)"]
        unread = (steps for steps, kind in columns.items() if kind == "unread" and self._selects(steps))
        return [f"{path_of(steps)} (its type is not read)" for steps in unread]

    def choose(self, fields: list[Field], file: str, columns: Columns) -> list[Field]:
        fields = [one for one in fields if self._selects(one.steps)]
        _refuse_too_many(sum(columns.get(one.steps, "text") == "text" for one in fields), file)
        return fields

    def place(self, field: Field) -> tuple[int, str]:
        """Sorts chosen fields as they were named, whatever their order in the file."""
        path = path_of(field.steps)
        return next(at for at, name in enumerate(self.names) if _covers(name, path)), path

    def _selects(self, steps: Steps) -> bool:
        return not self.names or any(_covers(name, path_of(steps)) for name in self.names)

    def spares(self, field: Field) -> Callable[[str], bool]:
        """Whether a value here is an identifier, an address or a file name that was not asked for."""
        if any(_bare(name).lower() == _bare(path_of(field.steps)).lower() for name in self.names):
            return lambda text: False
        # The categories of an ordered or Enum column are listed in its type too.
        ordered = getattr(field.values.type, "ordered", False)
        if ordered or is_key_name(next(step for step in field.steps[::-1] if step is not None)):
            return lambda text: True
        return is_key_value


def _refuse_too_many(columns: int, file: str) -> None:
    if columns > MOST_COLUMNS:
        raise GhirbalError(
            f"{file} has over {MOST_COLUMNS} text columns, as when rows use data as keys. "
            "Name the ones to read with --column."
        )


def _bare(path: str) -> str:
    return path.replace("[]", "")


def _covers(name: str, path: str) -> bool:
    return f"{_bare(path).lower()}.".startswith(f"{_bare(name).lower()}.")
