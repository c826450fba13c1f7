"""The habits of PDF extractors, beyond the single cases of `extraction_cases.jsonl`."""

import re

import pytest
from support.damaged import reshape, swap_lam_alef
from support.printed import FIRST, LAST, SECOND, VOCALISED, page, rules, wrapped

from ghirbal import repair, scan
from ghirbal.damage.drawing import drawn


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        (" عاما15 بعد انتظار دام", "بعد انتظار دام 15 عاما"),
        (" مدينة12  في2019 وقد بدأ العمل عام", "وقد بدأ العمل عام 2019 في 12 مدينة"),
        ("، ثم تبدأ المرحلة الثانيةMetro Link", "Metro Link، ثم تبدأ المرحلة الثانية"),
        (" وقد بدأ العمل عام2019  في12 مدينة", "وقد بدأ العمل عام 2019 في 12 مدينة"),
        ("." + LAST[:-1], LAST),
        ("وبدأ العمل فيها عام .1998 ثم توقف", "وبدأ العمل فيها عام 1998. ثم توقف"),
        ("في المدن )الساحلية( وحدها", "في المدن (الساحلية) وحدها"),
        ("في المدن) الساحلية( وحدها", "في المدن (الساحلية) وحدها"),
        ("في مشروع »الطريق الدائري« وحده", "في مشروع «الطريق الدائري» وحده"),
        (" وافتتح سنة ٥٤٩١ بعد ٢١ عاما\n.من العمل", " وافتتح سنة ١٩٤٥ بعد ١٢ عاما\nمن العمل."),
    ],
    ids=ascii,
)
def test_what_lies_between_the_words_of_a_page_is_put_back(stored, written):
    assert repair(page(stored)) == page(written)


def test_pdftotext_without_its_controls():
    stored = "صدر القانون رقم 12بتاريخ 5من رجب 20( 1440مارس ،)2019ونشر في العدد 6754من الجريدة"
    written = "صدر القانون رقم 12 بتاريخ 5 من رجب 1440 (20 مارس 2019)، ونشر في العدد 6754 من الجريدة"
    assert repair(stored) == written


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("في 2من صفر 30( 1435ديسمبر )2013؛", "في 2 من صفر 1435 (30 ديسمبر 2013)؛"),
        ("في العدد 12من الجريدة، ص .36", "في العدد 12 من الجريدة، ص 36."),
        ("بحسب القانون 29-05والمادة 157-2منه", "بحسب القانون 29-05 والمادة 157-2 منه"),
        ("في موسم 2019-2018وحده", "في موسم 2018-2019 وحده"),
    ],
    ids=ascii,
)
def test_the_citations_of_a_law_without_pdftotexts_controls(stored, written):
    first = "صدر القانون رقم 12بتاريخ 5من رجب 20( 1440مارس ،)2019ونشر في العدد 6754من الجريدة"
    assert repair(f"{first}\n{stored}").endswith(f"\n{written}")


def test_each_column_of_pdftotext_is_unwrapped():
    row = "\u202b\u202a1250\u202c\u202c    \u202bعدد الزوار\u202c"
    assert repair(f"{wrapped(FIRST)}\n{row}") == f"{FIRST}\n1250    عدد الزوار"


def test_only_the_words_that_are_backwards_are_turned():
    def some_backwards(line):
        return " ".join(word if number % 3 == 1 else word[::-1] for number, word in enumerate(line.split()))

    assert repair(f"{some_backwards(FIRST)}\n{some_backwards(SECOND)}") == page()


def test_words_that_are_each_backwards_keep_their_order():
    assert repair(re.sub(r"\w+", lambda word: word[0][::-1], page())) == page()


def test_correct_words_after_a_reversed_run_stay():
    assert repair(f"{drawn(FIRST)} وقال الوزير") == f"{FIRST} وقال الوزير"


@pytest.mark.parametrize("line", ["بدي روح عالسوق بكرا مع رفقاتي", "وش تبغى نسوي اليوم بعد الدوام"])
def test_a_reversed_line_of_dialect_comes_back(line):
    assert repair(drawn(line)) == line


