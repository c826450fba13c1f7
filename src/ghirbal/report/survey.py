"""What a survey came to, and the same as terminal text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from statistics import median
from typing import Any, Literal

from ghirbal import __version__
from ghirbal.report.results import FORMAT
from ghirbal.report.text import counted, percent, table
from ghirbal.report.visible import visible

Status = Literal["read", "unreadable", "not_reached"]
# The JSON and HTML reports list them all.
_SHOWN = 25


@dataclass(frozen=True, kw_only=True)
class Surveyed:
    """One dataset. Only one that was read has figures, and only the others have a cause."""

    name: str
    status: Status
    cause: str | None = None
    detail: str | None = None
    downloads: int | None = None
    revision: str | None = None
    rows: int = 0
    fields: int = 0
    damaged_rows: int = 0
    verdict: str | None = None
    # The 95% interval of the share of damaged rows.
    interval: list[float] | None = None
    # The smallest share of rows that a defect could have and still be met, 95 times in 100. 0: all were read.
    rarest_defect: float | None = None
    rules: dict[str, int] = field(default_factory=dict)
    notices: dict[str, int] = field(default_factory=dict)
    evidence: dict[str, list[dict[str, Any]]] = field(default_factory=dict, repr=False)
    sample: dict[str, Any] | None = field(default=None, repr=False)
    # What could not be read of a dataset that was.
    problems: list[str] = field(default_factory=list, repr=False)
    splits: list[dict[str, Any]] = field(default_factory=list, repr=False)

    @property
    def shortfalls(self) -> list[str]:
        """How its sample falls short of standing for the whole."""
        return [*self.problems, *(self.sample["notes"] if self.sample else ())]

    @property
    def unfinished(self) -> bool:
        """Whether a later run could read more of it."""
        return "not_reached" in (self.status, *(split["status"] for split in self.splits))


@dataclass(frozen=True)
class SurveyReport:
    sample: int
    languages: list[str]
    datasets: list[Surveyed] = field(repr=False)
    resumed: int = field(default=0, compare=False)
    # Of those resumed, the ones that were read with other rules than this version's.
    outdated: int = 0

    def having(self, status: Status) -> list[Surveyed]:
        return [dataset for dataset in self.datasets if dataset.status == status]

    def causes(self, status: Status) -> dict[str, int]:
        return dict(Counter(str(dataset.cause) for dataset in self.having(status)).most_common())

    def total(self, figure: Literal["rows", "fields", "damaged_rows"]) -> int:
        return sum(getattr(dataset, figure) for dataset in self.datasets)

    @property
    def damaged(self) -> list[Surveyed]:
        """The datasets with a finding, the worst first."""
        found = (dataset for dataset in self.datasets if dataset.damaged_rows)
        return sorted(found, key=lambda dataset: -dataset.damaged_rows / dataset.rows)

    @property
    def rarest_defect(self) -> float | None:
        """The median over the datasets that were sampled rather than read whole."""
        shares = [dataset.rarest_defect for dataset in self.datasets if dataset.rarest_defect]
        return median(shares) if shares else None

    @property
    def verdict(self) -> str:
        read, with_text = self.having("read"), sum(bool(dataset.fields) for dataset in self.datasets)
        if not read:
            return f"Read none of {counted(len(self.datasets), 'dataset')}, so nothing is known of them."
        return (
            f"Read {len(read):,} of {counted(len(self.datasets), 'dataset')}: "
            f"{counted(self.total('rows'), 'row')}, {counted(self.total('fields'), 'text field')}. "
            f"Damage in {len(self.damaged):,} of the {with_text:,} that hold text."
        )

    @property
    def notes(self) -> list[str]:
        """What a reader must know to trust the figures."""
        said = []
        if self.rarest_defect:
            said.append(
                "In a typical sampled dataset, a defect scattered over 1 row in "
                f"{1 / self.rarest_defect:,.0f} would be caught 95 times in 100. A rarer one, or one "
                "that lies between two windows, may not be."
            )
        if partly := sum(bool(dataset.shortfalls) for dataset in self.datasets):
            said.append(f"Only a part was sampled of {counted(partly, 'dataset')}.")
        if self.outdated:
            said.append(
                f"An earlier version, with other rules, read {counted(self.outdated, 'dataset')}. "
                "Add --overwrite to read all with this one's."
            )
        if unfinished := sum(dataset.unfinished for dataset in self.datasets):
            said.append(f"Run the same command again to go on with {counted(unfinished, 'dataset')}.")
        return said

    @property
    def exit_code(self) -> int:
        """An unreadable dataset is one of the survey's results. One that was not reached is work left."""
        return 2 if not self.having("read") or any(dataset.unfinished for dataset in self.datasets) else 0

    def as_dict(self) -> dict[str, Any]:
        statuses: tuple[Status, ...] = ("read", "unreadable", "not_reached")
        return {
            "format": FORMAT,
            "ghirbal": __version__,
            "command": "survey",
            "verdict": self.verdict,
            "sample": self.sample,
            "languages": self.languages,
            "coverage": {status: len(self.having(status)) for status in statuses},
            "causes": {status: self.causes(status) for status in statuses[1:]},
            "rows": self.total("rows"),
            "fields": self.total("fields"),
            "damaged_rows": self.total("damaged_rows"),
            "damaged_datasets": len(self.damaged),
            "rarest_defect": self.rarest_defect,
            "outdated": self.outdated,
            "datasets": [asdict(dataset) for dataset in self.datasets],
        }


def render(report: SurveyReport) -> str:
    coverage = [
        ("read", "unreadable", "not reached yet"),
        tuple(len(report.having(status)) for status in ("read", "unreadable", "not_reached")),
    ]
    parts = [report.verdict, table(coverage, right=(0, 1, 2)), *_causes(report)]
    for dataset in report.damaged[:_SHOWN]:
        parts.append("\n".join(map(visible, _finding(dataset))))
    if (more := len(report.damaged) - _SHOWN) > 0:
        parts.append(f"--json and --html list {counted(more, 'more dataset')} with less damage.")
    resumed = [f"Resumed: {counted(report.resumed, 'dataset')} came from an earlier run."] * bool(
        report.resumed
    )
    return "\n\n".join(filter(None, [*parts, "\n".join([*report.notes, *resumed])]))


def _causes(report: SurveyReport) -> Iterator[str]:
    titles: dict[Status, str] = {"unreadable": "unreadable", "not_reached": "not reached yet"}
    for status, title in titles.items():
        examples = {dataset.cause: dataset.name for dataset in reversed(report.having(status))}
        if rows := [(cause, number, examples[cause]) for cause, number in report.causes(status).items()]:
            yield table([(title, "datasets", "such as"), *rows], right=(1,))


def _finding(dataset: Surveyed) -> Iterator[str]:
    downloads = "" if dataset.downloads is None else f", {counted(dataset.downloads, 'download')}"
    yield f"{dataset.name} (revision {(dataset.revision or 'unknown')[:10]}{downloads})"
    yield f"  {dataset.verdict}"
    for rule, rows in dataset.rules.items():
        found = max(dataset.evidence[rule], key=lambda column: column["rows"])
        example = found["examples"][0]
        commonest = ["most often {code_point} {name}".format_map(one) for one in found["characters"][:1]]
        yield f"  {rule}, {percent(rows, dataset.rows)}: {(commonest or [example['evidence']])[0]}"
        yield f"    before  {example['before']}"
        if example["after"] is not None:
            yield f"    after   {example['after']}"
