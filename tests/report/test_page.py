"""The HTML report in a real browser, and users' text in the card and the terminal."""

import os
import shutil

import pytest
import yaml
from support import needs
from support.files import ARTICLE, PLAIN, SHAPED, documents, write

import ghirbal
from ghirbal.cli.main import main
from ghirbal.report import page

MARKUP = "</bdi><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"
CONTROLS = "\u202e\x1b[2J\x9b"
NAME = "<b onclick=x>|[a](b)\u202e\x1b.jsonl"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    nasty = f"{MARKUP} \ufe91يت {CONTROLS}"
    rows = [
        {"text": nasty, f"{MARKUP}{CONTROLS}": SHAPED},
        {"text": f"{ARTICLE} {nasty}"},
        {"text": "x" * 5000},
    ]
    write(folder / NAME, rows + [{"text": ARTICLE}] * 20)
    write(folder / "plain.jsonl", documents(5))
    write(folder / f"bad{NAME}", b"{x\n")
    return folder


@pytest.fixture(scope="module")
def browser():
    playwright = needs("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program and not os.environ.get("GHIRBAL_TEST_EVERYTHING"):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def pages(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    ghirbal.clean(corpus, out / "clean", settings=PLAIN)
    ghirbal.audit(corpus, output=out / "audit")
    return out


@pytest.mark.parametrize("job", ["clean", "audit"])
def test_the_page_shows_hostile_text_as_text_and_loads_nothing(browser, pages, job):
    tab = browser.new_page(viewport={"width": 360, "height": 700})
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    address = (pages / job / "report.html").as_uri()
    tab.goto(address)
    tab.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    shown = tab.inner_text("body")
    assert (tab.title(), requests, complaints) == (f"ghirbal {job}", [address], [])
    assert tab.locator("img, b").count() == 0
    assert "<script>document.title" in shown
    assert "U+202E" in shown
    assert not set(CONTROLS[:2]) & set(shown)
    assert "\ufe91" in tab.locator("mark").all_inner_texts()
    style = "one => [getComputedStyle(one).direction, getComputedStyle(one).unicodeBidi]"
    assert tab.locator(".arabic").first.evaluate(style) == ["rtl", "isolate"]
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_table_sorts_by_number_both_ways(browser, pages):
    tab = browser.new_page()
    tab.goto((pages / "audit/report.html").as_uri())
    tab.get_by_text("By file").click()
    orders = []
    for _ in range(2):
        tab.get_by_role("button", name="rows read").click()
        orders.append(tab.locator("details tbody td:nth-child(2)").all_inner_texts())
    assert orders == [["23", "5", "0"], ["0", "5", "23"]]


def test_the_page_stays_small_whatever_the_corpus(tmp_path):
    rows = [{f"column {n} {'x' * 500}": f"{SHAPED}\u200f" * 20 for n in range(600)}] * 3
    assert len(page.render(ghirbal.audit(write(tmp_path / "in.jsonl", rows))).encode()) < 500_000


@pytest.mark.posix
def test_the_card_names_only_kept_files_and_escapes_names(corpus, tmp_path):
    (corpus / "<b>|[a](b).csv").touch()
    ghirbal.clean(corpus, tmp_path)
    _, front, body = (tmp_path / "README.md").read_text(encoding="utf-8").split("---\n", 2)
    (config,) = yaml.safe_load(front)["configs"]
    assert all(path.startswith("kept/") for path in config["data_files"][0]["path"])
    assert "&#60;b&#62;&#124;&#91;a&#93;(b).csv" in body


@pytest.mark.parametrize("options", [[], ["--json", "-"]])
def test_no_control_character_reaches_the_terminal(corpus, capsys, options):
    assert main(["audit", str(corpus), *options]) == 2
    shown = "".join(capsys.readouterr())
    assert "<U+202E><U+001B>[2J<U+009B>" in shown
    assert not set("\u202e\x1b\x9b") & set(shown)
