"""Findings as a tally: no number without the characters and the examples behind it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ghirbal import arrays
from ghirbal.damage import RULES, Finding, characters
from ghirbal.formats.base import Field, path_of
from ghirbal.run.rows import Rows
from ghirbal.run.tally import EXAMPLES, Figures, candidates, examples, merge

if TYPE_CHECKING:
    from ghirbal.web.edit import Edited

# By index into a field's values: the repaired text, and the findings.
Found = Mapping[int, tuple[str, list[Finding]]]
# An example is the finding with this many characters on each side, and no longer than a long line.
_CONTEXT = 40
_EXCERPT = 200
# Counting takes 12 bytes a character, so a book is counted a piece at a time.
_CENSUS_PIECE = 1 << 18


class _Hits:
    """One rule's findings in one field. Values are known by their index."""

    def __init__(self) -> None:
        self.first: dict[int, Finding] = {}
        self.proven: set[int] = set()
        self.left: set[int] = set()
        self.characters: list[str] = []
        self.counts: dict[str, int] = defaultdict(int)


def _gather(found: Found) -> dict[str, _Hits]:
    # In one pass: fetching a million findings from memory takes longer than what is done with them.
    by_rule: dict[str, _Hits] = defaultdict(_Hits)
    for index, (_, findings) in found.items():
        for finding in findings:
            hits = by_rule[finding.rule]
            hits.first.setdefault(index, finding)
            hits.characters.append(finding.characters)
            (hits.left if finding.repair is None else hits.proven).add(index)
            for name, number in finding.counts.items():
                hits.counts[name] += number
    return by_rule


class Evidence:
    """What was found in one batch."""

    def __init__(self, batch: Rows) -> None:
        self._batch = batch
        self._columns: Figures = {}
        self._unread: Figures = {}
        self._rows: dict[str, set[int]] = defaultdict(set)
        self._unrepaired: dict[str, set[int]] = defaultdict(set)

    @cached_property
    def _chance(self) -> np.ndarray:
        return self._batch.draw()

    def note(self, beside_rows: Figures) -> None:
        merge(self._unread, beside_rows)

    def add(
        self, field: Field, found: Found, *, undecodable: Sequence[int] = (), edited: Edited | None = None
    ) -> None:
        if len(undecodable):
            cause = (
                f"{path_of(field.steps)} is not valid Unicode, so it was not examined. Mend it at its source"
            )
            places = map(self._batch.place, field.owners[list(undecodable[:EXAMPLES])])
            problems = [
                {
                    "rank": [file, row or 0],
                    "file": file,
                    "place": f"row {row}" * (row is not None),
                    "cause": cause,
                }
                for file, row in (place.values() for place in places)
            ]
            merge(self._unread, {"undecodable_fields": len(undecodable), "problems": problems})
        by_rule = _gather(found)
        # Each rule shows the same few books.
        texts = cache(partial(arrays.utf8, field.values))
        text_of = cache(lambda index: texts().row(index).decode())
        damaged = set().union(*(hits.first for rule, hits in by_rule.items() if not RULES[rule].notice))
        shaped, reordered = (by_rule.get(rule, _Hits()).first.keys() for rule in ("shaped", "visual-order"))
        column = {
            "fields": len(field.values) - field.values.null_count,
            "damaged_fields": len(damaged),
            "damaged_rows": len(set(field.owners[list(damaged)].tolist())),
            "shaped_and_reordered": len(shaped & reordered),
            "rules": {
                rule: self._rule(rule, field, found, hits, text_of, edited) for rule, hits in by_rule.items()
            },
        }
        path = path_of(field.steps)
        self._columns[path] = merge(self._columns[path], column) if path in self._columns else column

    def damaged_rows(self) -> set[int]:
        return set().union(*(rows for rule, rows in self._rows.items() if not RULES[rule].notice))

    def tally(self) -> Figures:
        damaged = self.damaged_rows()
        rules = {rule: len(rows) for rule, rows in self._rows.items()}
        unrepaired = {
            "unrepaired_rows": len(set().union(*self._unrepaired.values())),
            "unrepaired": {rule: len(rows) for rule, rows in self._unrepaired.items()},
        }
        return (
            {"damaged_rows": len(damaged), "rules": rules, "columns": self._columns}
            | unrepaired
            | self._unread
        )

    def _rule(
        self,
        rule: str,
        field: Field,
        found: Found,
        hits: _Hits,
        text_of: Callable[[int], str],
        edited: Edited | None,
    ) -> Figures:
        indices = np.fromiter(hits.first, np.int64, len(hits.first))
        owners = field.owners[indices]
        self._rows[rule].update(owning := set(owners.tolist()))
        if hits.left and not RULES[rule].notice:
            self._unrepaired[rule].update(field.owners[list(hits.left)].tolist())
        texts = arrays.utf8(field.values)
        # `example` must not hold `self`, which holds it: the cycle would keep the whole batch in memory.
        batch = self._batch

        def example(place: int) -> Figures:
            index = int(indices[place])
            excerpt = _excerpt(text_of(index), hits.first[index], found[index][1])
            if edited:
                excerpt |= {
                    key: excerpt[key] and edited.shown_damaged(index, excerpt[key])
                    for key in ("before", "after")
                }
                # Listed in order, the marked characters would spell an address out again.
                excerpt["characters"] = "".join(filter(excerpt["before"].__contains__, excerpt["characters"]))
                excerpt["evidence"] = edited.shown_evidence(index, excerpt["evidence"])
            return batch.place(owners[place]) | excerpt

        return {
            "rows": len(owning),
            "fields": len(indices),
            "field_bytes": int((texts.stops - texts.starts)[indices].sum()),
            "unrepairable_fields": len(indices) - len(hits.proven),
            "characters": _census("".join(hits.characters)),
            "counts": dict(hits.counts),
            "examples": candidates(np.arange(len(indices)), example, self._chance[owners], indices),
        }


