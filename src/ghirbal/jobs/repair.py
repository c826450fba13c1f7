"""`repair`: mend the text columns and keep every row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ghirbal import arrays
from ghirbal.corpus.stage import Stage
from ghirbal.damage import RULES
from ghirbal.decisions import all_kept
from ghirbal.formats.base import Columns, Field, path_of
from ghirbal.jobs import evidence
from ghirbal.jobs.columns import Selection, names_of
from ghirbal.jobs.evidence import Evidence
from ghirbal.jobs.execute import Request, rules_version
from ghirbal.report.results import Report
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Head, Outcome, Piece
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures

if TYPE_CHECKING:
    from ghirbal.screen import Examined


@dataclass(frozen=True)
class TextJob:
    """What `repair` and `audit` share: they look at every selected string."""

    selection: Selection
    heavy = False

    def identity(self) -> dict[str, Any]:
        return {"rules": rules_version(), "columns": sorted(self.selection.names)}

    def fitted(self, columns: Mapping[str, Columns], head: Head) -> Self:
        self.selection.check(columns)
        return self

    def prepare(self, previews: Iterator[list[Piece]]) -> None:
        from ghirbal.screen import examine

        examine(arrays.from_strings([""]))

    def stages(self) -> Sequence[Stage]:
        return ()

    def examined(self, block: Placed, batch: Rows, gathered: Evidence) -> Iterator[tuple[Field, Examined]]:
        from ghirbal.screen import examine

        name, columns = block.name, block.columns
        for file in block.files:
            gathered.note(
                {"unexamined": dict.fromkeys(self.selection.passed_over(block.names[file], columns), 1)}
            )
        if batch.heading:
            found = examine(arrays.from_strings(batch.heading)).found.values()
            rules = {one.rule for _, findings in found for one in findings if not RULES[one.rule].notice}
            gathered.note({"damaged_headers": {name: ", ".join(sorted(rules))}} if rules else {})
        for field in self.selection.choose(batch.fields, name, columns):
            examined = examine(field.values)
            gathered.add(field, examined.found, undecodable=examined.undecodable)
            yield field, examined


class RepairJob(TextJob):
    writes = True

    def identity(self) -> dict[str, Any]:
        return {"command": "repair"} | super().identity()

    def process(self, block: Placed) -> Outcome:
        batch = block.texts()
        gathered, edits, changes = Evidence(batch), [], []
        spared: Counter[str] = Counter()
        for field, examined in self.examined(block, batch, gathered):
            originals, new = arrays.utf8(field.values), {}
            spares, rows = (
                self.selection.spares(field),
                field.owners[list(examined.found)].tolist(),
            )
            for row, (index, (repaired, findings)) in zip(rows, examined.found.items(), strict=True):
                original = originals.row(index).decode()
                if repaired != original and spares(original):
                    spared[path_of(field.steps)] += 1
                elif repaired != original:
                    new[index] = repaired
                    changes.append(evidence.change(batch, row, field, original, findings))
            edits.append((field, new))
        changes.sort(key=lambda change: (change["row"] or 0, change["column"]))
        tally = gathered.tally() | {
            "repaired": len({owner for field, new in edits for owner in field.owners[list(new)].tolist()}),
            "repaired_fields": len(changes),
            "spared_keys": dict(spared),
        }
        return Outcome(
            batch,
            tally,
            len(batch.rows),
            {"kept": batch.select(np.ones(len(batch.rows), bool), edits)},
            {"changes": changes},
        )


def _report(tally: Figures, common: dict[str, Any]) -> Report:
    return Report(
        command="repair",
        decisions=all_kept(common["rows"] - common["unreadable"]),
        repaired=tally.get("repaired", 0),
        repaired_fields=tally.get("repaired_fields", 0),
        spared_keys=dict(sorted(tally.get("spared_keys", {}).items())),
        **evidence.summary(tally),
        **common,
    )


def repair_files(
    inputs: Addresses,
    output: Address | None = None,
    *,
    columns: str | Sequence[str] | None = None,
    **options: Any,
) -> Report:
    """`ghirbal repair`. `options` are those of every job: see `Request.of`, or docs/reference/python.md."""
    request = Request.of(inputs, output, **options)
    job = RepairJob(Selection(names_of(columns)))
    return request.execute(job, _report, job.selection)
