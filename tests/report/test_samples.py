import re

import pytest
from support.files import write
from support.filtering import DEMO_ROWS

import ghirbal
from ghirbal.report import terminal


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("samples")


@pytest.fixture(scope="module")
def report(folder):
    return ghirbal.clean(write(folder / "in.jsonl", DEMO_ROWS * 10), folder / "out")


def test_bytes_are_counted_beside_rows(report):
    assert sum(report.text_bytes.values()) == 10 * sum(len(row["text"].encode()) for row in DEMO_ROWS)
    (spam,) = (row["text"] for row in DEMO_ROWS if row["id"] == "casino-offer")
    assert re.search(rf"spam +10 +\S+% +{len(spam.encode()) / 100:.1f} kB", terminal.render(report))


def test_kept_rows_are_sampled_with_the_check_that_they_came_closest_to_failing(report):
    for kind in ("random", "borderline"):
        shown = report.examples["kept"][kind]
        assert shown and all(ghirbal.judge(one["text"]).keep and len(one["why"]) == 1 for one in shown)


def test_the_page_glosses_terms_and_shows_no_row_under_two_headings(report, folder):
    page = (folder / "out/report.html").read_text("utf-8")
    samples, evidence = page[page.index("<h2>Dropped documents") :].split("<h2>The evidence")
    assert "free spins" in samples and "<h2>Kept documents" in samples
    rows = re.findall(r"in\.jsonl, row \d+", samples)
    assert len(rows) == len(set(rows) - set(re.findall(r"in\.jsonl, row \d+", evidence))) > 50
