"""Pages in a font that draws every dot as a glyph of its own."""

import re

import pytest
from support.printed import rules

from ghirbal import repair, scan

WRITTEN = (
    "أعلنت وزارة التعليم أن الدراسة ستبدأ في مطلع الشهر القادم، وأكدت أن\n"
    "المدارس الجديدة أصبحت جاهزة لاستقبال التلاميذ في جميع المناطق، كما\n"
    "طلبت من أولياء الأمور متابعة أبنائهم ومراجعة الجداول التي نشرت على\n"
    "موقعها قبل بداية الفصل."
)
# What the extractors really gave for that model-written paragraph.
EXTRACTED = {
    "libreoffice, Noto Sans Arabic, pdftotext": (
        "\u202bأعلنت وز ارة الت عليم أن الدراسة ست بدأ ف ي مطلع الش هر الق ادم\u202a ،\u202cوأكدت أن\u202c\n"
        "\u202bالمدارس الج ديدة أصبحت ج اهز ة لاست ق بال الت"
        " لاميذ ف ي ج ميع المن اطق \u202a ،\u202cكما\u202c\n"
        "\u202bطلب ت من أولياء الأمور مت ابعة أب ن ائهم ومراج عة الج داول الت ي ن ش رت على\u202c\n"
        "\u202bموقعها قبل بداية الف صل\u202a.\u202c\u202c\n\n"
    ),
    "chromium, Noto Kufi Arabic, pdftotext": (
        "\u202bأ علن ت وز ارة الت علي م أ ن الدراسة ست ب دأ ف"
        " ي مطلع الش هر الق ادم\u202a ،\u202cوأ كدت أ ن\u202c\n\n"
        "\u202bالمدارس الج دي دة أ صب حت ج اهز ة لاست ق ب ال"
        " الت لامي ذ ف ي ج مي ع المن اطق \u202a ،\u202cكما\u202c\n"
        "\u202bطلب ت من أ ولي اء الأ مور مت اب عة أ ب ن ائ هم ومراج عة الج داول الت ي ن ش رت على\u202c\n\n"
        "\u202bموق عها ق ب ل ب داي ة الف صل\u202a.\u202c\u202c\n\n"
    ),
    "chromium, Noto Sans Arabic, pymupdf": (
        "نت و زار ة ال تعل يم أ ن الدراس ة س ت بد أ ف ي مطلع ال ش هر ال قادم، و أكد ت أ\n"
        "أعل ن\n"
        "المدارس ال ج د يد ة أص بح ت ج اه ز ة لاس ت ق بال ال تلام ي ذ ف ي ج م يع الم ناط ق ، كما\n"
        "ت م ن أول ياء ال أمور م تا بع ة أ ب نا ئهم ومرا ج ع ة ال ج داول ال ت ي ن ش ر ت على\n"
        "طل ب\n"
        ".مو قعها ق بل بدا ي ة ال ف صل\n"
    ),
    "chromium, Noto Kufi Arabic, pymupdf": (
        "ني مطلع ال ش هر ال ق ادم، وأكد ت أ\n"
        "أعل ن ت وز ار ة ال ت عل ي م أ ن الدراس ة س ت ب دأ ف\n"
        "ي ج م ي ع الم ن اط ق ، كما\n"
        "المدارس ال ج د ي د ة أص ب ح ت ج اه ز ة لاس ت ق ب ال ال ت لام ي ذ ف\n"
        "طل ب ت م ن أول ي اء ال أمور م ت ا بع ة أ ب ن ا ئ هم ومرا ج ع ة ال ج داول ال ت ي ن ش ر ت على\n"
        ".مو ق عها ق ب ل بدا ي ة ال ف صل\n"
    ),
    "libreoffice, Noto Kufi Arabic, pymupdf": (
        "نأأعل ن تت وز ارةة التت عل ي م أأنن الدراسةة ستت بب دأأ فف يي مطلع الشش هر القق ادم، وأأكدتت أأ\n"
        "المدارس ال ج ديي دةة أأصبب حتت جج اه ز ةة لاستت قق بب"
        " ال التت لام ي ذ فف يي جج م ي ع الم ن اطقق ، كما\n"
        "طلبب تت منن أأول ي اء ال أمور متت ا بعةة أأ ب ن ا ئ هم ومراجج عةة ال ج داول التت يي نن شش رتت على\n"
        ".مو ق عها ق بب ل بدايي ةة ال ف صل\n"
    ),
}
NAMES = ["سعيد", "شريف", "عمر", "فاطمة"]
PIECES = EXTRACTED["chromium, Noto Kufi Arabic, pymupdf"]
STREWN = EXTRACTED["libreoffice, Noto Sans Arabic, pdftotext"]


