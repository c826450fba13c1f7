"""The model that reports pages which are still out of order or in pieces."""

import json
import textwrap

import pytest
from support.filtering import NEWS
from support.printed import FIRST, LAST, SECOND, page

from ghirbal import repair, scan
from ghirbal.damage import page_faults
from ghirbal.damage.page_faults import clues

WEIGHTS = json.loads(page_faults.WEIGHTS.read_bytes())["weights"]
BACKWARDS = "وقال ريزولا إن العمل سيبدأ في جميع تاظفاحملا قبل نهاية هذا العام الجاري"
IN_PIECES = ["وقال الوزير إن الع", "م", "ل سيبدأ في جميع المحافظات قبل نها", "ي", "ة هذا العام"]
OUT_OF_ORDER = [
    "%) من الطرق القديمة40 وتقول الوزارة إن الخطة تشمل (نحو",
    ".جسرا في العام الأول12 كما تشمل بناء",
]
POEM = [
    "وقفت على دار الأحبة سائلا عن الركب لما غاب عني قريبها",
    "فقالت لي الأطلال إن رحيلهم مع الفجر قد أبكى العيون نحيبها",
    "وعدت وفي قلبي من الشوق جمرة يزيد مع الليل الطويل لهيبها",
    "أسائل عنها الريح كل عشية فلا الريح تدري أين حل غريبها",
    "وأرقب نجم الصبح علي أراهم وقد طال في ليل البعاد مغيبها",
    "فيا ليت أيام الوصال تعود لي ويرجع من بعد الفراق طبيبها",
]


def faulty(lines, is_printed=True):
    return dict(page_faults.faulty_lines(lines, is_printed))


@pytest.mark.parametrize(
    "middle", [IN_PIECES, OUT_OF_ORDER, [BACKWARDS]], ids=["pieces", "order", "backwards"]
)
def test_only_the_faulty_lines_of_a_page_are_named(middle):
    named = faulty([FIRST, SECOND, *middle, LAST])
    assert named and named.keys() <= set(range(2, 2 + len(middle)))


@pytest.mark.parametrize("width", [55, 70, 90, 120])
def test_wrapped_prose_is_not_faulty(width):
    assert not faulty(textwrap.wrap(" ".join(NEWS.split()), width))


def test_a_number_that_touches_its_word_is_no_cause_by_itself():
    assert scan(page("وتبلغ كلفة المشروع كله نحو 35مليون دينار تدفعها الوزارة على ثلاث دفعات", LAST)) == []


def test_a_fault_shows_the_characters_behind_it():
    [(number, fault)] = faulty([FIRST, SECOND, BACKWARDS, LAST]).items()
    assert fault.evidence == "a word reads better backwards"
    assert number == 2 and fault.characters == BACKWARDS[fault.start : fault.end]
    assert any(word in fault.characters for word in ("ريزولا", "تاظفاحملا"))


def test_one_odd_line_does_not_condemn_a_long_page():
    assert not faulty([FIRST, SECOND] * 12 + [BACKWARDS, LAST])


def test_lines_of_any_length_need_more_than_those_of_a_page():
    lines = [FIRST, SECOND, BACKWARDS, LAST]
    assert faulty(lines) and not faulty(lines, is_printed=False)


def test_a_poem_is_not_repaired_as_a_page_is():
    split = [line.replace("الأحبة", "الأحب ة").replace("العيون", "العي ون") for line in POEM]
    assert repair("\n".join(split)) == "\n".join(split)
    unrhymed = [f"{line} {word}" for line, word in zip(split, FIRST.split(), strict=False)]
    assert "الأحبة" in repair("\n".join(unrhymed))


def test_every_weight_is_of_a_kind_that_has_its_evidence():
    assert {clue.partition(" ")[0] for clue in WEIGHTS} == page_faults.EVIDENCE.keys()


def test_the_weights_are_those_of_todays_clues():
    lines = list(clues.read([FIRST, *IN_PIECES, *OUT_OF_ORDER, BACKWARDS, SECOND, LAST]))
    found = page_faults.features(lines)
    assert len(found.keys() & WEIGHTS.keys()) > 0.9 * len(found)


@pytest.mark.parametrize(
    "line", ["\N{ARABIC FATHA}", "\N{ARABIC TATWEEL}", "\xa0.", "\0", "7", "a", " ( "], ids=ascii
)
def test_a_line_without_words_is_read(line):
    assert faulty([line] * 7).keys() <= set(range(7))
