"""What `clean` writes in place of a column's values, and the lines of `changes/` that say so."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.filter.assess import Assessment
from ghirbal.jobs import evidence
from ghirbal.jobs.turns import Part
from ghirbal.run.rows import Rows
from ghirbal.web.edit import Edited


class Changes(NamedTuple):
    texts: dict[int, str]  # By index into the part's values.
    records: list[tuple[int, dict[str, Any]]]  # Each with its row.


def of_part(batch: Rows, part: Part, judged: Assessment, written: np.ndarray) -> Changes:
    """`written` masks the rows that go to `kept/`, which under `--tag` are all."""
    field, edited = part.field, part.edited
    texts, originals = part.new_texts(written), arrays.utf8(field.values)
    # Under --tag, a row that would be dropped keeps its lines, or a listing would come out empty.
    whole = {at for at in texts if not judged.keep[at]} if edited and edited.removal else set()
    for at in whole:
        texts[at] = judged.documents.shown(at)
        if texts[at] == originals.row(at).decode(errors="replace"):
            del texts[at]
    places = np.fromiter(texts, np.int64, len(texts))
    if edited and edited.removal:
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


def _removed(edited: Edited, rows: np.ndarray, undecodable: list[int]) -> dict[int, list[dict[str, Any]]]:
    """For those of `rows` that lost lines: each run of them, with the number of its first."""
    from ghirbal.web.quoting import quoted

    owners, numbers, texts = edited.removed_passages(rows)
    listed = defaultdict(list)
    values = quoted(texts, np.isin(owners, undecodable))
    for row, line, text in zip(owners.tolist(), numbers.tolist(), values, strict=True):
        listed[row].append({"line": line, "text": text})
    return listed
