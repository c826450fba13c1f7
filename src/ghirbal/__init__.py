"""Make Arabic corpora fit to train on: repair stored damage, drop machine translation and spam."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from ghirbal.damage import Finding as Finding
    from ghirbal.errors import GhirbalError as GhirbalError
    from ghirbal.errors import IncompleteWarning as IncompleteWarning
    from ghirbal.filter.rule import Check as Check
    from ghirbal.filter.rule import Rule as Rule
    from ghirbal.jobs.audit import audit as audit
    from ghirbal.jobs.clean import clean as clean
    from ghirbal.jobs.dedup import dedup as dedup
    from ghirbal.jobs.repair import repair_files as repair_files
    from ghirbal.jobs.sift import Sifted as Sifted
    from ghirbal.jobs.sift import Verdict as Verdict
    from ghirbal.jobs.sift import judge as judge
    from ghirbal.jobs.sift import sift as sift
    from ghirbal.jobs.survey import survey as survey
    from ghirbal.report.results import AuditReport as AuditReport
    from ghirbal.report.results import Report as Report
    from ghirbal.values import repair as repair
    from ghirbal.values import scan as scan

# Resolved on use, so that `--help`, `lint` and a first `repair(text)` never load Arrow or Numba.
_HOMES = {
    "AuditReport": "report.results",
    "Check": "filter.rule",
    "Finding": "damage",
    "GhirbalError": "errors",
    "IncompleteWarning": "errors",
    "Report": "report.results",
    "Rule": "filter.rule",
    "Sifted": "jobs.sift",
    "Verdict": "jobs.sift",
    "audit": "jobs.audit",
    "clean": "jobs.clean",
    "dedup": "jobs.dedup",
    "judge": "jobs.sift",
    "repair": "values",
    "repair_files": "jobs.repair",
    "scan": "values",
    "sift": "jobs.sift",
    "survey": "jobs.survey",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ghirbal' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"ghirbal.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