def test_a_sign_that_may_have_been_its_mirror_image_keeps_a_finding():
    text = drawn("يجب أن يكون عدد الطلاب ≤ 30 في كل فصل")
    assert rules(text) == {("visual-order", True), ("visual-order", False)}


def test_a_glyph_without_a_name_does_not_cut_a_reversed_line_in_two():
    line = FIRST.replace("النقل", "الن\0قل").replace("جديدة", "جد\0دة")
    assert repair(line[::-1]).split()[-3:] == FIRST.split()[-3:]


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("وكان الطر يق طو يلا", "وكان الطريق طويلا"),
        ("ويقول الخبراء إن المم لكة تحتاج إليها", "ويقول الخبراء إن المملكة تحتاج إليها"),
        ("ويقول الخبراء إن الطريقيحتاج إليها", "ويقول الخبراء إن الطريق يحتاج إليها"),
        ("وتقول الوزارةالجديدة إن المملكةتحتاج إليها", "وتقول الوزارة الجديدة إن المملكة تحتاج إليها"),
        ("وهي من أكبر الشركات اللكويتية", "وهي من أكبر الشركات الكويتية"),
        ("ويقول المرش\0حون إنها قديمة", "ويقول المرشحون إنها قديمة"),
        ("وقد \u043fاعلن \u043fاحمد \u043fان ال \u043fاسعار ثابتة", "وقد أعلن أحمد أن الأسعار ثابتة"),
        ("وهي أ(cid:33)هم خطة منذ أ(cid:33)عوام", "وهي أهم خطة منذ أعوام"),
        ("وقد أاظهرت الدراسة أن اإنشاء الجسور مفيد", "وقد أظهرت الدراسة أن إنشاء الجسور مفيد"),
        ("ولذلك ف إن الخطة مهمة ل أنها جديدة", "ولذلك فإن الخطة مهمة لأنها جديدة"),
        ("وتعمل الان\u0654ظمة كل يوم", "وتعمل الأنظمة كل يوم"),
        ("وكان الطريق مزدحما \u064b في المساء", "وكان الطريق مزدحما\u064b في المساء"),
    ],
    ids=ascii,
)
def test_words_are_mended_in_a_text_that_is_known_to_be_extracted(stored, written):
    assert repair(wrapped(page(stored))) == page(written)


@pytest.mark.parametrize(
    "slip", ["وكان الطر يق طويلا", "ويقول الخبراء إن المملكةتحتاج إليها", "الشركات اللكويتية"]
)
def test_the_same_slip_is_left_in_typed_text(slip):
    assert scan(f"{FIRST}. {slip}.") == []


@pytest.mark.parametrize(
    "slip", ["ويقول الخبراء إن المملكةتحتاج إليها", "وتأتي الخطة ب أشكال كثيرة", "والخطة بنضيفلها طرق"]
)
def test_one_slip_of_the_author_is_left_on_an_extracted_page(slip):
    assert repair(wrapped(page(slip))) == page(slip)


def test_junk_that_may_stand_for_a_letter_stays_and_is_reported():
    text = wrapped(page("ووصل الطل\0ب مبكرا"))
    assert "الطل\0ب" in repair(text)
    assert ("lost-text", False) in rules(text)


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: re.sub("(.)([\u064b-\u0652]+)", r" \2\1", line).replace("  ", " "),
        lambda line: re.sub("([\u064b-\u0652]+)(?=[^ ])", r"\1 ", line),
    ],
    ids=["a space and the mark before each letter", "a space after each mark"],
)
def test_a_vocalised_line_is_put_together_again(damage):
    assert repair(wrapped(damage(VOCALISED).strip())) == VOCALISED


def test_a_verse_that_was_extracted_whole_stays():
    verse = "جَاءَ الضَّيْفُ أَوْ هُمْ قَادِمُونَ مِنْ مَدْيَنَ"
    assert repair(wrapped(page(verse))) == page(verse)


