"""The habits of one extractor or one kind of font. The stored pages are what the real tools gave for these
model-written lines."""

import pytest
from support.damaged import reshape
from support.printed import FIRST, LAST, SECOND, page, rules, wrapped

from ghirbal import repair, scan

COMPANY = (
    "قالت الشركة إن عدد المشتركين في خدمتها الجديدة بلغ 250 ألفا في عام\n"
    "2021، وإن تطبيق Smart Home Plus متاح الآن على موقعها www.example.com\n"
    "لكل من يرغب في تجربته، وقد زادت أرباحها بنسبة 12% في الربع الأخير\n"
    "وافتتحت 14 فرعا في 6 مدن كبيرة."
)
FAIR = (
    'أقيم المعرض هذا العام تحت شعار "Books For All" في قاعة المدينة الكبرى\n'
    "وحضره عدد كبير من الكتاب والناشرين من مختلف الدول العربية والأجنبية\n"
    "وقال مدير المعرض (وهو كاتب معروف) إن الإقبال كان أكبر من كل التوقعات."
)
PROJECT = "وأكد الوزير في كلمته أن المشروع سيكون جاهزاً قبل نهاية الصيف القادم"


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def test_pymupdf_breaks_a_line_after_each_number():
    stored = (
        " قالت الشركة إن عدد المشتركين في خدمتها الجديدة بلغ250 ألفا في عام\n2021\n"
        " ، وإن تطبيقSmart Home Plus\n  متاح اآلن على موقعهاwww.example.com\n"
        " لكل من يرغب في تجربته، وقد زادت أرباحها بنسبة12 في الربع األخير%\n"
        " وافتتحت14\n  فرعا في6\n. مدن كبيرة\n"
    )
    assert lines(repair(stored)) == lines(COMPANY)


def test_pdfminer_cuts_a_line_at_its_quotation_marks():
    stored = (
        'ىربكلا ةنيدملا ةعاق يف "\n\nBooks For All\n\n" راعش تحت ماعلا اذه ضرعملا ميقأ\n\n'
        "ةيبنجلأاو ةيبرعلا لودلا فلتخم نم نيرشانلاو باتكلا نم ريبك ددع هرضحو\n\n"
        ".تاعقوتلا لك نم ربكأ ناك لابقلإا نإ )فورعم بتاك وهو( ضرعملا ريدم لاقو\n\n"
    )
    assert lines(repair(stored)) == lines(FAIR)


CHROMIUM_AND_PDFIUM = (
    'ميقأ المعرض هذا العام تحت شعار "All For Books "يف ةعاق ةنيدملا الكبرى\r\n'
    "هرضحو عدد ريبك نم الكتاب نيرشانلاو نم فلتخم الدول ةيبرعلا ةيبنجألاو\r\n"
    "وقال ريدم المعرض) وهو بتاك معروف( إن الإقبال كان ربكأ نم لك التوقعات."
)
LIBREOFFICE_AND_PDFIUM = (
    'أقيم المعرض هذا العام تحت شعار "All For Books "في قاعة المدينة الكبرى\r\n'
    "وحضره عدد كبير من الكتاب والناشرين من مختلف الدول العربية واألجنبية\r\n"
    "وقال مدير المعرض )وهو كاتب معروف( إن اإلقبال كان أكبر من كل التوقعات."
)


@pytest.mark.parametrize("stored", [CHROMIUM_AND_PDFIUM, LIBREOFFICE_AND_PDFIUM])
def test_pdfium_lists_latin_words_from_the_right(stored):
    repaired = repair(stored)
    assert lines(repaired) == lines(FAIR)
    assert not scan(repaired)


def test_pdfium_lists_a_line_that_is_half_latin_from_the_left():
    stored = "www.example.com اهعقوم ىلع الآن متاح Smart Home Plus قيبطت وإن ،2021"
    assert lines(repair(f"{CHROMIUM_AND_PDFIUM}\r\n{stored}"))[-1] == lines(COMPANY)[1]


def test_latin_words_stay_in_a_pdf_of_another_extractor():
    assert lines(repair(wrapped(FAIR.replace("لأ", "أل").replace("لإ", "إل")))) == lines(FAIR)


