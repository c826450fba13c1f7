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
