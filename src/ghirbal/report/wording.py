"""Sentences that the terminal, the page and the card share."""

from typing import Any

from ghirbal.formats import advice_on, format_of
from ghirbal.report.results import AuditReport, Report, Result
from ghirbal.report.text import counted, percent

_SOURCES = {"score_column": "the score column", "builtin": "the built-in scorer", "scorer": "--scorer"}
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs"}
# Nearly every page of a raw crawl has boilerplate, and under one extracted document in a hundred.
_RAW_CRAWL = 0.25
_NAMED = 5  # files in one sentence


def headline(report: Result) -> str:
    if isinstance(report, AuditReport):
        return report.verdict
    assert isinstance(report, Report)
    rows = counted(report.rows, "sampled row" if report.sample else "row")
    if report.command in ("clean", "dedup"):
        verb = "Would keep" if report.sample or report.tagged else "Kept"
        repaired = f" {_repaired(report)} {report.repaired:,} of those."
        repaired *= bool(report.repaired) and not report.tagged
        kept = f"{verb} {report.kept:,} of {rows} ({percent(report.kept, report.rows)})."
        return f"{kept}{repaired}{_still_damaged(report)}"
    if report.command == "repair":
        fields = counted(report.repaired_fields, "field")
        return f"{_repaired(report)} {fields} in {report.repaired:,} of {rows}.{_still_damaged(report)}"
    short = f" The score is null for {counted(report.abstained, 'row')} too short to judge."
    return f"Scored {report.kept - report.abstained:,} of {rows}.{short * bool(report.abstained)}"


def _repaired(report: Report) -> str:
    return "Would repair" if report.sample else "Repaired"


def _still_damaged(report: Report) -> str:
    rows = counted(
        report.unrepaired_rows, "kept row" if report.command == "clean" and not report.tagged else "row"
    )
    return f" Damage that has no repair is left in {rows}." * bool(report.unrepaired_rows)


def notes(report: Result) -> list[str]:
    """What a reader must know to trust the figures."""
    said = []
    if sample := report.sample:
        population = f"{'' if sample['population_exact'] else 'about '}{counted(sample['population'], 'row')}"
        said += [
            f"The sample is {counted(sample['windows'], 'window')} spread over {population}.",
            *sample["notes"],
        ]
        if revision := sample.get("revision"):
            said.append(f"Revision read: {revision}.")
    ways = [way for way in report.read_as if _how(way, report)]
    said += [f"{_files(way)}: {_how(way, report)}." for way in ways[:_NAMED]]
    said += [f"The JSON report lists {counted(len(ways) - _NAMED, 'more way')} of reading."] * (
        len(ways) > _NAMED
    )
    for what, names in (
        ("Ignored (not data, or excluded)", report.ignored),
        (
            "Damage in a header or title, left as it is (if that is a row, pass --no-header)",
            [f"{file} ({rules})" for file, rules in report.damaged_headers.items()],
        ),
    ):
        if names:
            said.append(f"{what}: {_some(names)}.")
    if report.unrepaired:
        by_rule = ", ".join(f"{rule} in {counted(rows, 'row')}" for rule, rows in report.unrepaired.items())
        said.append(f"Damage that has no repair: {by_rule}.")
    if isinstance(report, Report):
        said += _of_pages(report) + _of_decisions(report)
    return said


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)


def _files(way: dict[str, Any]) -> str:
    return way["first"] + f" and {counted(way['files'] - 1, 'other file')}" * (way["files"] > 1)


def _how(way: dict[str, Any], report: Result) -> str:
    """All that was learnt of some files, and so could be wrong."""
    writes, said = isinstance(report, Report), []
    if (encoding := way.get("encoding", "utf-8")) != "utf-8":
        said.append(f"read as {encoding}{' and written as UTF-8' * writes}")
    if "delimiter" in way:
        said.append(f"cells separated by {_DELIMITERS.get(way['delimiter'], repr(way['delimiter']))}")
    if quoting := way.get("quoting"):
        said.append("quotes taken as text" if quoting == "none" else "quotes escaped with a backslash")
    if "header_line" in way:
        line = way["header_line"]
        said.append(f"the header on line {line}" if line else "no header (if it has one, pass --header)")
    if way.get("lines") is False:
        said.append("one document a file (for one a line, pass --lines)")
    return ", ".join(said)


