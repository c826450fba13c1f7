"""`repair`: mend the text columns and keep every row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ghirbal import arrays
from ghirbal.filter.settings import DECISIONS
from ghirbal.formats.base import Block, Columns
from ghirbal.jobs import evidence
from ghirbal.jobs.columns import Selection, names_of
from ghirbal.jobs.execute import Request, rules_version
from ghirbal.report.results import Report
from ghirbal.run.engines import Schedule
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Outcome, Piece
from ghirbal.run.tally import Tally


@dataclass(frozen=True)
class TextJob:
    """What `repair` and `audit` share: they look at every selected string."""

    selection: Selection
    heavy = False

    def identity(self) -> dict[str, Any]:
        return {"rules": rules_version(), "columns": sorted(self.selection.names)}

    def check(self, columns: Mapping[str, Columns]) -> None:
        self.selection.check(columns)

    def prepare(self, glances: Iterator[list[Piece]]) -> None:
        from ghirbal.filter.screen import examine

        examine(arrays.from_strings([""]))


class RepairJob(TextJob):
    writes = True

    def identity(self) -> dict[str, Any]:
        return {"command": "repair"} | super().identity()

    def process(self, name: str, columns: Columns, block: Block) -> Outcome:
        from ghirbal.filter.screen import examine

        batch = block.texts()
        gathered, edits, changes, undecodable = evidence.Evidence(name, batch), [], [], 0
        for field in self.selection.choose(batch.fields, name):
            examined, originals = examine(field.values), arrays.utf8(field.values)
            new, spared = {}, []
            for index, (repaired, findings) in examined.found.items():
                original = originals.row(index).decode()
                if repaired != original and self.selection.spares(field.steps, original):
                    spared.append(index)
                elif repaired != original:
                    new[index] = repaired
                    changes.append(
                        evidence.change(name, batch.rows[field.owners[index]], field, original, findings)
                    )
            gathered.add(field, examined.found, spared=spared)
            edits.append((field, new))
            undecodable += len(examined.undecodable)
        changes.sort(key=lambda change: (change["row"] or 0, change["column"]))
        tally = gathered.tally() | {
            "kept": len(batch.rows),
            "repaired": len({owner for field, new in edits for owner in field.owners[list(new)].tolist()}),
            "repaired_fields": len(changes),
            "undecodable_fields": undecodable,
        }
        return Outcome(batch, tally, {"kept": batch.select(np.ones(len(batch.rows), bool), edits)}, changes)


def _report(tally: Tally, common: dict[str, Any]) -> Report:
    columns = sorted(tally.get("columns", {}).items())
    return Report(
        command="repair",
        decisions=dict.fromkeys(DECISIONS, 0) | {"kept": tally.get("kept", 0)},
        repaired=tally.get("repaired", 0),
        repaired_fields=tally.get("repaired_fields", 0),
        spared_keys={path: column["spared_fields"] for path, column in columns if column["spared_fields"]},
        **evidence.summary(tally),
        **common,
    )


def repair_files(
    inputs: Addresses,
    output: Address | None = None,
    *,
    columns: str | Sequence[str] | None = None,
    sample: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **schedule: Any,
) -> Report:
    """`ghirbal repair`. `schedule` takes `jobs`, `engine`, `address`, `rank` and `world_size`."""
    request = Request(inputs, output, Schedule(**schedule), sample, encoding, overwrite, progress)
    return request.execute(RepairJob(Selection(names_of(columns))), _report)
