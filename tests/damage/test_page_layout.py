"""Pages that are justified, that have bold words, or whose words an extractor lists from the left."""

import pytest
from support.printed import FIRST, LAST, SECOND, page, rules

from ghirbal import repair, scan

WRITTEN = (
    "أعلنت وزارة التعليم أن الدراسة ستبدأ في مطلع الشهر القادم، وأكدت أن المدارس الجديدة أصبحت جاهزة"
    " لاستقبال التلاميذ في جميع المناطق. كما طلبت من أولياء الأمور متابعة أبنائهم ومراجعة الجداول"
    " (وهي منشورة على موقعها) قبل بداية الفصل، وقالت إن الكتب ستصل إلى المدارس في الأسبوع الأول."
)
# What the extractors really gave for that model-written paragraph. Here < and > stand for RLE and PDF.
RAW = (
    "<أن> <وأكدت> ،<القادم> <الشهر> <مطلع> <في> <ستبدأ> <الدراسة> <أن> <التعليم> <وزارة> <أعلنت>\n"
    "<كما> .<المناطق> <جميع> <في> <التالميذ> <الستقبال> <جاهزة> <أصبحت> <الجديدة> <المدارس>\n"
    "<على> <منشورة> <(وهي> <الجداول> <ومراجعة> <أبنائهم> <متابعة> <األمور> <أولياء> <من> <طلبت>\n"
    "<األسبوع> <في> <المدارس> <إلى> <ستصل> <الكتب> <إن> <وقالت> ،<الفصل> <بداية> <قبل> )<موقعها>\n"
    ".<األول>\n"
).translate(str.maketrans("<>", "\u202b\u202c"))
SORTED = (
    "     أن وأكدت القادم، الشهر مطلع في ستبدأ الدراسة أن التعليم وزارة أعلنت\n\n"
    "  كما .المناطق جميع في التالميذ الستقبال جاهزة أصبحت الجديدة المدارس\n\n"
    "  على منشورة وهي( الجداول ومراجعة أبنائهم متابعة األمور أولياء من طلبت\n\n"
    "األسبوع في المدارس إلى ستصل الكتب إن وقالت الفصل، بداية قبل )موقعها\n\n"
    "                    .األول"
)
JUSTIFIED = (
    "ادم،\x05\x05هر الق\x05\x05أعلنت وزارة التعليم أن الدراسة ستبدأ في مطلع الش\n"
    "ذ\x05\x05تقبال التلامي\x05اهزة لاس\x05\x05بحت ج\x05\x05دة أص\x05\x05وأكدت أن المدارس الجدي\n"
    "ائهم\x05\x05ة أبن\x05\x05ور متابع\x05\x05اء الأم\x05\x05ا طلبت من أولي\x05\x05في جميع المناطق."
    " كم\n"
    "ومراجعة الجداول (وهي منشورة على موقعها) قبل بداية الفصل،\n"
    "وقالت إن الكتب ستصل إلى المدارس في الأسبوع الأول."
)


@pytest.mark.parametrize(
    "stored",
    [RAW, SORTED, JUSTIFIED, JUSTIFIED.replace("\x05\x05", "\x05").replace("\x05", "  ")],
    ids=["pdftotext -raw", "PyMuPDF, sorted", "pypdf, justified", "the same with spaces for kashidas"],
)
def test_the_page_comes_back(stored):
    repaired = repair(stored)
    assert repaired.split() == WRITTEN.split()
    assert not scan(repaired)


def test_a_line_that_is_in_order_stays_so_among_those_that_are_not():
    assert repair(f"{SORTED}\n{FIRST}").split() == [*WRITTEN.split(), *FIRST.split()]


def test_the_parts_of_a_word_with_a_mark_are_put_in_order():
    stored = RAW.replace("\u202bطلبت\u202c", "\u202bلبت\u202c\u202bط\u064e\u202c")
    assert "ط\u064eلبت من أولياء" in repair(stored)


def test_arabic_words_that_a_person_embedded_in_english_stay():
    text = "Say \u202bمرحبا\u202c or \u202bأهلا\u202c, then \u202bشكرا\u202c and \u202bوداعا\u202c."
    assert not scan(text)


def test_wide_gaps_inside_stretched_words_are_closed():
    stretched = "وتش  مل الخط  ة إنش  اء جس  ور وأنفاق في المناطق التي تعاني من الازدح  ام الشديد"
    assert repair("\n".join([FIRST, stretched, "." + LAST[:-1]])) == page(LAST)


def test_wide_gaps_between_words_stay():
    text = page(LAST).replace(" ", "  ")
    assert repair(text) == text


def test_a_line_that_pdfminer_cut_at_a_bold_word_is_put_together():
    start, bold, end = SECOND.partition("وأنفاق")
    stored = "\n\n".join(piece[::-1] for piece in (FIRST, end, bold, start, FIRST, LAST))
    assert [line for line in repair(stored).split("\n") if line] == [FIRST, SECOND, FIRST, LAST]
    assert rules(stored) == {("visual-order", True)}


def test_the_order_of_words_in_another_language_is_not_judged_by_the_page():
    other = SORTED.replace("ب", "\N{ARABIC LETTER VEH}").replace("ج", "\N{ARABIC LETTER TCHEH}")
    assert not any("listed from the left" in finding.evidence for finding in scan(other))


@pytest.mark.parametrize("line", ["الصفحة 3 من 10", "المصدر: وكالة الأنباء", "شكرا لكم.", "محمد أحمد"])
@pytest.mark.parametrize("stored", [RAW, SORTED], ids=["raw", "sorted"])
def test_a_short_line_that_is_in_order_stays_so(line, stored):
    assert repair(f"{line}\n\n{stored}").split("\n")[0] == line


def test_an_english_sentence_may_list_embedded_words():
    words = " ".join(f"\u202b{word}،\u202c" for word in ("كتب", "كاتب", "مكتوب", "كتاب"))
    assert not scan(f"The root yields {words} in Arabic.")


def test_one_gap_in_each_line_parts_columns():
    assert not scan("ركب المقاطع لتكون كلمة:\nمك  تب\nمس  جد\nمل  عب\nمط  بخ\nمص  نع")


def test_whole_reversed_lines_that_end_in_a_space_are_no_pieces():
    lines = ["أعلنت وزارة النقل أمس", "عن خطة جديدة للطرق", "في المدن الكبيرة كلها", "خلال السنة القادمة"]
    repaired = repair("\n\n".join(line[::-1] + " " for line in lines))
    assert [line.strip() for line in repaired.split("\n\n")] == lines