def test_pdfium_turns_only_the_words_whose_last_letter_is_joined():
    # Both readings of each are words. Only the first ends in a letter that joins, when it is turned.
    stored = f"{CHROMIUM_AND_PDFIUM}\r\nلأسو الزوار له كان هذا كلام ريزولا يف المعرض"
    assert lines(repair(stored))[-1] == "وسأل الزوار هل كان هذا كلام الوزير في المعرض"


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        (" قبل نهاية الصيف القادم\u064bوأكد الوزير في كلمته أن المشروع سيكون جاهزا ", PROJECT),
        (
            "لىوقال المتحدث إن الحكومة تعمل منذ سنوات وتشجع الشباب في كل المدن ع",
            "وقال المتحدث إن الحكومة تعمل منذ سنوات وتشجع الشباب في كل المدن على",
        ),
        ("\u064b قبل نهاية الصيف القادم\r\nوأكد الوزير في كلمته أن المشروع سيكون جاهزا", PROJECT),
    ],
    ids=["pypdf, at a mark", "pypdf, at a last ligature", "pdfium, at a mark"],
)
def test_a_line_in_pieces_comes_back(stored, written):
    assert lines(repair(page(stored, LAST))) == [FIRST, SECOND, written, LAST]


def test_pdftotext_may_list_the_halves_of_a_line_as_they_are_read():
    stored = wrapped(
        f"{FIRST}\nوأكد الوزير في كلمته أن المشروع سيكون \u064b\nجاهزا قبل نهاية الصيف القادم\n{SECOND}"
    )
    assert lines(repair(stored).replace("\u064bا", "ا\u064b")) == [FIRST, PROJECT, SECOND]


def from_the_left(line):
    return "".join(reversed(line.split("|")))


def test_pypdf_cuts_the_words_of_a_sloping_font():
    cut = [
        "أعلن|ت| وزارة النقل أمس عن خطة جديدة لتطوير شب|ك|ة الطرق في المدن الكب|ي|رة",
        "وتش|م|ل الخطة إنشاء جسور وأنفاق في المنا|ط|ق التي تعاني من الازد|ح|ام الشديد",
    ]
    assert lines(repair("\n".join([*map(from_the_left, cut), LAST]))) == [FIRST, SECOND, LAST]


def test_an_unknown_name_that_no_cut_touches_does_not_stop_the_mending_of_its_line():
    cut = [
        "أعلن|ت| وزارة النقل أمس عن خطة جديدة لتطوير شب|ك|ة الطرق في المدن الكب|ي|رة",
        "وتش|م|ل الخطة إنشاء جسور وأنفاق في منط|ق|ة زغبورشت التي تعاني من الازد|ح|ام",
    ]
    text = "\n".join([*map(from_the_left, cut), LAST])
    assert lines(repair(text)) == [FIRST, cut[1].replace("|", ""), LAST]


def test_a_line_that_no_order_of_its_pieces_mends_is_reported_and_left():
    cut = [
        "أعلن|ت| وزارة النقل أمس عن خطة جديدة لتطوير شب|ك|ة الطرق في المدن الكب|ي|رة",
        "وتش|م|ل الخطة إنشاء جسور في منط|ق|ة زغبورشت التي تعاني من الازد|ح|ام قرب خنظروفس ليلا",
    ]
    stored = list(map(from_the_left, cut))
    text = "\n".join([*stored, LAST])
    assert lines(repair(text)) == [FIRST, stored[1], LAST]
    assert ("split-word", False) in rules(text)


def test_the_space_after_a_last_mark_goes_unless_it_was_typed():
    text = page("وقال إن الطريق سيكون جاهزاً ؛ وإن العمل فيه يسير حسب الخطة،", LAST)
    assert "جاهزاً؛ وإن" in repair("\n".join([line[::-1] for line in text.split("\n")]))
    assert repair(wrapped(text)) == text


# Nazli's names for the glyphs that Arabic and Persian share.
AS_PERSIAN = str.maketrans("\ufedb\ufedc\ufef3\ufef4\ufef0", "\ufb90\ufb91\ufbfe\ufbff\ufbfd")


