"""An audit's counts, said in plain words."""

from typing import Any

from ghirbal.damage import RULES
from ghirbal.report.text import counted, percent
from ghirbal.run.tally import Figures

# Pastes and OCR slips touch a few rows. Past half of a column, only a step in the pipeline explains it.
_PIPELINE = 0.5
# Most books hold a pasted phrase somewhere. Shaped text is 90% forms, and still over this inside markup.
_SHAPED_SHARE = 0.1


def of_column(column: Figures) -> dict[str, Any]:
    found = {
        rule: column["rules"][rule] for rule in RULES if rule in column["rules"] and not RULES[rule].notice
    }
    result = {key: column[key] for key in ("fields", "damaged_fields", "damaged_rows")}
    result["rules"] = {rule: one["rows"] for rule, one in found.items()}
    fields = {rule: one["fields"] for rule, one in found.items()}
    of_all, sentences = f"of {counted(column['fields'], 'field')}", []
    if shaped := fields.pop("shaped", 0):
        counts, turned = found["shaped"]["counts"], column["shaped_and_reordered"]
        words, backwards = counts.get("words", 0), counts.get("words_beginning_with_final_form", 0)
        order = "logical" if not turned else "visual" if turned >= _PIPELINE * shaped else "mixed"
        result |= {"order": order, "shaped_words": words, "words_beginning_with_final_form": backwards}
        # A form is three bytes.
        share = 3 * sum(found["shaped"]["characters"].values()) / found["shaped"]["field_bytes"]
        throughout = shaped >= _PIPELINE * column["fields"] and share >= _SHAPED_SHARE
        cause = "A pipeline shaped this column" if throughout else "Partly shaped"
        stored = (
            "logical order"
            if order == "logical"
            else f"visual order (reversed) in {counted(turned, 'field')}"
        )
        sentences.append(
            f"{cause}: {shaped:,} {of_all} hold glyph forms in place of letters. They are in {stored}: "
            f"{backwards:,} of {counted(words, 'shaped word')} begin with a final form."
        )
    if strays := fields.pop("stray-form", 0):
        amount = "Strays throughout" if strays >= _PIPELINE * column["fields"] else "A few strays"
        sentences.append(
            f"{amount}: {strays:,} {of_all} have a glyph form among plain letters, as a paste leaves."
        )
    if turned := fields.pop("visual-order", 0) - column["shaped_and_reordered"]:
        result.setdefault("order", "visual" if turned >= _PIPELINE * column["fields"] else "mixed")
        sentences.append(
            f"Visual order (reversed lines, runs or brackets), unshaped, in {turned:,} {of_all}."
        )
    sentences += [f"Rule {rule} in {number:,} {of_all}." for rule, number in fields.items()]
    return result | {"verdict": " ".join(sentences) or f"No damage in {counted(column['fields'], 'field')}."}


def overall(damaged: int, columns: dict[str, dict[str, Any]], common: dict[str, Any]) -> str:
    read = common["rows"] - common["unreadable"]
    rows = counted(read, "sampled row" if common.get("sample") else "row")
    faults = ("unreadable", "unreadable_files", "undecodable_fields", "skipped", "unexamined")
    rest = (
        " Some input could not be read, and nothing is known of it." if any(map(common.get, faults)) else ""
    )
    if headers := common["damaged_headers"]:
        found = f"Damage in the header or title of {next(iter(headers))}."
        if not damaged:
            return f"{found} None in the {rows} read.{rest}"
        rest = f" {found}{rest}"
    if not any(column["fields"] for column in columns.values()):
        return f"No text was read.{rest}"
    if not damaged:
        return (
            f"{rest[1:]} The {rows} read showed no damage."
            if rest
            else f"No damage found in the {rows} read."
        )
    worst = max(columns, key=lambda path: columns[path]["damaged_fields"])
    found = f"Damage in {damaged:,} of {rows} ({percent(damaged, read)})."
    return f"{found} Column {worst}: {columns[worst]['verdict']}{rest}"
