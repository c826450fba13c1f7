import numpy as np
import pyarrow as pa
import pytest
from support import pages
from support.filtering import DEMO, NEWS, NO_SCORER
from support.labels import shaped
from support.pages import LISTING, TITLE, page

import ghirbal
from ghirbal import arrays
from ghirbal.cli.main import main
from ghirbal.filter.settings import load
from ghirbal.jobs.explain import explain
from ghirbal.web import amounts, boilerplate, features
from ghirbal.web.lines import split

KINDS = {name: getattr(pages, name) for name in ("VERSE", "RECIPE", "DIALOGUE", "CODE", "HADITH")}


def web(text, **settings):
    return ghirbal.judge(text, preset="web", settings=NO_SCORER | settings)


@pytest.mark.parametrize("body", [[NEWS], *KINDS.values()], ids=["news", *KINDS])
def test_a_page_keeps_its_title_and_its_text_and_nothing_else(body):
    assert web(page(body)).text == "\n".join([TITLE, *body])


@pytest.mark.parametrize("body", KINDS.values(), ids=KINDS)
def test_a_text_with_no_furniture_stays_to_the_byte(body):
    text = "\n" + "\r\n\r\n".join(body) + "\n"
    assert web(text).text == text


@pytest.mark.parametrize(
    "form",
    [
        "\u200f{}\u200f",
        "{}\n\u00a0",
        "\u2003{}\u3000",
        "\u2067{}\u2069",
        "* [{}](https://example.com/section/1)",
        "  * {}",
        "- {}",
        "\N{BULLET} {}",
        "{}&nbsp;",
        "{}\n&nbsp;\n&#160; &amp;nbsp;",
    ],
)
def test_furniture_goes_however_a_crawler_writes_it(form):
    def written(text):
        return "\n".join(form.format(line) if len(line) < 25 else line for line in text.split("\n"))

    assert web(written(page([NEWS]))).text == f"{TITLE}\n{NEWS}"
    assert web(written(LISTING)).decision == "boilerplate"


def test_lines_are_judged_as_a_browser_shows_them_and_kept_as_they_are_stored():
    def escaped(text):
        return text.replace(" ", "&nbsp;").replace("©", "&copy;").replace("\n", "\n&#xA0;\n")

    texts = [page([NEWS]), "", "&nbsp;", LISTING, "&nbsp;\n&nbsp;", page(pages.VERSE)]
    plain, found = (boilerplate.find(arrays.encode(some)) for some in (texts, list(map(escaped, texts))))
    assert found.odds[found.words > 0].tolist() == plain.odds[plain.words > 0].tolist()
    text = page([NEWS]).replace(TITLE, escaped(TITLE)).replace(NEWS, f"{NEWS}\n&nbsp;\n{NEWS} &amp; &x;")
    assert web(text).text == f"{escaped(TITLE)}\n{NEWS}\n&nbsp;\n{NEWS} &amp; &x;"


@pytest.mark.parametrize("end", ["\r\n", "\r", "\v", "\N{LINE SEPARATOR}", "\N{PARAGRAPH SEPARATOR}"])
@pytest.mark.parametrize("preset", ["default", "web"])
def test_a_page_is_judged_alike_whatever_ends_its_lines(preset, end):
    for text in (page([NEWS]), page(pages.RECIPE), LISTING):
        usual, other = (ghirbal.judge(one, preset=preset) for one in (text, text.replace("\n", end)))
        assert (other.text, other.decision) == (usual.text.replace("\n", end), usual.decision)
        assert other.signals == usual.signals


@pytest.mark.parametrize("heading", [[], ["المقادير"], ["2 بصل", "3 بيضات"]], ids=range(3))
@pytest.mark.parametrize("menu", [pages.HEAD, pages.HEAD[:-2], [*pages.HEAD, "3 مارس 2024"]], ids=range(3))
def test_a_list_of_amounts_needs_no_title_above_it(menu, heading):
    body = [
        *heading,
        "كيلو أرز",
        "كوبان ماء",
        "ماء ورد",
        "نصف كوب سكر",
        "ملح",
        "2 ملعقة سمن",
        *pages.RECIPE[-2:],
    ]
    body += pages.article(0)
    assert web("\n".join(["مطبخ الساحل", *menu, *body, *pages.FOOT])).text == "\n".join(body)


def test_headlines_that_start_with_an_amount_are_no_such_list():
    teasers = ["كيلو الطماطم يرتفع في الأسواق", "4 مارس 2024", "كأس آسيا تبدأ الليلة", "3 مارس 2024"]
    text = page([NEWS]).replace("الأكثر قراءة", "\n".join(["الأكثر قراءة", *teasers]))
    assert web(text).text == f"{TITLE}\n{NEWS}"


