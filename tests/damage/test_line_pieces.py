"""Lines that an extractor has cut or turned at their vowel marks."""

import re
import textwrap
from itertools import pairwise

import pytest
from support.printed import FIRST, SECOND, VOCALISED, page, rules, wrapped

from ghirbal import repair
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import Document

FATHATAN, KASRA = "\N{ARABIC FATHATAN}", "\N{ARABIC KASRA}"
START, END = "وقال الوزير إن العمل يسير سريعا", "في جميع المحافظات منذ بداية هذا العام"
LINE = f"{START}{FATHATAN} {END}"
LAST = "ثم انتهى الاجتماع."
THIRD = "ثم قال الوزير إن العمل يسير في جميع المحافظات منذ بداية هذا العام الجاري"


def lines(text):
    return [line for line in text.split("\n") if line]


@pytest.mark.parametrize(
    "pieces",
    [
        (f"{FATHATAN} {END}", START),
        (END, FATHATAN, START),
        (FATHATAN, END, START),
        (FATHATAN, f"{START} {END}"),
        (f"{FATHATAN} {START} {END}",),
    ],
    ids=ascii,
)
def test_a_line_with_one_mark_is_put_together(pieces):
    assert lines(repair(wrapped(page(*pieces, LAST)))) == [FIRST, SECOND, LINE, LAST]


@pytest.mark.parametrize(
    ("pieces", "written"),
    [
        ((f"وقال الوزير إن العمل يسير {FATHATAN}", f"سريعا {END}"), LINE),
        ((f"سريعا {END}", f"وقال الوزير إن العمل يسير {FATHATAN}"), LINE),
        ((f"وقال الوزير إن العمل يسير سري {FATHATAN}", f"عا {END}"), LINE.replace("عاً", "عًا")),
        ((FATHATAN, f"سريعا {END}", "وقال الوزير إن العمل يسير"), LINE),
    ],
    ids=["as read", "from the left", "inside a word", "mark first"],
)
def test_pdftotext_cuts_before_the_marked_word_and_lists_the_pieces_in_any_order(pieces, written):
    assert lines(repair(wrapped(page(*pieces, LAST)))) == [FIRST, SECOND, written, LAST]


def test_a_hoisted_mark_explains_the_cut_of_a_short_last_line():
    stored = wrapped(page(FATHATAN, "قريبا.", "وسوف يبدأ العمل"))
    assert lines(repair(stored)) == [FIRST, SECOND, "وسوف يبدأ العمل قريباً."]


def test_a_shadda_goes_to_the_letter_that_people_write_it_on():
    stored = wrapped(page("\N{ARABIC SHADDA}", f"مكن الوزارة من العمل {END}", "وهو ما", LAST))
    assert lines(repair(stored))[2] == f"وهو ما مكّن الوزارة من العمل {END}"


def test_a_tanwin_shows_that_a_real_word_ends_in_a_swapped_lam_alef():
    stored = wrapped(page(FATHATAN, f"مثال {END}", "وقال األمين إن اإلدارة تعمل", LAST))
    assert lines(repair(stored))[2] == f"وقال الأمين إن الإدارة تعمل مثلاً {END}"


@pytest.mark.parametrize(
    "short",
    [
        ("شكراً لكم", "مع السلامة"),
        ("أولاً: المقدمة", "ثانياً: أهداف البحث", "ثالثاً: النتائج"),
        ("في سنة 1990م", "حمد بن علي", "مقدّمة"),
        ("كم مرة قلت له ذلك", "وطلبت منه أن يرسم لي نمراً"),
    ],
    ids=ascii,
)
def test_short_lines_whose_marks_are_on_their_letters_stay_apart(short):
    assert repair(wrapped(page(*short, FIRST))) == page(*short, FIRST)
    stray = (FATHATAN, f"سريعا {END}", "وقال الوزير إن العمل يسير")
    assert lines(repair(wrapped(page(*stray, FIRST, *short, FIRST))))[2:] == [LINE, FIRST, *short, FIRST]


