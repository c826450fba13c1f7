import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import needs, plain_language, plain_rules
from support.damaged import SENTENCES
from support.filtering import DEMO, NEWS, default

import ghirbal
from ghirbal import arrays
from ghirbal.filter import kernel
from ghirbal.filter.language import build, model
from ghirbal.filter.language.letters import words
from ghirbal.kernels.decode import BLOCK
from ghirbal.sources import MANIFEST

CASES = list(map(json.loads, Path(__file__).with_name("language_cases.jsonl").read_bytes().splitlines()))
PERSIAN = DEMO["persian"]
OTHERS = {
    "South Azerbaijani": "دونن دوستلاریملا بیرلیکده شهرین کؤهنه بازارینا گئتدیک و اورادان نئچه کیتاب آلدیق. "
    "ساتیجی چوخ مهربان ایدی و بیزه چای دا وئردی، سونرا ائوه قاییتدیق.",
    "Gilaki": "دیروز امی رفیقان أمره بوشوییم کهنه بازار و اویه جا چنته کیتاب بیهه‌ییم. دوکاندار خیلی مهربان "
    "بو و امره چایی فاده، بازین واگردستیم بخانه.",
    "Jawi": "سمالم كامي ڤرڬي ك ڤاسر لاما برسام كاون٢ دان ممبلي ببراڤ بواه بوكو. ڤنجوال ايت ساڠت باءيق هاتي "
    "دان ممبري كامي تيه سبلوم كامي ڤولڠ ك رومه.",
    # The model is fitted on none of the rest.
    "Kazakh": "كەشە ءبىز دوستارىمىزبەن بىرگە قالانىڭ ەسكى بازارىنا بارىپ، ول جەردەن بىرنەشە كىتاپ ساتىپ "
    "الدىق. ساتۋشى وتە مەيىرىمدى ەدى جانە بىزگە شاي بەردى.",
    "Punjabi": "کل اسیں اپنے یاراں نال شہر دے پرانے بزار گئے تے اوتھوں کجھ کتاباں لیاندیاں۔ ہٹی والا بڑا "
    "چنگا بندہ سی تے اوہنے سانوں چاہ وی پیائی۔",
    "Swahili": "جانا توليكويندا سوكوني نا مارافيكي زيتو نا توكانونوا فيتابو فيتاتو. موزاجي اليكوا مكاريمو "
    "سانا نا اكاتوبا تشاي كيشا توكارودي نيومباني كويتو جيوني.",
}


def share(text):
    return ghirbal.judge(text).signals["other_language_share"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    decision = default(case["input"])
    assert (decision == "other_language") == (case["expected"] == "other_language")


@pytest.mark.parametrize("language", OTHERS)
def test_any_other_language_is_dropped(language):
    assert default(OTHERS[language]) == "other_language"


@pytest.mark.parametrize(
    "text",
    [
        NEWS.translate(str.maketrans("كهةوال", "گہہۆآڵ")),
        " ".join(NEWS),
        f"{NEWS} {' '.join(PERSIAN.split()[: len(NEWS.split()) // 2])}",
        "شارك في اللقاء مانويل نوير وجوشوا كيميش وتوماس مولر وليروي ساني وسيرج غنابري وروبرت ليفاندوفسكي "
        "وألفونسو ديفيز وليون غوريتسكا وكينغسلي كومان وبنجامين بافار",
    ],
    ids=["ornamented", "spaced out", "a third quoted", "foreign names"],
)
def test_arabic_that_looks_foreign_is_not(text):
    assert share(text) == 0


@pytest.mark.parametrize("copies", [1, 20, 3 * BLOCK // len(PERSIAN)])
def test_the_greater_part_decides_wherever_it_stands(copies):
    arabic, persian = f"{NEWS}\n" * copies, f"{PERSIAN}\n" * copies
    for most, least, foreign in ((arabic, persian, False), (persian, arabic, True)):
        for text in (most * 4 + least, least + most * 4):
            assert (default(text) == "other_language") == foreign


def test_words_in_latin_letters_count_for_neither_side():
    assert default(f"{DEMO['english']} " * 30 + PERSIAN) == "other_language"
    assert share(f"{DEMO['english']} " * 30 + NEWS) == 0


def test_the_cards_preset_has_no_such_rule():
    judged = ghirbal.judge(OTHERS["Jawi"], 0.0, "aramix")
    assert (judged.decision, "other_language_share" in judged.signals) == ("garbled", False)


PIECES = st.one_of(
    st.sampled_from([*SENTENCES, *OTHERS.values(), *NEWS.split(), DEMO["pdf-glyphs"]]),
    st.sampled_from(["ـ", "\u200c", "\u064e", "\u06d6", "،", "12", "abc", "\0", "\U0001f600", "\n"]),
    st.text(plain_rules.LETTERS, max_size=30),
)


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.tuples(PIECES, st.sampled_from(["", " ", " "])), max_size=60))
def test_the_kernel_matches_the_plain_statement(pieces):
    text = "".join(map("".join, pieces)).rstrip("\n")
    [counts] = kernel.count(arrays.encode([text]), language=True)
    assert (counts["language_votes"], counts["arabic_words"]) == (
        plain_language.votes(text),
        len(words(text)),
    )


def test_one_command_builds_the_model_from_the_listed_sources(tmp_path):
    needs("sklearn")
    # Labelled the wrong way round, so that the shipped model could not pass for the new one.
    texts = {"arabic": PERSIAN, "other": NEWS}
    for language, text in texts.items():
        (tmp_path / f"{language}.jsonl.gz").write_bytes(gzip.compress(json.dumps({"text": text}).encode()))
    manifest, built = tmp_path / "listed.json", tmp_path / "built"
    manifest.write_text(
        json.dumps({"language": {"texts": [{"source": name, "language": name} for name in texts]}})
    )
    command = [sys.executable, "-m", build.__name__, tmp_path, "--sources", manifest, "-o", built]
    subprocess.run(command, check=True)
    weights = model.load_weights(built)
    arabic, other = (sum(model.vote(word, weights) for word in words(text)) for text in texts.values())
    assert arabic < 0 < other


def test_a_source_that_is_missing_is_named(tmp_path):
    with pytest.raises(SystemExit, match=r"No folder holds \S+\.jsonl\.gz"):
        build.build([tmp_path], MANIFEST, tmp_path)
