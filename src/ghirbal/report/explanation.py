"""One document's explanation for the terminal. Every point is in English, and Arabic ends its line."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ghirbal.damage import characters
from ghirbal.report.text import counted, table
from ghirbal.report.visible import visible

# A screenful. The JSON has everything.
_FINDINGS = 10
_CHARACTERS = 3
_EXCERPT = 80
_TEXT = 2000


def render(fields: Mapping[str, Any]) -> str:
    outcome = "keep" if fields["keep"] else "drop"
    headline = f"Decision: {fields['decision']} ({outcome}). {visible(fields['meaning'])}"
    return "\n".join([headline, "", *_clues(fields), *_damage(fields), *_edits(fields), "", *_checks(fields)])


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} [{len(text) - most:,} more characters]"


def _clues(fields: Mapping[str, Any]) -> Iterator[str]:
    if rows := [(one["times"], one["gloss"], _cut(one["text"], _EXCERPT)) for one in fields["clues"]]:
        yield "What counted most against it:"
        yield table([("times", "meaning", "as written"), *rows], right=(0,), indent="  ")
        yield ""


def _damage(fields: Mapping[str, Any]) -> Iterator[str]:
    findings, text = fields["findings"], fields["text"]
    left = sum(finding["repair"] is None for finding in findings)
    unrepaired = f", {left:,} with no repair" * bool(left)
    yield f"Damage: {counted(len(findings), 'finding') if findings else 'none found'}{unrepaired}."
    for finding in findings[:_FINDINGS]:
        start, end = finding["start"], finding["end"]
        yield f"  {finding['rule']}, characters {start} to {end}: {visible(finding['evidence'])}"
        for char, times in Counter(finding["characters"]).most_common(_CHARACTERS):
            yield f"    {times} x U+{ord(char):04X} {characters.name(char)}"
        yield f"    found:  {visible(_cut(text[start:end], _EXCERPT))}"
        if finding["repair"] is None:
            yield "    repair: none, so the text is left as it is"
        else:
            yield f"    repair: {visible(_cut(finding['repair'], _EXCERPT)) or '(removed)'}"
    if len(findings) > _FINDINGS:
        yield f"  and {len(findings) - _FINDINGS:,} more, which --json lists"
    if fields["repaired"] != text:
        yield ""
        yield "Repaired text" + (
            ":" if fields["judged_repaired"] else " (these settings judge it unrepaired):"
        )
        yield from (f"  {visible(line)}" for line in _cut(fields["repaired"].rstrip("\n"), _TEXT).split("\n"))


def _edits(fields: Mapping[str, Any]) -> Iterator[str]:
    if (edited := fields["edited"]) is not None:
        before, after = (len(text.splitlines()) for text in (fields["repaired"], edited))
        yield ""
        yield f"Text as it is judged, with {counted(before - after, 'line')} removed and any contacts masked:"
        yield from (f"  {visible(line)}" for line in _cut(edited, _TEXT).splitlines())


def _checks(fields: Mapping[str, Any]) -> Iterator[str]:
    rows = [("decision", "measure", "value", "passes if", "result", "setting")]
    failing = {check["decision"] for check in fields["checks"] if check["failed"]}
    passing = {check["decision"] for check in fields["checks"] if not check["failed"]}
    for check in fields["checks"]:
        result = "FAIL" if check["failed"] else "pass"
        if check["value"] is None:
            result = "no score"
        elif check["rescues"] and check["rescues"] not in failing:
            result = "not needed"
        elif check["failed"] and check["fails_on"] == "all" and check["decision"] in passing:
            result = "pass (all must fail)"
        limit = f"{'>=' if check['drops_below'] else '<'} {check['threshold']:g}"
        value = _number(check["value"], check["threshold"])
        rows.append((check["decision"], check["label"], value, limit, result, check["setting"]))
    yield f"Filter, {fields['settings']['preset']} preset. The first failure decides; --set moves a limit."
    yield table(rows, right=(2,), indent="  ")


def _number(value: float | None, threshold: float) -> str:
    if value is None or isinstance(value, int):
        return "-" if value is None else f"{value:,}"
    # Never rounded onto the other side of its threshold.
    return f"{value:.3f}" if (round(value, 3) < threshold) == (value < threshold) else repr(value)
