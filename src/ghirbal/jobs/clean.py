"""`clean`: repair, then keep or drop each document.

Deduplication and site evidence are imported on use, since `default` needs neither and they load kernels.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.corpus.stage import Records, Stage
from ghirbal.decisions import DECISION_COLUMN, SCORE_COLUMN
from ghirbal.errors import GhirbalError
from ghirbal.filter.assess import Assessment, assess
from ghirbal.filter.digest import digest
from ghirbal.filter.prepare import prepare
from ghirbal.filter.rule import Rule
from ghirbal.filter.scorer import Scorer
from ghirbal.filter.settings import Overrides, Settings, load
from ghirbal.formats.base import Columns, Steps, Unreadable, path_of
from ghirbal.jobs import changes, decisions, evidence, pages, remembered
from ghirbal.jobs.columns import find, for_rule, lookup
from ghirbal.jobs.execute import Request, rules_version
from ghirbal.jobs.sift import resolved
from ghirbal.jobs.text_column import TextColumn
from ghirbal.jobs.turns import Part, compared, read_joined, read_parts, settled
from ghirbal.mt.scorer import portable
from ghirbal.report.results import Report
from ghirbal.run.inputs import Address, Addresses
from ghirbal.run.job import Head, Outcome, Piece
from ghirbal.run.rows import Placed, Rows
from ghirbal.run.tally import Figures

# A web corpus has under 1% of rows too short (the AraMix-Native card: 0.55%). At this share the input is
# sentences or labels. A handful of rows says nothing either way.
_NEARLY_ALL = 0.9
_ENOUGH_ROWS = 20
# Bytes. A chapter is no label, and to judge it here as well would double the time for a book.
_NEVER_SHORT = 100_000


@dataclass(frozen=True)
class CleanJob:
    settings: Settings
    column: TextColumn
    score_column: str | None
    scorer: str | Scorer | None  # By name where it has one, so that each worker loads its own.
    # Of the settings with the user's rules, and of the scorer. They are taken once, before any rule has run.
    settings_identity: dict[str, Any]
    fingerprint: str | None
    heavy: bool
    tag: bool
    addresses: pages.AddressColumn
    exempt_sites: frozenset[str] = frozenset()
    has_references: bool = False
    writes = True

    def identity(self) -> dict[str, Any]:
        return {
            "command": "clean",
            "settings": self.settings_identity,
            "column": ", ".join(self.column.names) or None,
            "score_column": self.score_column,
            **({"url_column": self.addresses.name} if self.addresses.name else {}),
            **({"exempt_sites": sorted(self.exempt_sites)} if self.exempt_sites else {}),
            "scorer": self.fingerprint,
            "tag": self.tag,
            "rules": rules_version(),
        }

    def fitted(self, columns: Mapping[str, Columns], head: Head) -> Self:
        job = replace(
            self, column=self.column.fitted(columns, head), addresses=self.addresses.fitted(columns)
        )
        if self.settings.blocklist and columns:
            self.settings.blocklist.require_addresses(
                job.addresses.present, "Name their column with --url-column."
            )
        for name, found in columns.items():
            job._others(name, found)
            if self.settings.needs_score and not (self.score_column or lookup(found, SCORE_COLUMN)):
                raise GhirbalError(
                    f"{name} has no column {SCORE_COLUMN}, and the {self.settings.preset} preset needs a "
                    "score. Name one with --score-column, give a --scorer, or use --preset default."
                )
        return job

    def prepare(self, previews: Iterator[list[Piece]]) -> None:
        rows, short, markup, column = 0, 0, 0, ""
        for preview in previews:
            rows = short = markup = 0
            for name, columns, block in preview:
                if not isinstance(block, Unreadable):
                    # The few short rows are repaired below, so a long chat need not be here.
                    batch, parts = self._read(Placed(block, columns, [name]), edit=False)
                    steps, texts, *_ = batch.fields[0]
                    markup += pages.markup_rows(texts, self.settings) if parts is None else 0
                    column = path_of(steps)
                    _, starts, stops = arrays.utf8(texts)
                    rows += len(texts)
                    texts = arrays.take_rows(pa.table({"text": texts}), stops - starts < _NEVER_SHORT)["text"]
                    # As `joined`, the texts are measured whole, with their boilerplate.
                    judged = assess(
                        texts,
                        replace(self.settings, added=(), blocklist=None),
                        np.zeros(len(texts)),
                        joined=True,
                    )
                    short += int(judged.given("too_little_arabic").sum())
            if self.tag or (short < _NEARLY_ALL * rows and 2 * markup <= rows):
                return
        pages.refuse_markup(markup, rows, column)
        if rows >= _ENOUGH_ROWS and short >= _NEARLY_ALL * rows:
            raise GhirbalError(
                f"{short} of {rows} rows looked at have under {self.settings.thresholds['min_words']} Arabic "
                f"words in {column!r}, so clean would drop nearly everything. For sentences, labels or "
                "tweets, use `ghirbal repair`, which keeps every row. To filter them anyway, lower the "
                "limit: --set min_words=3. To judge another column, name it with --column."
            )

    def stages(self) -> Sequence[Stage]:
        first = self.addresses.stages(self.column, has_references=self.has_references)
        first *= self.settings.remove_boilerplate
        settings, stage = self.settings, None
        by_site = settings.site_evidence and self.addresses.possible
        if not (by_site or settings.dedup):
            return first
        from ghirbal.duplicates import stage as dedup_stage
        from ghirbal.site_evidence import stage as site_stage

        if settings.dedup:
            stage = dedup_stage.stage(
                self._summarise, settings.dedup_similarity, [site_stage.DROPS] * by_site
            )
        if by_site:
            stage = site_stage.stage(self._summarise, settings.site_chance, tag=self.tag, then=stage)
        assert stage
        return [*first, remembered.carried_by(stage)]

    def _summarise(self, block: Placed) -> Iterator[Records]:
        """Of the rows that the filter keeps, as they will be written."""
        from ghirbal.duplicates import stage as dedup_stage
        from ghirbal.jobs import site_evidence

        summary = partial(
            dedup_stage.summary, similarity=self.settings.dedup_similarity, is_reference=block.is_reference
        )
        if block.is_reference:
            batch, texts, repairs = self._reference(block)
            block.refuse_faults(batch)
            rows = np.ones(len(batch.rows), bool)
        else:
            batch, judged, parts = self.judge(block)
            texts, repairs, rows = judged.documents.stored, judged.documents.pending, judged.keep.copy()
            if judged.documents.joined:
                texts, repairs = compared(parts, len(rows)), {}
            damaged = [row for part in parts for row in part.damaged_rows()]
            masked = [row for part in parts for row in part.masked_rows()]
            yield from remembered.records(batch.ids, judged, damaged, masked)
            if self.settings.site_evidence:
                yield from site_evidence.records(batch, judged, self.exempt_sites)
                rows = site_evidence.may_be_kept(judged)
        if not self.settings.dedup:
            return
        if changed := [row for row in repairs if rows[row]]:
            rows[changed] = False
            yield from summary(arrays.encode([repairs[row] for row in changed]), batch.ids[changed])
        yield from summary(texts.take(rows), batch.ids[rows])

    def _reference(self, block: Placed) -> tuple[Rows, Utf8, dict[int, str]]:
        """The texts of `--against`, edited as the input's are, and the repairs that they do not hold yet."""
        if self.column.is_joined(block.name, block.columns):
            batch, parts = read_parts(
                block, self.column, repair=self.settings.repairs, mask=self.settings.mask
            )
            return batch, compared(parts, len(batch.rows)), {}
        text: Columns = {self.column.of(block.name, block.columns): "text"}
        batch = block.read(text | self.addresses.wanted_of(block))
        site = self.addresses.site(block, batch)
        prepared = prepare(arrays.utf8(batch.fields[0].values), self.settings, site)
        return batch, prepared.texts, prepared.pending

    def process(self, block: Placed) -> Outcome:
        batch, judged, parts = self.judge(block)
        lists, figures, tags = {}, self.column.tally(block), dict[str, pa.Array]()
        if self.settings.site_evidence:
            from ghirbal.jobs import site_evidence

            verdicts = site_evidence.Verdicts(block, batch)
            judged, figures["site_evidence"] = verdicts.applied(judged), verdicts.figures(judged)
            tags |= verdicts.tags() if self.tag else {}
        if self.settings.dedup:
            from ghirbal.jobs import duplicates

            copies, (_, starts, stops) = duplicates.Duplicates(block, batch), judged.documents.stored
            figures["duplicates"] = copies.figures((stops - starts) * judged.keep, judged.documents.text)
            lists["duplicates"] = copies.lines()
            judged = judged.overruled("duplicate", copies.copies == 0)
            tags[duplicates.COPIES_COLUMN] = arrays.from_numpy(copies.copies * judged.keep)

        keep = np.ones_like(judged.keep) if self.tag else judged.keep
        gathered, edits, changed, repaired = evidence.Evidence(batch), [], [], []
        for part in parts:
            field, found, repairs, undecodable, edited, _ = part
            gathered.add(
                field,
                {at: one for at, one in found.items() if keep[field.owners[at]]},
                undecodable=undecodable,
                edited=edited,
            )
            texts, records = changes.of_part(batch, part, judged, keep)
            edits.append((field, texts))
            changed += records
            repaired += field.owners[[at for at in repairs if at in texts]].tolist()
        lists["changes"] = [change for _, change in sorted(changed, key=itemgetter(0))]
        if self.tag:
            chunks = {"kept": batch.alone(keep, edits, judged.tags() | tags)}
        else:
            chunks = batch.parted(keep, edits, {DECISION_COLUMN: judged.decision_column()})
        figures |= {"repaired": len(set(repaired)), "repaired_fields": len(repaired)}
        figures["pages"] = pages.figures(block, batch, judged, parts)
        figures |= gathered.tally() | decisions.tally(batch, judged, self.settings)
        return Outcome(batch, figures, int(keep.sum()), chunks, lists)

    def judge(self, block: Placed) -> tuple[Rows, Assessment, list[Part]]:
        """The batch's first field is the text that was judged. The parts are the columns that it is from."""
        name, columns = block.name, block.columns
        batch, parts = self._read(block)
        values = {field.steps: field.values for field in batch.fields}
        earlier, texts = remembered.of(block, batch), arrays.utf8(batch.fields[0].values)
        judged = assess(
            texts,
            self.settings,
            arrays.scores(values[self._score(name, columns)]),
            resolved(self.scorer),
            columns={path: values[for_rule(columns, path, name)[0]] for path in self.settings.columns},
            scorer_scores=earlier.scores,
            known=earlier.known if parts is None else settled(parts, texts),
            site=self.addresses.site(block, batch),
            joined=parts is not None,
        )
        whole = [
            Part(batch.fields[0], judged.found, judged.repairs, judged.undecodable, judged.documents.edited)
        ]
        return batch, judged, whole if parts is None else parts

    def _read(self, block: Placed, *, edit: bool = True) -> tuple[Rows, list[Part] | None]:
        others = self._others(block.name, block.columns)
        if self.column.is_joined(block.name, block.columns):
            repair, mask = edit and self.settings.repairs, edit and self.settings.mask
            return read_joined(block, self.column, others, repair=repair, mask=mask)
        text: Columns = {self.column.of(block.name, block.columns): "text"}
        return block.read(text | others), None

    def _others(self, name: str, columns: Columns) -> Columns:
        """What is read beside the text."""
        wanted: Columns = {self._score(name, columns): "number"}
        for steps, kind in (for_rule(columns, path, name) for path in self.settings.columns):
            wanted.setdefault(steps, kind)
        return wanted | self.addresses.wanted(name, columns)

    def _score(self, name: str, columns: Columns) -> Steps:
        if self.score_column or lookup(columns, SCORE_COLUMN):
            return find(columns, self.score_column or SCORE_COLUMN, "number", name)
        return (SCORE_COLUMN,)  # JSON Lines have no schema, so a score may turn up in any row.