def test_marks_on_a_line_of_their_own_are_reported():
    assert ("split-word", False) in rules(f"{FIRST}\n\u064b \u064b\n{SECOND}")


def test_a_line_that_pdfminer_cut_at_its_numbers_is_joined():
    pieces = [drawn("مدينة") + " ", "12", " " + drawn("وقد بدأ العمل في")]
    stored = "\n\n".join([drawn(FIRST), drawn(SECOND), *pieces])
    assert repair(stored) == "\n\n".join([FIRST, SECOND, "وقد بدأ العمل في 12 مدينة", "", ""])


def test_two_lines_that_pdfminer_cut_do_not_run_together():
    one = "وقد بدأ العمل في المدن الكبيرة والصغيرة منذ شهر آذار الماضي في"
    other = "مدينة وسوف يبدأ في العام المقبل بعد أن تصل الأموال وعددها"
    pieces = ["12", f" {drawn(one)}", ".", "30", f" {drawn(other)}", " "]
    stored = "\n\n".join([drawn(FIRST), drawn(SECOND), *pieces])
    lines = [line for line in repair(stored).split("\n") if line.strip()]
    assert lines == [FIRST, SECOND, f"{one} 12", f"{other} 30."]


@pytest.mark.parametrize(
    ("written", "stored"), [("قَبْلَ", "قْبَلَ"), ("إِلَى", "إَلِى"), ("السُّوقِ", "السُوقِّ")], ids=ascii
)
def test_marks_that_have_changed_places_go_back_in_a_line_whose_marks_are_loose(written, stored):
    line = VOCALISED.replace(written, stored).replace("\u0628\u064e ", "\u0628 \u064e ", 1)
    assert stored in line
    assert repair(wrapped(page(line))) == page(VOCALISED)


def test_runs_that_end_at_each_mark_are_put_in_order():
    stored = "".join(reversed(re.split("([\u064b-\u0652]+)", VOCALISED)))
    assert repair(page(stored)) == page(VOCALISED)


def test_lost_spaces_come_back_without_forms():
    assert repair(page().replace(" ", "")) == page()


def test_only_the_ligatures_that_a_document_shows_are_turned():
    line = "ويعتمد المشروع على شبكة الانترنيت"
    assert repair(swap_lam_alef(page("وقال الأمين إن الإدارة تتابع الأعمال", line))).endswith(line)


@pytest.mark.parametrize("part", ["وله أن يقيم ال دعوى", "وتزيد الر\ufffdأسمالية"], ids=ascii)
def test_a_part_of_a_word_is_not_taken_for_a_swap(part):
    assert (
        "لا"
        not in repair(swap_lam_alef(page("وقال الأمين إن الإدارة تتابع الأعمال\n")) + part).split("\n")[-1]
    )


def test_a_rhyme_is_no_stray_glyph():
    verse = "قد مرطا ثم قنطا ثم علطا ثم اللقطا"
    assert repair(wrapped(page(verse))) == page(verse)


def test_the_stops_of_noise_stay_where_they_are():
    assert repair(page(". ارانظ ايج اكو")).endswith(". ارانظ ايج اكو")


