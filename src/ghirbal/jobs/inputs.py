"""From what the user typed to the files that a job reads, or a sample of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from posixpath import dirname
from typing import Any

from ghirbal import arrays
from ghirbal.errors import GhirbalError, UnreadableError
from ghirbal.formats import Reading
from ghirbal.formats.base import Unreadable, path_of
from ghirbal.hub import cards
from ghirbal.jobs.columns import Selection
from ghirbal.jobs.text_column import TextColumn, has_prose
from ghirbal.report.documents import is_report
from ghirbal.run import lakehouse
from ghirbal.run.discover import find
from ghirbal.run.inputs import Address, Addresses, Inputs, Source, addresses_of, combined
from ghirbal.run.rows import Placed
from ghirbal.run.sample import Sample, sample_of
from ghirbal.run.storage import Location, overlapped

# The columns that a job reads: one to judge, those that the user named, or all.
Needs = TextColumn | Selection | None

_HUB = "hf://datasets/"
# Settings, statistics and lists of sources are smaller. All of such a file is looked at.
_SIDE_BYTES = 1 << 20
# Parquet, Arrow, JSON Lines and whatever is compressed are made to hold rows. These have other uses too.
_SIDE_ENDINGS = (".json", ".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
_MAY_BE_ARABIC = re.compile(rb"[\x80-\xff]|&#|\\u06|%[Dd][89]")  # As it is, or escaped.
# A folder of articles has more than a few files, and an article has fewer lines than a book.
_FEW, _BOOK_LINES = 10, 200


def resolve(
    inputs: Addresses,
    reading: Reading | None = None,
    output: Address | None = None,
    needs: Needs = None,
    exclude: Sequence[str] = (),
) -> Inputs:
    own = None if output is None else Location.of(str(output))
    found = combined([_find(one, reading or Reading(), own, exclude) for one in addresses_of(inputs)])
    if not found.sources:
        raise GhirbalError("--exclude leaves no file to read.")
    lakehouse.refuse_tables(found.sources)
    side = _side_files(found.sources, needs or TextColumn(None))
    # A job on every column looks at a side file too, unless that has no Arabic at all.
    found = cards.by_names(found.ignoring([name for name in side if needs or not side[name]]), side)
    if isinstance(needs, TextColumn):
        _ask_for_lines([one for one in found.sources if one.format == "text" and one.reading.lines is None])
    return found


def _find(
    address: str, reading: Reading, output: Location | None, exclude: Sequence[str]
) -> tuple[str, Inputs]:
    if address.startswith(_HUB):
        from ghirbal.hub.files import data_files

        root, inputs = data_files(address, reading)
    else:
        folder, inputs = find(address, reading, output)
        root, inputs = folder.path, cards.with_card(folder, inputs)
    if exclude:
        from pathspec import GitIgnoreSpec

        names = [*inputs.skipped, *(one.name for one in inputs.sources)]
        paths = {
            name: (name, f"{address.rstrip('/')}/{name}", *[address] * address.endswith(name))
            for name in names
        }
        patterns = GitIgnoreSpec.from_lines(exclude)
        inputs = inputs.ignoring({name for name in names if any(map(patterns.match_file, paths[name]))})
    reports = {one.name for one in inputs.sources if one.found and one.ending == ".json" and _is_report(one)}
    return root, inputs.ignoring(reports) if len(reports) < len(inputs.sources) else inputs


def _is_report(source: Source) -> bool:
    with suppress(UnreadableError), source.file() as file:
        return is_report(file.read(64))
    return False


def _side_files(sources: list[Source], needs: TextColumn | Selection) -> dict[str, bool]:
    """Small files that have neither the column to read nor Arabic prose, and whether each has any Arabic."""
    any_script = isinstance(needs, TextColumn) and needs.any_script and len(sources) > 1
    if any_script:  # In an Arabic corpus, every command takes the same files.
        largest = max(sources, key=lambda one: one.size)
        any_script = not has_prose([block.texts() for block in largest.head()], any_script=False)
    by_folder: dict[str, Counter[str]] = defaultdict(Counter)
    for source in sources:
        by_folder[dirname(source.name)][source.ending] += source.size

    def has_arabic(source: Source) -> bool | None:
        """None if it is no side file. One that cannot be read is none, so that the run names its fault."""
        if source.ending == ".txt" == by_folder[dirname(source.name)].most_common(1)[0][0]:
            return None  # A short document among documents.
        unsure = replace(source, reading=replace(source.reading, header_if_unsure=False))
        with suppress(UnreadableError), unsure.open() as reader:
            if source.ending == ".txt" or not needs.is_in(reader.columns()):
                batches = [block.texts() for block in reader.read()]
                if not any(batch.unreadable for batch in batches) and not has_prose(batches, any_script):
                    texts: list[Any] = [
                        arrays.utf8(field.values).data for batch in batches for field in batch.fields
                    ]
                    texts += ["".join(batch.heading).encode() for batch in batches]
                    return any(map(_MAY_BE_ARABIC.search, texts))
        return None

    small = [one for one in sources if one.found and one.ending in _SIDE_ENDINGS and len(sources) > 1]
    small = [one for one in small if one.size <= _SIDE_BYTES or one.format == "workbook"]
    answers = overlapped(has_arabic, small, local=all(one.location.local for one in small))
    side = {one.name: arabic for one, arabic in zip(small, answers, strict=True) if arabic is not None}
    return side if len(side) < len(sources) else {}


def _ask_for_lines(texts: list[Source]) -> None:
    """A book with a paragraph a line looks like a file with a document a line."""
    lines = {}
    for source in sorted(texts, key=lambda one: -one.size)[:: len(texts) // _FEW + 1]:
        by_line = replace(source, reading=replace(source.reading, lines=True))
        with suppress(UnreadableError), source.open() as whole, by_line.open() as reader:
            lines[source.name] = reader.count(scan=False)[0] if "lines" in whole.facts() else 0
    if lines and sum(lines.values()) >= len(lines) * (_FEW if len(texts) < _FEW else _BOOK_LINES):
        name = max(lines, key=lines.__getitem__)
        raise GhirbalError(
            f"{name} has about {lines[name]:,} lines, and may be one document or many. "
            "Pass --lines for a document a line, or --no-lines for a document a file."
        )


def references(
    addresses: Addresses, reading: Reading, column: TextColumn
) -> tuple[list[Source], dict[str, str]]:
    """The files of `--against`, and the column of each that lacks the input's."""
    # What the user says of the input's layout need not hold of these.
    found = resolve(addresses, Reading(lines=reading.lines, format=reading.format), needs=column)
    if found.skipped:
        raise GhirbalError(f"--against: {found.skipped[0]} may hold rows, and is not read. Name the others.")
    sources = [replace(one, name=f"--against/{one.name}") for one in found.sources]
    lacking, by_name = {}, {source.name: source for source in sources}
    for source in sources:
        with suppress(UnreadableError), source.open() as reader:  # The run names the fault.
            if (columns := reader.columns()) and not column.is_in(columns):
                lacking[source.name] = columns
            elif columns and (missing := [n for n in column.names if not Selection((n,)).is_in(columns)]):
                raise GhirbalError(
                    f"{source.name} has no text column {missing[0]!r}, so no row could match. "
                    "Name only the columns that it shares with the input."
                )
    if not any(source.head() for source in sources):
        raise GhirbalError(
            f"{sources[0].name} has no row that can be read, so there is nothing to compare with."
        )
    own = TextColumn(None, any_script=True).fitted(lacking, lambda name: by_name[name].head())
    chosen = {name: path_of(own.of(name, columns)) for name, columns in lacking.items()}
    for source in sources:
        _require_text(source, replace(column, chosen=chosen))
    return sources, chosen


