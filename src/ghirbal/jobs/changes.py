"""What `clean` writes in place of a column's values, and the lines of `changes/` that say so."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.filter.assess import Assessment
from ghirbal.jobs import evidence
from ghirbal.jobs.turns import Part
from ghirbal.run.rows import Rows
from ghirbal.web.edit import Edited, patched


class Changes(NamedTuple):
    texts: Mapping[int, str]  # By index into the part's values.
    records: list[tuple[int, dict[str, Any]]]  # Each with its row.


def of_part(batch: Rows, part: Part, judged: Assessment, written: np.ndarray) -> Changes:
    """`written` masks the rows that go to `kept/`, which under `--tag` are all."""
    field, edited, originals = part.field, part.edited, arrays.utf8(part.field.values)
    of_pages = edited and edited.removal
    texts = _pages(judged, originals, written) if of_pages else part.new_texts(written)
    places = np.fromiter(texts, np.int64, len(texts))
    whole = set(places[~judged.keep[places]].tolist()) if of_pages else set()
    if edited and of_pages:
        from ghirbal.web.quoting import quoted

        undecodable = judged.documents.prepared.undecodable
        before = quoted(originals.take(places), np.isin(places, undecodable))
        removed = _removed(edited, places[judged.keep[places]], undecodable)
    else:
        before, removed = [originals.row(at).decode(errors="replace") for at in texts], {}

    records = []
    for at, row, original in zip(texts, field.owners[places].tolist(), before, strict=True):
        record = evidence.change(
            batch, row, field, original, part.repairs[at][1] if at in part.repairs else []
        )
        if at in removed:
            record["rules"].append("boilerplate")
            record["removed"] = removed[at]
        if edited and at in whole:
            record["rules"] += ["mask"] * (texts[at] != edited.whole.row(at).decode(errors="replace"))
        elif edited and at in edited.contacts:
            record["rules"].append("mask")
            record["masked"] = len(edited.contacts[at])
        records.append((row, record))
    return Changes(texts, records)


def _pages(judged: Assessment, originals: Utf8, written: np.ndarray) -> Mapping[int, str]:
    """The new texts where lines are removed. They are nearly all of a crawl, so they are not decoded."""
    documents, edited = judged.documents, judged.documents.edited
    assert edited
    changed = edited.changed(documents.repairs) & written
    texts = {row: edited.text(row) for row in documents.prepared.undecodable if changed[row]}
    # Under --tag, a row that would be dropped keeps its lines, or a listing would come out empty.
    for row in np.flatnonzero(changed & ~judged.keep).tolist():
        texts[row] = documents.shown(row)
        changed[row] = texts[row] != originals.row(row).decode(errors="replace")
    return arrays.Decoded(patched(edited.rows, texts), np.flatnonzero(changed))


def _removed(edited: Edited, rows: np.ndarray, undecodable: list[int]) -> dict[int, list[dict[str, Any]]]:
    """For those of `rows` that lost lines: each run of them, with the number of its first."""
    from ghirbal.web.quoting import quoted

    owners, numbers, texts = edited.removed_passages(rows)
    listed = defaultdict(list)
    values = quoted(texts, np.isin(owners, undecodable))
    for row, line, text in zip(owners.tolist(), numbers.tolist(), values, strict=True):
        listed[row].append({"line": line, "text": text})
    return listed