@pytest.mark.parametrize("text", ["فایل تنظیمات", "بۈگۈن ھاۋا ناھايىتى ياخشى"], ids=ascii)
def test_other_languages_keep_their_own_yeh_and_heh(text):
    assert repair(reshape(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "ايب ل يب انظ نح يح مداا يه ايط ما اكج اقسه نج",  # Numerals written in letters.
        "البيتزا 55ريال\nالمشروبات 15ريال\nالسلطة 20ريال\nالحلويات 30ريال\nالنظافة 8-10",
        "قال الشاعر في وصف الخيل وقد أحسن في ذلك كل الإحسان3\nوتبعه على ذلك جماعة من المتأخرين4",
        "»Einführung«, um zu spielen; und dann\n»Okay«, um zu starten",
        "alert( list[0] ); // 1 (العنصر الأول)\nreturn cache.get(x); // نقرأ النتيجة",
        '"ترتيب المجموعة الثانية:1- السعودية10 نقاط2- اليابان7 نقاط"',
        "حلو" + "و" * 40,
        "#اليوم_الوطني #معاكمللنهايةيامنتخب",
    ],
    ids=ascii,
)
def test_typed_text_that_resembles_a_habit_has_no_findings(text):
    assert scan(text) == []


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("وقد بدأ العمل في المدينة وسوف يستمر طويلا\n.", "وقد بدأ العمل في المدينة وسوف يستمر طويلا.\n"),
        ("ثم انتهى.\n.\nوسوف يستمر العمل", "ثم انتهى.\n\nوسوف يستمر العمل."),
        ("\u064b في المساء\nوكان الطريق مزدحما", "وكان الطريق مزدحما\u064b في المساء\n"),
        ("\u064bوكان الطريق مزدحما جدا", "وكان الطريق مزدحما جدا\u064b"),
        ("وكان حضور الاجتماع إلزام \u064bيا للجميع", "وكان حضور الاجتماع إلزامي\u064bا للجميع"),
        (
            "ث\u0651م بدأ في ك\u0651ل مدينة ح\u0651تى انتهى",
            "ثم\u0651 بدأ في كل\u0651 مدينة حت\u0651ى انتهى",
        ),
    ],
    ids=ascii,
)
def test_a_stop_or_a_mark_goes_back_to_its_word(stored, written):
    assert repair(wrapped(page(stored))) == page(written)


def test_one_word_does_not_prove_that_marks_are_shifted():
    line = "وقد تشك\u0651ل الفريق الفع\u0651ال"
    assert repair(wrapped(page(line))) == page(line)


def test_a_stop_first_and_a_footnote_do_not_reorder_a_line_that_stands_alone():
    assert re.search("بدأ.*بعد ?10", repair(".بدأ العمل في المدينة بعد10"))


def test_a_mark_from_inside_a_line_does_not_go_to_its_end():
    assert repair(wrapped(page("\u064b وكان الطريق في المدينة"))).endswith("المدينة")


def test_a_font_may_swap_only_the_lam_alef_that_joins():
    line = "ولا يزال الأمين يتابع الإدارة والأعمال ويلاحظ أن الكلام كثير"
    assert repair(wrapped(page(line.replace("يلا", "يال").replace("كلا", "كال")))) == page(line)


def test_a_swapped_word_is_not_taken_for_two():
    line = "وقال الأمين إن الإدارة أنفقت ثلاثمائة ألف"
    assert repair(wrapped(swap_lam_alef(page(line)))) == page(line)


def test_a_stop_that_pdftotext_read_as_a_digit_swaps_no_runs():
    lines = [
        "صدر القانون رقم 12بتاريخ 5من رجب 20( 1440مارس ،)2019ونشر في الجريدة",
        " ويجتمع المكتب ،عند الحاجة ،بطلب من رئيسه 7ويتخذ قراراته بالأغلبية",
        "يتخذ قرار الفصل من قبل المجلس7",
    ]
    assert "رئيسه 7 ويتخذ" in repair(page(*lines))


def test_marks_that_a_tokenizer_set_apart_do_not_make_a_text_unreadable():
    text = re.sub("([\u064b-\u0652])", r" \1 ", VOCALISED).replace("  ", " ")
    assert {rule for rule, _ in rules(text)} == {"split-word"}


def test_brackets_round_each_line_of_verse_stay():
    verse = "\n".join(f"({line[:30]} ... {line[30:]})" for line in [FIRST, SECOND] * 5)
    assert repair(verse + "\nوقال غيره%").startswith(verse)


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        (" وبدأ العمل في ٥١٠٢ ودام ٢١ شهرا", " وبدأ العمل في ٢٠١٥ ودام ١٢ شهرا"),
        (" وشارك فيه ٠٠٥ عامل", " وشارك فيه ٥٠٠ عامل"),
        (" وصدر القرار ٥١٠٢ وشارك فيه ٥٠٠ عامل", " وصدر القرار ٥١٠٢ وشارك فيه ٥٠٠ عامل"),
    ],
    ids=ascii,
)
def test_years_and_round_numbers_show_the_order_of_digits(stored, written):
    assert repair(page(stored, "." + LAST[:-1])) == page(written, LAST)


