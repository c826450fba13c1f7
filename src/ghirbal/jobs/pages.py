"""What `clean` does for web pages beside judging them: their addresses, their changes, and their figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.corpus.stage import Records, Stage
from ghirbal.errors import GhirbalError
from ghirbal.filter.assess import Assessment
from ghirbal.filter.rules.boilerplate import MARKUP
from ghirbal.filter.settings import Settings
from ghirbal.formats import format_of, suffix_of
from ghirbal.formats.base import Columns
from ghirbal.jobs.columns import MAY_BE_TEXT, find, lookup
from ghirbal.jobs.text_column import TextColumn
from ghirbal.jobs.turns import Part
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures, candidates, examples
from ghirbal.web import site_lines, stage
from ghirbal.web.boilerplate import Site
from ghirbal.web.edit import Edited, Passage
from ghirbal.web.lines import BREAK
from ghirbal.web.markup import markup_shares

# The second is where datatrove writes it.
_ADDRESS_COLUMNS = ("url", "metadata.url")
# A text with this many lines of boilerplate counts as a whole page.
_RAW_LINES = 5
# What a report shows of a page: passages, lines at each end of a passage, and characters of a line.
_PASSAGES, _END_LINES, _LINE = 12, 3, 160


@dataclass(frozen=True)
class AddressColumn:
    """The column of the pages' addresses."""

    name: str | None  # As the user gave it.
    needed: bool  # Whether any setting has a use for it.
    present: bool = False  # Whether any file is known to have it.
    possible: bool = False  # Whether any may: JSON has no schema, so a key may turn up in any row.

    def fitted(self, files: Mapping[str, Columns]) -> Self:
        found = [self._known(name, columns) for name, columns in files.items()]
        # A name with no known ending is read as `--format` says.
        schemaless = any(format_of(suffix_of(name)) in ("json", None) for name in files)
        return replace(self, present=any(found), possible=any(found) or (self.needed and schemaless))

    def wanted(self, file: str, columns: Columns) -> Columns:
        """The column to read, if there may be one. It is null in a file that lacks it."""
        usual = _ADDRESS_COLUMNS[0]
        is_taken = lookup(columns, usual) or any(steps[0] == usual for steps in columns)
        return self._known(file, columns) or ({(usual,): "text"} if self.possible and not is_taken else {})

    def _known(self, file: str, columns: Columns) -> Columns:
        if self.name is not None:
            named: Columns = {find(columns, self.name, "text", file, "--url-column"): "text"}
            return named if self.needed else {}
        found = [lookup(columns, path) for path in _ADDRESS_COLUMNS if self.needed]
        usable = [steps for steps in found if steps and None not in steps and columns[steps] in MAY_BE_TEXT]
        return {min(usable, key=lambda steps: columns[steps] == "null"): "text"} if usable else {}

    def wanted_of(self, block: Placed) -> Columns:
        """A file of `--against` need not have the column that was named."""
        if block.is_reference and not self.possible:
            return {}  # Its pages must lose what the input's do.
        lacks = block.is_reference and self.name and not lookup(block.columns, self.name)
        return (replace(self, name=None) if lacks else self).wanted(block.name, block.columns)

    def site(self, block: Placed, batch: Rows) -> Site | None:
        wanted = self.wanted_of(block)
        addresses = next((field.values for field in batch.fields if field.steps in wanted), None)
        if addresses is None:
            return None
        return Site(addresses, batch.ids, block.results.get(stage.REPEATS, np.zeros(0, site_lines.ANSWERS)))

    def stages(self, column: TextColumn, *, has_references: bool) -> list[Stage]:
        summarise = partial(self._summarise, column, has_references)
        return [stage.stage(summarise, has_references=has_references)] * self.possible

    def _summarise(self, column: TextColumn, has_references: bool, block: Placed) -> Iterator[Records]:
        """Of the texts as they are stored: a template is damaged alike on each page."""
        wanted = self.wanted_of(block)
        if wanted and not column.is_joined(block.name, block.columns):
            text: Columns = {column.of(block.name, block.columns): "text"}
            batch = block.read(text | wanted)
            texts, addresses = arrays.utf8(batch.fields[0].values), batch.fields[-1].values
            yield from stage.summary(
                texts,
                addresses,
                batch.ids,
                lends=has_references and not block.is_reference,
                borrows=block.is_reference,
            )


def markup_rows(texts: pa.Array, settings: Settings) -> int:
    if not settings.checks(MARKUP):
        return 0
    return int(np.sum(markup_shares(arrays.utf8(texts)) >= settings.thresholds[MARKUP.setting]))


