"""Mojibake, escapes and lost letters, beyond the single cases of `encoding_cases.jsonl`."""

import codecs
import html
import json
import quopri
import re
from urllib.parse import quote

import pytest
from support.damaged import SENTENCES, misread

from ghirbal import repair, scan

LINE = "سافر الفريق إلى الساحل للمشاركة في البطولة الصيفية، ثم عاد مساء الخميس"
PAGES = [f"cp{number}" for number in (437, 720, 850, 866, 1250, 1251, 1252, 1253, 1254, 1256, 1257)]
PAGES += ["latin-1", "iso8859_2", "iso8859_5", "iso8859_15", "mac_roman", "mac_cyrillic", "koi8_r"]
UNDEFINED = "[\x81\x8d\x8f\x90\x9d]"


def rules_left(text):
    return {finding.rule for finding in scan(repair(text))}


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("written", ["utf-8", "cp1256", "iso8859_6", "cp720"])
def test_any_encoding_read_through_any_page(written, page):
    line = LINE.replace("،", "")
    assert repair(misread(line, written, page)) == line


@pytest.mark.parametrize("page", ["cp1252", "mac_roman", "cp437", "koi8_r"])
@pytest.mark.parametrize("written", ["utf-8", "cp1256"])
def test_mojibake_among_correct_arabic(written, page):
    assert repair(f"قال المراسل: {misread(LINE, written, page)} (وكالات)") == f"قال المراسل: {LINE} (وكالات)"


def test_utf8_read_as_gbk_beside_real_chinese():
    assert repair(f"新闻 {LINE.encode().decode('gbk')} 谢谢") == f"新闻 {LINE} 谢谢"


@pytest.mark.parametrize("page", ["cp1252", "mac_roman", "cp437"])
def test_a_word_too_short_for_a_sign_follows_its_document(page):
    text = f"{LINE}\nو\n{SENTENCES[1]}"
    assert repair(misread(text, "utf-8", page)) == text


