import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import plain_language, plain_rules, plain_tokens
from support.filtering import DEMO, NEWS, filler

import ghirbal
from ghirbal import arrays
from ghirbal.damage import mojibake
from ghirbal.damage.signs import searcher
from ghirbal.filter import kernel, lexicon
from ghirbal.filter.counters import NAMES
from ghirbal.filter.linear import LinearScorer
from ghirbal.kernels.decode import BLOCK

# Glyph forms are left out of the plain statement; `test_glyph_forms_count_as_their_letters` has them.
CHARACTERS = st.characters(exclude_categories=["Cs"]).filter(lambda char: not "\ufb50" <= char <= "\ufefc")
PIECES = st.one_of(
    st.sampled_from(sorted(plain_rules.STOPWORDS)),
    st.sampled_from(sorted(plain_rules.STEMS)),
    st.sampled_from([" ".join(min(options) for options in words) for _, _, words in plain_rules.TERMS]),
    st.sampled_from(
        ["و", "ف", "ال", "بال", "ـ", "\u200c", "،", "...", "\n", "12", "OEM", "\U0001f600", "\0"]
    ),
    st.text("\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0670", max_size=3),
    st.text(plain_rules.LETTERS, max_size=20),
    st.text("\ufffdÃØâð§€\xa0»éطظ„،ШЗбЪ", max_size=8),
    st.text(CHARACTERS, max_size=4),
)
TEXTS = st.lists(st.tuples(PIECES, st.sampled_from(["", " ", " ", " "])), max_size=80).map(
    lambda pieces: "".join(map("".join, pieces))
)


def everything(rows):
    counts = kernel.count(rows, repetition=True, language=True, weights=LinearScorer.builtin().weights)
    return counts.tolist()


def counted(text):
    [found] = kernel.count(arrays.encode([text]), repetition=True).tolist()
    return dict(zip(NAMES, found, strict=True))


def raw(rows):
    return pa.array(rows, pa.binary()).view(pa.string())


@settings(max_examples=300)
@given(TEXTS)
def test_counts_match_the_plain_statement(text):
    assert plain_rules.counts(text).items() <= counted(text).items()


@given(st.lists(TEXTS | st.sampled_from(sorted(DEMO.values())), max_size=12).map(" ".join))
def test_every_counter_has_a_plain_statement(text):
    text = "".join(char for char in text if not "\ufb50" <= char <= "\ufeff" and char != "\r").strip()
    weights = LinearScorer.builtin().weights
    stated = plain_rules.counts(text) | plain_tokens.repetition(text) | plain_tokens.scoring(text, weights)
    stated["mojibake_signs"] = searcher(*mojibake.RULE.signs)(text)
    stated["language_votes"] = plain_language.votes(text)
    counts = kernel.count(arrays.encode([text]), repetition=True, language=True, signs=True, weights=weights)
    assert dict(zip(NAMES, counts.tolist()[0], strict=True)) == stated


@given(st.lists(st.tuples(TEXTS, st.integers(0, 60), st.sampled_from([None, 0.0, 0.1, 0.9])), max_size=5))
def test_decisions_match_the_card_and_no_row_is_lost(rows):
    texts = [" ".join([text, *filler(words)]) for text, words, _ in rows]
    scores = [score for _, _, score in rows]
    table = pa.table({"text": pa.array(texts, pa.string()), "score": pa.array(scores, pa.float64())})
    sifted = ghirbal.sift(table, preset="aramix", score_column="score")
    catalog = sifted.signals["catalog_evidence"] >= 1
    assert sifted.decisions.to_pylist() == list(map(plain_rules.card_decision, texts, scores, catalog))
    assert len(sifted.kept) + len(sifted.dropped) == len(rows)


BYTES = st.lists(
    st.sampled_from([b"a", b" ", "ب".encode(), "…".encode(), "\U0001f600".encode()])
    | st.sampled_from(
        [bytes([byte]) for byte in b"\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xe0\xed\xef\xf0\xf4\xf5\xff"]
    ),
    max_size=6,
).map(b"".join)


@settings(max_examples=300)
@given(st.lists(BYTES, min_size=1, max_size=8))
def test_invalid_utf8_is_found_exactly_and_never_borrows_from_the_next_row(rows):
    undecodable = kernel.count(arrays.utf8(raw(rows)))["undecodable"]
    assert undecodable.tolist() == [row.decode(errors="ignore").encode() != row for row in rows]


