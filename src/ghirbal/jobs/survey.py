"""`survey`: audit a sample of many Hub datasets, and say exactly which were read."""

import logging
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from ghirbal.errors import GhirbalError
from ghirbal.hub import errors
from ghirbal.hub.client import MAX_WAIT, Client
from ghirbal.hub.errors import HubError, Later
from ghirbal.hub.journal import RULES, Journal, digest, in_cache, open_journal
from ghirbal.hub.listing import ARABIC, Listed, by_language
from ghirbal.hub.repository import Address, Repository
from ghirbal.hub.sample import sample_of
from ghirbal.jobs.audit import audit_sample
from ghirbal.jobs.columns import names_of
from ghirbal.jobs.execute import rules_version
from ghirbal.report import documents, survey_page, wording
from ghirbal.report.results import AuditReport
from ghirbal.report.survey import Status, Surveyed, SurveyReport
from ghirbal.report.visible import visible
from ghirbal.run.sample import Sample

log = logging.getLogger(__name__)

# Ten full windows cost the same ten requests as a hundred rows would, and catch a defect ten times as rare.
SAMPLE = 1000
# One request at a time is the main restraint. This only keeps a nearby mirror from being flooded.
RATE = 25.0
_JOURNAL = ".ghirbal/survey.jsonl"
_NOT_TRIED = "not tried"
# So many datasets in a row lost to the connection or the quota mean that the rest would be too.
_GIVE_UP_AFTER = 3


def survey(
    names: str | Sequence[str] | None = None,
    *,
    languages: str | Sequence[str] | None = None,
    sample: int = SAMPLE,
    limit: int | None = None,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    rate: float = RATE,
    max_wait: float = MAX_WAIT,
    progress: bool = False,
) -> SurveyReport:
    """`ghirbal survey`, of `names` or else by language. The same call again resumes."""
    for option, value in (("--sample", sample), ("--limit", limit)):
        if value is not None and value < 1:
            raise GhirbalError(f"{option} must be 1 or more, not {value}.")
    if "://" in str(output):
        raise GhirbalError(f"{output}: a survey keeps its progress in a local folder. Name one.")
    client = Client(rate, max_wait)
    tags = list(names_of(languages) or ARABIC) if names is None else []
    given = list(dict.fromkeys(str(Address.parse(name)) for name in names_of(names)))
    settings = {"hub": digest(client.hub), "sample": sample, "language": tags, RULES: rules_version()}
    path = in_cache(settings, given, limit) if output is None else _claim(Path(output))
    with open_journal(path, settings, Surveyed, overwrite=overwrite) as journal:
        listed = ([Listed(name) for name in given] or by_language(client, tags))[:limit]
        if not listed:
            cause = (
                f"No dataset is tagged {', '.join(tags)}. Tags are codes, such as arz."
                if tags
                else "No names."
            )
            raise GhirbalError(f"Nothing to survey. {cause}")
        done = {one.name: earlier for one in listed if (earlier := _earlier(journal, one))}
        resumed = len(done)
        outdated = sum(
            done[name].status == "read" and journal.entries[name].rules != journal.rules for name in done
        )
        # Ctrl-C still gives the report, with the rest as not reached.
        with suppress(KeyboardInterrupt):
            _visit_all(listed, done, journal, _Visitor(client, sample, tags), progress)
        rest = Surveyed(name="", status="not_reached", cause=_NOT_TRIED)
        datasets = [
            done.get(one.name) or replace(rest, name=one.name, downloads=one.downloads) for one in listed
        ]
        report = SurveyReport(sample, tags, datasets, resumed, outdated)
        if output is not None:
            Path(output, "report.html").write_text(survey_page.render(report), "utf-8")
            Path(output, "report.json").write_text(documents.as_json(report.as_dict()), "utf-8")
        elif not any(dataset.unfinished for dataset in datasets):
            journal.clear()  # The same command next month should see next month's Hub.
    return report


