"""Typed text whose lines were broken at one width looks like a page, and its habits are still a typist's."""

import pytest
from support.printed import FIRST, LAST, SECOND, page

from ghirbal import repair, scan

THIRD = "ثم قال الوزير إن العمل يسير سريعا في جميع المحافظات منذ بداية العام"
FATHA, FATHATAN, DAMMATAN = "\N{ARABIC FATHA}", "\N{ARABIC FATHATAN}", "\N{ARABIC DAMMATAN}"
TYPED = {
    "a stop typed apart": [FIRST.replace(" عن ", " .عن "), SECOND, f".{THIRD}", f"{THIRD} ."],
    "a label's colon": ["تاريخ النشر :28 مارس 2012", FIRST, SECOND, LAST],
    "a decimal point": [FIRST.replace("خطة", "2 .5 خطة"), f"{SECOND} 1", f".3 مليون {THIRD[8:]}", LAST],
    "a stretched word": [
        FIRST,
        "وهذا الكلام ده م\u064f\u0640وج\u0640ه لكل الناس في المدن وفي القرى من غير فرق ،",
        LAST,
    ],
    "a space first": [f" {FIRST}", SECOND, LAST],
    "an ornamental tanwin": [
        FIRST,
        SECOND,
        f"اطلب الآن بـ AB12 كـ{DAMMATAN}ود خصـم CD34 كوبـ{DAMMATAN}ون متجـر EF56 كـ{DAMMATAN}ود توصيـل",
        f"واحصل على GH78 كوبـ{DAMMATAN}ون جديـد JK90 كـ{DAMMATAN}ود شحـن",
    ],
}


@pytest.mark.parametrize("habit", TYPED)
def test_a_typists_habit_has_no_findings(habit):
    assert scan("\n".join(TYPED[habit])) == []


@pytest.mark.parametrize(("word", "mark"), [("حدود", FATHA), ("مكانا", FATHATAN)])
def test_a_mark_typed_after_a_space_goes_to_no_other_word(word, mark):
    line = "ومضى في عمله حتى بلغ {} المدينة وعاد إلى بيته قبل غروب الشمس"
    assert repair(page(line.format(f"{word} {mark}"), LAST)) == page(line.format(word + mark), LAST)


ASIDE = [
    "وقل -أيها الزائر- لمن يسألك عن هذه المدينة: إنها من أقدم مدن الساحل كله",
    "وفيها 12 سوقا قديمة، وبيوت من الحجر، ومساجد صغيرة بناها التجار والبحارة،",
    "وقد كتب عنها الرحالة Ibn Battuta في كتابه [الرحلة: 233]؛ لأنه أقام فيها",
    "شهرين كاملين.",
]
ROWS = [
    ["1", "سارة خالد حسن", "مديرة المبيعات", "الإدارة المالية", "لبنان", "2014", "3614"],
    ["2", "فاطمة الزهراء سعيد", "مهندسة برمجيات", "قسم تقنية المعلومات", "المغرب", "2011", "4614"],
    ["3", "خالد عبد الرحمن", "محاسب أول", "الإدارة المالية", "تونس", "2002", "7402"],
]
LAID_OUT = {
    "an indent": [f"    {line}" for line in ASIDE],
    "a list item": [f"- {ASIDE[0]}", *(f"  {line}" for line in ASIDE[1:])],
    "justified": [line.replace(" ", "  ", 4) for line in (FIRST, SECOND, THIRD, LAST)],
    "bullets of a symbol font": [f"\uf0b7 {line}" for line in (FIRST, SECOND, THIRD)],
    "a coloured log": [f"\x1b[32mINFO\x1b[0m {line}" for line in (FIRST, SECOND, THIRD)],
    "a chat": [f"[9/3/2021, 10:1{at}] Sara:  {line}" for at, line in enumerate((FIRST, SECOND, THIRD))],
    "contents": [f"{row[3]} ".ljust(64, ".") + f" {row[0]}" for row in ROWS],
} | {f"rows with {sign!a}": [sign.join(row) for row in ROWS] for sign in (",", ", ", ";", "|", "،")}


@pytest.mark.parametrize("layout", LAID_OUT)
def test_what_a_writer_has_laid_out_is_no_faulty_page(layout):
    assert scan("\n".join(LAID_OUT[layout])) == []


def test_a_lam_alef_that_is_stored_rightly_is_not_taken_apart():
    text = page("وكان أول مالاحظته في المدينة الجديدة هو كثرة الأشجار على جانبي الطريق", LAST)
    assert repair(text) == text
