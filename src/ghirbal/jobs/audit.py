"""`audit`: measure damage and show the evidence. It changes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ghirbal import arrays
from ghirbal.jobs import evidence, token_costs, verdicts
from ghirbal.jobs.columns import Selection, names_of
from ghirbal.jobs.execute import Request, from_sample
from ghirbal.jobs.repair import TextJob
from ghirbal.report.intervals import clustered_interval, window_sums
from ghirbal.report.results import AuditReport
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Outcome
from ghirbal.run.rows import Placed
from ghirbal.run.sample import Sample
from ghirbal.run.tally import Figures


@dataclass(frozen=True)
class AuditJob(TextJob):
    tokenizers: tuple[str, ...] = ()
    writes = False

    def identity(self) -> dict[str, Any]:
        return {"command": "audit", "tokenizers": self.tokenizers} | super().identity()

    def process(self, block: Placed) -> Outcome:
        batch = block.texts()
        gathered, damaged = evidence.Evidence(batch), []
        deliberate: Counter[str] = Counter()
        for field, examined in self.examined(block, batch, gathered):
            deliberate += examined.deliberate
            if self.tokenizers:
                texts = arrays.utf8(field.values)
                damaged += [
                    (texts.row(index).decode(), found) for index, (_, found) in examined.found.items()
                ]
        tally, rows = gathered.tally(), len(batch.rows)
        by_file = Counter(batch.files[list(gathered.damaged_rows())].tolist())
        tally |= {
            "deliberate": dict(deliberate),
            "by_file": {
                block.names[file]: {"rows": rows // len(block.files), "damaged_rows": by_file[file]}
                for file in block.files
            },
            "windows": window_sums(rows, tally["rules"] | {"damaged_rows": tally["damaged_rows"]}),
            "tokens": token_costs.tally(damaged, self.tokenizers),
        }
        return Outcome(batch, tally)


def _report(tally: Figures, common: dict[str, Any], tokens: token_costs.Loaded | None = None) -> AuditReport:
    found, damaged = evidence.summary(tally), tally.get("damaged_rows", 0)
    intervals = {}
    if (sample := common.get("sample")) and "windows" in tally:
        whole = sample["population_exact"] and common["rows"] >= sample["population"] and not sample["notes"]
        intervals = {
            name: clustered_interval(name, rows, tally["windows"], whole=whole)
            for name, rows in ({"damaged_rows": damaged} | found["rules"]).items()
        }
    columns = {path: verdicts.of_column(column) for path, column in sorted(tally.get("columns", {}).items())}
    by_file = sorted(tally.get("by_file", {}).items())
    return AuditReport(
        command="audit",
        verdict=verdicts.overall(damaged, columns, common),
        damaged_rows=damaged,
        fields=sum(column["fields"] for column in columns.values()),
        columns=columns,
        intervals=intervals,
        by_file={name: {key: file[key] for key in ("rows", "damaged_rows")} for name, file in by_file},
        deliberate=evidence.character_table(tally.get("deliberate", {})),
        tokens=tokens and token_costs.costs(tally.get("tokens", {}), tokens),
        **found,
        **common,
    )


def audit(
    inputs: Addresses,
    *,
    columns: str | Sequence[str] | None = None,
    tokenizers: Sequence[str] | None = None,
    output: Address | None = None,
    **options: Any,
) -> AuditReport:
    """`ghirbal audit`. With `output`, receipts and reports are kept there, so that the audit can resume.

    `options` are those of every job: see `Request.of`, or docs/reference/python.md.
    """
    request = Request.of(inputs, output, **options)
    tokens = token_costs.load(names_of(tokenizers)) if tokenizers is not None else None
    job = AuditJob(Selection(names_of(columns)), tokens.names if tokens else ())
    return request.execute(job, partial(_report, tokens=tokens), job.selection)


def audit_sample(sample: Sample, columns: Sequence[str] | None = None) -> AuditReport:
    return from_sample(AuditJob(Selection(names_of(columns))), sample, _report)