def lines(text):
    return [line for line in text.split("\n") if line]


@pytest.mark.parametrize("tools", EXTRACTED)
def test_the_page_comes_back(tools):
    repaired = repair(EXTRACTED[tools])
    assert lines(repaired) == lines(WRITTEN)
    assert ("split-word", True) in rules(EXTRACTED[tools])
    assert not rules(repaired)


def test_a_page_whose_lines_were_joined_into_a_paragraph_comes_back():
    plain = "".join(char for char in STREWN if char not in "\u202a\u202b\u202c").replace(" ،", "، ")
    assert repair(" ".join(plain.split())) == " ".join(WRITTEN.split())


def test_the_cells_of_a_table_are_not_pieces_of_one_line():
    repaired = repair(PIECES.replace("\n", "\t", 1))
    assert all(repaired.split("\n")[0].split("\t"))


def test_a_writers_spaces_before_stops_stay():
    assert "القادم ، وأكدت" in repair(STREWN.replace("الق ادم", "الق ادم "))


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(" ".join(line) for line in WRITTEN.split("\n")),
        # As a segmenter leaves it.
        "أعلن ت وزار ة ال تعليم أن ال دراس ة س تبدأ في مطلع ال شهر ال قادم "
        "و أكد ت أن ال مدارس ال جديد ة أصبح ت جاهز ة ل استقبال ال تلاميذ "
        "كما طلب ت من أولياء ال أمور متابع ة أبناء هم و مراجع ة ال جداول",
        "الحروف التي لها نقط هي ب ت ث ج خ ذ ز ش ض ظ غ ف ق ن ي\nوجذر كتاب هو ك ت ب وجذر فتح هو ف ت ح\n"
        "وجذر شرب هو ش ر ب وجذر خرج هو خ ر ج",
        "اكتب الكلمة من حروفها\nب ي ت\nب ن ت\nك ت ا ب\nش ج ر ة\nخ ب ز\nز ي ت\nق ل م",
        "ك ت ب كتب الكتاب يكتبه\nض ر ب ضرب في الأرض\nخ ر ج خرج من بيته\nن ز ل نزل المطر",
    ],
    ids=["spaced out", "segmented", "letters and roots", "lesson", "dictionary"],
)
def test_letters_that_were_parted_on_purpose_stay(text):
    assert repair(text) == text


def test_letters_on_lines_of_their_own_stay_there_and_are_reported():
    first, rest = STREWN.split("\n", 1)
    stored = "\n".join(
        [first.replace("أن", "أ").replace("أعلنت", "أعل ت"), "\u202bن\u202c", "\u202bن\u202c", rest]
    )
    repaired = repair(stored)
    assert lines(repaired)[1:] == ["ن", "ن", *lines(WRITTEN)[1:]]
    assert ("unreadable-text", False) in rules(repaired)


def test_a_lone_and_is_not_joined_to_the_word_before_it():
    assert "أبنائهم و" in repair(PIECES.replace("ومرا", "و مرا"))


def test_a_page_that_has_come_apart_into_letters_is_reported():
    pieces = re.split("([نتفقةش])", WRITTEN.replace("\n", " "))
    stored = "\r\n".join(piece for piece in reversed(pieces) if piece)
    assert "come apart" in scan(stored)[0].evidence


@pytest.mark.parametrize(
    "lines_of_a_list",
    [
        ["ب", "باب", "بيت", "ت", "تمر", "ث", "ثوب", "ف", "فيل", "ق", "قلم", "ن", "نهر", "ي", "يد"],
        [line for number in range(6) for line in (f"ما جواب السؤال رقم {number}؟", "أبجد"[number % 4])],
        list("تستطيعينفتحنفسكتقنية"),
        [line for name in NAMES * 2 for line in (name[0], name)],
        [f"{name}\t{name[0]}\t{name[-1]}" for name in NAMES * 2],
    ],
    ids=["index", "quiz", "downwards", "two indexes", "table of codes"],
)
def test_lines_that_are_one_letter_on_purpose_have_no_finding(lines_of_a_list):
    assert not scan("\n".join(lines_of_a_list))


@pytest.mark.parametrize("line", ["إن شاء الله", "تتحدث الممرضة عن تجربتها في المستشفى"])
@pytest.mark.parametrize("tools", EXTRACTED)
def test_a_sound_line_above_such_a_page_stays(line, tools):
    assert lines(repair(f"{line}\n\n{EXTRACTED[tools]}"))[0] == line