def _name_of(scorer: str | Scorer | None) -> str | None:
    if scorer is None or isinstance(scorer, str):
        return scorer and Path(scorer).name
    return getattr(scorer, "name", type(scorer).__name__)


def _report(job: CleanJob, tally: Figures, common: dict[str, Any]) -> Report:
    settings = job.settings.as_dict() | {
        "column": job.column.reported(tally),
        "score_column": job.score_column,
        **({"url_column": job.addresses.name} if job.addresses.name else {}),
        **({"exempt_sites": sorted(job.exempt_sites)} if job.exempt_sites else {}),
        "scorer": _name_of(job.scorer),
        **({"blocklist": job.settings.blocklist.name} if job.settings.blocklist else {}),
    }
    staged: dict[str, Any] = {}
    if job.settings.dedup:
        from ghirbal.jobs import duplicates

        staged["duplicates"] = duplicates.summary(tally.get("duplicates", {}))
    if "site_evidence" in tally:
        from ghirbal.jobs import site_evidence

        staged["site_evidence"] = site_evidence.summary(tally["site_evidence"])
    return Report(
        command="clean",
        repaired=tally.get("repaired", 0),
        repaired_fields=tally.get("repaired_fields", 0),
        pages=pages.summary(tally.get("pages", {})),
        tagged=job.tag,
        settings=settings,
        **decisions.summary(tally, job.settings),
        **evidence.summary(tally),
        **staged,
        **common,
    )


