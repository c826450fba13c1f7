"""Short pages whose only faults lie deep in their lines."""

import random
import textwrap

import pyarrow as pa
import pytest
from support.damaged import SENTENCES
from support.printed import FIRST, LAST, SECOND, page

from ghirbal import arrays, screen
from ghirbal.damage import mend, repair, short_page

LINE = "وقال المدير في حديث طويل إن الشركة تعتبر السرعة أهم من غيرها في كل"
SWAPPED = LINE.replace("الشركة", "الرشكة").replace("تعتبر", "تعترب").replace("السرعة", "الرسعة")
VERSE = """وقفت على دار الأحبة سائلا عن الركب لما غاب عني قريبها
فقالت لي الأطلال إن رحيلهم مع الفجر قد أبكى العيون نحيبها
وعدت وفي قلبي من الشوق جمرة يزيد مع الليل الطويل لهيبها"""


def test_swapped_words_in_the_middle_of_a_line_are_found():
    assert repair(page(SWAPPED, LAST)) == page(LINE, LAST)


def test_the_same_words_in_a_paragraph_are_slips():
    text = f"{FIRST} {SECOND} {SWAPPED} {LAST}"
    assert repair(text) == text


@pytest.mark.parametrize(
    "text",
    [VERSE, f"{FIRST}.\n{SECOND}.", FIRST, page() + f"\n{FIRST}\n{SECOND}" * 20],
    ids=["rhymes", "sentences", "one line", "long"],
)
def test_other_texts_are_no_short_pages(text):
    assert short_page.is_one(page(LAST).split("\n"))
    assert not short_page.is_one(text.split("\n"))


def test_spaces_round_each_line_break_are_no_seam():
    text = f"{FIRST} Metro \n {SECOND} Link \n {LAST}"
    assert mend(text) == (text, [])


def test_the_screen_names_every_short_page():
    chance = random.Random(0)
    words = " ".join([*SENTENCES, SWAPPED, "\U0001f600"]).split()
    paragraphs = [
        " ".join(words[chance.randrange(len(words)) :][: chance.randint(8, 60)]) for _ in range(600)
    ]
    breaks = ["\n", "\r\n", " \n", "\n\n", "\N{LINE SEPARATOR}"]
    rows = [chance.choice(breaks).join(textwrap.wrap(one, chance.randint(45, 130))) for one in paragraphs]
    pages = {row for row, text in enumerate(rows) if short_page.is_one(text.replace("\r", "\n").splitlines())}
    assert 100 < len(pages) < len(rows)
    assert pages <= screen.screen(arrays.encode(rows)).suspects.keys()
    expected = {row: mended for row, text in enumerate(rows) if (mended := mend(text))[1]}
    assert screen.examine(pa.array(rows)).found == expected
