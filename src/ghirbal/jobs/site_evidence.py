"""What `clean` makes of site evidence: decisions, columns, and the sites that the report lists."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.corpus.stage import Records, among
from ghirbal.filter.assess import Assessment
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures
from ghirbal.site_evidence import stage
from ghirbal.site_evidence.places import keys, places
from ghirbal.site_evidence.sources import DECISIONS, appealing

_EXCERPT = 240  # characters: about two lines of the report


def records(batch: Rows, judged: Assessment, exempt: Collection[str]) -> Iterator[Records]:
    if site := judged.documents.site:
        yield from stage.summary(judged, batch.ids, keys(places(site, exempt)))


def may_be_kept(judged: Assessment) -> np.ndarray:
    """The rows that are kept unless `stage.DROPS` lists them."""
    return judged.keep | appealing(judged) if judged.documents.site else judged.keep.copy()


class Verdicts:
    """What their sites show of the rows of one batch."""

    def __init__(self, block: Placed, batch: Rows) -> None:
        self._batch = batch
        rows, verdicts = among(block.results.get(stage.VERDICTS, np.zeros(0, stage.VERDICT)), batch.ids)
        self._shown = among(block.results.get(stage.SAMPLES, np.zeros(0, stage.SAMPLE)), batch.ids)
        self._verdicts = np.zeros(len(batch.ids), stage.VERDICT)
        self._verdicts["shares"] = np.nan
        self._verdicts[rows] = verdicts

    def applied(self, judged: Assessment) -> Assessment:
        for number, decision in enumerate(DECISIONS, 1):
            if (rows := self._verdicts["decision"] == number).any():
                judged = judged.overruled(decision, rows)
        return judged.cleared(self._verdicts["cleared"])

    def tags(self) -> dict[str, pa.Array]:
        shares = self._verdicts["shares"].astype(float).round(3).T.copy()
        return {f"ghirbal_site_{name}": arrays.from_numpy(shares[n]) for n, name in enumerate(DECISIONS)}

    def figures(self, judged: Assessment) -> Figures:
        dropped = np.bincount(self._verdicts["decision"], minlength=len(DECISIONS) + 1)[1:]
        figures: Figures = {"dropped": dict(zip(DECISIONS, dropped.tolist(), strict=True)), "shown": {}}
        figures["cleared"], site = int(self._verdicts["cleared"].sum()), judged.documents.site
        figures["rows_without_site"] = site.hosts.unnamed() if site else len(judged.keep)
        rows, samples = self._shown
        if len(rows) and site:
            names, codes = places(site.take(rows))
            for row, code, sample in zip(rows.tolist(), codes, samples, strict=True):
                text = " ".join(judged.documents.text(row)[: 2 * _EXCERPT].split())
                figures["shown"][str(sample["id"])] = self._batch.place(row) | {
                    "site": names[code],
                    "decision": DECISIONS[sample["decision"]],
                    "share": round(float(sample["share"]), 3),
                    **{name: int(sample[name]) for name in ("pages", "dropped", "sites")},
                    "text": text[:_EXCERPT] + "…" * (len(text) > _EXCERPT),
                    "dropped_by_site": int(self._verdicts["decision"][row] != 0),
                }
        return figures


def summary(figures: Figures) -> dict[str, Any]:
    """The `site_evidence` of a report."""
    shown = [figures["shown"][key] for key in sorted(figures.get("shown", {}), key=int)]
    sites: dict[str, dict[str, Any]] = {}
    for one in shown:
        about = {name: one[name] for name in ("site", "decision", "share", "pages", "dropped")}
        sample = {name: one[name] for name in ("file", "row", "text")}
        sample["dropped_by_site"] = bool(one["dropped_by_site"])
        sites.setdefault(one["site"], about | {"samples": []})["samples"].append(sample)
    return {
        "dropped": {name: figures.get("dropped", {}).get(name, 0) for name in DECISIONS},
        "cleared": figures.get("cleared", 0),
        "rows_without_site": figures["rows_without_site"],
        "sites_judged": shown[0]["sites"] if shown else 0,
        "sites": sorted(sites.values(), key=lambda site: (-site["pages"] * site["share"], site["site"])),
    }
