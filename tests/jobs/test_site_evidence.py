"""`clean` with site evidence, on made-up sites."""

import random
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats
from support.files import SCORE, read, snapshot, write
from support.filtering import DEMO, NEWS

import ghirbal
from ghirbal import GhirbalError, arrays
from ghirbal.cli.main import main
from ghirbal.filter.assess import assess
from ghirbal.filter.settings import load
from ghirbal.report.site_evidence import section
from ghirbal.report.terminal import render
from ghirbal.site_evidence import mixture, sources, stage
from ghirbal.site_evidence.places import exemptions, places
from ghirbal.web.boilerplate import Site

ON = {"site_evidence": True}
CASINO = (
    "سجل الآن في أفضل كازينو اون لاين واحصل على مكافأة ترحيبية كبيرة مع لفات مجانية كل يوم. العب الروليت "
    "والبوكر وماكينات القمار بمال حقيقي، واربح الجائزة الكبرى من هاتفك. استخدم الرمز الترويجي لتحصل على "
    "مكافأة الإيداع الأول، ثم راهن الآن على المباريات في موقع المراهنات الذي يدفع أرباحك بسرعة."
)
NATIVE = " ".join(DEMO[name] for name in ("news-port", "essay-grandmother"))


@cache
def blends(other):
    """Different texts that run from native prose to `other`, and how each is judged alone."""
    chance, texts = random.Random(0), []
    for _ in range(1500):
        words, size = [], chance.randint(0, 70)
        for text, length in ((NATIVE, 70 - size), (other, size)):
            start = chance.randint(0, max(0, len(text.split()) - length))
            words += text.split()[start : start + length]
        texts.append(" ".join(words))
    texts = list(dict.fromkeys(texts))
    return np.array(texts, object), assess(pa.array(texts), load())


def styled(kind, count, start=0):
    """Pages by their margin: plainly native, just under the scorer's line, or over it."""
    texts, judged = blends(DEMO["translated-by-builtin"])
    margins = judged.documents.margins
    wanted = {
        "native": judged.keep & (margins < 0.2),
        "doubtful": judged.keep & (margins > 0.6),
        "flagged": judged.given("translated"),
        "borderline": judged.given("translated") & (judged.documents.foreignness < 1.05),
        "blatant": judged.given("translated") & (margins > 1.5),
    }
    found = texts[wanted[kind]][start : start + count].tolist()
    assert len(found) == count
    return found


def site(address, **kinds):
    return [
        {"url": f"https://{address}/{kind}-{n}", "kind": kind, "text": text}
        for kind, count in kinds.items()
        for n, text in enumerate(styled(kind, count))
    ]


def scored(address, scores):
    return [
        row | {SCORE: score} for row, score in zip(site(address, native=len(scores)), scores, strict=True)
    ]


@pytest.fixture
def clean(tmp_path):
    def run(rows, settings=ON, **options):
        source = write(tmp_path / "in.jsonl", rows)
        report = ghirbal.clean(source, tmp_path / "out", settings=settings, jobs=1, overwrite=True, **options)
        assert report.kept + report.dropped == len(rows)
        return report, read(tmp_path / "out/kept")

    return run


def kinds_on(address, rows):
    return [row["kind"] for row in rows if address in row["url"]]


def test_a_doubtful_page_goes_on_a_translated_site_and_stays_on_others(clean):
    rows = site("mt.example", flagged=12, doubtful=6, native=1) + site("paper.example", native=18, doubtful=1)
    rows += site("alone.example", doubtful=1) + [
        row | {"url": ""} for row in site("x", flagged=9, doubtful=2)
    ]
    report, kept = clean(rows)
    assert kinds_on("mt.example", kept[:-2]) == ["native"]
    assert len(kinds_on("paper.example", kept[:-2])) == 19
    assert (len(kept), report.site_evidence["dropped"]["translated"]) == (23, 6)
    assert report.site_evidence["rows_without_site"] == 11
    assert len(clean(rows, {})[1]) == 29


def test_a_site_with_some_wire_copy_keeps_its_native_pages(clean):
    assert kinds_on("", clean(site("paper.example", native=20, flagged=10))[1]) == ["native"] * 20