LOSSES = {
    "question mark": lambda text: re.sub(UNDEFINED, "?", misread(text, "utf-8", "cp1252")),
    "U+FFFD": lambda text: text.encode().decode("cp1252", "replace"),
    "dropped": lambda text: text.encode().decode("cp1252", "ignore"),
    "soft hyphen dropped": lambda text: misread(text, "utf-8", "cp1252").replace("\xad", ""),
    "soft hyphen made hard": lambda text: misread(text, "utf-8", "cp1252").replace("\xad", "-"),
    "soft hyphen dropped in 1256": lambda text: misread(text, "utf-8", "cp1256").replace("\xad", ""),
    "spaces made plain": lambda text: re.sub(r"\s", " ", misread(text, "utf-8", "latin-1")),
    "spaces collapsed": lambda text: " ".join(misread(text, "utf-8", "latin-1").split()),
    "twice, then a question mark": lambda text: re.sub(
        UNDEFINED, "?", misread(misread(text, "utf-8", "cp1252"), "utf-8", "cp1252")
    ),
    "read again as UTF-8": lambda text: text.encode().replace(b"\x81", b"?").decode(errors="replace"),
    "lower case": lambda text: misread(text, "utf-8", "cp1252").lower(),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_byte_is_found_from_the_words(loss):
    assert repair(LOSSES[loss](LINE)) == LINE


def test_a_lost_byte_of_a_quotation_mark_or_a_zero():
    line = "قال “سنفتح المتحف” في عام ٢٠٣٠ للزوار"
    assert repair(LOSSES["question mark"](line).replace("\xa0", " ")) == line


def test_a_lost_mark_is_not_taken_for_a_letter_and_stays_reported():
    damaged = LOSSES["question mark"]("ويُذكر أن الفريق سافر إلى الساحل في الصيف الماضي")
    assert repair(damaged) == "وي\ufffdذكر أن الفريق سافر إلى الساحل في الصيف الماضي"
    assert rules_left(damaged) == {"lost-text"}


@pytest.mark.parametrize(
    "damaged",
    [
        re.sub("[\x80-\x9f]", "", misread(LINE, "utf-8", "latin-1")),
        re.sub("[\x80-\x9f]", "?", misread(LINE, "utf-8", "latin-1")),
        LOSSES["question mark"]("يُحِبُّ الطِّفْلُ قِرَاءَةَ الكُتُبِ فِي بَيْتِهِ"),
        misread(SENTENCES[0], "cp1256", "mac_roman").replace("\xa0", " "),
    ],
    ids=ascii,
)
def test_text_that_lost_too_much_is_reported_and_left_whole(damaged):
    assert repair(damaged) == damaged
    assert "mojibake" in rules_left(damaged)


def test_mojibake_of_another_language_is_repaired_only_beside_arabic():
    french = "Le café est fermé".encode().decode("cp1252")
    assert (repair(french), rules_left(french)) == (french, {"mojibake"})
    assert repair(f"المقهى مغلق: {french}") == "المقهى مغلق: Le café est fermé"


@pytest.mark.parametrize(
    "text",
    [
        "L'été où Hélène a été créée à «\xa0Orléans\xa0»… DÉJÀ ÉTÉ, À CÔTÉ",
        "NÃO HÁ AÇÃO, «IRMÃ» E MAÇÃ”",
        "Мощность 20 кВт, тариф МегаФон и сеть ВКонтакте («новости»)",
        "ЎРЎН ЎЗБЕКИСТОН ШЁЛК",
        "Příliš ŽLUŤOUČKÝ KŮŇ úpěl ďábelské ódy, ŮŽŘ",
        "Καλημέρα, ΩΡΑ ΈΝΑΡΞΗΣ και ΨΉΦΟΣ",
        "購賣賬質的賽賭與賤賦",
        "┌──┬──┐ ╪═╪═╪ ┘│┌┐ ╪│╪▒ └──┴──┘",
        "█░█░█░█▓█▒█░█░█▓█▒ 45%",
        "×××××××××××××× ÷÷÷÷÷÷÷ «…» ———— ÀÀÀÀÀÀ",
        "Rohr Ø 50 mm, Ø25 × 2 m², ∑x≤∂y ± √2",
        "درس الéconomie في الجامعة",
    ],
)
def test_other_scripts_drawings_and_dividers_have_no_findings(text):
    assert scan(text) == []


ESCAPES = {
    "decimal": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "hexadecimal": lambda text: re.sub("[^ -~]", lambda char: f"&#x{ord(char[0]):X};", text),
    "escaped twice": lambda text: html.escape(text.encode("ascii", "xmlcharrefreplace").decode()),
    "JSON": lambda text: json.dumps(text)[1:-1],
    "JSON twice": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "bytes": lambda text: codecs.escape_encode(text.encode())[0].decode(),
    "percent": quote,
    "quoted-printable": lambda text: quopri.encodestring(text.encode()).decode().replace("=\n", ""),
}


@pytest.mark.parametrize("escape", ESCAPES)
def test_escaped_text_is_spelt_out(escape):
    assert {finding.rule for finding in scan(ESCAPES[escape](LINE))} == {"escaped-text"}
    assert repair(ESCAPES[escape](LINE)) == LINE


def test_a_reference_for_the_one_letter_that_a_page_lacks():
    assert repair("این کتاب خ&#1740;ل&#1740; خوب است") == "این کتاب خیلی خوب است"


def test_escapes_that_could_end_a_row_or_open_a_tag_stay():
    assert repair(ESCAPES["JSON"](LINE) + r"\n\u003cb\u003e\u0009") == LINE + r"\n\u003cb\u003e\u0009"


@pytest.mark.parametrize(
    "text",
    [
        f"<p>{ESCAPES['decimal'](LINE)}</p>",
        f'title = "{ESCAPES["JSON"](LINE)}"',
        f"    '{ESCAPES['JSON'](LINE)}',",
        f"app.title={ESCAPES['JSON'](LINE)}",
        json.dumps({"text": LINE}),
        f"https://example.org/{quote(LINE)}",
        quote("تقرير الربع الأول.pdf"),
        quote("أخبار-الرياضة-اليوم"),
        r"[\u0621-\u063a\u0641-\u064a]+",
        f"The greeting {ESCAPES['JSON']('مرحبا')} has five letters",
        f"تكتب كلمة مرحبا في HTML هكذا {ESCAPES['decimal']('مرحبا')}",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_escapes_at_work_or_on_show_have_no_findings(text):
    assert scan(text) == []


@pytest.mark.parametrize(
    "text",
    [
        LINE.encode("ascii", "replace").decode(),
        LINE.encode("cp1256").decode(errors="replace"),
        "وصل ال(cid:45)مير إلى المدينة",
        "(cid:12)(cid:7)(cid:99) (cid:3)",
        "وصل الطل\0ب إلى المكتبة",
        "وصل الطل\ue123ب إلى المكتبة",
        "‘ á«Hô©dG ádhódG ¿EG ôjRƒdG ∫Ébh",
        "".join(chr(ord(char) & 0xFF) for char in LINE),
    ],
    ids=ascii,
)
def test_lost_text_is_reported_and_left(text):
    assert (repair(text), rules_left(text)) == (text, {"lost-text"})


@pytest.mark.parametrize(
    "text",
    [
        "ماذا تقول ???? ?? هذا غريب ???",
        "48 8B ?? ?? ?? ?? 89",
        "glob('????-??-??.log') ?? fallback",
        "pdfminer writes `(cid:45)` for a glyph that it cannot name",
        "\uf0b7مصلحة الدراسات",
        "WHERE KIND IN ('DATE', 'DECIMAL')",
        "»Ja«, »Nein«, »Vielleicht« für größere Häuser",
    ],
    ids=ascii,
)
def test_what_only_looks_lost_has_no_findings(text):
    assert scan(text) == []


def test_a_replacement_character_for_a_lost_letter_is_no_stroke():
    text = "حضر الم\ufffd\ufffdلم إلى المدرسة"
    assert (repair(text), rules_left(text)) == (text, {"lost-text"})
