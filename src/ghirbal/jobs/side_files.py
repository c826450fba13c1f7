"""Files that lie beside a corpus and are about it: settings, statistics, lists of sources, our own reports."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ghirbal import arrays, damage, formats
from ghirbal.errors import UnreadableError
from ghirbal.formats.base import Columns, Reader, Unreadable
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
_SIDE_BYTES, _SETTINGS_BYTES = 1 << 20, 64 << 10
# A list of sources with Arabic in a few paths has 1%. OCR labels among their coordinates have 5% and more.
_ARABIC_SHARE = 0.02


class _Start(NamedTuple):
    columns: Columns
    lone_object: bool
    json_lines: bool


def without_side_files(inputs: Inputs, column: TextColumn | None) -> Inputs:
    """Only files found in a folder, and sheets, are passed over. `column` is what the job needs of each."""
    doubtful = [source for source in inputs.sources if source.found and _ending(source) in _ENDINGS]
    reports = {one.name for one in doubtful if _ending(one) == ".json" and _is_report(one)}
    if len(reports) < len(inputs.sources):
        inputs = replace(_without(inputs, reports), ignored=sorted([*inputs.ignored, *reports]))
        doubtful = [source for source in doubtful if source.name not in reports]
    if len(inputs.sources) < 2:
        return inputs
    tables = [one for one in doubtful if _ending(one) == ".json" or (column and _ending(one) != ".txt")]
    local = all(source.location.local for source in tables)
    starts = dict(zip((one.name for one in tables), overlapped(_start, tables, local=local), strict=True))

    def skipping(names: set[str]) -> Inputs:
        """Something is always left to read."""
        rest = _without(inputs, names)
        return replace(rest, skipped=sorted({*inputs.skipped, *names})) if rest.sources else inputs

    inputs = skipping(_settings(tables, starts))
    by_ending: dict[str, list[Source]] = defaultdict(list)
    for source in inputs.sources:
        by_ending[_ending(source)].append(source)
    small = {one.name for one in doubtful if one.size <= _SIDE_BYTES and not starts.get(one.name, _UNKNOWN).json_lines}
    if len(by_ending) > 1:
        foreign = (files for files in by_ending.values() if all(one.name in small for one in files))
        inputs = skipping({one.name for files in foreign if not any(map(_has_arabic, files)) for one in files})
    return skipping(_lacking(inputs, starts, column)) if column else inputs


_UNKNOWN = _Start({}, False, False)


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
        lone = isinstance(reader, JsonReader) and (not columns or reader.lone_object())
        return _Start(columns, lone, isinstance(reader, JsonLinesReader) and not lone)

    return _asked(source, look, _UNKNOWN)


def _settings(files: list[Source], starts: dict[str, _Start]) -> set[str]:
    """JSON files of one object, but for the last shard of a corpus, a document a file, and SQuAD's layout."""
    keys = {name: frozenset(steps[0] for steps in start.columns) for name, start in starts.items()}
    of_rows = {keys[name] for name, start in starts.items() if not start.lone_object and start.columns}
    lone = [source for source in files if starts[source.name].lone_object and keys[source.name] not in of_rows]
    alike = Counter(keys[source.name] for source in lone)

    def holds_documents(source: Source) -> bool:
        named = lookup(starts[source.name].columns, "text")
        return bool(named or alike[keys[source.name]] > 1 or source.size > _SETTINGS_BYTES) and _has_arabic(source)

    documents: set[frozenset[str | None]] = set()
    for source in lone:
        if keys[source.name] not in documents and holds_documents(source):
            documents.add(keys[source.name])
    return {source.name for source in lone if keys[source.name] not in documents}


def _has_arabic(source: Source) -> bool:
    """Or any damage, which passing the file over would hide."""

    def look(reader: Reader) -> bool:
        batches = [None if isinstance(block, Unreadable) else block.texts() for block in reader.read()]
        fields = [field for batch in batches if batch for field in batch.fields]
        found = amounts(fields).values()
        if sum(one.arabic for one in found) > _ARABIC_SHARE * sum(one.total for one in found):
            return True
        if any(not batch or batch.unreadable for batch in batches):
            return not source.name.lower().endswith(".json")
        texts = (arrays.utf8(field.values) for field in fields)
        return any(damage.scan(one.row(at).decode(errors="replace")) for one in texts for at in range(len(one.starts)))

    return _asked(source, look, True)


def _lacking(inputs: Inputs, starts: dict[str, _Start], column: TextColumn) -> set[str]:
    """Tables with less of what the job needs than other files have, unless their columns are the same."""
    standing = {}
    for source in inputs.sources:
        start = starts.get(source.name, _UNKNOWN)
        standing[source.name] = column.standing(source, start.columns) if start.columns and not start.json_lines else 2
    best = max(standing.values())
    shapes = {tuple(starts[name].columns) for name in starts if standing.get(name) == best}
    return {name for name, rank in standing.items() if rank < best and tuple(starts[name].columns) not in shapes}
