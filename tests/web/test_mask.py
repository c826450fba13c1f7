import random

import phonenumbers
import pytest

from ghirbal import arrays
from ghirbal.web import emails, phones
from ghirbal.web.mask import contacts, contacts_left, masked, masked_part, suspects
from ghirbal.web.phones import ARAB_COUNTRIES

ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
PERSIAN_DIGITS = str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹")
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
BOLD_DIGITS = {ord("0") + digit: 0x1D7CE + digit for digit in range(10)}
KEYCAPS = {ord(digit): f"{digit}\ufe0f\u20e3" for digit in "0123456789"}
FORMATS = phonenumbers.PhoneNumberFormat


@pytest.mark.parametrize("digits", [{}, ARABIC_DIGITS, PERSIAN_DIGITS, FULL_WIDTH, BOLD_DIGITS, KEYCAPS])
@pytest.mark.parametrize("country", ARAB_COUNTRIES)
def test_every_arab_country_in_every_format(country, digits):
    for kind in (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE):
        number = phonenumbers.example_number_for_type(country, kind)
        national, spaced, plain = (
            phonenumbers.format_number(number, form).translate(digits)
            for form in (FORMATS.NATIONAL, FORMATS.INTERNATIONAL, FORMATS.E164)
        )
        unlabelled = [spaced, plain, plain[1:] + "+", "00".translate(digits) + spaced[1:]]
        unlabelled += [plain[1:]] * (kind == phonenumbers.PhoneNumberType.MOBILE)
        for written in unlabelled + [national] * (int(national.lstrip("(\uff08")[0]) == 0):
            assert masked(f"وجدت {written} في الدفتر.") == "وجدت [PHONE] في الدفتر.", written
        assert masked(f"هاتف: {national}.") == "هاتف: [PHONE].", national


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("راسلنا على info@example.com.", "راسلنا على [EMAIL]."),
        ("البريدa.b+c@mail.example.com.saشكرا", "البريد[EMAIL]شكرا"),
        ("0501234567@example.org", "[EMAIL]"),
        ("a@example.org.Thanks", "[EMAIL].Thanks"),
        ("راسل josé.müller@université.fr الآن", "راسل [EMAIL] الآن"),
        ("راسل jose\u0301@example.com الآن", "راسل [EMAIL] الآن"),
        ("راسل иван@пример.рф الآن", "راسل [EMAIL] الآن"),
        ("راسل محمّد_علي٩٩@example.com الآن", "راسل [EMAIL] الآن"),
        ("راسل بريد@موقع-الشركة.السعودية.", "راسل [EMAIL]."),
        ("راسل info@مثال.com و a@b.xn--wgbh1c", "راسل [EMAIL] و [EMAIL]"),
        ("راسل info@example.com.مصر بلدنا", "راسل [EMAIL].مصر بلدنا"),
        ("البريدُinfo@example.co.za", "البريدُ[EMAIL]"),
        ("راسل info\u200f@\u200eexample.com\u200f", "راسل [EMAIL]\u200f"),
        (f"راسل {'info@example.com'.translate(FULL_WIDTH)} الآن", "راسل [EMAIL] الآن"),
        ("info@example.com-الرياض", "[EMAIL]-الرياض"),
        ("info@example.comTel: 0501234567", "[EMAIL]Tel: [PHONE]"),
        ("a@example.com,b@example.org;c@my-site.com.eg", "[EMAIL],[EMAIL];[EMAIL]"),
        ("راسل sami @ example. com أو sami@example .com.sa الآن", "راسل [EMAIL] أو [EMAIL] الآن"),
        ("راسل sami.w @mail.example.org.", "راسل [EMAIL]."),
        ("رقمه 050_123_4567", "رقمه [PHONE]"),
        ("0501234567 - 0551234567", "[PHONE] - [PHONE]"),
        ("0501234567/01001234567,0551234567", "[PHONE]/[PHONE],[PHONE]"),
        ("050 123 4567 055 123 4567", "[PHONE] [PHONE]"),
        ("للتواصل 55123456 أو 66123456", "للتواصل [PHONE] أو [PHONE]"),
        ("للحجز والاستفسار على الرقم التالي 920012345", "للحجز والاستفسار على الرقم التالي [PHONE]"),
        ("رقمه (+966) 50 123 4567 فقط", "رقمه [PHONE] فقط"),
        ("رقمه (02) 23456789 (0501234567)", "رقمه [PHONE] ([PHONE])"),
        ("رقمه 4567 123 50 966+", "رقمه [PHONE]"),
        ("رقمه +966 (0) 50 123 4567", "رقمه [PHONE]"),
        ("رقمه 06.50.12.34.56", "رقمه [PHONE]"),
        ("رقمه \u202a+20 100\u00a0123\u00a04567\u202c", "رقمه \u202a[PHONE]\u202c"),
        ("رقمه +44 20 7946 0958", "رقمه [PHONE]"),
        ("منذ 2019 0501234567", "منذ 2019 [PHONE]"),
        ("منذ 2019 050 123 4567", "منذ 2019 [PHONE]"),
        ("اتصل على 050 123 4567 24 ساعة", "اتصل على [PHONE] 24 ساعة"),
        ("+20 100 123 4567 10:30", "[PHONE] 10:30"),
        ("00966 50 123 4567 2023", "[PHONE] 2023"),
        ("+966 50 123 4567 966 55 123 4567", "[PHONE] [PHONE]"),
        ("رقمه 050\u200b1234567 أو 055\N{EM DASH}123\N{HYPHEN}4567", "رقمه [PHONE] أو [PHONE]"),
        ("جوال0501234567", "جوال[PHONE]"),
        ("رقمه 011/2345678", "رقمه [PHONE]"),
        ("الاتصال بشرطة المدينة على الرقم 202-555-0134.", "الاتصال بشرطة المدينة على الرقم [PHONE]."),
        ("Tel:4612345", "Tel:[PHONE]"),
        ("wa.me/966501234567", "wa.me/[PHONE]"),
        (f"رقمه {' '.join('0501234567').translate(KEYCAPS)} فقط", "رقمه [PHONE] فقط"),
        ("رقمه " + "".join(f"{digit}\u20e3" for digit in "0501234567"), "رقمه [PHONE]"),
        ("0501234567 0551234567 ".translate(KEYCAPS) + "a@example.org", "[PHONE] [PHONE] [EMAIL]"),
        ("1\ufe0f\u20e30501234567", "1\ufe0f\u20e3[PHONE]"),
        ("راسل sami(at)example.com.", "راسل [EMAIL]."),
        ("راسل sami [at] example [dot] com الآن", "راسل [EMAIL] الآن"),
        ("Write to sami (dot) w {AT} mail (DOT) example (DOT) co (DOT) uk today", "Write to [EMAIL] today"),
        ("راسل sami.w( at )example dot org أو sami[@]example[.]com", "راسل [EMAIL] أو [EMAIL]"),
        ("راسل sami@example[dot]com أو sami[dot]w@example.co[dot]uk", "راسل [EMAIL] أو [EMAIL]"),
        ("Thanks . sami <at> example . com . It works", "Thanks . [EMAIL] . It works"),
        (
            "راسلني على sami at example dot com أو (hind AT example DOT co DOT uk)",
            "راسلني على [EMAIL] أو ([EMAIL])",
        ),
        ("Write to me at sami dot w at example [dot] org today", "Write to me at [EMAIL] today"),
        ("E-mail: sami at example dot net, or sami99 at hotmail.com.", "E-mail: [EMAIL], or [EMAIL]."),
        ("Write to sami at gmail dot com", "Write to [EMAIL]"),
    ],
)
def test_what_is_masked(text, expected):
    assert masked(text) == expected
    assert masked(expected) == expected