def _require_text(source: Source, column: TextColumn) -> None:
    """Rows with no text would match nothing, and the input would pass for free of them."""
    with suppress(UnreadableError), source.open() as reader:
        rows, columns = 0, reader.columns()
        for block in reader.read(media=False) if columns else ():
            if isinstance(block, Unreadable):
                return
            batch, texts = column.read(Placed(block, columns, [source.name]))
            if batch.unreadable or (texts.stops > texts.starts).any():
                return
            rows += len(batch.rows)
        if rows:
            raise GhirbalError(
                f"{source.name} has only null or empty texts, so there is nothing to compare with. "
                "Name its column with --column, or leave the file out."
            )


def with_pandas_index(inputs: Inputs) -> Inputs:
    """For a job that drops rows. An index without a name only counts rows if one file's starts at 0."""

    def is_default(source: Source) -> bool | None:
        with suppress(UnreadableError), source.open() as reader:
            return (index := getattr(reader, "stored_index", None)) and index.is_default
        return None

    tables = [one for one in inputs.sources if one.format in ("parquet", "arrow")]
    if not tables or is_default(tables[0]) is None:
        return inputs
    counts = any(map(is_default, tables))
    sources = [
        replace(one, reading=replace(one.reading, index="named" if counts else "any"))
        for one in inputs.sources
    ]
    return replace(inputs, sources=sources)


def sample_for(
    inputs: Addresses,
    rows: int,
    reading: Reading | None = None,
    needs: Needs = None,
    exclude: Sequence[str] = (),
) -> Sample:
    if rows < 1:
        raise GhirbalError(f"--sample must be 1 or more, not {rows}.")
    addresses = addresses_of(inputs)
    if len(addresses) == 1 and addresses[0].startswith(_HUB) and not exclude:
        from ghirbal.hub import sample as hub

        return hub.sample_of(addresses[0], rows, reading)
    return sample_of(resolve(addresses, reading, None, needs, exclude), rows)