@pytest.mark.parametrize("settings", [ON, ON | {"dedup": True, "dedup_similarity": 1}], ids=str)
def test_a_native_site_clears_a_page_that_is_just_over_the_line(clean, settings):
    rows = site("blog.example", native=30, borderline=1)
    report, kept = clean(rows, settings)
    assert (kinds_on("", kept).count("borderline"), report.site_evidence["cleared"]) == (1, 1)
    assert "1 page that the scorer flags" in render(report)
    assert "1 page that the scorer flags" in str(section(report.site_evidence))
    assert "borderline" not in kinds_on("", clean(rows, {})[1])


def test_a_site_does_not_clear_a_blatant_page_or_one_that_a_score_flags(clean):
    assert "blatant" not in kinds_on("", clean(site("blog.example", native=30, blatant=1))[1])
    rows = [
        row | {SCORE: 0.9 * (row["kind"] != "native")} for row in site("a.example", native=30, borderline=1)
    ]
    assert kinds_on("", clean(rows)[1]) == ["native"] * 30


def test_a_flagged_page_stands_for_its_copies_only_if_it_is_cleared(clean):
    (page,) = site("blog.example", borderline=1)
    copies = [page | {"url": ""}, page | {"url": "https://alone.example/"}, page, page]
    report, kept = clean(copies + site("blog.example", native=30), ON | {"dedup": True})
    assert [row["url"] for row in kept if row["kind"] == "borderline"] == [page["url"]]
    assert report.decisions["translated"] == 2


def test_an_arabic_section_is_a_site_of_its_own(clean):
    rows = site("shop.example/ar", flagged=12, doubtful=6) + site("shop.example/blog", native=30, doubtful=1)
    report, kept = clean(rows)
    assert (kinds_on("/ar/", kept), len(kept)) == ([], 31)
    assert [one["site"] for one in report.site_evidence["sites"]] == ["shop.example/ar"]


def test_copies_of_one_page_are_not_a_site_of_evidence(clean):
    page, others = site("paper.example", flagged=1), site("paper.example", native=6, doubtful=1)
    with_one = clean(others + page)[1]
    assert with_one[:7] == others
    assert clean(others + page * 200)[1] == others + with_one[7:] * 200


def test_an_exempt_site_is_judged_page_by_page(tmp_path):
    rows = site("www.one.example", flagged=12, doubtful=6) + site("two.example", flagged=12, doubtful=6)
    source = write(tmp_path / "in.jsonl", rows)
    options = ("--set", "site_evidence=true", "--exempt-site", "One.example/ar")
    assert main(["clean", str(source), "-o", str(tmp_path / "out"), *options]) == 0
    kept = read(tmp_path / "out/kept")
    assert (kinds_on("one.example", kept), len(kept)) == (["doubtful"] * 6, 6)
    with pytest.raises(GhirbalError, match="--overwrite"):
        ghirbal.clean(source, tmp_path / "out", settings=ON)
    with pytest.raises(GhirbalError, match="site_evidence"):
        ghirbal.clean(source, tmp_path / "other", exempt_sites=["one.example"])


def test_a_score_column_is_weighed_by_site(clean):
    rows = scored("mt.example", [0.9] * 14 + [0.05] * 4 + [1e-4, None])
    rows += scored("paper.example", [0.05] * 19 + [0.9])
    kept = clean(rows)[1]
    assert [row[SCORE] for row in kept] == [1e-4, None] + [0.05] * 19


class ByText:
    threshold, fingerprint = 0.5, "fixed"

    def __init__(self, scores):
        self.scores, self.calls = scores, 0

    def score(self, texts):
        self.calls += len(texts)
        return np.array([self.scores[text] for text in texts.to_pylist()])


def test_a_scorer_is_weighed_by_site_and_asked_once(clean):
    rows = site("mt.example", native=20)
    scorer = ByText(dict(zip(styled("native", 20), [0.9] * 15 + [0.3] * 4 + [0.001], strict=True)))
    assert (clean(rows, scorer=scorer)[1], scorer.calls) == (rows[-1:], 20)