def test_every_start_of_a_sequence_is_validated_as_python_does():
    pairs = [bytes([first, second]) for first in range(0x7F, 0x100) for second in range(0x7F, 0x100)]
    rows = [pair + b"\x80" * trail for pair in pairs for trail in range(3)]
    undecodable = kernel.count(arrays.utf8(raw(rows)))["undecodable"]
    assert undecodable.tolist() == [row.decode(errors="ignore").encode() != row for row in rows]


def test_invalid_utf8_is_judged_as_replacement_characters_and_left_as_it_is():
    rows = [DEMO["pasted-ligature"].encode() + b" \xff" * count for count in (9, 10)]
    sifted = ghirbal.sift({"text": raw(rows)}, settings={"mojibake_share": 0})
    assert sifted.decisions.to_pylist() == ["kept", "mojibake"]
    assert sifted.texts.cast(pa.binary()).to_pylist() == rows


@pytest.mark.parametrize(
    "unit", [b"\x80", b"\xf0", b"\xd8", b".,", b"a.", "ب".encode(), "ب.".encode(), "é".encode()]
)
def test_blocks_of_the_densest_input_fit_the_scratch_memory(unit):
    before = everything(arrays.encode([NEWS]))
    counts = kernel.count(
        arrays.utf8(raw([unit * 2 * BLOCK])), repetition=True, weights=LinearScorer.builtin().weights
    )
    assert counts["characters"] == sum(byte & 0xC0 != 0x80 for byte in unit) * 2 * BLOCK
    assert everything(arrays.encode([NEWS])) == before


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_a_document_of_many_blocks_counts_like_a_short_one(separator):
    text = separator.join([DEMO["classical-advice"], DEMO["lost-bytes"], DEMO["wrong-encoding"]] * 150)
    assert len(text.encode()) > 4 * BLOCK
    assert plain_rules.counts(text).items() <= counted(text).items()


@pytest.mark.parametrize("lines", [1, 12, 1500])
@pytest.mark.parametrize("preset", ["default", "aramix"])
def test_crlf_a_bom_and_a_final_newline_change_no_signal(lines, preset):
    text = "\n".join(random.Random(lines).choices([*DEMO.values(), "", ""], k=lines)).strip()
    saved = [
        bom + (text + end).replace("\n", newline)
        for bom in ("", "\ufeff")
        for end in ("", "\n")
        for newline in ("\n", "\r\n")
    ]
    first, *others = (ghirbal.judge(text, 0.0, preset) for text in saved)
    assert first.signals["arabic_words"] > 0
    assert [(other.decision, other.signals) for other in others] == [(first.decision, first.signals)] * 7


def test_a_row_does_not_depend_on_its_neighbours_or_its_thread():
    texts = list(DEMO.values())
    alone = {text: everything(arrays.encode([text]))[0] for text in texts}
    orders = [random.Random(seed).choices(texts, k=300) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda order: everything(arrays.encode(order)), orders))
    assert results == [[alone[text] for text in order] for order in orders]


def test_glyph_forms_count_as_their_letters():
    shaped = DEMO["pdf-glyphs"]
    assert counted(shaped)["arabic_words"] == counted(ghirbal.repair(shaped))["arabic_words"]
    assert counted("\ufed3\ufef2 \ufdfa")["stopwords"] == counted("\ufed3\ufef2 \ufdfa")["arabic_words"] == 1


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("قمح شعير قمح", 1),
        ("قمح شعير. قمح", 0),
        ("قمح شعير عدس قمح شعير", 3),
        ("قمح شعير. قمح شعير", 1),
        ("3 مليون درهم 4 مليون درهم", 0),
        ("محمد بن محمد بن", 0),
        (" ".join(["قمح", *filler(79), "قمح"]), 1),
        (" ".join(["قمح", *filler(80), "قمح"]), 0),
    ],
)
def test_a_repeat_is_a_word_again_in_its_sentence_or_a_pair_again_nearby(text, repeats):
    assert counted(text)["repeats"] == repeats


def test_the_lists_fit_their_table():
    assert len(plain_rules.STEMS) < 1 << lexicon.NUMBER_BITS
    assert all(1 <= len(words) <= lexicon.LONGEST_TERM for _, _, words in lexicon.terms())
    # A key holds 16 letters, so a longer word could pass for one.
    assert max(map(len, plain_rules.FORMS)) < 16