@pytest.mark.parametrize("next_page", [[], [5.0], [-9.0]], ids=["alone", "before text", "before a menu"])
def test_a_list_of_amounts_ends_with_its_page(next_page):
    # The last line is surely furniture. Only between two doubtful lines of its own page would it be an item.
    odds = {"مطبخ الساحل": -9, "2 ملعقة سمن": -3, "نصف كوب سكر": -3, "ملح": 1, "كيلو الطماطم يرتفع": -9}
    lines = split(arrays.encode(["\n".join(odds), *[NEWS] * len(next_page)]))
    assert amounts.items(lines, features.measure(lines), np.array([*odds.values(), *next_page])) == [1, 2]


def test_a_refrain_of_short_verses_is_no_menu():
    text = "\n".join(line for verse in pages.VERSE for line in (verse.split()[0], "يا ليل"))
    assert web(text).text == text


def test_default_removes_nothing_and_each_setting_works_alone():
    text = page([NEWS + " هاتف: 0501234567"])
    assert ghirbal.judge(text).text == text
    assert ghirbal.judge(text, settings={"mask": True}).text == text.replace("0501234567", "[PHONE]")
    assert web(text, mask=False).text == f"{TITLE}\n{NEWS} هاتف: 0501234567"


def test_a_page_is_repaired_before_its_lines_are_judged():
    for damaged in (page([NEWS]).encode().decode("latin-1"), page([shaped(NEWS)])):
        assert web(damaged).text == f"{TITLE}\n{NEWS}"


def test_what_remains_is_what_is_judged():
    persian_menu = page([NEWS]).replace("رياضة", "\n".join(["ورزش و گردشگری", "پیوندها", "گزارش ویژه"] * 9))
    assert not ghirbal.judge(persian_menu).keep
    assert web(persian_menu).decision == "kept"
    lost_footer = (
        page([NEWS]) + "\nجميع الحقوق محفوظة (cid:45)(cid:12)(cid:31)(cid:77) ©\nسياسة الخصوصية" * 20
    )
    assert ghirbal.judge(lost_footer).findings
    assert (web(lost_footer).decision, web(lost_footer).findings) == ("kept", ())


@pytest.mark.parametrize("preset", ["default", "web"])
@pytest.mark.parametrize(
    ("text", "decision"),
    [
        (LISTING, "boilerplate"),
        (page(["الصفحة غير موجودة", "جرب البحث أو عد إلى الصفحة الرئيسية"], "خطأ 404"), "boilerplate"),
        (f"<!DOCTYPE html>\n<html><body><p>{NEWS * 9}</p></body></html>", "boilerplate"),
        (f'<div class="post"><p>{NEWS}</p></div>\n', "boilerplate"),
        (NEWS + '<a href="/news/local/1" class="link">خبر</a>' * 20, "boilerplate"),
        (f"{NEWS} يبدأ الوسم <p> الفقرة وينهيها </p> هكذا.", "kept"),
        (NEWS + "\n```\n" + '<li class="item"></li>' * 15 + "\n```", "kept"),
        (page([NEWS]), "kept"),
        (DEMO["short-caption"], "too_little_arabic"),
    ],
    ids=range(9),
)
def test_pages_with_no_article(preset, text, decision):
    assert ghirbal.judge(text, preset=preset, settings=NO_SCORER).decision == decision


def test_sift_agrees_with_judge_and_drops_rows_as_they_came():
    texts = [page([NEWS]), None, LISTING, "", NEWS + " a@example.org", page(pages.VERSE)]
    sifted = ghirbal.sift(pa.table({"text": texts}), preset="web", settings=NO_SCORER)
    assert sifted.texts.to_pylist() == [web(text).text for text in texts]
    assert sifted.decisions.to_pylist() == [web(text).decision for text in texts]
    assert sifted.dropped["text"].to_pylist() == [None, LISTING, ""]
    assert ghirbal.sift(pa.table({"text": pa.array([], pa.string())}), preset="web").kept.num_rows == 0


def test_damage_in_a_menu_is_not_read_and_damage_beside_it_is():
    glued = page([NEWS]).replace("رياضة", "آخر ا\ufef7خبار")
    assert ghirbal.judge(glued).findings and not web(glued).findings
    assert web(glued.replace(NEWS, f"{NEWS} \ufefb")).text == f"{TITLE}\n{NEWS} لا"


def test_explain_names_the_lines_and_shows_what_is_left(capsys):
    listing, markup = (
        explain(text, load())["clues"] for text in (LISTING, f"<div><p>{NEWS}</p><p></p></div>")
    )
    assert len(listing) == 5 and all(clue["text"] in LISTING.split("\n") for clue in listing)
    assert markup[0] == {"text": "<p>", "gloss": "a tag", "times": 2}
    assert main(["explain", "--preset", "web", page([NEWS])]) == 0
    assert f"with 21 lines removed and any contacts masked:\n  {TITLE}\n" in capsys.readouterr().out