def test_a_library_of_vocalised_text_is_not_a_translated_site(clean):
    rows = scored("library.example", [0.9] * 16 + [0.05] * 4)
    marks = str.maketrans({"ل": "ل\u064e", "م": "م\u0650", "ن": "ن\u0652"})
    rows[:16] = [row | {"text": row["text"].translate(marks)} for row in rows[:16]]
    report, kept = clean(rows)
    assert (len(kept), report.decisions["kept_classical"], report.site_evidence["sites"]) == (20, 16, [])


@pytest.mark.parametrize(
    ("decision", "signal", "text"),
    [("catalog_mt", "catalog_evidence", DEMO["catalog-crusher"]), ("spam", "spam_evidence", CASINO)],
)
def test_catalogs_and_spam_are_weighed_by_site(clean, decision, signal, text):
    texts, _ = blends(text)
    settings = ON | {"builtin_scorer": False}
    judged = assess(pa.array(texts.tolist()), load(overrides=settings))
    evidence = judged.signals[signal]
    flagged, doubtful = texts[judged.given(decision)][:14], texts[judged.keep & (evidence > 0.4)][:4]
    plain = texts[judged.keep & (evidence == 0)][:18]
    rows = [{"url": "bad.example", "text": text} for text in (*flagged, *doubtful, plain[0])]
    rows += [{"url": "sound.example", "text": text} for text in (*plain, *doubtful)]
    report, kept = clean(rows, settings)
    assert (kept, report.decisions[decision]) == (rows[18:], 18)
    assert [(one["site"], one["decision"]) for one in report.site_evidence["sites"]] == [
        ("bad.example", decision)
    ]


def test_tags_give_the_pages_score_and_the_sites(clean):
    rows = (
        site("mt.example", flagged=12, doubtful=6)
        + site("paper.example", native=9)
        + site("a.example", native=1)
    )
    *_, doubtful, _, _, _, _, _, _, _, _, native, alone = clean(rows, tag=True)[1]
    assert (doubtful["ghirbal_decision"], doubtful["ghirbal_builtin_score"] < 0.1) == ("translated", True)
    assert doubtful["ghirbal_site_translated"] > 0.9 > 0.1 > native["ghirbal_site_translated"]
    assert alone["ghirbal_site_translated"] is None


def test_the_report_lists_the_largest_sites_with_samples(clean, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "LISTED_SITES", 2)
    rows = [row for n in (8, 12, 10) for row in site(f"<b>{n}.example", flagged=n, doubtful=2)]
    found = clean(rows + site("paper.example", native=20))[0].site_evidence
    assert found["sites_judged"] == 3
    assert [(one["site"], one["pages"], one["dropped"]) for one in found["sites"]] == [
        ("<b>12.example", 14, 2),
        ("<b>10.example", 12, 2),
    ]
    samples = found["sites"][0]["samples"]
    assert sorted(sample["dropped_by_site"] for sample in samples) == [False, True, True]
    assert all(rows[sample["row"]]["text"].startswith(sample["text"][:-1]) for sample in samples)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert ("&lt;b&gt;12.example" in page, "<b>12" in page) == (True, False)


def test_the_copy_that_stays_is_one_that_site_evidence_keeps(clean):
    rows = site("mt.example", flagged=12, doubtful=1) + site("paper.example", doubtful=1)
    report, kept = clean(rows, ON | {"dedup": True})
    assert (kept, report.decisions["duplicate"]) == (rows[-1:], 0)


def test_any_workers_and_partitions_give_the_same_output(tmp_path, monkeypatch):
    rows = [row for n in range(6) for row in site(f"{n}.example", flagged=2 * n, doubtful=3, native=5 - n)]
    random.Random(0).shuffle(rows)
    for part in range(3):
        write(tmp_path / f"in/{part}.parquet", rows[part::3])
    first = ghirbal.clean(tmp_path / "in", tmp_path / "a", settings=ON, tag=True, jobs=1)
    monkeypatch.setattr("ghirbal.run.stages.PARTITION_BYTES", 500)
    monkeypatch.setattr(stage, "_CHUNK", 1)
    ghirbal.clean(tmp_path / "in", tmp_path / "b", settings=ON, tag=True, jobs=2)
    assert first.site_evidence["dropped"]["translated"]
    assert snapshot(tmp_path / "a/kept") == snapshot(tmp_path / "b/kept")
    assert (tmp_path / "a/report.json").read_bytes() == (tmp_path / "b/report.json").read_bytes()


