"""A corpus read as the examples that `mt train`, `evaluate` and `backtranslate` take."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ghirbal.decisions import SCORE_COLUMN
from ghirbal.errors import GhirbalError, UnreadableError, suggestion
from ghirbal.filter.composed import compose
from ghirbal.formats import Reading
from ghirbal.formats.base import Block, Columns, Field, Steps, Unreadable, path_of
from ghirbal.formats.tables import TableBlock
from ghirbal.jobs.columns import find, lookup
from ghirbal.jobs.inputs import resolve, sample_for
from ghirbal.jobs.text_column import TextColumn
from ghirbal.mt.examples import PUBLISHER_COLUMNS, Example, Examples, Row, described, label_meaning
from ghirbal.report.visible import visible
from ghirbal.run.inputs import Addresses, addresses_of
from ghirbal.run.job import Piece
from ghirbal.screen import examine

log = logging.getLogger(__name__)

SOURCES = "sources.json"
_ORIGIN = ("source", "genre", *PUBLISHER_COLUMNS)
# Kinds of column that leave the choice between text and numbers to the reader.
_OPEN = ("null", "either")
_PROSE = ("text", "native", "translated")
_LABELLED = ("native", "translated", "pair", "system")


@dataclass(frozen=True)
class Corpus:
    """Input, and where its rows keep their parts. A column left as None is looked for by its usual name."""

    inputs: Addresses
    column: str | None = None
    label_column: str | None = None
    score_column: str | None = None
    publisher_column: str | None = None
    sample: int | None = None
    encoding: str | None = None
    lines: bool | None = None
    delimiter: str | None = None
    header: bool | None = None
    quoting: str | None = None
    format: str | None = None
    exclude: Sequence[str] | None = None

    def examples(self) -> Examples:
        examples = Examples()
        for name, row in self._rows(labelled=True):
            examples.add(row, name)
        return examples

    def documents(self, skipped: Counter[str]) -> Iterator[Example]:
        """Rows taken as native text, unless a label or a score says otherwise. The rest go to `skipped`."""
        for name, row in self._rows(labelled=False):
            found = described(row, name)
            if not found.text.strip():
                skipped["no text"] += 1
            elif found.label and found.translated is not False:
                skipped["not native by its label or score"] += 1
            else:
                yield found

    def _rows(self, *, labelled: bool) -> Iterator[tuple[str, Row]]:
        sources = _sources(self.inputs)
        file: str | None = None
        roles: dict[str, Columns] = {}
        for name, columns, block in self._pieces():
            if isinstance(block, Unreadable):
                raise _unreadable(name, block)
            if name != file:
                file, roles = name, self._roles(name, columns, block, labelled)
            batch = block.columns(
                {steps: kind for wanted in roles.values() for steps, kind in wanted.items()}
            )
            if batch.unreadable:
                raise _unreadable(name, batch.unreadable[0])
            # A scorer learns from, and is measured on, the repaired text that `clean` will give it. A
            # translator needs that text too.
            prose = {steps for role in _PROSE for steps in roles.get(role, ())}
            try:
                values = {field.steps: _cells(field, field.steps in prose) for field in batch.fields}
            except UnicodeDecodeError:
                raise GhirbalError(
                    f"{name} holds text that is not valid Unicode. Run `ghirbal clean` first."
                ) from None
            for steps in roles.get("label", ()):
                if names := _class_names(block, steps):
                    values[steps] = list(map(names.get, values[steps]))
            for cells in zip(*(values[steps] for wanted in roles.values() for steps in wanted), strict=True):
                # NaN, the one value that differs from itself, is how a missing number is read.
                row = {
                    role: cell
                    for role, cell in zip(roles, cells, strict=True)
                    if cell is not None and cell == cell
                }
                yield name, sources.get(str(row.get("source")), {}) | row

    def _pieces(self) -> Iterator[Piece]:
        reading = Reading(self.encoding, self.lines, self.delimiter, self.header, self.quoting, self.format)
        needs, exclude = TextColumn(self.column), self.exclude or ()
        if self.sample is not None:
            sample = sample_for(self.inputs, self.sample, reading, needs, exclude)
            _refuse_unread(sample.skipped)
            yield from sample.pieces
            for note in sample.notes:
                log.warning(visible(note))
            return
        inputs = resolve(self.inputs, reading, None, needs, [*exclude, SOURCES])
        _refuse_unread(inputs.skipped)
        for source in inputs.sources:
            try:
                with source.open() as reader:
                    columns = reader.columns()
                    blocks: Iterator[Block | Unreadable] = reader.read(media=False)
                    yield from ((source.name, columns, block) for block in blocks)
            except UnreadableError as error:
                raise GhirbalError(f"{source.name}: {error}.") from error

    def _roles(self, name: str, columns: Columns, first: Block, labelled: bool) -> dict[str, Columns]:
        """The one column behind each part of an example."""
        usual = {role: role for role in ("text", *_ORIGIN, *(_LABELLED if labelled else ()))}
        if not (self.label_column or self.score_column):
            # In a corpus to backtranslate, a column named `label` is more often a topic or a sentiment.
            usual |= {"score": SCORE_COLUMN} | ({"label": "label"} if labelled else {})
        roles = {role: found for role, path in usual.items() if (found := _optional(columns, path))}
        if not columns:
            return roles
        if not self.column and labelled and lookup(columns, "native") and lookup(columns, "translated"):
            roles = dict(
                sorted(roles.items(), key=lambda role: role[0] != "native")
            )  # The main text is first.
        else:
            text = TextColumn(self.column).fitted({name: columns}, lambda _: [first])
            roles["text"] = {text.of(name, columns): "text"}
        if self.score_column:
            roles["score"] = {find(columns, self.score_column, "number", name): "number"}
        for role, named in (("label", self.label_column), ("publisher", self.publisher_column)):
            if named:
                roles[role] = _any_kind(columns, named, name, f"--{role}-column")
        return roles


def _refuse_unread(skipped: Sequence[str]) -> None:
    if skipped:
        raise GhirbalError(f"{skipped[0]} may hold rows. Say what it is with --format, or --exclude it.")


def _cells(field: Field, prose: bool) -> list[Any]:
    cells = field.values.to_pylist()
    if prose and isinstance(next(filter(None, cells), None), str):
        for row, (repaired, _) in examine(field.values).found.items():
            cells[row] = repaired
        return [cell and compose(cell) for cell in cells]
    return cells


def _class_names(block: Block, steps: Steps) -> dict[int, str]:
    """The names of a `datasets` ClassLabel whose numbers would mislead. Sorted, `mt` is 0 and `native` 1."""
    try:
        stored = (block.data.schema.metadata or {}) if isinstance(block, TableBlock) else {}
        feature = json.loads(stored[b"huggingface"])["info"]["features"]
        for step in steps:
            feature = feature[step]
        names = dict(enumerate(map(str, feature["names"])))
    except (LookupError, TypeError, ValueError):
        return {}
    agree = all(label_meaning(name) in (None, label_meaning(str(number))) for number, name in names.items())
    return {} if agree else names


def _optional(columns: Columns, path: str) -> Columns | None:
    steps = lookup(columns, path) or (path,)
    if any(len(other) > 1 and other[0] == steps[0] for other in columns):
        return None
    # JSON Lines have no schema, so a key that the first rows lack may turn up later.
    kind = columns.get(steps, "null")
    return {steps: ("number" if path == SCORE_COLUMN else "text") if kind in _OPEN else kind}


def _any_kind(columns: Columns, path: str, file: str, option: str) -> Columns:
    steps = lookup(columns, path)
    if steps is None or None in steps:
        single = [path_of(steps) for steps in columns if None not in steps]
        raise GhirbalError(f"{file} has no column {path!r} for {option}. {suggestion(path, single[:30])}")
    return {steps: "text" if columns[steps] in _OPEN else columns[steps]}


def _unreadable(name: str, fault: Unreadable) -> GhirbalError:
    advice = (
        " Mend or delete it. `ghirbal repair` sets aside lines that cannot be parsed."
        if fault.rows == 1
        else ""
    )
    return GhirbalError(f"{', '.join(filter(None, (name, fault.place)))}: {fault.cause}.{advice}")


def _sources(inputs: Addresses) -> dict[str, dict[str, Any]]:
    """What a `sources.json` in or beside a local input says of each source."""
    folders = {path if path.is_dir() else path.parent for path in map(Path, addresses_of(inputs))}
    found = {}
    for file in sorted(folder / SOURCES for folder in folders if (folder / SOURCES).is_file()):
        try:
            for entry in json.loads(file.read_bytes()):
                found[str(entry["source"])] = {key: entry[key] for key in (*_ORIGIN, "train") if key in entry}
        except (ValueError, LookupError, TypeError, RecursionError):
            raise GhirbalError(
                f'{file} must be a list like [{{"source": "a", "publisher": "b"}}]. Mend it or move it.'
            ) from None
    return found