@pytest.mark.parametrize("digits", [{}, ARABIC_DIGITS, FULL_WIDTH])
@pytest.mark.parametrize(
    "text",
    [
        "اتصل به في 01-02-2020 ثم في 2020/03/04 ثم في 05.06.1441",
        "نشر في 05/06/2021 10:30",
        "خطة الاتصالات 2019-2020",
        "سعر الهاتف 2250500 دينار",
        "بلغ عدد مستخدمي الهاتف 25000000 مشترك",
        "بلغت الميزانية 55123456 ثم 10 050 123 456 ثم 1,050,123,456",
        "الآيات 01 02 03 04 05 و(255-256-257) و[البقرة 2:255]",
        "ردمك 978-9953-0-1234-5 و9789953012345 وISBN 0501234567 و0-501-23456-7",
        "من 09.00 - 17.00 بنسبة 0.0501234567 والعنوان 192.168.100.200",
        "الحساب SA03 8000 0000 6080 1016 7519",
        "قرار رقم (01 / 193 / 2023) وتاريخ 05 /08/ 1443 بقيمة 030 .201 .387 والقيم 0 12 -5 123 -18",
        "افتح على الهاتف 192.168.203.1",
        "الثغرة CVE-2012-0507 والمعيار 0315-2013 والوثيقة 186-22-07-02-01 والسكان 88594 96768",
        "زاد +1500000 في عام",
        "الأرقام 12 05 34 22 17 88 ثم 1 009 655 123 456",
        "الصورة logo@2x.png والحساب @user.name والحزمة react@18.2.0",
        "اكتب out = inputs @ weights.data ثم inputs @ layer.to(device) ثم stay @ home. it rains",
        "Look at example dot com, follow us (at) example.com/news, or follow @example dot com",
        "Sign in at gmail.com, get python3 at example.com, or see an add-on at example dot com",
        "أطلق في 2019 at example dot com ثم docs at example dot com/news ثم Engineer at example.com",
        "بريدي sami at home وموقع سوق دوت كوم آت لا محالة",
        "اكتب items[at].name ثم rows[at]next.value ثم aimed_(at) target. It ثم لو(ات) example.com",
        "الترتيب " + "1 2 3 4 5 6 7 8 9".translate(KEYCAPS),
        "الصورة IMG_050_123_4567 والثابت 1_000_000_000 على خدمة @me.com",
        "قال الشاعر@وليل كموج البحر.أرخى سدوله @@@ تابعونا@قناة_الأخبار.شكرا",
    ],
)
def test_what_stays(text, digits):
    assert masked(text.translate(digits)) == text.translate(digits)