def test_without_addresses_each_page_is_judged_alone(clean):
    report, kept = clean([{"text": row["text"]} for row in site("mt.example", flagged=12, doubtful=6)])
    assert (len(kept), report.site_evidence["sites"]) == (6, [])
    assert "18 rows had no site evidence" in render(report)


@pytest.mark.parametrize(
    ("address", "place"),
    [
        ("https://www.a.example/news/ar/1", "a.example"),
        ("https://www.a.example/AR-sa/1", "a.example/ar"),
        ("a.example/arabic?page=2", "a.example/ar"),
        ("https://a.example/art", "a.example"),
        ("https://a.example?next=/ar/", "a.example"),
        ("http://ar.shop.a.example/ar/", "ar.a.example"),
        ("http://ar.example/", "ar.example"),
        ("https://blog.exempt.example/ar/", ""),
        ("https://notexempt.example", "notexempt.example"),
        (None, ""),
    ],
)
def test_places(address, place):
    pages = Site(pa.array([address], pa.string()), np.arange(1), np.zeros(0))
    assert places(pages, exemptions("www.exempt.example")).row(0) == place


@pytest.mark.parametrize("name", ["", "localhost", "*.a.example", "a.example,b.example"])
def test_what_is_no_site_cannot_be_exempt(name):
    with pytest.raises(GhirbalError, match="not a site"):
        exemptions([name])


def test_the_mixture_is_bayes_rule():
    model, pages = mixture.graded(), np.array([[3, 2, 4]])
    total, bad = 0, 0
    for share, prior, sound_sorts, bad_sorts in model.sites:
        for sound, sound_prior in zip(*sound_sorts, strict=True):
            for spoilt, spoilt_prior in zip(*bad_sorts, strict=True):
                either = share * spoilt + (1 - share) * sound
                weight = prior * sound_prior * spoilt_prior * np.prod(either ** pages[0])
                total, bad = total + weight, bad + weight * share * spoilt / either
    assert model.chances(pages)[0] == pytest.approx(bad / total)


def chance_at(margin, margins, trust=1.0, technical_pages=0):
    margins = np.append(margins, margin)
    technical = np.arange(len(margins)) < technical_pages
    classes = mixture.margin_classes(margins, np.full(len(margins), trust), technical)
    pages = np.bincount(classes, minlength=mixture.by_margin().classes)
    return mixture.by_margin().chances(pages[None])[0, classes[-1]]


def test_a_high_margin_on_a_native_site_is_chance_in_a_short_page_and_not_in_a_long_one():
    native = [-0.2, -0.1, 0, 0.1]
    assert chance_at(0.85, native, trust=0.78) < 0.5 < chance_at(0.85, native, trust=0.97)


def test_a_native_site_of_many_authors_is_no_mixture():
    varied = stats.norm.ppf(np.linspace(0.02, 0.98, 30), 0.1, 0.33)
    two_groups = [*np.linspace(-0.2, 0.2, 20), *np.linspace(0.8, 1.3, 10)]
    assert chance_at(0.75, varied) < 0.5 < 0.9 < chance_at(0.75, two_groups)


def test_a_site_of_mostly_technical_pages_must_read_more_plainly_as_translated():
    halfway, translated = np.linspace(0.45, 1.05, 19), np.linspace(0.9, 1.5, 19)
    assert chance_at(0.75, halfway, technical_pages=15) < 0.9 < chance_at(0.75, halfway, technical_pages=5)
    assert chance_at(0.75, translated, technical_pages=20) > 0.9


@pytest.mark.parametrize(
    ("added", "technical"), [("", False), (" [PHONE] [EMAIL]", False), (" compiler", True)]
)
def test_latin_terms_make_a_page_technical_and_masks_do_not(added, technical):
    classes, _ = sources.graded(assess(arrays.encode([NEWS + added * 2]), load()))
    page_class = classes[0, sources.SOURCES.index(sources.BUILTIN)]
    assert page_class // mixture.by_margin().general.classes == technical