def _of_pages(report: Report) -> list[str]:
    said, pages = [], report.pages
    if "removed_lines" in pages:
        share = percent(pages["removed_bytes"], pages["removed_bytes"] + pages["kept_bytes"])
        said.append(
            f"Boilerplate: {counted(pages['removed_lines'], 'line')} removed from "
            f"{counted(pages['stripped_rows'], 'kept page')}, {share} of the kept pages' bytes."
        )
    if alone := pages.get("rows_without_site"):
        said.append(
            f"With no address, {counted(alone, 'row')} lost only what a page alone shows to be boilerplate. "
            "To use what each site repeats too, give a column `url`, or name one with --url-column."
        )
    if unknown := pages.get("rows_without_domain"):
        said.append(
            f"With no address, {counted(unknown, 'row')} could not be checked against the blocklist's "
            "domains. Name the column with --url-column."
        )
    if joined := pages.get("joined_rows"):
        said.append(f"No lines were removed from {counted(joined, 'row')} with several texts, as a chat has.")
    if any(masked := [pages.get("masked", {}).get(name, 0) for name in ("[EMAIL]", "[PHONE]")]):
        said.append(
            f"Masked in kept rows: {masked[0]:,} e-mail address{'es' * (masked[0] != 1)} and "
            f"{counted(masked[1], 'phone number')}."
        )
    if report.settings.get("mask") and not report.sample:
        said.append("changes/ and dropped/ hold the original texts, with their contact details.")
    if (raw := pages.get("raw")) and raw["rows"] > _RAW_CRAWL * report.rows:
        share = percent(raw["boilerplate_words"], raw["boilerplate_words"] + raw["article_words"])
        said.append(
            f"This looks like a raw crawl: menus and other boilerplate are about {share} of the words in "
            f"{counted(raw['rows'], 'row')}. `--preset web` would remove those lines, drop duplicates, and "
            "mask e-mail addresses and phone numbers."
        )
    return said


def _of_decisions(report: Report) -> list[str]:
    said = []
    if (column := report.settings.get("column", "text")) != "text":
        said.append(f"Column judged: {column}.")
    if report.command == "mt score" and any("lines" in way for way in report.read_as):
        said.append("Plain text has its scores in decisions/, where `clean` does not look. Give it --scorer.")
    if report.flagged:
        by = ", ".join(f"{rows:,} by {_SOURCES[source]}" for source, rows in report.flagged.items())
        said.append(f"Rows flagged as translation: {by}.")
    elif report.settings.get("translated") == "off":
        said.append("The setting `translated` is off, so no row was judged as translated.")
    elif report.command == "clean" and report.rows:
        said.append("There was no translation score, so no row was judged as translated.")
    if report.tagged and not report.sample:
        repaired = f"; {report.repaired:,} repaired" * (report.command == "clean")
        said.append(f"Every row was written, with its decision and signals as columns{repaired}.")
    if report.site_evidence and (alone := report.site_evidence["rows_without_site"]):
        said.append(f"With no address, {counted(alone, 'row')} had no site evidence. See --url-column.")
    elif report.sample and report.site_evidence:
        said.append("Sites were judged only by their pages in the sample, so a whole run will drop more.")
    if report.sample and report.duplicates:
        said.append("Rows were compared only within the sample, so a whole run will find more duplicates.")
    said += [
        f"Damage was left in {counted(fields, 'field')} of {path}, which holds identifiers, addresses or "
        "file names. To repair those too, name the column with --column."
        for path, fields in report.spared_keys.items()
    ]
    return said


def problems(report: Result) -> list[str]:
    """What could not be read."""
    said = [
        f"{', '.join(filter(None, (one['file'], one['place'])))}: {one['cause']}." for one in report.problems
    ]
    named = {one["file"] for one in report.problems}
    said += [f"{file}: {cause}." for file, cause in report.unreadable_files.items() if file not in named]
    unnamed = named | set(report.unreadable_files)
    said += [
        f"{file}: {counted(rows, 'line')} could not be parsed."
        for file, rows in report.unreadable_by_file.items()
        if file not in unnamed
    ]
    if names := report.skipped:
        unknown = [name for name in names if not format_of(name)]
        advice = (
            "Say what they are with --format." if unknown else "They are in no split: name them to read them."
        )
        said.append(f"Not read: {_some(names)}. {advice_on(names, advice)} Or leave them out with --exclude.")
    if names := report.unexamined:
        said.append(f"Not examined: {_some(names)}. Choose what to read with --column and --exclude.")
    return said


def unread(report: Result) -> str:
    parts = [counted(report.unreadable, "row")] * bool(report.unreadable)
    files = len(report.unreadable_files) + len(report.skipped)
    parts += [f"all or part of {counted(files, 'file')}"] * bool(files)
    parts += ["some columns"] * bool(report.unexamined)
    parts += [counted(report.undecodable_fields, "field")] * bool(report.undecodable_fields)
    return f"Could not read {' and '.join(parts)}."


def place(example: dict[str, Any]) -> str:
    return example["file"] if example["row"] is None else f"{example['file']}, row {example['row']}"


def rate(report: Result, name: str, rows: int) -> str:
    """A share of the rows read, with its interval where they are a sample."""
    share = percent(rows, report.rows - report.unreadable)
    interval = report.intervals.get(name) if isinstance(report, AuditReport) else None
    if interval and interval[0] < interval[1]:
        return f"{share} (95% interval {percent(interval[0])} to {percent(interval[1])})"
    return share


def extent(found: dict[str, Any]) -> str:
    """How much of one column a rule touched."""
    unproven = found["unrepairable_fields"]
    rest = f"; in {unproven:,} the text proves no repair, so it is only reported" if unproven else ""
    return f"{counted(found['rows'], 'row')}, {counted(found['fields'], 'field')}{rest}"