def test_the_screen_names_every_row_with_a_contact():
    chance = random.Random(0)
    pieces = [
        "050",
        "123",
        "4567",
        "٠٥٠",
        "١٢٣",
        "۴۵۶۷",
        " ",
        "-",
        "\u200f\u200f–\u200f",
        "هاتف ",
        "a@b.com",
        "a[at]b.com",
        "a1 at b dot com",
        "0501".translate(KEYCAPS),
        "a@b.com".translate(FULL_WIDTH),
        "0501".translate(FULL_WIDTH),
        "234".translate(BOLD_DIGITS),
        "ب" * 31,
    ]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(3000)]
    holding = {row for row, text in enumerate(texts) if contacts(text)}
    assert 300 < len(holding) <= len(named := set(suspects(arrays.encode(texts)))) < 2500
    assert holding <= named
    assert all(suspects(arrays.encode([texts[row]])) for row in holding)


def test_a_figure_that_the_page_shows_to_be_a_number_is_masked_in_what_is_left():
    chance, prose = random.Random(0), "ثم عاد الصياد إلى بيته قبل أن تغيب الشمس بساعة أو نحوها"
    forms = [
        "هاتف:",
        "هاتف: 1234567",
        "1234567",
        "7654321",
        f"{prose} 1234567 {prose}",
        f"1234567 {prose}",
        prose,
    ]
    for _ in range(500):
        lines = chance.choices(forms, k=6)
        page, text = "\n".join(lines), "\n".join(line for line in lines if chance.random() < 0.7)
        numbers = {page[start:end] for start, end, _ in contacts(page)} if text != page else set()
        left = masked(text, contacts_left(text, page.encode()))
        assert not any(number in left for number in numbers)


@pytest.mark.parametrize(
    "number", ["11/4567890", "(2) 345 6789", "5512 - 3456", *map("55123456".translate, (FULL_WIDTH, KEYCAPS))]
)
def test_a_number_in_any_layout_is_masked_without_the_line_of_its_label(number):
    page = f"هاتف:\n{number}"
    assert masked(page) == "هاتف:\n[PHONE]"
    assert masked(number) == number
    assert masked(number, contacts_left(number, page.encode())).lstrip("(") == "[PHONE]"
    assert masked_part(number, [(number, "[PHONE]")]).lstrip("(") == "[PHONE]"


def test_reading_only_round_the_signs_finds_what_reading_all_does():
    chance = random.Random(0)
    pieces = [
        "0501234567",
        "5512 3456",
        "٠٥٠ ١٢٣",
        " ",
        " هاتف: ",
        f" {'é' * 60}@b.com ",
        " sami ( AT ) b [dot] com ",
        " sami at gmail . com ",
        " sami AT b-2 (dot) com ",
        "ب" * 150,
        "€" * 99,
    ]
    for _ in range(1000):
        text = "".join(chance.choices(pieces, k=chance.randrange(14)))
        assert [one[:2] for one in contacts(text)] == sorted([*emails.find(text), *phones.find(text)])