def test_the_stop_of_a_full_last_line_goes_back_to_it():
    assert repair(wrapped(f"{FIRST}\n.\n{SECOND}")) == f"{FIRST}\n\n{SECOND}."


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: re.sub("([\u064b-\u0652])", r"\1\1", text),
        lambda text: re.sub("([\u064b-\u0652]) ", r" \1", text),
        lambda text: re.sub("(إ\u0650)", r"\1(cid:7)", text),
    ],
    ids=["each mark twice", "the last mark of each word after its space", "a marker for each hamza"],
)
def test_the_marks_of_a_page_are_mended(damage):
    text = f"{VOCALISED}\n{VOCALISED}"
    assert repair(wrapped(damage(text))) == text


def test_a_tanwin_that_joins_two_lines_ends_its_word():
    assert "مزدحما\u064b في المساء" in repair(wrapped(page("\u064bفي المساء\nوكان الطريق مزدحما")))


def test_the_brackets_of_pdfminers_markers_stay():
    line = ")وكان( الطريق (cid:161) (cid:163) طويلا )جدا"
    assert "(cid:161) (cid:163)" in repair(wrapped(page(line)))


def test_marks_that_are_named_as_letters_of_another_script_are_reported():
    line = re.sub("(.)[\u064b-\u0652]+", " \u04b3\\1", VOCALISED).strip()
    assert ("unreadable-text", False) in rules(line)


def test_forms_with_junk_for_their_kashidas_are_not_taken_for_backwards():
    words = reshape("كتب قلم بيت شمس قلب").split()
    stretched = "".join("\u061d \u061d".join(word) for word in words)
    assert ("visual-order", True) not in rules(stretched)


def test_no_space_is_put_beside_a_restored_non_joiner():
    line = "این برنامه را همه دانشجویان در خانه می\u200cنویسند و برای استاد خود در دانشگاه می\u200cفرستند"
    assert repair(wrapped("\n".join([reshape(line).replace("\u200c", "")] * 3))).split("\n")[0] == line


def test_brackets_that_face_outwards_from_two_lines_are_turned():
    first, last = "وقال الوزير إن العمل يسير بسرعة في جميع المحافظات {}ومنها المحافظات", "البعيدة{} منذ عام."
    assert repair(page(first.format(")"), last.format("("))) == page(first.format("("), last.format(")"))


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ("وقد زادت التكلفة بنسبة %15 هذا العام", "وقد زادت التكلفة بنسبة 15% هذا العام"),
        ("وقد صدر القرار في عام\n.)1992(", "وقد صدر القرار في عام\n(1992)."),
        (".1 تبدأ المرحلة الأولى في\nالصيف", "1. تبدأ المرحلة الأولى في\nالصيف"),
    ],
    ids=ascii,
)
def test_signs_that_are_stored_as_drawn_are_placed_only_on_an_extracted_page(stored, written):
    assert repair(swap_lam_alef(page("وقال الأمين إن الإدارة تتابع الأعمال", stored))).endswith(written)
    assert not repair(f"{FIRST} {SECOND} {stored}").endswith(written)


@pytest.mark.parametrize("separator", ["\N{LINE SEPARATOR}", "\N{PARAGRAPH SEPARATOR}"], ids=ascii)
def test_reversed_lines_keep_their_order_between_unicode_separators(separator):
    assert repair(separator.join(map(drawn, (FIRST, SECOND)))) == FIRST + separator + SECOND


def test_where_some_words_were_left_forwards_a_likely_one_is_not_turned():
    first, second = (
        "هذا موضوع معدلا لكب تاقاطبلا ابيرقت يف قطانملا",
        "تناك لكاشملا ةريثك نكل لحلا لضفألا نأ تروح",
    )
    stored = f"{first}\n{second}\nىلإ فرصملا"
    assert repair(stored).split("\n")[1] == "كانت المشاكل كثيرة لكن الحل الأفضل أن تروح"