def clean(
    inputs: Addresses,
    output: Address | None = None,
    *,
    preset: str | None = None,
    column: str | Sequence[str] | None = None,
    score_column: str | None = None,
    url_column: str | None = None,
    scorer: str | Path | Scorer | None = None,
    config: str | Path | None = None,
    settings: Overrides = None,
    rules: Iterable[Rule] | None = None,
    blocklist: str | Path | None = None,
    against: Addresses | None = None,
    exempt_sites: str | Iterable[str] | None = None,
    tag: bool = False,
    **options: Any,
) -> Report:
    """`ghirbal clean`. `options` are those of every job: see `Request.of`, or docs/reference/python.md."""
    request = Request.of(inputs, output, **options)
    loaded = load(preset, config, settings, rules, blocklist)
    loaded = replace(loaded, dedup=True) if against else loaded
    exempt = frozenset[str]()
    if exempt_sites is not None:
        from ghirbal.site_evidence.places import exemptions

        exempt = exemptions(exempt_sites)
    if exempt and not loaded.site_evidence:
        raise GhirbalError(
            "--exempt-site is for site evidence. Add --preset web, or --set site_evidence=true."
        )
    others, judged = request.references(against, TextColumn.named(column))
    spec = portable(scorer) if isinstance(scorer, str | Path) else scorer
    model = resolved(spec)
    loaded = loaded.with_scorer(model)
    # A user's object needs no more here than in `judge`: `threshold` and `score`.
    fingerprint = (
        None if model is None else getattr(model, "fingerprint", None) or digest(model, "The scorer")
    )
    heavy = getattr(model, "heavy", False)
    by_domain = bool(loaded.blocklist and loaded.blocklist.entries.domains)
    addresses = pages.AddressColumn(
        url_column, needed=by_domain or loaded.site_evidence or loaded.remove_boilerplate
    )
    job = CleanJob(
        loaded,
        judged,
        score_column,
        spec,
        loaded.identity(),
        fingerprint,
        heavy,
        tag,
        addresses,
        exempt,
        bool(others),
    )
    return request.execute(job, partial(_report, job), job.column, drops_rows=not tag, against=others)