def _claim(folder: Path) -> Path:
    journal = folder / _JOURNAL
    for report in (folder / "report.json", folder / "report.html"):
        if report.exists() and not journal.exists():
            raise GhirbalError(f"{report} is not a survey's, and would be replaced. Choose another folder.")
    return journal


def _earlier(journal: Journal[Surveyed], listed: Listed) -> Surveyed | None:
    """What an earlier run found, unless the dataset has changed, or a new token or version might open it."""
    entry = journal.entries.get(listed.name)
    if not entry or entry.commit != listed.commit or entry.found.unfinished:
        return None
    shut = entry.found.cause in (errors.GATED, errors.MISSING)
    return (
        None
        if shut or (entry.found.cause == errors.UNSUPPORTED and entry.rules != journal.rules)
        else entry.found
    )


def _visit_all(
    listed: list[Listed],
    done: dict[str, Surveyed],
    journal: Journal[Surveyed],
    visitor: "_Visitor",
    show: bool,
) -> None:
    def visit(some: Iterable[Listed]) -> bool:
        lost = 0
        for one in some:
            found = visitor.visit(one)
            if found.status != "not_reached" or one.name not in done:
                done[one.name] = found
                journal.add(one.name, one.commit, asdict(found))
            if show:
                outcome = found.cause or f"{found.damaged_rows:,} of {found.rows:,} rows damaged"
                print(visible(f"[{len(done)}/{len(listed)}] {one.name}: {outcome}"), file=sys.stderr)
            lost = lost + 1 if found.cause in (errors.RATE_LIMITED, errors.NO_ANSWER) else 0
            if lost == _GIVE_UP_AFTER:
                log.warning("Stopping for now. %r", found.detail)
                return False
        return True

    waiting = [one for one in listed if one.name not in done]
    if visit(waiting):
        # Asking made the viewer start on the datasets that it had not seen, and some are ready by now.
        visitor.client.wake_viewer()
        visit([one for one in waiting if done[one.name].unfinished])


class _Visitor:
    def __init__(self, client: Client, rows: int, languages: list[str]) -> None:
        self.client, self._rows, self._languages = client, rows, languages

    def visit(self, listed: Listed) -> Surveyed:
        found = Surveyed(name=listed.name, status="unreadable", downloads=listed.downloads)
        try:
            repository = None
            if listed.downloads is None:
                repository = Repository.at(self.client, *Address.parse(listed.name)[:2])
                found = replace(found, downloads=repository.downloads)
            sample = sample_of(
                listed.name, self._rows, client=self.client, repository=repository, languages=self._languages
            )
            # No column was asked for, so a dataset of images alone is not a mistake to refuse.
            report = audit_sample(replace(sample, columns={}))
        except HubError as error:
            status: Status = "not_reached" if isinstance(error, Later) else found.status
            return replace(found, status=status, cause=error.cause, detail=str(error))
        except GhirbalError as error:
            return replace(found, cause=errors.UNSUPPORTED, detail=str(error))
        return _outcome(found, sample, report)


def _outcome(found: Surveyed, sample: Sample, report: AuditReport) -> Surveyed:
    rows, problems = report.rows - report.unreadable, wording.problems(report)
    if not rows:
        cause = errors.CORRUPT if problems else errors.NO_DATA
        return replace(found, cause=cause, detail=next(iter(problems), f"{found.name}: it has no rows."))
    whole = sample.exact and rows >= sample.population
    return replace(
        found,
        status="read",
        revision=sample.origin.get("revision"),
        rows=rows,
        fields=report.fields,
        damaged_rows=report.damaged_rows,
        verdict=report.verdict,
        interval=report.intervals.get("damaged_rows"),
        rarest_defect=0.0 if whole else 1 - 0.05 ** (1 / rows),
        rules=report.rules,
        notices=report.notices,
        evidence=report.evidence,
        sample={key: value for key, value in (report.sample or {}).items() if key not in sample.origin},
        problems=problems,
        splits=sample.origin["splits"],
    )