def test_arabic_in_a_persian_font_gets_its_own_letters():
    written = "شكر الوزير في كلمته العمال على جهودهم وأكد أن الحكومة تعمل لخدمة السكان"
    assert repair(reshape(written).translate(AS_PERSIAN)) == written


@pytest.mark.parametrize(
    "written", ["کتاب یکی از بهترین دوستان کودکان است", "قال الکاتب فی کتابه إن العلم یأتی علی مهل"]
)
def test_text_from_a_persian_keyboard_keeps_its_letters_at_the_ends_of_words(written):
    assert repair(reshape(written)) == written


def test_guillemets_that_a_word_processor_turned_do_not_reorder_a_line():
    line = "بالتعاون بين وزارة «النقل» و»الهيئة العامة» أُرسِل فريق في مهمة إلى المدينة"
    assert repair(page(line, LAST)).replace("»", "«") == page(line, LAST).replace("»", "«")


@pytest.mark.parametrize("between", ["* * *", "12", "7000\n\n15\n\n300"])
def test_reversed_lines_round_a_divider_or_a_number_stay_apart(between):
    stored = "\n\n".join([FIRST[::-1], LAST[::-1], between, "المنطقة الشرقية"[::-1], SECOND[::-1]])
    assert lines(repair(stored)) == [FIRST, LAST, *lines(between), "المنطقة الشرقية", SECOND]


def test_a_package_name_is_no_address_backwards():
    line = "ثم نكتب اسم الحزمة com.example في برنامج Android Studio ونحفظ المشروع"
    assert lines(repair(wrapped(page(line, LAST)))) == [FIRST, SECOND, line, LAST]
    assert lines(repair(page(line, reshape(SECOND)))) == [FIRST, SECOND, line, SECOND]


def test_headings_that_end_in_numbers_stay_apart_on_a_page_of_pymupdf():
    stored = " وافتتحت الشركة14\n  فرعا في6\n. مدن كبيرة\n وقد بلغ عدد المشتركين250 ألفا في العام الماضي"
    headings = ["الفصل 1", "المبحث الأول 5", "المبحث الثاني 9"]
    assert lines(repair(page(stored, "\n  ".join(headings))))[-3:] == headings


def test_a_persian_name_in_shaped_arabic_keeps_its_letters():
    text = page("ويسمى بالفارسية ابرشرکت تویوتا كما ذكرت الصحيفة", LAST)
    assert "ابرشرکت" in repair(reshape(text))


def test_a_few_letters_from_a_persian_keyboard_stay():
    written = "اصبر علی مصابك فإن کل شيء يمر، وثق بأن الأيام القادمة خير لك"
    assert repair(reshape(written)) == written


def test_the_sign_of_the_rial_is_a_ligature_too():
    written = page("وتبلغ تكلفة المرحلة الأولى من المشروع نحو خمسين مليون ريال سعودي", LAST)
    stored = written.replace("لأ", "أل").replace("لا", "ال").replace("ريال", "لاير")
    assert lines(repair(wrapped(stored))) == lines(written)


def test_a_typed_word_that_spells_the_rial_backwards_stays():
    written = "افتح لاير جديد في البرنامج ثم ارسم عليه الشكل الذي تريده"
    assert repair(written) == written


def test_pypdf_lists_the_last_ligature_of_a_line_first_in_its_run():
    written = "وتقول الوزارة إن لديها 19 مشروعا جديدا في المدن الكبيرة والقرى التى"
    stored = " وتقول الوزارة إن لديها19تى مشروعا جديدا في المدن الكبيرة والقرى ال"
    assert repair(page(stored, "تقع بعيدا عن الطرق.")) == page(written, "تقع بعيدا عن الطرق.")


def test_pdftotext_parts_a_first_letter_and_its_mark_from_their_word():
    line = "وقال الوزير إن الدراسات التي {} في العام الماضي تؤيد هذه الخطة كلها"
    stored = wrapped(page(line.format("\N{ARABIC DAMMA}ك تبت"), LAST))
    assert repair(stored) == page(line.format("ك\N{ARABIC DAMMA}تبت"), LAST)