def change(batch: Rows, index: int, field: Field, original: str, findings: list[Finding]) -> dict[str, Any]:
    """The record of one repaired field of the batch's row `index`, as `changes/` lists it."""
    record = batch.place(index)
    record["column"] = path_of(field.steps)
    record["rules"] = list({finding.rule: None for finding in findings if finding.repair is not None})
    record["original"] = original
    return record


def _census(text: str) -> dict[str, int]:
    if len(text) < 10_000:  # Counting into an array of all code points pays only past this.
        return Counter(text)
    census: Counter[str] = Counter()
    for start in range(0, len(text), _CENSUS_PIECE):
        piece = text[start : start + _CENSUS_PIECE].encode("utf-32-le", "surrogatepass")
        codes = np.bincount(np.frombuffer(piece, np.uint32))
        census.update({chr(code): int(codes[code]) for code in np.flatnonzero(codes).tolist()})
    return census


def _excerpt(text: str, finding: Finding, findings: list[Finding]) -> Figures:
    """The finding in its context, before and after. `marks` are the offending stretches of `before`."""
    start, end = max(0, finding.start - _CONTEXT), finding.end + _CONTEXT
    for other in findings:  # Half of a neighbour cannot be shown repaired, so the excerpt stops short of it.
        if other.start < start < other.end <= finding.start:
            start = other.end
        if finding.end <= other.start < end < other.end:
            end = other.start
    pieces: list[str] = []
    at = start
    for other in sorted(findings, key=lambda one: (one.start, -one.end)):
        if other.repair is not None and at <= other.start and other.end <= end:
            pieces += text[at : other.start], other.repair
            at = other.end
    before, after = text[start:end], "".join(pieces) + text[at:end]
    # A finding may span a whole line whose fault is near its end.
    same = next(
        (at for at, pair in enumerate(zip(before, after, strict=False)) if len({*pair}) > 1), len(after)
    )
    fault = before.find(finding.characters[:1], finding.start - start) if finding.characters else same
    skip = max(0, min(same, fault) - _CONTEXT) if finding.characters or finding.repair is not None else 0
    before, after, start = before[skip:], after[skip:], start + skip
    first, last = max(0, finding.start - start), min(finding.end - start, _EXCERPT)
    offenders = set(finding.characters)
    marks = [[place, place + 1] for place in range(first, last) if before[place] in offenders]
    shorten = partial(_shortened, cut_before=start > 0, cut_after=end < len(text))
    return {
        "evidence": finding.evidence,
        "before": shorten(before),
        "after": None if finding.repair is None else shorten(after),
        "characters": "".join(dict.fromkeys(before[place] for place, _ in marks)),
        "marks": [[edge + (start > 0) for edge in mark] for mark in _joined(marks) or [[first, last]]],
    }


def _shortened(text: str, *, cut_before: bool, cut_after: bool) -> str:
    return "…" * cut_before + text[:_EXCERPT] + "…" * (cut_after or len(text) > _EXCERPT)


def _joined(marks: list[list[int]]) -> list[list[int]]:
    joined: list[list[int]] = []
    for start, end in marks:
        if joined and joined[-1][1] == start:
            joined[-1][1] = end
        else:
            joined.append([start, end])
    return joined


def character_table(counts: Mapping[str, int]) -> list[dict[str, Any]]:
    return [
        {"code_point": f"U+{ord(char):04X}", "name": characters.name(char), "count": counts[char]}
        for char in sorted(counts, key=lambda char: (-counts[char], char))
    ]


def summary(tally: Figures) -> dict[str, Any]:
    """The `rules`, `notices`, `unrepaired` and `evidence` of a report."""
    rows = {rule: tally["rules"][rule] for rule in RULES if rule in tally.get("rules", {})}
    evidence = {
        rule: [
            {"column": path}
            | {key: found[key] for key in ("rows", "fields", "unrepairable_fields")}
            | dict(sorted(found["counts"].items()))
            | {"characters": character_table(found["characters"]), "examples": examples(found["examples"])}
            for path, column in sorted(tally["columns"].items())
            if (found := column["rules"].get(rule))
        ]
        for rule in rows
    }
    return {
        "rules": {rule: number for rule, number in rows.items() if not RULES[rule].notice},
        "notices": {rule: number for rule, number in rows.items() if RULES[rule].notice},
        "unrepaired_rows": tally.get("unrepaired_rows", 0),
        "unrepaired": {
            rule: tally["unrepaired"][rule] for rule in RULES if rule in tally.get("unrepaired", {})
        },
        "evidence": evidence,
    }