def test_the_lines_of_a_narrow_column_are_not_joined_for_a_hoisted_mark():
    column = textwrap.wrap(f"{FIRST} {SECOND} {FIRST}", 36)
    stored = [*column, FATHATAN, "أيضا يشمل العمل جميع المحافظات", *column]
    assert lines(repair(wrapped("\n".join(stored)))) == [*column, "أيضاً يشمل العمل جميع المحافظات", *column]


def test_a_rare_word_with_a_mark_is_no_reason_to_turn_its_line():
    written = page("وقف الرجل قليلاً وهو يستمع إلى كلام صاحبه •• وحدّقت في الباب القديم أمامه ••", FIRST)
    assert repair(wrapped(written)) == written


def test_pieces_are_not_joined_across_a_page_break():
    stored = wrapped(page(FATHATAN, "أيضا في هذا العام")) + "\n\n\f" + wrapped(f"الفصل الثاني\n{FIRST}")
    assert repair(stored).endswith(f"\fالفصل الثاني\n{FIRST}")


def test_a_kasra_on_its_own_line_does_not_go_to_the_line_below():
    assert lines(repair(wrapped(page("\N{ARABIC KASRATAN}", f"كلمات {START} {END}"))))[-1].startswith(
        "كلمات "
    )


@pytest.mark.parametrize(
    ("stored", "written"),
    [("كلا ماً", "كلاماً"), ("حًق ا", "حقًا"), ("لا يُمكن", "لا يُمكن"), ("أّول ما يعّبر", "أوّل ما يعبّر")],
    ids=ascii,
)
def test_the_marks_of_a_word_help_to_say_where_it_ends_and_which_letter_is_theirs(stored, written):
    line = "وقال الوزير {} عن هذه الخطة في جميع المحافظات منذ بداية هذا العام"
    assert repair(wrapped(page(line.format(stored), LAST))) == page(line.format(written), LAST)


def test_a_vocalised_line_is_put_together_from_pieces_of_words():
    written = f"{VOCALISED} وَجَلَسَ مَعَ أَهْلِهِ"
    cuts = [0, 10, 27, 44, 58, len(written)]
    pieces = [written[start:end] for start, end in pairwise(cuts)]
    assert lines(repair(wrapped(page(*reversed(pieces), LAST)))) == [FIRST, SECOND, written, LAST]


def test_runs_that_are_listed_from_the_left_are_put_in_order():
    assert repair(page(f" {END}{FATHATAN}{START}", LAST)) == page(LINE, LAST)


def test_runs_that_are_spelt_backwards_are_turned():
    stored = re.sub("[ء-ي]{2,}(?=[\u064b-\u0652])", lambda run: run[0][::-1], VOCALISED)
    assert repair(wrapped(page(stored))) == page(VOCALISED)


def test_a_space_beside_a_mark_is_taken_out():
    written = page("وهي الخطة الم\u064fعدة لهذا الغرض")
    assert repair(wrapped(written.replace("\u064f", "\u064f "))) == written


def test_a_mark_that_fits_many_words_is_left_and_reported():
    text = wrapped(page("\N{ARABIC DAMMA}", f"{START} {END}", LAST))
    assert "\n\N{ARABIC DAMMA}\n" in repair(text)
    assert ("split-word", False) in rules(text)


def test_subtitles_are_not_joined_for_one_stray_mark():
    text = (
        "لقد اتصل بي المدير صباح هذا اليوم\n\u0651انت رجل خطير\nهل أنت بخير؟\nأتدري ما قال؟\nأنت أنقذت حياتي"
    )
    assert repair(text) == text


def test_a_page_whose_words_are_listed_from_the_left_is_put_in_order():
    written = page("وقال المتحدث باسم الوزارة إن العمل في المشروع سوف يبدأ في الشهر القادم")
    stored = "\n".join(" ".join(reversed(line.split())) for line in written.split("\n"))
    assert repair(stored) == written


def test_the_cells_of_a_table_are_not_joined():
    repaired = repair(page(FIRST, SECOND, f"{FATHATAN} {END}\t{START}", LAST))
    assert f"{END}\t{START}" in repaired


