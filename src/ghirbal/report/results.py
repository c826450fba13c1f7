"""What a job came to. Every rendering is made from these; docs/reference/output.md describes the fields."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from ghirbal import __version__
from ghirbal.decisions import KEPT

if TYPE_CHECKING:
    from ghirbal.tokens.cost import Costs

FORMAT = 1


def _passing(default: Any) -> Any:
    """A fact of this one run. It is not stored, so that a resumed run stores what an unbroken one would."""
    return field(default=default, compare=False, metadata={"stored": False})


@dataclass(frozen=True, kw_only=True)
class Result:
    command: str
    rows: int
    unreadable: int
    files: int
    unreadable_by_file: dict[str, int] = field(repr=False)
    unreadable_files: dict[str, str]
    undecodable_fields: int = field(repr=False)
    problems: list[dict[str, Any]] = field(repr=False)
    skipped: list[str] = field(repr=False)
    ignored: list[str] = field(repr=False)
    read_as: list[dict[str, Any]] = field(repr=False)
    damaged_headers: dict[str, str] = field(repr=False)
    unexamined: list[str] = field(repr=False)
    sample: dict[str, Any] | None = field(default=None, repr=False)
    waiting_shards: int = field(default=0, repr=False)

    rules: dict[str, int] = field(default_factory=dict)
    notices: dict[str, int] = field(default_factory=dict, repr=False)
    # The rows that hold damage which has no repair, in all and by rule. For `clean`, of the kept rows.
    unrepaired_rows: int = field(default=0, repr=False)
    unrepaired: dict[str, int] = field(default_factory=dict, repr=False)
    evidence: dict[str, list[dict[str, Any]]] = field(default_factory=dict, repr=False)

    output: str | None = _passing(None)
    shards: int = _passing(0)
    resumed_shards: int = _passing(0)
    seconds: float = _passing(0.0)

    @property
    def complete(self) -> bool:
        """Whether all of the input could be read."""
        faulty = self.unreadable or self.unreadable_files or self.undecodable_fields
        return not (faulty or self.skipped or self.unexamined)

    @property
    def exit_code(self) -> int:
        return 0 if self.complete else 2

    def as_dict(self) -> dict[str, Any]:
        stored = {
            key.name: getattr(self, key.name) for key in fields(self) if key.metadata.get("stored", True)
        }
        # Figures before evidence, for whoever opens the file.
        lists_last = sorted(
            stored,
            key=lambda name: (
                name in ("evidence", "signals", "examples", "duplicates", "pages", "site_evidence")
            ),
        )
        return {"format": FORMAT, "ghirbal": __version__} | {name: stored[name] for name in lists_last}


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    """Of `clean`, `dedup`, `repair` and `mt score`."""

    decisions: dict[str, int]
    text_bytes: dict[str, int] = field(default_factory=dict, repr=False)  # by decision, as they were read
    meanings: dict[str, str] = field(default_factory=dict, repr=False)  # of the decisions that were possible
    repaired: int = 0
    repaired_fields: int = field(default=0, repr=False)
    spared_keys: dict[str, int] = field(default_factory=dict, repr=False)
    pages: dict[str, Any] = field(default_factory=dict, repr=False)  # boilerplate, sites and masking
    site_evidence: dict[str, Any] | None = field(default=None, repr=False)
    duplicates: dict[str, Any] | None = field(default=None, repr=False)
    abstained: int = field(default=0, repr=False)  # rows to which `mt score` gave a null
    tagged: bool = field(default=False, repr=False)
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    flagged: dict[str, int] = field(default_factory=dict, repr=False)
    signals: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    examples: dict[str, dict[str, list[dict[str, Any]]]] = field(default_factory=dict, repr=False)

    @property
    def kept(self) -> int:
        return sum(self.decisions.get(name, 0) for name in KEPT)

    @property
    def dropped(self) -> int:
        return sum(self.decisions.values()) - self.kept


@dataclass(frozen=True, kw_only=True)
class AuditReport(Result):
    verdict: str
    damaged_rows: int
    fields: int
    intervals: dict[str, list[float]] = field(repr=False)
    columns: dict[str, dict[str, Any]] = field(repr=False)
    by_file: dict[str, dict[str, int]] = field(repr=False)
    deliberate: list[dict[str, Any]] = field(repr=False)
    tokens: Costs | None = field(default=None, repr=False)

    @property
    def exit_code(self) -> int:
        return super().exit_code or int(bool(self.damaged_rows or self.damaged_headers))

    def as_dict(self) -> dict[str, Any]:
        stored = super().as_dict()
        tokens = stored.pop("tokens")
        return stored | (tokens.as_dict() if tokens else {})
