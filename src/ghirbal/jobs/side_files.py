"""Files that lie beside a corpus and are about it: settings, statistics, lists of sources, our reports."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, TypeVar

from ghirbal import formats
from ghirbal.errors import UnreadableError
from ghirbal.formats.base import BATCH_BYTES, Columns, Reader, Unreadable
from ghirbal.jobs.arabic_columns import amounts
from ghirbal.jobs.columns import lookup
from ghirbal.jobs.text_column import TextColumn
from ghirbal.report.documents import is_report
from ghirbal.run.inputs import Inputs, Source
from ghirbal.run.storage import overlapped

T = TypeVar("T")

# Parquet, Arrow, JSON Lines and whatever is compressed are made to hold rows. These have other uses too.
_ENDINGS = (".json", ".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
# Notes, statistics and lists of sources are smaller than this, and settings smaller still.
_SIDE_BYTES, _SETTINGS_BYTES = 8 << 20, 64 << 10
# A list of sources or categories has far less than this share of the bytes that it describes.
_SIDE_SHARE = 0.05
# A list of sources with Arabic in a few paths has 1%. OCR labels among their coordinates have 5% and more.
_ARABIC_SHARE = 0.02


class _Start(NamedTuple):
    columns: Columns
    lone_object: bool
    json_lines: bool


_UNKNOWN = _Start({}, lone_object=False, json_lines=False)


class _Content(NamedTuple):
    arabic: bool
    faulty: bool  # damaged or unreadable, which passing the file over would hide


def without_side_files(inputs: Inputs, column: TextColumn | None) -> Inputs:
    """Only files found in a folder, and sheets, are passed over. `column` is what the job needs of each."""
    reports = {one.name for one in _doubtful(inputs) if _ending(one) == ".json" and _is_report(one)}
    if len(reports) < len(inputs.sources):
        inputs = replace(_without(inputs, reports), ignored=sorted([*inputs.ignored, *reports]))
    if len(inputs.sources) < 2:
        return inputs
    # A document has the column `text`, which is all that most runs ask.
    asked = (".json",) if not column else _ENDINGS if column.name or column.beside else {*_ENDINGS} - {".txt"}
    tables = [one for one in _doubtful(inputs) if _ending(one) in asked]
    local = all(source.location.local for source in tables)
    starts = dict(zip((one.name for one in tables), overlapped(_start, tables, local=local), strict=True))
    inputs = _skipping(inputs, _settings(tables, starts))
    inputs = _skipping(inputs, _without_arabic(inputs, starts))
    return _skipping(inputs, _lacking(inputs, starts, column)) if column else inputs


def _doubtful(inputs: Inputs) -> list[Source]:
    return [source for source in inputs.sources if source.found and _ending(source) in _ENDINGS]


def _skipping(inputs: Inputs, names: set[str]) -> Inputs:
    """Something is always left to read."""
    rest = _without(inputs, names)
    return replace(rest, skipped=sorted({*inputs.skipped, *names})) if rest.sources else inputs


def _without(inputs: Inputs, names: set[str]) -> Inputs:
    return replace(inputs, sources=[source for source in inputs.sources if source.name not in names])


def _ending(source: Source) -> str:
    return formats.suffix_of(source.location.path).lower()


def _asked(source: Source, question: Callable[[Reader], T], unreadable: T) -> T:
    """A file that cannot be read stays among the inputs, where the run names its fault."""
    with suppress(UnreadableError), source.open() as reader:
        return question(reader)
    return unreadable


def _is_report(source: Source) -> bool:
    with suppress(UnreadableError), source.file() as file:
        return is_report(file.read(64))
    return False


def _start(source: Source) -> _Start:
    from ghirbal.formats.json import JsonLinesReader, JsonReader

    def look(reader: Reader) -> _Start:
        columns = reader.columns()
        small = source.size <= _SETTINGS_BYTES and not reader.facts().get("array")
        lone = isinstance(reader, JsonReader) and (reader.lone_object() if columns else small)
        return _Start(columns, lone, isinstance(reader, JsonLinesReader) and not lone)

    return _asked(source, look, _UNKNOWN)


def _settings(files: list[Source], starts: dict[str, _Start]) -> set[str]:
    """JSON files of one object, but for the last shard of a corpus, a document a file, and SQuAD's layout."""
    keys = {name: frozenset(steps[0] for steps in start.columns) for name, start in starts.items()}
    of_rows = {keys[name] for name, start in starts.items() if not start.lone_object and start.columns}
    lone = [
        source for source in files if starts[source.name].lone_object and keys[source.name] not in of_rows
    ]
    alike = Counter(keys[source.name] for source in lone)

    def holds_documents(source: Source) -> bool:
        columns = starts[source.name].columns
        arabic, faulty = _content(source) if columns else (False, False)
        return faulty or (
            arabic
            and bool(lookup(columns, "text") or alike[keys[source.name]] > 1 or source.size > _SETTINGS_BYTES)
        )

    documents: set[frozenset[str | None]] = set()
    for source in lone:
        if keys[source.name] not in documents and holds_documents(source):
            documents.add(keys[source.name])
    shapes = documents | of_rows

    def has_a_key_more_or_less(source: Source) -> bool:
        own = keys[source.name]
        return any(2 * len(own & shape) > len(own | shape) for shape in shapes) and _content(source).arabic

    return {one.name for one in lone if keys[one.name] not in documents and not has_a_key_more_or_less(one)}


def _without_arabic(inputs: Inputs, starts: dict[str, _Start]) -> set[str]:
    """All files with one ending, where the input has other endings too."""
    by_ending: dict[str, list[Source]] = defaultdict(list)
    for source in inputs.sources:
        by_ending[_ending(source)].append(source)
    doubtful = {one.name for one in _doubtful(inputs) if not starts.get(one.name, _UNKNOWN).json_lines}
    kinds = list(by_ending.values()) if len(by_ending) > 1 else []
    aside = (files for files in kinds if all(one.name in doubtful and _is_foreign(one) for one in files))
    return {source.name for files in aside for source in files}


def _is_foreign(source: Source) -> bool:
    return source.size <= _SIDE_BYTES and not any(_content(source))


def _content(source: Source) -> _Content:
    def look(reader: Reader) -> _Content:
        fields = []
        for block in islice(reader.read(), _SIDE_BYTES // BATCH_BYTES + 1):
            if isinstance(block, Unreadable) or (batch := block.texts()).unreadable:
                return _Content(arabic=False, faulty=True)
            fields += batch.fields
        found = amounts(fields).values()
        arabic = sum(one.arabic for one in found) > _ARABIC_SHARE * sum(one.total for one in found)
        return _Content(arabic, any(examine(field.values).found for field in fields))

    from ghirbal.screen import examine

    return _asked(source, look, _Content(arabic=False, faulty=True))


def _lacking(inputs: Inputs, starts: dict[str, _Start], column: TextColumn) -> set[str]:
    """Tables without the column that other files have, if they have no Arabic or are small beside those."""
    tables = [
        one
        for one in inputs.sources
        if (start := starts.get(one.name)) and start.columns and not start.json_lines
    ]
    lacking = {one.name: one for one in tables if not column.is_in(one, starts[one.name].columns)}
    corpus = sum(one.size for one in inputs.sources if one.name not in lacking)
    shapes = {tuple(starts[one.name].columns) for one in tables if one.name not in lacking}
    return {
        name
        for name, one in lacking.items()
        if tuple(starts[name].columns) not in shapes
        and (
            one.size <= min(_SIDE_BYTES, _SIDE_SHARE * corpus)
            or (corpus and one.written_as)
            or _is_foreign(one)
        )
    }