def test_a_piece_that_is_longer_than_any_printed_line_is_not_joined():
    long = f"{START} {FATHATAN} " * 20
    assert lines(repair(wrapped(page(FIRST, SECOND, long, END, LAST))))[-2] == END


@pytest.mark.parametrize(
    "pieces", [(f"{FATHATAN} {END}", START), (f"{FATHATAN} {START} {END}",)], ids=["in pieces", "whole"]
)
def test_a_word_joiner_of_the_writer_stays(pieces):
    stored = page(*pieces, LAST).replace("جميع", "جميع\u2060")
    assert "جميع\u2060" in repair(wrapped(stored))


@pytest.mark.parametrize(
    "line",
    [
        "وتكتب الضمة \u0640\u064f والفتحة \u0640\u064e فوق الحرف وتكتب الكسرة تحته",
        "وقال له گ\u064f ثم سكت وكتب بعدها حرف ڤ\u064e وحده في السطر",
    ],
    ids=["tatweel", "other letters"],
)
def test_a_mark_stays_on_whatever_carries_it(line):
    assert repair(wrapped(page(line, LAST))) == page(line, LAST)


def test_a_mark_that_is_shown_in_brackets_stays_there():
    line = "وعلامة التنوين ( \u064b ) تكتب كثيرا في آخر الكلمة"
    assert repair(wrapped(page(line, LAST))) == page(line, LAST)


def test_a_pass_does_not_count_the_cells_that_an_earlier_one_has_emptied():
    """A second repair would not, and so could come to another result."""
    first, emptied = Cell(FIRST, 0), Cell("", 1)
    document = Document([FIRST, ""], range(2), {0: first, 1: emptied}, [first], fields=())
    assert document.cells() == [first]


def test_a_heading_after_such_a_page_stays():
    turned = "\n".join(" ".join(reversed(line.split())) for line in page(FIRST, SECOND).split("\n"))
    assert repair(f"{turned}\nطبيبة أطفال مقيمة في").endswith("\nطبيبة أطفال مقيمة في")


def test_a_line_that_is_cut_inside_a_marked_word_is_put_together():
    first, last = "وقال الوزير إن هذه الخطوة سوف تسر\N{ARABIC SHADDA}", "ع العمل في جميع المحافظات هذا العام"
    assert lines(repair(wrapped(page(last, first, LAST)))) == [FIRST, SECOND, first + last, LAST]


def test_whole_lines_that_start_with_a_marked_letter_keep_their_order():
    written = page("ت\N{ARABIC DAMMA}رفع النتائج إلى المجلس ويتم", "نشرها بعد ذلك في الجريدة.", LAST)
    assert repair(wrapped(written)) == written


def test_a_word_that_ends_in_tanwin_is_not_joined_to_the_next():
    written = page("وهو رقم عال\N{ARABIC KASRATAN} نسبيا في هذه المنطقة")
    assert repair(wrapped(written)) == written


def test_a_page_that_is_all_in_scraps_is_put_together():
    written = f"{VOCALISED} وَجَلَسَ مَعَ أَهْلِهِ"
    pieces = re.split("(\u064f|\u0652|\u064e(?= ))", written)
    assert max(map(len, pieces)) < 30
    assert lines(repair("\n".join(filter(None, reversed(pieces))))) == [written]


@pytest.mark.parametrize("form", ["{}", "{} ب", "{} حركة", "ب{}\n{}"])
def test_a_chart_of_the_marks_keeps_its_lines(form):
    chart = "\n".join(form.replace("{}", chr(mark)) for mark in range(0x64B, 0x653))
    assert repair(chart) == chart


def test_a_row_of_kasras_goes_back_to_the_bare_letters_above_it():
    written = "ذَهَبَ الرَّجُلُ مِنْ بَيْتِهِ إِلَى الْمَسْجِدِ وَرَجَعَ قَبْلَ غُرُوبِ الشَّمْسِ"
    row = " ".join(KASRA * written.count(KASRA))
    stored = wrapped(page(written.replace(KASRA, ""), row, THIRD))
    assert lines(repair(stored)) == [FIRST, SECOND, written, THIRD]