def refuse_markup(markup: int, rows: int, column: str) -> None:
    if 2 * markup > rows:
        raise GhirbalError(
            f"{markup} of {rows} rows looked at hold raw HTML or XML in {column!r}, and clean judges text. "
            "Extract the text first, with trafilatura or Resiliparse, or name another column with --column. "
            f"To judge the markup as it is, pass --set {MARKUP.setting}=off."
        )


def figures(block: Placed, batch: Rows, judged: Assessment, parts: Sequence[Part]) -> Figures:
    documents, found = judged.documents, Figures()
    if (blocklist := documents.settings.blocklist) and blocklist.entries.domains:
        known = 0 if documents.addresses is None else documents.size - documents.addresses.null_count
        found["rows_without_domain"] = documents.size - known
    if documents.settings.mask:
        found["masked"] = Counter(
            placeholder
            for part in parts
            for at, contacts in (part.edited.contacts.items() if part.edited else ())
            for _, placeholder in contacts * bool(judged.keep[part.field.owners[at]])
        )
    if documents.edited and documents.edited.removal:
        return found | _removal(block, batch, judged, documents.edited)
    if documents.settings.remove_boilerplate:
        return found | {"joined_rows": documents.size}
    if documents.settings.extended:
        raw = documents.page_sizes[documents.page_sizes["boilerplate_lines"] >= _RAW_LINES]
        words = {name: int(raw[name].sum()) for name in ("article_words", "boilerplate_words")}
        found["raw"] = {"rows": len(raw)} | words
    return found


def _removal(block: Placed, batch: Rows, judged: Assessment, edited: Edited) -> Figures:
    def example(row: int) -> Figures:
        passages = edited.passages(row)
        shown = [_shown(edited, row, passage) for passage in passages[:_PASSAGES]]
        return batch.place(row) | {"passages": shown, "more_passages": len(passages) - len(shown)}

    stripped = judged.keep & (edited.removed_lines > 0)
    before = edited.whole.stops - edited.whole.starts
    after = (edited.rows.stops - edited.rows.starts) * judged.keep
    return {
        "stripped_rows": int(stripped.sum()),
        "removed_lines": int(edited.removed_lines[stripped].sum()),
        "removed_bytes": int((before - after)[stripped].clip(0).sum()),
        "kept_bytes": int(after.sum()),
        # From the other end of the draw than the report's other samples.
        "examples": candidates(np.flatnonzero(stripped), example, -batch.draw()),
    } | _sites(block, judged, before, after)


def _sites(block: Placed, judged: Assessment, before: np.ndarray, after: np.ndarray) -> Figures:
    if judged.documents.site is None:
        return {"rows_without_site": len(before)}
    from ghirbal.web.sites import sites_of

    names, codes = sites_of(judged.documents.site.hosts)
    counted = {"rows": None, "kept_rows": judged.keep, "bytes": before, "kept_bytes": after}
    sums = {name: np.bincount(codes, values, len(names)) for name, values in counted.items()}
    reported = np.flatnonzero(
        np.isin(site_lines.site_keys(names), block.results[stage.LARGEST]["site"])
    ).tolist()
    return {
        "rows_without_site": judged.documents.site.hosts.unnamed(),
        "sites": {names[code]: {name: int(sums[name][code]) for name in sums} for code in reported},
    }


def _shown(edited: Edited, row: int, passage: Passage) -> Figures:
    """Its first and last lines, with the number of those between."""
    lines = [line for line in map(str.strip, BREAK.split(edited.shown(row, passage.text))) if line]
    between = len(lines) - 2 * _END_LINES if len(lines) > 2 * _END_LINES + 1 else 0
    lines = [line[:_LINE] + "…" * (len(line) > _LINE) for line in lines]
    first, last = (lines[:_END_LINES], lines[-_END_LINES:]) if between else (lines, [])
    return {"removed": passage.removed, "first": first, "between": between, "last": last}


def summary(total: Figures) -> dict[str, Any]:
    """The `pages` of a report."""
    sites = [{"site": name} | dict(sorted(counts.items())) for name, counts in total.get("sites", {}).items()]
    found = {
        name: dict(sorted(value.items())) if isinstance(value, dict) else value
        for name, value in sorted(total.items())
    }
    if "examples" in total:
        found["examples"] = examples(total["examples"])
        found["sites"] = sorted(sites, key=lambda site: (-site["rows"], site["site"]))
    return found
